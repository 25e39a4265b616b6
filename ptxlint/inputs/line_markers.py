"""Which line of which file a line of text is, going by cpp's markers such as `# 12 "k.ptx"`."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from ptxlint.syntax.trivia import blank_comments, unescaped_path

_MARKER = r'(?m)^[ \t]*#[ \t]*(?:line)?[ \t]*(\d{1,9})[ \t]+"([^"\n]*)"[ \t\d\r]*\n'
_QUOTED_LINE = r"\bline (\d{1,9})\b"


class Line(NamedTuple):
    path: str
    number: int

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"


class LineMap:
    """For each line of a text, from 1, the one that the user knows it as. No file is opened."""

    def __init__(self, data: bytes, first: Line) -> None:
        self._data, self._first = data, first

    def __getitem__(self, line: int) -> Line:
        stretches = self._stretches
        start, (path, number) = stretches[bisect_right(stretches, line, key=lambda it: it[0]) - 1]
        return Line(path, max(1, number + line - start))

    @property
    def has_markers(self) -> bool:
        return len(self._stretches) > 1

    def renumbered(self, message: str, own_path: str) -> str:
        """The message with the user's number for each line that it quotes."""

        def quoted(found: re.Match[str]) -> str:
            path, number = self[max(1, int(found[1]))]
            return f"line {number}" if path == own_path else f"line {number} of {path}"

        is_plain = self._first.number == 1 and not self.has_markers
        return message if is_plain else re.sub(_QUOTED_LINE, quoted, message)

    @cached_property
    def _stretches(self) -> list[tuple[int, Line]]:
        """The first line, and each that follows a marker."""
        stretches, line, counted = [(1, self._first)], 1, 0
        code = blank_comments(self._data.decode("latin-1")) if b"#" in self._data else ""
        for marker in re.finditer(_MARKER, code):
            line, counted = line + code.count("\n", counted, marker.end()), marker.end()
            is_file = marker[2] and not marker[2].startswith("<")  # As `<stdin>` is not.
            path = unescaped_path(marker[2]) if is_file else self._first.path
            stretches.append((line, Line(path, int(marker[1]))))
        return stretches
