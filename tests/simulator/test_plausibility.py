"""A guessed size that no real launch could have gives no finding."""

import pytest
from expectations import kernel

from ptxlint import lint_string


def rules(body):
    return [it.rule for it in lint_string(kernel(body, ".reqntid 32"))]


@pytest.mark.parametrize(
    ("quotient", "found"),
    [
        ("div.u32 %r2, %r0, %r1;", []),
        ("max.u32 %r3, %r1, 1; div.u32 %r2, %r0, %r3;", ["divergent-barrier"]),
    ],
)
def test_a_divisor_is_not_tried_as_zero(quotient, found):
    skipped = "setp.ne.u32 %p1, %r1, 0; setp.eq.or.u32 %p2, %r2, 0, %p1; @%p2 bra END; bar.sync 0;"
    assert rules(f"{quotient} {skipped} END: st.global.u32 [%rd0], %r0;") == found


@pytest.mark.parametrize("opcode", ["shr.u32", "and.b32"])
@pytest.mark.parametrize(("bits", "found"), [("%r1", []), ("5", ["shared-race"])])
def test_a_parameter_that_picks_bits_does_not_clear_them_all(opcode, bits, found):
    slot = f"{opcode} %r2, %r0, {bits}; mov.u32 %r3, s; mad.lo.u32 %r3, %r2, 4, %r3;"
    assert rules(f".shared .u32 s[32]; {slot} st.shared.u32 [%r3], %r0;") == found
