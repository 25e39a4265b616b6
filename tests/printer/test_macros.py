"""Files that go through the C preprocessor."""

import pytest

from ptxlint import ParseError, format_string
from ptxlint.syntax.parser import Parser

DEFINITIONS = """\
#define  TILE 32
#define lanes 32
#define AT(i)  ((i) * 4)
#define TYPE .f32
#define sync bar.sync 0;
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (".version  VERSION", ".version VERSION"),
        (".address_size  BITS", ".address_size BITS"),
        (".loc 1  __LINE__  0", ".loc 1 __LINE__ 0"),
        (".reg .b32 r< lanes >,NAME<TILE> ;", ".reg .b32 r<lanes>, NAME<TILE>;"),
        (".shared .align  A .b8 s[ TILE ];", ".shared .align A .b8 s[TILE];"),
        (".const .b32 t[]={AT(0),A,B,C,D,2*E};", ".const .b32 t[] = {AT(0), A, B, C, D, 2 * E};"),
        (".func NAME(.param .b8 p[SIZE]) ;", ".func NAME(.param .b8 p[SIZE]);"),
        ("@!P ld.u32 V.x,[s + AT(f(1,2))];", "@!P ld.u32 V.x, [s+AT(f(1,2))];"),
        ("mul.u32 a,b,(TILE+1)*-lanes;", "mul.u32 a, b, (TILE + 1) * -lanes;"),
        ("sync\nSTEP(.f32,  a) STEP(b);\nret ;", "sync\nSTEP(.f32,  a) STEP(b);\nret;"),
    ],
)
def test_a_macro_stands_for_a_number_an_operand_or_statements(before, after):
    assert format_string(DEFINITIONS + before, keep_lines=True) == f"{DEFINITIONS}{after}\n"
    canonical = format_string(DEFINITIONS + before)
    assert canonical == format_string(DEFINITIONS + after) == format_string(canonical)


def test_without_the_preprocessor_a_name_is_no_number():
    with pytest.raises(ParseError, match="expected an integer, found `N`"):
        format_string("// #1\n.reg .b32 r<N>;")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DEFINITIONS + ".reg TYPE r<TILE>;", "line 6, column 6: cannot format the macro `TYPE`"),
        (DEFINITIONS + "add TYPE a, b, c;", "macro `TYPE`"),
        ('#include "k.h"\n.entry k(PARAMETERS) {}', "macro `PARAMETERS`"),
        ("#define KERNEL .entry\nKERNEL k(.param .u32 a) { ret; }", "macro `KERNEL`"),
        ("#define END }\n.entry k() {\nEND\n", "macro `END`: it holds an unmatched brace"),
        ("#if A\n.entry k() {\n#else\n.entry j() {\n#endif\n}", "all branches of an `#if`"),
        ("#if 0\nnot PTX at all\n#endif\n", "all branches of an `#if`"),
        # Here the macros are innocent.
        (DEFINITIONS + "add.u32 a, TILE*4 c;", "column 19: expected `,` or `;`, found `c`$"),
        (
            DEFINITIONS + "#if A\n#endif\nbra DONE\nret;",
            "8: expected `;` at the end of this statement$",
        ),
    ],
)
@pytest.mark.parametrize("keep_lines", [False, True])
def test_the_message_names_the_cause(text, message, keep_lines):
    with pytest.raises(ParseError, match=message):
        format_string(text, keep_lines=keep_lines)


@pytest.mark.parametrize("keep_lines", [False, True])
def test_arguments_may_span_lines_that_end_with_crlf(keep_lines):
    text = '#include "k.h"\r\nSTEP(a,\r\n     b)\r\n'
    assert format_string(text, keep_lines=keep_lines) == text


def test_a_long_list_of_names_takes_few_parses(monkeypatch):
    parses, tree = [], Parser.tree
    monkeypatch.setattr(Parser, "tree", lambda self, text: parses.append(text) or tree(self, text))
    text = f"{DEFINITIONS}.reg .b32 {', '.join(f'A{n}<TILE>' for n in range(300))};\n"
    assert format_string(text, keep_lines=True) == text
    assert len(parses) < 30


@pytest.mark.parametrize("start", ["", DEFINITIONS, ".entry k("])
def test_an_open_comment_is_refused_before_it_is_parsed(monkeypatch, start):
    parses, tree = [], Parser.tree
    monkeypatch.setattr(Parser, "tree", lambda self, text: parses.append(text) or tree(self, text))
    with pytest.raises(ParseError, match=r"expected `\*/`"):
        format_string(start + "mov.b32 A, /* a\n" * 100)
    assert not any("/*" in text for text in parses)
