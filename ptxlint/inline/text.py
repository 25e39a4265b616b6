"""Text that is derived from other text, and knows where each character came from."""

import re
from bisect import bisect_right

from ptxlint.problems import Span
from ptxlint.syntax.source import decoded

_ESCAPE = r"\\(?:(\r?\n)([ \t\r\n]*)|x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))"
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "a": "\a", "b": "\b"}


def readable(code: str) -> str:
    """From part of `Source.text` to what a person wrote, on one line."""
    return " ".join(decoded(code).split())


class MappedText:
    """Built from parts. One as long as its origin maps by character, any other as a whole."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._starts: list[int] = []
        self._origins: list[Span] = []
        self.length = 0
        self.seams: list[int] = []  # Where a literal begins, or goes on in a new line.

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def add(self, text: str, origin: Span) -> None:
        if text:
            self._parts.append(text)
            self._starts.append(self.length)
            self._origins.append(origin)
            self.length += len(text)

    def copy(self, source: str, start: int, end: int) -> None:
        self.add(source[start:end], Span(start, end))

    def add_literal(self, source: str, inside: Span, is_raw: bool, trims: bool = False) -> None:
        """Add what stands between a literal's quotes.

        With `trims`, a backslash at the end of a line also drops the next line's indentation.
        """
        self.seams.append(self.length)
        at = inside.start
        for escape in () if is_raw else re.compile(_ESCAPE).finditer(source, *inside):
            self.copy(source, at, escape.start())
            at = escape.end()
            newline, _, hexadecimal, octal, letter = escape.groups()
            if newline:
                self.seams.append(self.length)
                at = at if trims else escape.end(1)
            elif letter:
                self.add(_CONTROLS.get(letter, letter), Span(*escape.span()))
            else:
                code = int(hexadecimal, 16) if hexadecimal else int(octal, 8)
                self.add(chr(code % 256), Span(*escape.span()))
        self.copy(source, at, inside.end)

    def origin(self, span: Span) -> Span:
        """Where a stretch came from. An empty one stays with the character before it."""
        if span.start < span.end:
            return Span(self._character(span.start).start, self._character(span.end - 1).end)
        at = self._character(span.start - 1).end if span.start else self._character(0).start
        return Span(at, at)

    def _character(self, offset: int) -> Span:
        offset = min(offset, self.length - 1)
        index = bisect_right(self._starts, offset) - 1
        origin = self._origins[index]
        if origin.end - origin.start != len(self._parts[index]):
            return origin
        start = origin.start + offset - self._starts[index]
        return Span(start, start + 1)
