"""A long loop costs few rounds, and what its last round does is still seen."""

import pytest
from expectations import kernel

from ptxlint import lint_string


def loop(body, rounds, start="", end=""):
    """%r2 counts the rounds, and %r3 points at the thread's own word of `s`."""
    text = f"""
        .shared .u32 s[8192];
        mov.u32 %r2, 0; mov.u32 %r3, s; mad.lo.u32 %r3, %r0, 4, %r3; {start}
        LOOP: {body}
        add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, {rounds};
        @%p1 bra LOOP; {end}"""
    return lint_string(kernel(text, ".reqntid 2"))


FILL = "st.shared.u32 [%r3], %r0; add.u32 %r3, %r3, 8;"


def test_a_loop_of_a_million_rounds_is_run_to_its_end():
    found = loop("st.shared.u32 [%r3], %r0; bar.sync 0;", 1_000_000)
    assert (list(found), found.gaps) == ([], [])


def test_an_overrun_in_the_last_round_is_found_with_its_number():
    assert list(loop(FILL, 4096)) == []
    [found] = loop(FILL, 4097)
    assert found.rule == "loop-out-of-bounds" and "round 4097" in found.message


@pytest.mark.parametrize("rounds", [1000, 1001])
def test_skipped_rounds_do_not_put_a_double_buffer_out_of_step(rounds):
    body = """and.b32 %r4, %r2, 1; mad.lo.u32 %r4, %r4, 8, %r3; st.shared.u32 [%r4], %r2;
        bar.sync 0; xor.b32 %r4, %r4, 4; ld.shared.u32 %r5, [%r4];"""
    assert list(loop(body, rounds)) == []


def test_pointers_that_swap_are_not_counters():
    body = "st.shared.u32 [%r3], %r0; mov.u32 %r5, %r3; mov.u32 %r3, %r4; mov.u32 %r4, %r5;"
    assert list(loop(body, 1000, "add.u32 %r4, %r3, 4096;")) == []


@pytest.mark.parametrize(("halo", "found"), [(4, []), (0, ["uninitialized-shared"])])
def test_a_filter_is_not_taken_to_be_wider_than_its_halo(halo, found):
    """A parameter gives the number of taps. The loop takes four at a time, after the first."""
    text = f"""
        .shared .u32 s[4096]; mov.u32 %r3, s; mad.lo.u32 %r3, %r0, 4, %r3;
        st.shared.u32 [%r3], 1; st.shared.u32 [%r3+{4 * halo}], 1; bar.sync 0;
        ld.shared.u32 %r6, [%r3+4];
        add.u32 %r1, %r1, -1; and.b32 %r1, %r1, -4; setp.eq.u32 %p1, %r1, 0; @%p1 bra END;
        LOOP: ld.shared.u32 %r5, [%r3+20]; add.u32 %r6, %r6, %r5; add.u32 %r3, %r3, 16;
        add.u32 %r1, %r1, -4; setp.ne.u32 %p1, %r1, 0; @%p1 bra LOOP;
        END: st.global.u32 [%rd0], %r6;"""
    assert [it.rule for it in lint_string(kernel(text, ".reqntid 32"))] == found


def test_threads_that_are_a_round_apart_when_a_loop_is_cut_are_not_blamed():
    """Thread 0 reads one volatile word again and again, so it is put last as if it polled."""
    body = """bar.sync 0; setp.ne.u32 %p2, %r0, 0; @%p2 bra REST;
        ld.volatile.global.u32 %r5, [%rd0]; st.shared.u32 [%r3], %r5; REST:"""
    found = loop(body, 1_000_000, end="bar.sync 0; st.global.u32 [%rd0], %r0;")
    assert list(found) == []
    assert found.gaps
