"""The notes of the groups `unused` and `performance`, and the near misses that get none."""

import pytest
from expectations import cases, check, kernel, warnings

from ptxlint import Settings, lint_string

WASTEFUL = kernel("UNUSED: div.u32 %r2, %r0, %r1;")


@pytest.mark.parametrize("text", cases("unused"))
def test_unused(text):
    check(text, "unused")


@pytest.mark.parametrize("text", cases("performance"))
def test_performance(text):
    check(text.replace("%r1, [n];", "%r1, [n]; .reg .f64 %fd<4>;"), "performance")


def test_notes_are_off_until_the_severity_asks_for_them():
    assert lint_string(WASTEFUL) == []
    found = {it.rule for it in lint_string(WASTEFUL, settings=Settings(severity="note"))}
    assert found >= {"unused-label", "dead-write", "integer-division", "missing-launch-bounds"}


def test_a_debug_build_gets_no_advice_on_speed():
    assert (
        warnings(
            WASTEFUL.replace("sm_90a", "sm_90a, debug") + ".section .debug_info {}", "performance"
        )
        == []
    )
