"""A clean kernel does not stand in for one that differs from it in more than names."""

import pytest
from expectations import HEADER, KERNEL, REGISTERS

from ptxlint import lint_string

RISE = "setmaxnreg.inc.sync.aligned.u32 96;"
STORE = "mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], 0;"
EARLY_EXIT = "setp.ge.u32 %p1, %r0, 32; @%p1 bra END; bar.sync 0; END:"


def rules(*kernels):
    texts = [
        KERNEL.format(directives=directives, registers=REGISTERS, body=body).replace(
            ".entry k(", f".entry k{number}("
        )
        for number, (directives, body) in enumerate(kernels)
    ]
    return [it.rule for it in lint_string(HEADER + "".join(texts))]


@pytest.mark.parametrize(
    ("clean", "faulty", "rule"),
    [
        ((".maxnreg 64", RISE), (".maxnreg 168", RISE), "setmaxnreg-direction"),
        (
            (".reqntid 64", f".shared .u32 s[64]; {STORE}"),
            (".reqntid 65", f".shared .u32 s[64]; {STORE}"),
            "out-of-bounds",
        ),
        (
            (".reqntid 64", f".shared .u32 s[64]; {STORE}"),
            (".reqntid 64", f".shared .u32 s[63]; {STORE}"),
            "out-of-bounds",
        ),
        (
            (".reqntid 64", EARLY_EXIT),
            (".reqntid 64", f"{EARLY_EXIT} st.global.u32 [%rd0], 1;"),
            "divergent-barrier",
        ),
    ],
)
def test_a_clean_kernel_does_not_clear_a_similar_one(clean, faulty, rule):
    assert rules(clean) == []
    assert rules(faulty) == [rule]
    assert rules(clean, faulty) == [rule]
