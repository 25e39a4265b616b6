"""Finds the whole statement around a place: baselines know a finding by it."""

import re
from bisect import bisect_right

from ptxlint.model.module import Module
from ptxlint.problems import Span
from ptxlint.syntax.parser import outline_stretch
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import blank_comments

_ITEM_OF_RUN = re.compile(
    r"[\w$%]+:(?!:)|\.loc(?:\s+\d+){3}(?:\s*,[^,;]*,\s*inlined_at(?:\s+\d+){3})?|[^\s;][^;]*;"
)
_LONGEST = 20_000  # More than anyone keeps of a statement. A long one may have many findings.


class Excerpts:
    """`module` is the file's model, if the file is PTX."""

    def __init__(self, source: Source, module: Module | None) -> None:
        self._source = source
        self._roots = [tree.root_node for tree in module.trees] if module else []
        self._cuts = [root.end_byte for root in self._roots[:-1]]
        self._pieces: dict[tuple[int, int], tuple[str, list[tuple[int, int]]]] = {}

    def statement_at(self, place: Span) -> str:
        """The statement, or a host file's line, with spaces for its comments.

        A place inside a comment, such as a suppression, stands for itself.
        """
        text = self._source.text
        (start, end), is_run = self._around(place.start)
        if (start, end) not in self._pieces:
            code = blank_comments(text[start:end])
            items = [it.span() for it in _ITEM_OF_RUN.finditer(code)] if is_run else []
            self._pieces[start, end] = code, items or [(0, len(code))]
        (code, items), at = self._pieces[start, end], place.start - start
        first, last = items[bisect_right(items, at, key=lambda it: it[0]) - 1]
        is_code = code[at : at + 1] in ("", text[place.start : place.start + 1])
        statement = code[first : min(last, first + _LONGEST)].strip(" \t\r\n") if is_code else ""
        return statement or text[place.start : place.end]

    def _around(self, offset: int) -> tuple[tuple[int, int], bool]:
        """The outline's piece, or else the line, and whether that is a run of instructions."""
        if self._roots:
            root = self._roots[bisect_right(self._cuts, offset)]
            piece = root.descendant_for_byte_range(offset, offset + 1)
            if piece and piece.type == "plain_block":
                start, end = piece.byte_range
                if offset in (start, end - 1):
                    return (offset, offset + 1), False
                root = outline_stretch(self._source.data, Span(start + 1, end - 1)).root_node
                piece = root.descendant_for_byte_range(offset, offset + 1)
            if piece and piece != root:
                return piece.byte_range, piece.type == "run"
        return self._source.line_span(self._source.line_of(offset)), False
