"""The warnings of the group `values`, and the near misses that must stay silent."""

import pytest
from expectations import cases, check


@pytest.mark.parametrize("text", cases("values"))
def test_case(text):
    check(text, "values")
