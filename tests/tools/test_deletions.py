"""The experiment that deletes barriers."""

from expectations import kernel

from tools.deletions import Experiment


def test_only_the_barrier_that_is_needed_is_missed_when_it_goes():
    text = kernel(
        """.shared .u32 s[256]; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2;
        bar.sync 0;
        st.shared.u32 [%r3], %r0;
        bar.sync 0;
        ld.shared.u32 %r4, [s];"""
    )
    assert list(Experiment().trials(text.encode())) == [("bar", 10, False), ("bar", 12, True)]
