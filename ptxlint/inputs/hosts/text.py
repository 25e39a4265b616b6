"""A host's comments, literals and brackets, and text that knows where it was derived from."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, pairwise

from ptxlint.problems import Span
from ptxlint.syntax.source import decoded

HOLE = "\x01"  # Stands for any text that is not known before compiling.
NUMBER = "\x02"  # A hole that is known to hold an integer.

# Patterns for the escapes of string literals. `_unescaped` reads their groups.
BACKSLASH = (
    r"\\(?:\r?\n|x(?P<hex>[0-9a-fA-F]{1,2})|(?P<octal>[0-7]{1,3})"
    r"|u\{?(?P<wide>[0-9a-fA-F]{2,4})\}?|(?P<letter>.))"
)
TRIMMING_BACKSLASH = rf"\\\r?\n\s*|{BACKSLASH}"  # It also drops the next line's indentation.
DOUBLED_BRACE = r"(?P<twice>[{}])(?P=twice)"
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "a": "\a", "b": "\b"}

TextPart = tuple[str, Span]  # If the text is as long as its origin, it maps character by character.


class Lexicon:
    """A reader first takes the comments out of its text. What is left is called code."""

    def __init__(self, comment: str, literal: str) -> None:
        self.literal = re.compile(literal, re.DOTALL)
        self._tokens = re.compile(rf"{literal}|(?:{comment})(?P<comment>)", re.DOTALL)
        self._marks = re.compile(rf"[][(){{}},]|{literal}", re.DOTALL)

    def uncommented(self, text: str) -> tuple[str, list[Span]]:
        """The same text with spaces for its comments, and where those are."""
        found = self._tokens.finditer(text)
        comments = [Span(*it.span()) for it in found if it.lastgroup == "comment"]
        return replaced(text, ((" " * (it.end - it.start), it) for it in comments)), comments

    def bare(self, code: str) -> str:
        """The same code with `~` for each character of its literals."""
        return self.literal.sub(lambda it: "~" * len(it[0]), code)

    def lists(self, code: str) -> dict[int, list[Span]]:
        """For each bracket that is closed, by where it opens: what commas divide it into."""
        lists: dict[int, list[Span]] = {}
        cuts: list[list[int]] = []
        for token in self._marks.finditer(code):
            if token[0] in "([{":
                cuts.append([token.start()])
            elif token[0] in ",)]}" and cuts:
                cuts[-1].append(token.start())
                if token[0] != ",":
                    marks = cuts.pop()
                    lists[marks[0]] = [Span(before + 1, after) for before, after in pairwise(marks)]
        return lists


def covering(spans: list[Span]) -> Span:
    return Span(spans[0].start, spans[-1].end)


def stripped(text: str, span: Span) -> Span:
    """A stretch without the white space at its ends."""
    part = text[span.start : span.end]
    end = span.start + len(part.rstrip(" \t\r\n"))
    return Span(min(end, span.end - len(part.lstrip(" \t\r\n"))), end)


def readable(code: str) -> str:
    """From part of `Source.text` to what a person wrote, on one line."""
    return " ".join(decoded(code.replace(HOLE, "")).split())


def edited(source: str, span: Span, changes: Iterable[TextPart]) -> list[TextPart]:
    """A stretch of the source, in which each change, in order, replaces its origin."""
    parts: list[TextPart] = []
    at = span.start
    for change in changes:
        start, end = change[1]
        parts += (source[at:start], Span(at, start)), change
        at = end
    return [*parts, (source[at : span.end], Span(at, span.end))]


def replaced(text: str, changes: Iterable[TextPart]) -> str:
    return "".join([part for part, _ in edited(text, Span(0, len(text)), changes)])


def literal(source: str, inside: Span, escapes: str | None) -> list[TextPart]:
    """The value of what stands between a literal's quotes."""
    found = re.compile(escapes).finditer(source, *inside) if escapes else ()
    return edited(source, inside, [(_unescaped(it), Span(*it.span())) for it in found])


def _unescaped(escape: re.Match[str]) -> str:
    kind = escape.lastgroup
    if kind is None:
        return ""
    if kind in ("letter", "twice"):
        return _CONTROLS.get(escape[kind], escape[kind])
    if kind == "unknown":
        return HOLE
    code = int(escape[kind], 8 if kind == "octal" else 16)
    text = chr(code).encode(errors="replace").decode("latin-1") if kind == "wide" else None
    return (text or chr(code % 256)).replace("\0", HOLE)  # Compilers differ on what NUL ends.


class MappedText:
    """The origins of its parts are in the host file, or else in the text that it is `within`."""

    def __init__(self, parts: Iterable[TextPart] = (), within: "MappedText | None" = None) -> None:
        self.parts = [part for part in parts if part[0]]
        self.text = "".join([part[0] for part in self.parts])
        self._within = within

    def changed(self, changes: Iterable[TextPart]) -> "MappedText":
        return MappedText(edited(self.text, Span(0, len(self.text)), changes), self)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(text) for text, _ in self.parts)]

    @cached_property
    def seams(self) -> list[int]:
        """Where one literal gives way to the next, or goes on in a new line."""
        pairs = zip(self._starts[1:], pairwise(self.parts), strict=False)
        return [at for at, (first, second) in pairs if first[1].end != second[1].start]

    def cut(self, start: int, end: int) -> list[TextPart]:
        """The parts of a stretch, with their origins in the host file."""
        first, last = bisect_right(self._starts, start), bisect_right(self._starts, end - 1)
        pieces = pairwise([start, *self._starts[first:last], end]) if start < end else ()
        return [(self.text[slice(*it)], self.origin(Span(*it))) for it in pieces]

    def origin(self, span: Span) -> Span:
        """Where a stretch stands in the host file. An empty one stays with what is before it."""
        if span.start < span.end:
            first, last = self._character(span.start), self._character(span.end - 1)
            # Its end may be written before its start, as when a macro's argument begins it.
            found = Span(first.start, max(first.end, last.end))
        else:
            at = self._character(span.start - 1).end if span.start else self._character(0).start
            found = Span(at, at)
        return self._within.origin(found) if self._within else found

    def _character(self, offset: int) -> Span:
        if not self.parts:
            return Span(0, 0)
        offset = min(offset, len(self.text) - 1)
        index = bisect_right(self._starts, offset) - 1
        text, origin = self.parts[index]
        if origin.end - origin.start != len(text):
            return origin
        start = origin.start + offset - self._starts[index]
        return Span(start, start + 1)
