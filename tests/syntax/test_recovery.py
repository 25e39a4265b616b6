"""One finding for each mistake, at its place, and checking goes on."""

import pytest
from sources import BODY_LINE, errors, kernel_text, module_text

LATER = "\nmul.s32 %r1, %r2, %r3;"


@pytest.mark.parametrize(
    ("statement", "text", "message"),
    [
        ("add.s32 %r1 %r2, %r3;", "%r2", "expected `,` or `;`, found `%r2`"),
        ("add.s32 %r1, %r2,;", ";", "expected an operand, found `;`"),
        ("ld.u32 %r1, [%rd1;", ";", "expected `,` or `]`, found `;`"),
        ("ld.u32 %r1, [%rd1-4];", "-", "expected `,` or `]`, found `-`"),
        ("mov.b64 {%r1, %r2, %rd1;", ";", "expected `,` or `}`, found `;`"),
        ("mov.b64 %r1, %r2}, %rd1;", "}", "expected `,` or `;`, found `}`"),
        ("mov.f32 %f1, 1.0f;", "1.0f", "expected a number, found `1.0f`"),
        ("mov.u32 %r1, /* a; */ 089;", "089", "expected a number, found `089`"),
        ("mov.u32 %r1, 0;;", ";", "expected a statement, found a `;` that ends nothing"),
        (".regs .b32 a; mov.b32 a, 0;", ".regs", "expected a directive, found `.regs`"),
        (".reg a; mov.b32 a, 0;", "a", "expected a type such as `.u32`, found `a`"),
        (".reg .b32 t<4; mov.b32 t3, 0;", ";", "expected `>`, found `;`"),
        (".reg .b32 größe;", "öß", "expected ASCII text outside comments, found `öß`"),
        (".pragma nounroll;", "nounroll", "expected a string in double quotes, found `nounroll`"),
    ],
)
def test_a_mistake_says_what_was_expected(statement, text, message):
    first, second = errors(kernel_text(statement + LATER))
    assert first[:4] == ("syntax-error", BODY_LINE, text, message)
    assert second[:2] == ("missing-modifier", BODY_LINE + 1)


@pytest.mark.parametrize(
    "statement",
    [
        "mov.u32 %r1, 0",
        "ld.u32 %r1, [%rd1]  // why; not",
        "ret",
        ".reg .b32 t",
        "mov.b64 %rd1, {%r1, %r2}",
    ],
)
@pytest.mark.parametrize(
    "following", ["exit;", "\n@%p1 exit;", "L: exit;", "{ exit; }", ".reg .b32 u;", ".loc 1 2 3"]
)
def test_a_missing_semicolon_is_reported_where_it_is_missing(statement, following):
    found = errors(kernel_text(f"{statement}\n{following}"))
    assert [error[:2] for error in found] == [("missing-semicolon", BODY_LINE)]


def test_a_statement_without_its_semicolon_is_still_checked():
    found = errors(kernel_text("mul.s32 %r1, %r2, 1\nmov.u32 %r1, 0 mov.u32 %r2, 0;"))
    assert [error.rule for error in found] == ["missing-modifier", *["missing-semicolon"] * 2]


def test_three_mistakes_give_three_findings():
    found = errors(kernel_text("mov.u32 %r1, 0\nadd.s32 %r1 %r2, 1;\nld.u32 %r1, [%rd1;"))
    assert [error.line - BODY_LINE for error in found] == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (".entry a() {\nret;\n\n.entry b() { ret; }", 5, "expected `}` after this"),
        (".entry a() {\nret;\n", 5, "expected `}` after this"),
        (".entry a()\n.reg .b32 t;\nmov.b32 t, 0;\nret;\n}", 4, "expected `{` after this"),
        (".entry a() {\nret;\n}\nret;\n}", 8, "this `}` closes nothing; expected a `{` for it"),
        (".entry a() {\n/* ret;\n}", 5, "expected `*/` to close this comment"),
        (
            ".global .u32 g = 1\n.entry a()\n{ ret; }",
            4,
            "expected `;` at the end of this statement",
        ),
        (".global .u32 g\n.entry a()\n{ ret; }", 4, "expected `;` at the end of this statement"),
        (
            ".entry a(.param .u32 x\n.param .u32 y)\n{ .reg .u32 t; ld.param.u32 t, [y]; }",
            5,
            "expected `,` or `)`, found `.param`",
        ),
        (".entryk() { ret; }", 4, "expected a space after `.entry`"),
        ("ret;\nret;\nL: ret;", 4, "instructions and labels must stand inside a function"),
    ],
)
def test_broken_structure_gives_one_finding(text, line, message):
    assert [(error.line, error.message) for error in errors(module_text(text))] == [(line, message)]
