"""Text that is not PTX."""

import re
from collections.abc import Iterator

from ptxlint.checks.rule import Rule, rule
from ptxlint.model.module import Module
from ptxlint.problems import Problem, Span
from ptxlint.syntax.outline import TRIVIA
from ptxlint.syntax.trivia import blank_comments

_LINE_MARKER = r'#\s*(line)?\s*\d+\s+"[^"]*"[\s\d]*'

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


@rule(
    "needs-preprocessor",
    "error",
    "module",
    bad="#define COUNT 4\nmov.u32 %r1, COUNT;",
    good="mov.u32 %r1, 4;",
    in_fragments=True,
)
def needs_preprocessor(module: Module) -> Iterator[Problem]:
    """The file has a line for the C preprocessor, which ptxas does not run.

    Nothing else is reported in such a file, since its real text is not known. Line markers such as
    `# 1 "kernel.ptx"` are fine.
    """
    for line in _hash_lines(module):
        text = blank_comments(module.source.text[line.start : line.end])
        if not re.fullmatch(_LINE_MARKER, text):
            keyword = re.split(r"(?<=\w)\W|\s*$", text)[0]
            yield Problem(
                Span(line.start, line.start + len(keyword)),
                f"`{keyword}` is for the C preprocessor, which ptxas does not run",
                "preprocess the file first: `cpp -P FILE | ptxlint -`",
            )
            return


def _hash_lines(module: Module) -> Iterator[Span]:
    """Those between statements, and those inside one, such as in a list of parameters."""
    text = module.source.text
    for piece in module.outline.root.pieces() if "#" in text else ():
        if piece.kind != "run" and text.find("#", piece.start, piece.end) >= 0:
            code = blank_comments(module.pieces.text_of(piece))
            for found in re.finditer(r'"[^"\n]*"|(#.*)', code):
                if found[1]:
                    yield Span(*found.span()).shifted(piece.start)


@rule("empty-file", "error", "module", bad="// .version\n", good=".version 8.0\n.target sm_80\n")
def empty_file(module: Module) -> Iterator[Problem]:
    """The file holds no statement, and ptxas needs at least a header."""
    items = module.outline.root.items
    if not module.problems and all(item.kind in TRIVIA for item in items):
        yield Problem(Span(0, 0), "the file holds no PTX; a module starts with `.version`")
