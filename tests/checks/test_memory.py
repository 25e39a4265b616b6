"""The warnings of the group `memory`, and the near misses that must stay silent."""

import pytest
from expectations import BANNER, cases, check, kernel

from ptxlint import lint_string


@pytest.mark.parametrize("text", cases("memory"))
def test_case(text):
    check(text, "memory")


def test_an_access_wider_than_its_variable_names_the_size_that_it_needs():
    [found] = lint_string(kernel(".shared .align 8 .b8 s[4]; ld.shared.u64 %rd1, [s];"))
    assert found.help == "this access needs a variable of at least 8 bytes"


@pytest.mark.parametrize(("banner", "found"), [(BANNER, []), ("", ["underaligned-variable"])])
@pytest.mark.parametrize("base", ["pair", "%rd3"])
def test_a_compiler_may_load_two_fields_of_a_parameter_at_once(banner, base, found):
    load = f"mov.u64 %rd3, pair; ld.param.v2.b64 {{%rd1, %rd2}}, [{base}];"
    text = kernel(f"{load} st.global.u64 [%rd1], %rd2;")
    text = text.replace(".param .u32 n", ".param .u32 n, .param .align 8 .b8 pair[16]")
    assert [it.rule for it in lint_string(banner + text)] == found
