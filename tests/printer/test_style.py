import re
from pathlib import Path

import pytest

from ptxlint import InputError, format_string
from ptxlint.formatting import ParseError, format_bytes, format_lines, is_formatted

MANUAL = (Path(__file__).parents[2] / "docs" / "formatting.md").read_text(encoding="utf-8")
EXAMPLES = [
    (before, after, section.startswith("Keeping your lines"))
    for section in MANUAL.split("\n## ")
    for before, after in re.findall(r"```ptx\n(.*?)```\s+```ptx\n(.*?)```", section, re.DOTALL)
]
LONG_NAME = "_Z" + "x" * 100


@pytest.mark.parametrize(("before", "after", "keep_lines"), EXAMPLES)
def test_the_manual_shows_what_happens(before, after, keep_lines):
    assert before != after
    assert format_string(before, keep_lines=keep_lines) == after
    assert format_string(after, keep_lines=keep_lines) == after


def test_the_manuals_python_runs():
    [code] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec(code)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        (" \n\n", ""),
        ("  // alone  ", "// alone\n"),
        ("frob.new::2:4 a;", "frob.new::2:4       a;\n"),
        ("add .s32 a,b .x,5 % 2;", "add.s32             a, b.x, 5 % 2;\n"),
        ("mov.b32 a,- -1,-~1,(.s64) 1;", "mov.b32             a, - -1, -~1, (.s64)1;\n"),
        ("ld.u8 a,[b + -4],[b+4*2];", "ld.u8               a, [b+-4], [b + 4 * 2];\n"),
        ("mov.b32 a,5%2;", "mov.b32             a, 5 %2;\n"),
        (".global .b8 a[]={// none\n};", ".global .b8 a[] = {  // none\n};\n"),
        ("div.s32 a,b,1/0;", "div.s32             a, b, 1 / 0;\n"),
        ("mov.b32%r1,0F3f800000;", "mov.b32             %r1, 0F3f800000;\n"),
        (".const [2].b8 a [ 1 ] ;", ".const[2] .b8 a[1];\n"),
        (".global .b8 a[]={ };", ".global .b8 a[] = {};\n"),
        (".func f .noreturn ;", ".func f\n.noreturn;\n"),
        (".func f ( )\n// old\n.func g()", ".func f()\n// old\n.func g()\n"),
        (".entry k()\n\n// why\n\n{}", ".entry k()\n\n// why\n{\n}\n"),
        (".entry k(){ // why\n\nret;}// k\nL:", ".entry k()\n{  // why\n    ret;\n}  // k\n\nL:\n"),
        ("L:\n#if A\n.entry k(){}\n#endif\nM:", "L:\n#if A\n.entry k()\n{\n}\n#endif\nM:\n"),
        ("{a;\n// b\nL:\n\n// c\n\nM:}", "{\n    a;\n    // b\nL:\n\n    // c\n\nM:\n}\n"),
        ("  #define A \\\n  1  \nL:", "  #define A \\\n  1  \nL:\n"),
        ("#define A /* ;\n  */ 1\nL :", "#define A /* ;\n  */ 1\nL:\n"),
        ("T: /* t */ .branchtargets L;", "T: /* t */ .branchtargets L;\n"),
        (".b16 1 , -2 .b8 1,\n2 .b64 a", ".b16 1, -2\n.b8 1, 2\n.b64 a\n"),
        ("#define A \\\n\nL:", "#define A \\\n\nL:\n"),
        ("  @@DWARF .byte  0x1  \n", "@@DWARF .byte  0x1\n"),
        ('.file 1  "a  //b\\"', '.file 1 "a  //b\\"\n'),
        ("  /* a\n      b */ L:", "/* a\n      b */\nL:\n"),
        ("  /*\n     * a\n     */", "/*\n * a\n */\n"),
        (f"ld.u8 a,[{LONG_NAME}];", f"ld.u8               a, [{LONG_NAME}];\n"),
        (f"call (r),{LONG_NAME};", f"call                (r),\n{' ' * 20}{LONG_NAME};\n"),
    ],
)
def test_layout(before, after):
    assert format_string(before) == after
    assert format_string(after) == after


@pytest.mark.parametrize("line_length", range(40, 48))
def test_a_stretch_of_integers_wraps_like_other_values(line_length):
    def wrap(value):
        text = f".global .b8 a[] = {{{','.join([value] * 50)}}};"
        return format_string(text, line_length=line_length)

    assert wrap("25") == wrap("xy").replace("xy", "25")


@pytest.mark.parametrize(
    ("name", "count", "rows"),
    [
        ("r", 32, [16, 16]),
        ("%acc", 32, [8] * 4),
        ("%accumulator", 12, [4] * 3),
        ("%acc", 20, [8, 8, 4]),
        ("%a_name_of_which_four_do_not_fit_", 5, [2, 2, 1]),
    ],
)
def test_a_long_vector_has_even_rows(name, count, rows):
    vector = ",".join(f"{name}{number}" for number in range(count))
    lines = format_string(f"wgmma.mma_async.sync.aligned {{{vector}}};").splitlines()[1:]
    assert [line.count(name) for line in lines] == rows


@pytest.mark.parametrize(
    ("before", "columns"),
    [
        (".reg .b32 a; // a\n.reg .b32 first, second; // b", [26, 26]),
        (".reg .b32 a; // a\nret;\n.reg .b32 first, second; // b", [20, 26]),
        (".reg .b32 a; // a\n\n.reg .b32 first, second; // b", [20, 26]),
        (f".reg .b32 a; // a\n.reg .b32 {'b' * 60}; // b", [20, 73]),
        (".const .u8 t[] = {{1}, // a\n{1, 2, 3, 4, 5, 6, 7, 8} // b\n};", [30, 30]),
        ("{ // a\n.reg .b32 a; // b\n}", [3, 24]),
    ],
)
def test_comments_on_consecutive_lines_share_a_column(before, columns):
    lines = format_string(before).splitlines()
    assert [line.index("//") for line in lines if "//" in line] == columns


def test_a_line_may_be_exactly_as_long_as_the_limit():
    line = "mad.lo.s32          %r100, %r200, %r300, %r400;\n"
    assert format_string(line, line_length=len(line) - 1) == line
    assert format_string(line, line_length=len(line) - 2).count("\n") == 2


def test_lines_that_differ_only_in_digits_keep_their_own():
    text = "".join(f"add.s{n}             %r{n}, 0x{n}, 1{n};\n" for n in (16, 32, 64))
    assert format_string(text.replace(", ", ",")) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"L :\r\nM :\r\n/* a\r\n b */", b"L:\r\nM:\r\n/* a\r\n b */\r\n"),
        (b"L:\nM:\r\nN:\r\n", b"L:\r\nM:\r\nN:\r\n"),
        (b"L:\r\nM:\nN:\n", b"L:\nM:\nN:\n"),
        (b"\xef\xbb\xbf  .target  sm_90", b"\xef\xbb\xbf.target sm_90\n"),
        (b"  // caf\xe9\xa0\n  // voil\xc3\xa0", b"// caf\xe9\xa0\n// voil\xc3\xa0\n"),
        (b" L:\n\0", b"L:\n\0"),
    ],
)
def test_bytes_and_line_endings(before, after):
    assert format_bytes(before) == after
    assert format_bytes(after) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (" a ;\n // ptxfmt: off \n b ;\n\n\n c ;", "a;\n// ptxfmt: off\n b ;\n\n\n c ;"),
        (
            "//ptxfmt:off (why)\n a ;\n //ptxfmt:on\n b ;",
            "//ptxfmt:off (why)\n a ;\n//ptxfmt:on\nb;\n",
        ),
        (
            "// ptxfmt: off\n { L :\n// ptxfmt: on\na ; }",
            "// ptxfmt: off\n { L :\n    // ptxfmt: on\n    a;\n}\n",
        ),
        ("// ptxfmt: on\n a ;", "// ptxfmt: on\na;\n"),
        ("// ptxfmt: offer\n a ;", "// ptxfmt: offer\na;\n"),
        ('.pragma "// ptxfmt: off";\n a ;', '.pragma "// ptxfmt: off";\na;\n'),
        (
            "// ptxfmt: off\r\n a ;\r\n// ptxfmt: on\r\n b ;",
            "// ptxfmt: off\r\n a ;\r\n// ptxfmt: on\r\nb;\r\n",
        ),
    ],
)
def test_switching_off(before, after):
    assert format_string(before) == after
    assert format_string(after) == after


@pytest.mark.parametrize(
    ("first", "last", "after"),
    [
        (3, 3, "{\n a ;\n    b;\n    c;\n\n\n d ;\n}"),
        (2, 2, "{\n    a;\n b ; c ;  \n\n\n d ;\n}"),
        (6, 6, "{\n a ;\n b ; c ;  \n\n\n    d;\n}"),
        (4, 5, "{\n a ;\n b ; c ;  \n\n\n d ;\n}"),
        (1, 99, "{\n    a;\n    b;\n    c;\n\n    d;\n}\n"),
    ],
)
def test_formatting_some_lines(first, last, after):
    assert format_lines("{\n a ;\n b ; c ;  \n\n\n d ;\n}", first, last) == after


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("mov.b32 a, 10;\nmov.b32 a, 09;\nret;\n", 2),
        ("mov.b32 a, 0b1;\nmov.b32 a, 0b2;\nret;\n", 2),
        ("mov.b32 a, 0f3F800000;\nmov.b32 a, 1f3F800000;\nret;\n", 2),
        ("mov.b32 a, 1.0;\nL:\nmov.b32 a, 1.0f;\nret;\n", 3),
        (".section .a {\n.b32 1\n.b32 09\n}", 3),
        (".reg .b32 a;\n.regs .b32 a;", 2),
        ("mov.b32 a, b+4;\nmov.b32 a, b.x+4;", 2),
        ("mov.b32 a, #5;\nret;", 1),
        ("ret;\n}\n{", 2),
        (".entry k() {\nmov.b32 a, 1\nret;\n}", 2),
        (".entry k() {\nret;\n", 2),
        ("ret;\n/* open", 2),
        ("L:\n\ufeff.target sm_90", 2),
    ],
)
@pytest.mark.parametrize("keep_lines", [False, True])
def test_a_syntax_error_is_found_even_after_a_line_that_looks_the_same(text, line, keep_lines):
    with pytest.raises(ParseError) as caught:
        is_formatted(text.encode(), keep_lines=keep_lines)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "text", ["{" * 500 + "}" * 500, f"mov a, {'(' * 500}1{')' * 500};", f"mov a, 1{'+1' * 5000};"]
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match="nested deeper"):
        format_string(text)
