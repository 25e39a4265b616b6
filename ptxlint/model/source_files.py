"""A file of the user's that PTX was compiled from. Only its lines and comments are read."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from ptxlint.problems import Span
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import comments

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_STRING_OR_HASH = re.compile(rf"""(\"{{3}}|'{{3}})(?s:.*?)(?:\1|\Z)|{_STRING}|(#[^\r\n]*)""")
_ASM = rf"""\b(?:asm|__asm__)[\s\w]*\((?:{_STRING}|[^;"'{{}}])*+;"""
_BRACKET_OR_END = re.compile(rf"{_STRING}|[()\[\]]|;?[ \t\r]*+(?:\n|\Z)")


def blanked(source: Source, comments: Iterable[Span]) -> str:
    """The text with spaces for some comments, which are in order, and for a byte order mark."""
    text, done = source.text, 0
    parts: list[str] = []
    for start, end in Span(0, source.line_span(1).start), *comments:
        parts += text[done:start], " " * (end - start)
        done = end
    return "".join(parts) + text[done:]


class SourceFile:
    """`path` is from the working folder, and `suffix` stands for its language."""

    def __init__(self, path: str, suffix: str, source: Source) -> None:
        self.path, self.suffix, self.source = path, suffix, source
        self._has_hash_comments = suffix in (".py", ".jl")

    def has_line(self, line: int) -> bool:
        return 1 <= line <= self.source.line_of(len(self.source.data) - 1)

    @cached_property
    def comments(self) -> list[Span]:
        if not self._has_hash_comments:
            return list(comments(self.source.text))
        return [Span(*it.span()) for it in _STRING_OR_HASH.finditer(self.source.text) if it[2]]

    @cached_property
    def code(self) -> str:
        """The text with spaces for its comments."""
        return blanked(self.source, self.comments)

    def outside_asm(self, line: int, column: int) -> tuple[int, int]:
        """The start of the asm statement around a place, or else the place itself.

        nvcc puts the instructions of such a statement at the last of its operands that it computes.
        """
        at, spans = self.source.line_span(line).start + max(column - 1, 0), self._asm_statements
        count = bisect_right(spans, at, key=lambda it: it.start)
        is_inside = count and at < spans[count - 1].end
        return self.source.position(spans[count - 1].start) if is_inside else (line, column)

    @cached_property
    def _asm_statements(self) -> list[Span]:
        has_any = "asm" in self.source.text and not self._has_hash_comments
        return [Span(*it.span()) for it in re.finditer(_ASM, self.code)] if has_any else []

    def statements(self) -> Iterator[Span]:
        """Each line, joined with those after it for as long as a bracket is open."""
        start = depth = 0
        for token in _BRACKET_OR_END.finditer(self.code):
            if token[0] in ("(", "[", ")", "]"):
                depth += 1 if token[0] in "([" else -1
            elif token[0].startswith(";") or (depth <= 0 and not token[0].strip()):
                yield Span(start, token.start())
                start, depth = token.end(), 0

    def comments_above(self, line: int) -> list[Span]:
        """Those from the end of the definition before a function's line, to the end of that."""
        start, end = self.source.line_span(line)
        # In Python, a function's decorators and the body before them look alike.
        ending = r"(?m)^[ \t]*(?:def|function)\b" if self._has_hash_comments else r"[;}][ \t\r]*\n"
        ends = [it.end() for it in re.compile(ending).finditer(self.code, 0, start)]
        return [it for it in self.comments if (ends[-1] if ends else 0) <= it.start < end]
