import pytest
from sources import errors, kernel_text, module_text

from ptxlint.problems import InputError
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.source import Source

FAULTY = kernel_text("L:\n.loc 1 2 3\nmul.s32 %r1, %r2, 1; // why\nmov.u32 %r1, 0\nbra L;").encode()


@pytest.mark.parametrize(
    "variant",
    [
        FAULTY.replace(b"\n", b"\r\n"),
        FAULTY.replace(b" ", b"\t"),
        FAULTY.rstrip(),
        FAULTY.replace(b"why", b"caf\xe9"),
        FAULTY + b"\0",
    ],
)
def test_a_file_as_users_save_it(variant):
    assert errors(variant) == errors(FAULTY) != []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x7fELF\2\1", "cubin"),
        ("ret;".encode("utf-16"), "UTF-16"),
        (b"a\0b", "binary"),
        (b"// a\rret;\r", "CR alone"),
    ],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        Source(data)


@pytest.mark.parametrize(
    "text",
    [
        kernel_text("{" * 100_000),
        kernel_text(f"mov.u32 %r1, {'(' * 5000}1{')' * 5000};"),
        module_text(f".global .u32 a = {'{' * 5000}1{'}' * 5000};"),
    ],
    ids=["blocks", "brackets", "initializer"],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match="nested deeper"):
        errors(text)


def test_columns_count_characters():
    source = Source("\ufeff/* é€😀 */ a\n".encode() + b"/* \xe9 */ b")
    assert source.position(source.data.index(b"a")) == (1, 11)
    assert source.position(source.data.index(b"b")) == (2, 9)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("010 + 0x10 + 0b10 + 10U", 36),
        ("2 + 3 * 4 - -1", 15),
        ("-7 / 2", -3),
        ("-8 >> 1", -4),
        ("(.u64)-1 >> 63", 1),
        ("-1 < 1U", 0),
        ("~0", 2**64 - 1),
        ("1 << 4000000000", 1),
        ("!0 && 2 ? WARP_SZ % 5 : 9", 2),
        ("0d3FF0000000000000 / 4.", 0.25),
        ("0fBF800000", -1.0),
    ],
)
def test_constant_expressions(expression, value):
    [instruction], problems = Parser().parse_statements(f"mov a, {expression};")
    assert (instruction.operands[1].value, problems) == (value, [])
