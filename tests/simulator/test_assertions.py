"""A kernel's assertions say which inputs it can get, and do not keep it from being run."""

import pytest
from expectations import kernel

from ptxlint import Settings, lint_string

SLOT = ".shared .u32 s[128]; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], 1;"
READ = "ld.shared.u32 %r4, [%r2]; st.global.u32 [%rd0], %r4;"
LENGTH = "ld.param.u32 %r5, [length];"


def findings(body):
    text = kernel(body, ".reqntid 64").replace(".param .u32 n", ".param .u32 n, .param .u32 length")
    settings = Settings(extend_select=("unfinished-analysis",))
    return lint_string(text, settings=settings)


def rules(body):
    return [it.rule for it in findings(body)]


def shuffle_below_n(multiple, assertion):
    """The stores make the run for divergence a small part of the kernel, so that it is cut out."""
    return (
        f"and.b32 %r6, %r1, {multiple - 1}; setp.ne.u32 %p1, %r6, 0; {assertion} {SLOT}"
        + "add.u32 %r7, %r3, 256; st.shared.u32 [%r7], 1;" * 20
        + "mov.u32 %r4, 0; setp.ge.u32 %p2, %r0, %r1; @%p2 bra END;"
        "shfl.sync.bfly.b32 %r4, %r0, 1, 31, -1; END: st.global.u32 [%rd0], %r4;"
    )


@pytest.mark.parametrize(
    "assertion",
    [
        pytest.param("add.u32 %r6, %r1, %r0; setp.ge.u32 %p1, %r6, %r5;", id="n + tid < length"),
        pytest.param("mul.lo.u32 %r6, %r1, %r1; setp.ge.u32 %p1, %r6, %r5;", id="n * n < length"),
        pytest.param("setp.ne.u32 %p1, %r5, 48;", id="length == 48"),
        pytest.param("setp.gt.u32 %p1, %r1, 64;", id="n <= 64"),
    ],
)
@pytest.mark.parametrize(("barrier", "wanted"), [("bar.sync 0;", []), ("", ["shared-race"])])
def test_the_code_after_an_assertion_is_checked(assertion, barrier, wanted):
    checked = f"{LENGTH} {assertion} @%p1 trap; setp.eq.u32 %p2, %r1, 0; @%p2 ret;"
    assert rules(f"{checked} {SLOT} {barrier} {READ}") == wanted


@pytest.mark.parametrize(
    ("assertion", "wanted"), [("@%p1 trap;", []), ("", ["shared-race"])], ids=["with", "without"]
)
def test_an_assertion_holds_for_a_size_that_is_used_after_it(assertion, wanted):
    large_only = "setp.le.u32 %p2, %r1, 64; @%p2 bar.sync 0;"
    assert rules(f"setp.gt.u32 %p1, %r1, 64; {assertion} {SLOT} {large_only} {READ}") == wanted


@pytest.mark.parametrize(
    ("assertion", "wanted"),
    [("@%p1 trap;", []), ("", ["mask-names-absent"])],
    ids=["with", "without"],
)
def test_a_size_that_is_asserted_to_fill_its_warps_splits_none(assertion, wanted):
    assert rules(shuffle_below_n(32, assertion)) == wanted


def test_a_finding_names_a_size_that_the_assertions_allow():
    [finding] = findings(shuffle_below_n(4, "@%p1 trap;"))
    assert "if parameter 1 is 8" in finding.message
