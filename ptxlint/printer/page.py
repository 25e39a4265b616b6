"""Braces, and the blank lines that are added or dropped around them."""

from ptxlint.printer.document import INDENT

_COMMENT_STARTS = ("//", "/*", "#")


class Page:
    """A list of entries. Each starts with its line ends, unless it is a comment after code."""

    def __init__(self) -> None:
        self.entries: list[str] = []
        self._block_starts: list[int] = []
        self._definition_ends: list[int] = []

    def open_block(self, depth: int, written: str, is_definition: bool) -> None:
        """`written` is the `{` with the white space that stood before it."""
        if is_definition:
            self._set_header_apart()
        is_apart = written.count("\n") > 1 and not is_definition
        self.entries.append(("\n\n" if is_apart else "\n") + " " * (depth * INDENT) + "{")
        self._block_starts.append(len(self.entries))

    def close_block(self, depth: int, is_definition: bool) -> None:
        self.entries.append("\n" + " " * (depth * INDENT) + "}")
        self._start_with("\n", self._next_line(self._block_starts.pop()))
        if is_definition:
            self._definition_ends.append(len(self.entries))

    def text(self) -> str:
        for end in self._definition_ends:
            index = self._next_line(end)
            if index < len(self.entries) and not self.entries[index].startswith("\n#"):
                self._start_with("\n\n", index)
        text = "".join(self.entries).lstrip("\n ").rstrip("\n")
        return text and text + "\n"

    def _set_header_apart(self) -> None:
        """Put a blank line above the last header, or above the comments that lead up to it."""
        index = len(self.entries) - 1
        while self._is_comment(index):
            index -= 1
        first = index
        while index > 0 and not self.entries[first].startswith("\n\n"):
            index -= 1
            if not self._is_comment(index):
                break
            if self.entries[index].startswith("\n"):
                first = index
        self._start_with("\n\n", first)

    def _is_comment(self, index: int) -> bool:
        return self.entries[index].lstrip("\n ").startswith(_COMMENT_STARTS)

    def _next_line(self, index: int) -> int:
        while index < len(self.entries) and not self.entries[index].startswith("\n"):
            index += 1
        return index

    def _start_with(self, line_ends: str, index: int) -> None:
        self.entries[index] = line_ends + self.entries[index].lstrip("\n")
