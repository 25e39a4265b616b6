"""Long chains of values, blocks and loops need no recursion."""

import pytest
from expectations import kernel, warnings

COUNT = 3000


@pytest.mark.parametrize(
    "link",
    [
        "add.u32 %r2, %r2, {0};",
        "setp.eq.u32 %p1, %r1, {0};\n@%p1 ret;",
        "L{0}: add.u32 %r3, %r1, 1;\nsetp.eq.u32 %p1, %r3, {0};\n@%p1 bra L{0};",
    ],
)
def test_a_cause_far_from_its_effect(link):
    chain = "\n".join(link.format(number) for number in range(COUNT))
    ending = "and.b32 %r2, %r2, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bar.sync 0; st.u32 [%rd0], 0;"
    found = warnings(kernel(f"mov.u32 %r2, %r0;\n{chain}\n{ending}", ".reqntid 32"), "convergence")
    assert [it.rule for it in found] == ["divergent-barrier"]
