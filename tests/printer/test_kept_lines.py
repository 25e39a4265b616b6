"""`--keep-lines`, beyond the examples of the manual."""

import pytest

from ptxlint import format_path, format_string


def kept(text):
    once = format_string(text, keep_lines=True)
    assert format_string(once, keep_lines=True) == once
    return once


@pytest.mark.parametrize(
    ("before", "indents"),
    [
        # Steps of any size become four.
        ("{\n  a;\n  L:\n     b;\n     M:\n            c;\n     d;\n  e;\n}", "4 4 8 8 12 8 4"),
        ("{\n\ta;\n\tL:\n\t\tb;\n\tc;\n}", "4 4 8 4"),
        ("{\n  a;\n  L:\n   b;\n  M:\n   c;\n  d;\n}", "4 4 8 4 8 4"),
        # Slips, a stray line in the margin, and tabs among spaces are not nesting.
        ("{\n    a;\n     b;\n   c;\nd;\n    e;\n}", "4 4 4 4 4"),
        ("{\n  a;\n\tb;\n  c;\n}", "4 4 4"),
        ("{\n        a;\n\tb;\n}", "4 4"),
        # A block that is not indented gets a step, and its labels stay out.
        ("{\na;\nL:\n// b\nb;\n{\nc;\n}\n}", "4 0 4 4 4 8 4"),
        # A label in the margin does not end the nesting around it.
        ("{\n  a;\n    b;\nL:\n    c;\n}", "4 8 0 8"),
        ("{\n    a;\n  L:\n    b;\n}", "4 0 4"),
        # A comment stays with its code, or else at its own level.
        ("{\n  a;\n    // b\n    b;\n  // end\n// off\n}", "4 8 8 4 0"),
        ("{\n  a; // one\n                // two\n  // b\n  b;\n}", "4 24 4 4"),
        # Lines that are switched off do not count.
        ("{\n  // ptxfmt: off\n  a;\n  // ptxfmt: on\n  b;\n}", "4 2 4 4"),
        # Continued lines.
        ("{\n  mad.lo.u32 a,\n             b;\n}", "4 15"),
        ("{\n  mad.lo.u32 a,\n    b;\n}", "4 8"),
        ("{\n  call f, (\n  a,\n  // b\n  b\n  );\n}", "4 8 8 8 4"),
    ],
)
def test_nesting(before, indents):
    inside = kept(before).splitlines()[1:-1]
    assert " ".join(str(len(line) - len(line.lstrip())) for line in inside) == indents


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\n\n.entry k (){ret ;}\n\n\n\nL :", ".entry k() { ret; }\n\nL:\n"),
        ("\t.entry k\n\t(\n\t.reg.b32 a\n\t)\n\t;", ".entry k\n(\n    .reg .b32 a\n)\n;\n"),
        ("mov.b32 a,/* b */b;/* c */", "mov.b32 a, /* b */ b;  /* c */\n"),
        ("or.b32 a,b;\nor.b32 long,b;", "or.b32 a, b;\nor.b32 long, b;\n"),
        (
            ".const .u8 t[] = {\n1};\n.shared .align 4 .u8 s;",
            ".const .u8 t[] = {\n    1};\n.shared .align 4 .u8 s;\n",
        ),
        ("L: // a\nb; // b", f"L:{' ' * 18}// a\nb;{' ' * 18}// b\n"),
        ("a b;\nmad.lo c;\n\nd e;", "a      b;\nmad.lo c;\n\nd e;\n"),
        (f"a b;\n{'m' * 24} c;", f"a b;\n{'m' * 24} c;\n"),
        (
            "a; // a\nb;\nmad.lo.u32 a, b, c, 10; // c",
            f"a;{' ' * 23}// a\nb;\nmad.lo.u32 a, b, c, 10;  // c\n",
        ),
        ("{\n  /* a\n       b */\n  c;\n}", "{\n    /* a\n         b */\n    c;\n}\n"),
        (f"mov.b32 {'a' * 60}, {'b' * 60};", f"mov.b32 {'a' * 60}, {'b' * 60};\n"),
        ("\ufeff a ;\r\n// \xe9\r\n", "\ufeffa;\r\n// \xe9\r\n"),
    ],
)
def test_spacing(before, after):
    assert kept(before) == after


def test_a_file_is_formatted_in_place(tmp_path):
    path = tmp_path / "k.ptx"
    path.write_text("a ;b ;")
    assert format_path(path, keep_lines=True)
    assert path.read_text() == "a;  b;\n"
