"""The canonical layout of a file: a line for each entry, indented by its depth in braces."""

import re
from collections.abc import Callable
from functools import partial

from ptxlint.printer.comments import margin_of, tidy
from ptxlint.printer.document import INDENT
from ptxlint.printer.entries import (
    CLOSE,
    COMMENTS,
    HASH,
    HEADER,
    HEADING,
    LABEL,
    LINE_COMMENT,
    OPEN,
    TRAILING,
    Entry,
    Memo,
    line_ends_for,
)

_BLANK_LINE = "\n\n"


class Page:
    """Builds `_lines`: each entry's text, with the line ends that come before it."""

    def __init__(self, statement: Callable[[Entry, int], str], kinds: str) -> None:
        self._statement = statement
        self._memos = Memo[int, Memo[Entry, str]](lambda depth: Memo(partial(self._lay_out, depth)))
        self._lines: list[str] = []
        self._kinds = kinds

    def text(self, entries: list[Entry]) -> str:
        """The whole file. The loop runs once for each brace; other lines come from a cache."""
        depth = 0
        function_starts: list[int] = []
        function_ends: list[int] = []
        for found in re.finditer(rf"(?:{HEADER}[{COMMENTS}#]*+)?\{{|\}}|{HEADER}|\Z", self._kinds):
            mark, end = found[0], found.end()
            stretch = entries[len(self._lines) : end - mark.endswith(CLOSE)]
            self._lines += map(self._memos[depth].__getitem__, stretch)
            if mark.endswith(OPEN):
                if depth == 0 and mark.startswith(HEADER):
                    self._start_with("\n", end - 1)
                    function_starts.append(found.start())
                depth += 1
            elif mark == CLOSE:
                depth -= 1
                self._lines.append("\n" + " " * (depth * INDENT) + CLOSE)
                if depth == 0 and len(function_starts) > len(function_ends):
                    function_ends.append(end)
            elif mark and depth == 0 and "\n)" in self._lines[-1]:  # A declaration of some lines.
                function_starts.append(found.start())
                function_ends.append(end)
        for brace in re.finditer(rf"\{{{TRAILING}*+", self._kinds):
            self._start_with("\n", brace.end())
        self._keep_headings_with_labels()
        for start, end in zip(function_starts, function_ends, strict=True):
            self._set_apart(self._first_comment_above(start))
            while self._kinds.startswith(TRAILING, end):
                end += 1
            self._set_apart(end)
        self._start_with("", 0)
        return "".join(self._lines)

    def _lay_out(self, depth: int, entry: Entry) -> str:
        if entry.kind == TRAILING:
            return tidy(entry.text, None)
        start = line_ends_for(entry.space)
        if entry.kind == HASH:
            return start + tidy(margin_of(entry.space) + entry.text, 0)
        if entry.kind in COMMENTS:
            return start + tidy(entry.text, depth * INDENT)
        return start + self._statement(entry, max(depth - (entry.kind == LABEL), 0) * INDENT)

    def _keep_headings_with_labels(self) -> None:
        """Comments between a blank line and a label are about the label, so they move out too."""
        for found in re.finditer(f"{HEADING}{LINE_COMMENT}*+{LABEL}", self._kinds):
            start, label = found.start(), found.end() - 1
            if self._is_apart(start) and not self._is_apart(label):
                for index in range(start, label):
                    self._lines[index] = re.sub(f"\n {{{INDENT}}}", "\n", self._lines[index])

    def _first_comment_above(self, first: int) -> int:
        """The first of the comments that lead up to an entry, or else the entry itself."""
        index = first - 1
        while index >= 0 and self._kinds[index] in COMMENTS and not self._is_apart(first):
            if self._kinds[index] != TRAILING:
                first = index
            index -= 1
        return first

    def _set_apart(self, index: int) -> None:
        # `#ifdef`, `#endif` and `#line` belong with the code beside them.
        if 0 < index < len(self._lines) and HASH not in self._kinds[index - 1 : index + 1]:
            self._start_with(_BLANK_LINE, index)

    def _is_apart(self, index: int) -> bool:
        return self._lines[index].startswith(_BLANK_LINE)

    def _start_with(self, line_ends: str, index: int) -> None:
        self._lines[index] = line_ends + self._lines[index].lstrip("\n")
