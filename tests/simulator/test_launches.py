"""Where a launch comes from, and what a run says when it falls short."""

import sys
import tracemalloc

import pytest
from expectations import HEADER, KERNEL, REGISTERS, kernel

from ptxlint import Settings, lint_string

# It fits a block of up to 64 threads.
SLOTS = ".shared .u32 s[64]; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], 0;"
AT_PARAMETER = (
    ".shared .u32 s[64]; mov.u32 %r2, s; mad.lo.u32 %r3, %r1, 4, %r2; st.shared.u32 [%r3], 0;"
)
DYNAMIC = "mov.u32 %r2, d; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], 0;"
AT_BLOCK = "mov.u32 %r1, %ctaid.x;" + AT_PARAMETER


def launched(body, launch, directives=""):
    text = KERNEL.format(directives=directives, registers=REGISTERS, body=body)
    return f"{HEADER}.extern .shared .align 4 .b8 d[];\n// ptxlint: launch {launch}\n{text}"


def rules(text, **settings):
    return [it.rule for it in lint_string(text, settings=Settings(**settings))]


@pytest.mark.parametrize(
    ("body", "good", "bad"),
    [
        (SLOTS, "{ block = [64] }", "{ block = [65] }"),
        (SLOTS, "{ block = 64 }", "{ block = 128 }"),
        (AT_PARAMETER, "{ block = 1, args = { 1 = 63 } }", "{ block = 1, args = { 1 = 64 } }"),
        (AT_PARAMETER, "{ block = 1, args = { n = 0 } }", "{ block = 1, args = { n = -1 } }"),
        (DYNAMIC, "{ block = 32, shared = 128 }", "{ block = 32, shared = 124 }"),
        (AT_BLOCK, "{ block = 1, grid = [64] }", "{ block = 1, grid = [65] }"),
    ],
)
def test_each_key_of_a_comment_counts(body, good, bad):
    assert rules(launched(body, good)) == []
    assert rules(launched(body, bad)) == ["out-of-bounds"]


@pytest.mark.parametrize("body", [SLOTS, AT_PARAMETER, DYNAMIC, AT_BLOCK])
def test_what_some_launch_avoids_is_not_reported(body):
    assert rules(launched(body, "{}")) == []


def transposed(threads, items):
    """Each thread stores a column of the array, and then loads a row."""
    stores = "".join(f"st.shared.u32 [%r3+{4 * threads * it}], %r0;" for it in range(items))
    return (
        f".shared .u32 s[{threads * items}]; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2; {stores}"
        f"bar.sync 0; mad.lo.u32 %r3, %r0, {4 * items}, %r2;"
        f"ld.shared.u32 %r4, [%r3+{4 * items - 4}]; st.global.u32 [%rd0], %r4;"
    )


def next_neighbour(threads):
    """Each thread but the last reads what the next has stored, in an array with room to spare."""
    return (
        f".shared .u32 s[{2 * threads}]; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2;"
        f"st.shared.u32 [%r3], %r0; bar.sync 0; setp.eq.u32 %p0, %r0, {threads - 1};"
        "@%p0 ret; ld.shared.u32 %r4, [%r3+4]; st.global.u32 [%rd0], %r4;"
    )


@pytest.mark.parametrize("threads", [24, 65, 80, 120, 224])
@pytest.mark.parametrize("items", [3, 5])
def test_a_block_that_the_code_never_spells_out_is_found(threads, items):
    assert rules(launched(transposed(threads, items), "{}")) == []
    assert rules(launched(transposed(threads, items), f"{{ block = {threads + 1} }}")) != []


@pytest.mark.parametrize("threads", [48, 100, 250])
def test_a_test_for_the_last_thread_gives_the_block(threads):
    assert rules(launched(next_neighbour(threads), "{}")) == []


def test_a_race_stands_in_an_odd_block():
    body = transposed(80, 3).replace("bar.sync 0;", "")
    assert "shared-race" in rules(launched(body, "{}"))


@pytest.mark.parametrize("directive", [".reqntid 128", ".maxntid 128"])
def test_a_directive_gives_the_block_unless_a_launch_does(directive):
    assert rules(launched(SLOTS, "{}", directive)) == ["out-of-bounds"]
    assert rules(launched(SLOTS, "{ block = 64 }", directive)) == []


@pytest.mark.parametrize(
    ("pattern", "count"),
    [("_ZN4math5scaleEPfi", 1), ("scale", 1), ("math::sc*", 1), ("*", 1), ("other", 0)],
)
def test_a_setting_names_a_kernel_as_it_stands_or_demangled(project, pattern, count):
    project.write("k.ptx", kernel(SLOTS).replace(" k(", " _ZN4math5scaleEPfi("))
    project.write("ptxlint.toml", f'[[launch]]\nkernel = "{pattern}"\nblock = [128]\n')
    assert project.rules("k.ptx") == ["out-of-bounds"] * count


def test_a_comment_wins_over_a_setting(project):
    project.write("k.ptx", launched(SLOTS, "{ block = 64 }"))
    project.write("ptxlint.toml", '[[launch]]\nkernel = "k"\nblock = [128]\n')
    assert project.rules("k.ptx") == []


@pytest.mark.parametrize(
    ("launch", "cause"),
    [
        ("{ blok = [32] }", "did you mean `block`"),
        ("{ block = [64, 64] }", "4096 threads"),
        ("{ block = [0] }", "one to three sizes"),
        ("{ args = { 1 = 1.5 } }", "table of integers"),
        ("block = 32", "TOML inline table"),
    ],
)
def test_a_wrong_comment_is_reported(launch, cause):
    [finding] = lint_string(launched(SLOTS, launch))
    assert finding.rule == "invalid-launch" and cause in finding.message


def test_a_wrong_setting_stops_the_run(project):
    project.write("k.ptx", kernel(SLOTS))
    project.write("ptxlint.toml", '[[launch]]\nkernel = "k"\nblock = [2048]\n')
    assert "`block` must be" in project.refusal("k.ptx")


def test_a_finding_names_the_block_only_if_that_was_guessed():
    body = SLOTS + "ld.shared.u32 %r4, [s];"
    [guessed], [given] = (lint_string(launched(body, it)) for it in ("{}", "{ block = 64 }"))
    assert guessed.message == given.message + " (in a block of 64 threads)"


def test_kernels_that_differ_only_in_a_size_are_both_run():
    first = kernel(SLOTS, ".reqntid 64")
    second = first.removeprefix(HEADER).replace(" k(", " l(").replace("s[64]", "s[63]")
    assert rules(first + second) == ["out-of-bounds"]


def test_a_run_that_falls_short_is_counted_and_explained(project):
    text = kernel("call meet; bar.sync 0;").replace(".visible", ".extern .func meet();\n.visible")
    project.write("k.ptx", text)
    brief, verbose = project.lint("k.ptx"), project.lint("--verbose", "k.ptx")
    assert brief.returncode == 0 and "1 function" in brief.stderr
    assert "`k` was not run to its end" in verbose.stderr and "`meet`" in verbose.stderr


@pytest.mark.parametrize(("body", "is_run"), [("st.global.u32 [%rd0], %r0;", False), (SLOTS, True)])
def test_numpy_is_imported_only_for_a_run(project, body, is_run):
    script = (
        "import sys, ptxlint; ptxlint.lint_string(sys.stdin.read()); print('numpy' in sys.modules)"
    )
    assert project.run(sys.executable, "-c", script, stdin=kernel(body)).stdout == f"{is_run}\n"


def test_a_persistent_kernel_ends_when_no_other_cluster_is_left():
    body = """
    .shared .b64 full; .shared .align 16 .b8 answer[16]; .reg .b128 %q;
    mbarrier.init.shared.b64 [full], 1; mov.u32 %r2, 0;
    TILE: mbarrier.arrive.expect_tx.shared.b64 _, [full], 16;
    clusterlaunchcontrol.try_cancel.async.mbarrier::complete_tx::bytes.b128 [answer], [full];
    WAIT: mbarrier.try_wait.parity.shared.b64 %p1, [full], %r2; @!%p1 bra WAIT;
    xor.b32 %r2, %r2, 1; ld.shared.b128 %q, [answer];
    clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p2, %q; @%p2 bra TILE;
    """
    findings = lint_string(kernel(body, ".reqntid 1").replace("sm_90a", "sm_100a"))
    assert (findings, findings.simulated, findings.gaps) == ([], ["k"], [])


def test_a_huge_shared_array_costs_no_memory():
    body = ".shared .b8 s[4000000000]; st.shared.u8 [s], 0; st.shared.u8 [s+2000000000], 0;"
    [gap] = lint_string(kernel(body, ".reqntid 1")).gaps
    assert "more shared memory than any GPU has" in gap


def test_a_bulk_copy_by_every_thread_is_paid_for_before_it_is_made():
    body = """.shared .align 16 .b8 s[131072]; .shared .b8 flag; st.shared.u8 [flag], 0;
        cp.async.bulk.global.shared::cta.bulk_group [%rd0], [s], 131072;"""
    tracemalloc.start()
    [gap] = lint_string(kernel(body, ".reqntid 1024")).gaps
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "too long" in gap and peak < 100e6


def test_a_warp_that_only_an_unlikely_block_splits_is_not_blamed():
    # Only a block one thread wide stays within `s`, and only there do a warp's `%tid.y` differ.
    body = """.shared .u32 s[1]; mov.u32 %r4, %tid.y; mov.u32 %r5, %ntid.y;
        setp.ge.u32 %p1, %r4, 5; @%p1 bra END;
        shfl.sync.bfly.b32 %r6, %r0, 1, 31, -1; st.global.u32 [%rd0], %r6;
        END: mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], 0;"""
    assert "mask-names-absent" not in rules(kernel(body))
    assert rules(launched(body, "{ block = [1, 32] }")) == ["mask-names-absent"]


@pytest.mark.parametrize("faulty", [None, 0, 23, 44])
def test_one_undefined_register_is_told_from_many_doubtful_ones(faulty):
    writes = "".join(f"@%p1 mov.u32 v{it}, 1;\n" for it in range(45))
    reads = "".join(f"{'@%p1' * (it != faulty)} st.u32 [%rd0], v{it};\n" for it in range(45))
    found = lint_string(kernel(f".reg .b32 v<45>; setp.eq.u32 %p1, %r1, 0;\n{writes}{reads}"))
    assert [it.message.split("`")[1] for it in found] == [f"v{faulty}"] * (faulty is not None)


def test_kernels_that_differ_only_in_a_jump_table_are_both_run():
    body = """.shared .u32 s; T: .branchtargets A, {}; mov.u32 %r2, 1; brx.idx %r2, T;
        A: st.shared.u32 [s], %r0; B: bar.sync 0;"""
    clean, racing = (kernel(body.format(it), ".reqntid 64") for it in "BA")
    assert rules(clean) == []
    assert rules(clean + racing.removeprefix(HEADER).replace(" k(", " other(")) == ["shared-race"]


def test_a_kernel_that_reads_the_row_may_have_only_one():
    body = """.shared .u32 s[64]; mov.u32 %r2, s; mov.u32 %r4, %tid.y;
        mad.lo.u32 %r2, %r4, 256, %r2; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], 0;"""
    assert rules(kernel(body, ".maxntid 64")) == []
    assert rules(launched(body, "{ block = [32, 2] }")) == ["out-of-bounds"]


@pytest.mark.parametrize(("index", "is_said"), [("ld.global.u32 %r4, [%rd1];", True), ("", False)])
def test_a_race_at_an_address_that_was_loaded_says_so(index, is_said):
    body = f"""{SLOTS} mov.u32 %r4, 0; mad.wide.u32 %rd1, %r0, 4, %rd0; {index}
        mad.lo.u32 %r5, %r4, 4, %r2; ld.shared.u32 %r6, [%r5];"""
    [found] = lint_string(kernel(body, ".reqntid 64"))
    assert found.message.endswith("(for some data)") == is_said


@pytest.mark.parametrize(
    ("index", "found"),
    [
        ("mov.u32 %r2, %r0;", []),
        ("mov.u32 %r2, %ntid.x; mov.u32 %r3, %ctaid.x; mad.lo.u32 %r2, %r2, %r3, %r0;", ["race"]),
        ("shr.u32 %r2, %r0, 5;", ["race"]),
    ],
)
def test_a_kernel_that_only_asks_for_its_lane_may_have_one_warp(index, found):
    body = f""".shared .u32 sum; and.b32 %r4, %r0, 31; setp.eq.u32 %p1, %r4, 0; {index}
        setp.eq.u32 %p2, %r0, 0; @%p2 st.shared.u32 [sum], 0; bar.sync 0;
        @!%p1 bra END; ld.shared.u32 %r5, [sum]; add.u32 %r5, %r5, %r2; st.shared.u32 [sum], %r5;
        END: bar.sync 0;"""
    assert rules(kernel(body)) == [f"shared-{it}" for it in found]


def test_a_race_that_ends_the_search_does_not_make_the_block_look_too_small():
    body = """.shared .u32 s[4096]; .shared .u32 flag; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2;
        st.shared.u32 [%r3], 1; bar.sync 0; ld.shared.u32 %r4, [s+4092]; st.global.u32 [%rd0], %r4;
        setp.eq.u32 %p1, %r0, 0; @%p1 st.shared.u32 [flag], 1;
        ld.shared.u32 %r5, [flag]; st.global.u32 [%rd0+4], %r5;"""
    assert rules(kernel(body)) == ["shared-race"]
