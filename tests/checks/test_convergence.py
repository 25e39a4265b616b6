"""The warnings of the group `convergence`, and the near misses that must stay silent."""

import pytest
from expectations import cases, check


@pytest.mark.parametrize("text", cases("convergence"))
def test_case(text):
    check(text, "convergence")
