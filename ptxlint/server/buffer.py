"""A document's bytes, and the editor's positions in them.

pygls's own documents split the whole text at each edit, and at form feeds too.
"""

import re
from bisect import bisect_right
from typing import NamedTuple

from lsprotocol.types import Position, Range

from ptxlint.problems import Span
from ptxlint.syntax.source import Source

_LINE_END = re.compile(rb"\r\n?|\n")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# For each position encoding: its codec, and the bytes in one unit.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

Point = tuple[int, int]  # As tree-sitter has it: a line from 0, and bytes into that line.


class Change(NamedTuple):
    """The arguments of `Tree.edit`."""

    start: int
    old_end: int
    new_end: int
    start_point: Point
    old_end_point: Point
    new_end_point: Point


class Buffer:
    """Lines count from 0, and end at LF, CRLF or CR."""

    def __init__(self, text: str, encoding: str) -> None:
        self._codec, self._unit = _UNITS[encoding]
        self.data = bytearray()
        # Lines up to the last edit are known by their offsets, and later ones, last first, by their
        # distance from the end. So an edit renumbers only the lines since the one before it.
        self._offsets = [0]
        self._distances: list[int] = []
        self.replace(Span(0, 0), text)

    @property
    def line_count(self) -> int:
        return len(self._offsets) + len(self._distances)

    def replace(self, span: Span, text: str) -> Change:
        start, old_end = span
        # U+FFFD is as long as a lone surrogate in every encoding.
        inserted = (text if text.isascii() else _SURROGATE.sub("\ufffd", text)).encode()
        new_end = start + len(inserted)
        old_points = self._point(start), self._point(old_end)
        self._split_before(self.line_at(old_end) + 1)
        # The byte before the edit may be a CR that gains or loses its LF.
        first = max(start - 1, 0)
        del self._offsets[bisect_right(self._offsets, first) :]
        self.data[start:old_end] = inserted
        ends = (found.end() for found in _LINE_END.finditer(self.data, first, new_end + 1))
        self._offsets += [end for end in ends if end <= new_end]
        return Change(start, old_end, new_end, *old_points, self._point(new_end))

    def _split_before(self, line: int) -> None:
        size, surplus = len(self.data), len(self._offsets) - line
        giver, taker = self._offsets, self._distances
        if surplus < 0:
            giver, taker = taker, giver
        kept = len(giver) - abs(surplus)
        taker += [size - number for number in reversed(giver[kept:])]
        del giver[kept:]

    def line_start(self, line: int) -> int:
        """Past the last line, this is the end of the text."""
        if line < len(self._offsets):
            return self._offsets[line]
        from_last = self.line_count - 1 - line
        return len(self.data) - (self._distances[from_last] if from_last >= 0 else 0)

    def line_span(self, line: int) -> Span:
        """A line without its line ending."""
        start, end = self.line_start(line), self.line_start(line + 1)
        for ending in b"\n", b"\r":
            end -= self.data.endswith(ending, start, end)
        return Span(start, end)

    def line_at(self, offset: int) -> int:
        return max(0, bisect_right(range(self.line_count), offset, key=self.line_start) - 1)

    def _point(self, offset: int) -> Point:
        line = self.line_at(offset)
        return line, offset - self.line_start(line)

    def text_of(self, span: Span) -> str:
        return self.data[span.start : span.end].decode("utf-8", "ignore")

    def width(self, span: Span) -> int:
        """The length of a stretch in the client's units."""
        return len(self.text_of(span).encode(self._codec)) // self._unit

    def position(self, offset: int) -> Position:
        line = self.line_at(offset)
        return Position(line, self.width(Span(self.line_start(line), offset)))

    def range(self, span: Span) -> Range:
        return Range(self.position(span.start), self.position(span.end))

    def offset(self, position: Position) -> int:
        """A position past its line's end stands for that end."""
        line = self.line_span(position.line)
        before = self.text_of(line).encode(self._codec)[: position.character * self._unit]
        return line.start + len(before.decode(self._codec, "ignore").encode())

    def span(self, region: Range) -> Span:
        return Span(*sorted((self.offset(region.start), self.offset(region.end))))


class BufferSource(Source):
    """A buffer's text until its next edit. It takes its lines from the buffer, at no cost."""

    def __init__(self, buffer: Buffer) -> None:
        super().__init__(bytes(buffer.data))
        self._buffer = buffer

    def line_of(self, offset: int) -> int:
        return self._buffer.line_at(offset) + 1

    def line_span(self, line: int) -> Span:
        return self._buffer.line_span(line - 1)

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, len(self.excerpt(Span(self.line_span(line).start, offset))) + 1
