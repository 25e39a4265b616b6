"""Long unrolled kernels, which have more of one thing than a run has flags or steps for."""

from expectations import kernel

from ptxlint import lint_string

OWN_WORD = "mov.u32 %r3, s; mad.lo.u32 %r3, %r0, 4, %r3;"


def unrolled(unit, times, start=""):
    units = "\n".join(unit.replace("#", str(it)) for it in range(times))
    return lint_string(kernel(f"{start}\n{units}", ".reqntid 32"))


def test_reads_between_warp_barriers_do_not_pile_up():
    unit = """st.shared.u32 [%r3], %r0; bar.warp.sync -1;
        ld.shared.u32 %r4, [s]; bar.warp.sync -1;"""
    found = unrolled(unit, 600, f".shared .u32 s[32]; {OWN_WORD}")
    assert (list(found), found.gaps) == ([], [])


def test_a_race_names_the_last_of_equal_reads():
    start = f".shared .u32 s[32]; {OWN_WORD} st.shared.u32 [%r3], %r0; bar.sync 0;"
    text = f"{start}\nld.shared.u32 %r4, [s];\nld.shared.u32 %r5, [s];\nst.shared.u32 [%r3], 1;"
    [found] = lint_string(kernel(text, ".reqntid 32"))
    assert [it.line for it in found.related] == [found.line - 1]


def test_each_of_many_unawaited_copies_is_found():
    unit = """cp.async.ca.shared.global [%r3], [%rd0], 4; cp.async.commit_group;
        ld.shared.u32 %r4, [%r3];"""
    found = unrolled(unit, 4000, f".shared .u32 s[32]; {OWN_WORD}")
    assert (len(found), found.gaps) == (4000, [])


def test_an_unused_read_is_not_blamed_for_a_used_one_with_the_same_flag():
    reads = "\n".join(f"ld.shared.u32 %r4, [spare+{4 * it}];" for it in range(20))
    text = f""".shared .u32 spare[32], s[32]; {reads}
        ld.shared.u32 %r5, [s]; st.global.u32 [%rd0], %r5;"""
    [found] = lint_string(kernel(text, ".reqntid 32"))
    assert "`s`" in found.message


def maybe_unset(count):
    start = f".reg .b32 %x<{count}>; setp.lt.u32 %p1, %r0, 5;"
    return unrolled("@%p1 ld.global.u32 %x#, [%rd0]; st.global.u32 [%rd0], %x#;", count, start)


def test_each_of_many_unset_registers_is_found():
    found = maybe_unset(300)
    assert (len(found), found.gaps) == (300, [])


def test_unset_registers_past_the_budget_are_a_gap():
    found = maybe_unset(3000)
    assert len(found) > 1000 and "too many registers" in found.gaps[0]


def test_unwritten_variables_past_the_budget_are_a_gap():
    found = unrolled(".shared .u32 v#; ld.shared.u32 %r4, [v#]; st.global.u32 [%rd0], %r4;", 2000)
    assert len(found) > 100 and len(found.gaps) == 1
