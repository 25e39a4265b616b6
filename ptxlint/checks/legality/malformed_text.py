"""Text that is not PTX."""

import re
from collections.abc import Iterator

from ptxlint.checks.rule import HEADER, Rule, rule
from ptxlint.messages.suggestions import rewrite
from ptxlint.model.module import Module
from ptxlint.problems import Edit, Fix, Problem, Span
from ptxlint.syntax.outline import TRIVIA
from ptxlint.syntax.trivia import blank_comments, non_ascii, strings

_BYTE_ORDER_MARK = "\xef\xbb\xbf"
_FALSE_SPACE = rf'"[^"\n]*"|(\v)|(?!\A)({_BYTE_ORDER_MARK})'  # It passes over strings.
# All that ptxas takes after a `#`: a line number, a file, and cpp's one-digit flags.
_LINE_MARKER = r'#[^\S\n]*(line)?[^\S\n]*\d+[^\S\n]+"[^"]*"([^\S\n]+\d)*[^\S\n]*\n'
_CPP_DIRECTIVE = (
    r"#[ \t]*(define|undef|include\w*|(el)?if(n?def)?|else|endif|pragma|error|warning|line|\d+)\b"
)

syntax_error = Rule(
    "syntax-error",
    "error",
    """A statement does not follow the grammar of PTX.

    Checking goes on at the next statement.
    """,
    bad="ld.global.u32 %r1, [%rd1-4];",
    good="ld.global.u32 %r1, [%rd1+-4];",
)

missing_semicolon = Rule(
    "missing-semicolon",
    "error",
    """An instruction or a declaration does not end with `;`.

    ptxas names the next statement; this finding stands where the `;` belongs.
    """,
    bad="mov.u32 %r1, 0\nmov.u32 %r2, 1;",
    good="mov.u32 %r1, 0;\nmov.u32 %r2, 1;",
)

invalid_constant = Rule(
    "invalid-constant",
    "error",
    """A number or a constant expression has no value.

    It overflows, divides by zero, or mixes integers and floating-point numbers.
    """,
    bad="mov.f32 %f1, 1.0 / 3;",
    good="mov.f32 %f1, 1.0 / 3.0;",
)


@rule("needs-preprocessor", "error", "module", in_fragments=True)
def needs_preprocessor(module: Module) -> Iterator[Problem]:
    """The file has a line for the C preprocessor, which ptxas does not run.

    Nothing else is reported in such a file, since its real text is not known. Line markers such as
    `# 1 "kernel.ptx"` are fine.

    Example:
      - #define COUNT 4
      - mov.u32 %r1, COUNT;
      + mov.u32 %r1, 4;
    """
    text = module.source.text
    for start in _hash_marks(module):
        if re.compile(_LINE_MARKER, re.ASCII).match(text, start):
            continue
        if directive := re.compile(_CPP_DIRECTIVE).match(text, start):
            message = f"`{directive[0]}` is for the C preprocessor, which ptxas does not run"
            if directive[1] == "line" or directive[1].isdigit():
                message = 'ptxas takes a line marker only as a whole line, like `# 12 "file"`'
            advice = "preprocess the file first: `cpp FILE | ptxlint -`"
            yield Problem(Span(*directive.span()), message, advice)
            return
        mark = Span(start, start + 1)
        message = "`#` starts no comment in PTX"
        yield Problem(mark, message, "write `//`", rewrite(mark, "//"), rule=syntax_error.name)


def _hash_marks(module: Module) -> Iterator[int]:
    """Where the parser passes over a line: between statements, or in one, but not in raw text."""
    text = module.source.text
    for piece in module.outline.root.pieces(opens_plain=False) if "#" in text else ():
        if piece.kind == "hash_line":
            yield piece.start
        elif piece.kind not in ("run", "comment") and text.find("#", piece.start, piece.end) >= 0:
            code = blank_comments(module.pieces.text_of(piece)).partition(".source_begin")[0]
            for found in re.finditer(r'"[^"\n]*"|(#[ \t]*([a-z]|\d+[ \t]+").*)', code):
                if found[1]:
                    yield piece.start + found.start()


@rule("byte-order-mark", "error", "module", bad="\ufeff" + HEADER, good=HEADER, in_fragments=True)
def byte_order_mark(module: Module) -> Iterator[Problem]:
    """The file starts with a byte order mark, which ptxas rejects.

    Editors do not show it. Some on Windows write it when they save a file as UTF-8.
    """
    if module.source.text.startswith(_BYTE_ORDER_MARK):
        mark = Span(0, len(_BYTE_ORDER_MARK))
        message = "the file starts with a UTF-8 byte order mark (BOM), which ptxas rejects"
        fix = Fix("remove the byte order mark", (Edit(mark, ""),), safe=True)
        yield Problem(mark, message, "save it as UTF-8 without one", fix)


@rule(
    "illegal-character",
    "error",
    "module",
    bad=HEADER + '.file 1 "/home/josé/k.cu"',
    good=HEADER + '.file 1 "/home/jose/k.cu"',
    in_fragments=True,
)
def illegal_character(module: Module) -> Iterator[Problem]:
    """A string is not ASCII, or a character that looks like white space is none to ptxas.

    ptxas took any string before CUDA 12.8, so with an older `--cuda` none is reported.
    """
    source, cuda = module.source, module.build.cuda
    if not cuda or module.isa.targets.needs_ascii("strings", cuda):
        for span in non_ascii(source, strings):
            yield Problem(span, f"a string must be ASCII; found `{source.excerpt(span)}`")
    text = source.text
    if "\v" in text or (not text.isascii() and _BYTE_ORDER_MARK in text):
        for found in re.finditer(_FALSE_SPACE, blank_comments(text)):
            if found.lastindex:
                span, name = Span(*found.span()), "vertical tab" if found[1] else "byte order mark"
                fix = Fix("write a space", (Edit(span, " "),), safe=True)
                yield Problem(span, f"ptxas does not take a {name} for white space", fix=fix)


@rule("empty-file", "error", "module", bad="// .version\n", good=".version 8.0\n.target sm_80\n")
def empty_file(module: Module) -> Iterator[Problem]:
    """The file holds no statement, and ptxas needs at least a header."""
    items = module.outline.root.items
    if not module.problems and all(item.kind in TRIVIA for item in items):
        yield Problem(Span(0, 0), "the file holds no PTX; a module starts with `.version`")
