"""The warnings of the group `memory`, and the near misses that must stay silent."""

import pytest
from expectations import cases, check, kernel

from ptxlint import lint_string


@pytest.mark.parametrize("text", cases("memory"))
def test_case(text):
    check(text, "memory")


def test_an_access_wider_than_its_variable_names_the_size_that_it_needs():
    [found] = lint_string(kernel(".shared .align 8 .b8 s[4]; ld.shared.u64 %rd1, [s];"))
    assert found.help == "this access needs a variable of at least 8 bytes"
