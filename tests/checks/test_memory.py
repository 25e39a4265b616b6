"""The warnings of the group `memory`, and the near misses that must stay silent."""

import pytest
from expectations import cases, check


@pytest.mark.parametrize("text", cases("memory"))
def test_case(text):
    check(text, "memory")
