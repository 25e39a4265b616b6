"""The warnings of the group `convergence`, and the near misses that must stay silent."""

import pytest
from expectations import cases, check, kernel, warnings


@pytest.mark.parametrize("text", cases("convergence"))
def test_case(text):
    check(text, "convergence")


def test_a_shuffle_that_is_in_no_loop_has_no_second_round():
    body = """
    setp.ge.u32 %p1, %r0, %r1; @%p1 bra JOIN; shfl.sync.down.b32 %r2, %r0, 1, 31, -1;
    st.global.u32 [%rd0], %r2;
    JOIN: st.global.u32 [%rd0+4], %r0;
    """
    [finding] = warnings(kernel(body), "convergence")
    assert "skips this `shfl` (in a block" in finding.message
