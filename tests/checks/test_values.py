"""The warnings of the group `values`, and the near misses that must stay silent."""

import pytest
from expectations import cases, check, kernel, warnings


@pytest.mark.parametrize("text", cases("values"))
def test_case(text):
    check(text, "values")


@pytest.mark.parametrize(
    ("before", "message"),
    [
        ("mov.u32 %r5, 0;", "`%r4`, `%r6` and `%r7` are read, but nothing writes them"),
        ("mov.b64 {%r4, %r5}, 0; mov.u32 %r7, 0;", "`%r6` is read, but nothing writes it"),
        (
            "setp.eq.u32 %p1, %r1, 0; @%p1 ld.global.v4.u32 {%r4, %r5, %r6, %r7}, [%rd0];",
            "`%r4`, `%r5`, `%r6` and `%r7` are read even where the guard of their write is false",
        ),
    ],
)
def test_one_finding_names_all_the_unset_registers_of_a_vector(before, message):
    text = kernel(f"{before} st.global.v4.u32 [%rd0], {{%r4, %r5, %r6, %r7}};")
    assert [it.message for it in warnings(text, "values")] == [message]
