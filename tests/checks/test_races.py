"""The warning `shared-race`, and the near misses that must stay silent."""

import pytest
from expectations import BANNER, cases, check, kernel, warnings

OWN_SLOT = ".shared .align 16 .b8 s[1024]; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2;"
SWAP = (
    OWN_SLOT
    + """
st.shared.u32 [%r3], %r0; {between}
xor.b32 %r4, %r0, {distance}; mad.lo.u32 %r4, %r4, 4, %r2; ld.shared.u32 %r5, [%r4];
"""
)


@pytest.mark.parametrize("text", cases("races"))
def test_case(text):
    check(text.replace("OWN_SLOT", OWN_SLOT), "memory")


def test_the_message_names_both_threads():
    [finding] = warnings(kernel(SWAP.format(between="", distance=64)), "memory")
    assert "thread 0 reads byte 256 of `s`, which thread 64 wrote" in finding.message


@pytest.mark.parametrize(("distance", "count"), [(1, 0), (32, 1)])
def test_a_warp_runs_in_step_on_old_targets(distance, count):
    text = kernel(SWAP.format(between="", distance=distance)).replace("sm_90a", "sm_60")
    assert len(warnings(text, "memory")) == count


@pytest.mark.parametrize(("between", "count"), [("", 1), ("bar.sync 0;", 0)])
def test_a_large_compiled_kernel(between, count):
    body = SWAP.format(between=between + "add.u32 %r6, %r1, 1;\n" * 500, distance=32)
    assert len(warnings(BANNER + kernel(body), "memory")) == count
