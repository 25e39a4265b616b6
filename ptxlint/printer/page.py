"""What depends on a neighbour: blank lines around braces and functions, and comments after code."""

import re
from itertools import compress, count

from ptxlint.printer.document import INDENT, MNEMONIC_WIDTH, PADDING

_BLANK_LINE = "\n\n"
_LABEL = r"\n *[\w$%]+:"


class Page:
    """A list of entries. Each starts with its line ends, unless it is a comment after code."""

    def __init__(self) -> None:
        self.entries: list[str] = []
        self.headings: set[str] = set()  # The entries that are a line comment after a blank line.
        self._block_starts: list[int] = []
        self._paragraph_ends: list[int] = []

    def open_block(self, depth: int, *, after_blank_line: bool) -> None:
        start = _BLANK_LINE if after_blank_line else "\n"
        self.entries.append(start + " " * (depth * INDENT) + "{")
        self._block_starts.append(len(self.entries))

    def close_block(self, depth: int) -> None:
        self.entries.append("\n" + " " * (depth * INDENT) + "}")
        self._start_with("\n", self._next_line(self._block_starts.pop()))

    def start_paragraph(self) -> None:
        """Put a blank line above the last statement, or above the comments that lead up to it."""
        first = len(self.entries) - 1
        while self._starts(first, "//", "/*", "#"):
            first -= 1
        if self._paragraph_ends[-1:] == [first + 1]:
            self._paragraph_ends.pop()  # It has a body after all.
        index = first - 1
        while index >= 0 and self._starts(index, "//", "/*") and not self._is_apart(first):
            if self.entries[index].startswith("\n"):
                first = index
            index -= 1
        self._set_apart(first)

    def end_paragraph(self) -> None:
        """Put a blank line below the last line."""
        self._paragraph_ends.append(len(self.entries))

    def finish(self) -> str:
        if not self.entries:
            return ""
        for end in self._paragraph_ends:
            self._set_apart(self._next_line(end))
        if self.headings:
            for index in compress(count(), map(self.headings.__contains__, self.entries)):
                self._keep_with_label(index)
        self._start_with("", 0)
        self.entries[-1] = self.entries[-1].rstrip("\n") + "\n"
        return _with_comments_padded("".join(self.entries))

    def _keep_with_label(self, first: int) -> None:
        """Comments between a blank line and a label are about the label, so they move out too."""
        end = first + 1
        while end < len(self.entries) and self._starts(end, "//") and not self._is_apart(end):
            end += 1
        if end < len(self.entries) and re.fullmatch(_LABEL, self.entries[end]):
            for index in range(first, end):
                self.entries[index] = self.entries[index].replace(" " * INDENT, "", 1)

    def _set_apart(self, index: int) -> None:
        # `#ifdef`, `#endif` and `#line` belong with the code beside them.
        if 0 < index < len(self.entries) and not (
            self._starts(index - 1, "#") or self._starts(index, "#")
        ):
            self._start_with(_BLANK_LINE, index)

    def _is_apart(self, index: int) -> bool:
        return self.entries[index].startswith(_BLANK_LINE)

    def _starts(self, index: int, *prefixes: str) -> bool:
        return self.entries[index].lstrip("\n " + PADDING).startswith(prefixes)

    def _next_line(self, index: int) -> int:
        while index < len(self.entries) and not self.entries[index].startswith("\n"):
            index += 1
        return index

    def _start_with(self, line_ends: str, index: int) -> None:
        self.entries[index] = line_ends + self.entries[index].lstrip("\n")


def _with_comments_padded(text: str) -> str:
    """Comments after short statements line up at the operand column."""
    *stretches, last = text.split(PADDING)
    parts: list[str] = []
    for stretch in stretches:
        code = stretch[stretch.rfind("\n") + 1 :].lstrip(" ")
        is_statement = not code.endswith(("{", "}", "(", ")", ":", "*/"))
        parts += stretch, " " * max(2, MNEMONIC_WIDTH - len(code) if is_statement else 0)
    return "".join([*parts, last])
