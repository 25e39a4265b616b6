"""A document's bytes, and the editor's positions in them.

pygls's own documents split the whole text at each edit, and at form feeds too.
"""

import re
from typing import NamedTuple

import numpy as np
from lsprotocol.types import Position, Range
from tree_sitter import Tree

from ptxlint.problems import Span
from ptxlint.syntax.source import Source

_LINE_END = re.compile(rb"\r\n?|\n")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# For each position encoding: its codec, and the bytes in one unit.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Shift(NamedTuple):
    """One edit or several: they replaced text within `span`, and moved the rest by `distance`."""

    span: Span
    distance: int

    def followed_by(self, later: "Shift") -> "Shift":
        start = min(self.span.start, later.span.start)
        end = max(self.span.end, later.span.end - self.distance)
        return Shift(Span(start, end), self.distance + later.distance)

    def move(self, span: Span) -> Span:
        """The new place of a span whose ends the edits did not touch."""
        start, end = span
        edited = self.span.start
        if end <= edited:
            return span
        return Span(start + self.distance if start > edited else start, end + self.distance)


class Buffer:
    """Lines count from 0, and end at LF, CRLF or CR."""

    def __init__(self, text: str, encoding: str) -> None:
        self._codec, self._unit = _UNITS[encoding]
        self.data = bytearray()
        self.tree: Tree | None = None  # Its last outline, which is told of each edit.
        self._starts = np.zeros(1, int)  # Of the lines. Each edit moves all that follow it.
        self.replace(Span(0, 0), text)

    def replace(self, span: Span, text: str) -> Shift:
        start, old_end = span
        # U+FFFD is as long as a lone surrogate in every encoding.
        inserted = _SURROGATE.sub("\ufffd", text).encode()
        new_end = start + len(inserted)
        old_points = self._point(start), self._point(old_end)
        # The byte before the edit may be a CR that gains or loses its LF.
        first = max(start - 1, 0)
        before = self._starts[: self.line_at(first) + 1]
        after = self._starts[self.line_at(old_end) + 1 :] + (new_end - old_end)
        self.data[start:old_end] = inserted
        ends = np.fromiter(
            (it.end() for it in _LINE_END.finditer(self.data, first, new_end + 1)), int
        )
        self._starts = np.concatenate([before, ends[ends <= new_end], after])
        if self.tree:
            self.tree.edit(start, old_end, new_end, *old_points, self._point(new_end))
        return Shift(span, new_end - old_end)

    def line_start(self, line: int) -> int:
        """Past the last line, this is the end of the text."""
        return int(self._starts[line]) if line < len(self._starts) else len(self.data)

    def line_span(self, line: int) -> Span:
        """A line without its line ending."""
        start, end = self.line_start(line), self.line_start(line + 1)
        for ending in b"\n", b"\r":
            end -= self.data.endswith(ending, start, end)
        return Span(start, end)

    def line_at(self, offset: int) -> int:
        return max(0, int(self._starts.searchsorted(offset, "right")) - 1)

    def _point(self, offset: int) -> tuple[int, int]:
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
