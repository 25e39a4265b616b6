"""The code by which a finding is known, whatever the layout of its file."""

import re
from bisect import bisect_right

from ptxlint.model.module import Module
from ptxlint.problems import Span
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import blank_comments

_LONGEST_CODE = 400
_ITEM_OF_RUN = re.compile(r"[\w$%]+:(?!:)|\.loc(?:\s+\d+){3}|[^\s;][^;]*;")


class Identities:
    """`module` is the file's model, if the file is PTX."""

    def __init__(self, source: Source, module: Module | None) -> None:
        self._source = source
        self._roots = [tree.root_node for tree in module.trees] if module else []
        self._cuts = [root.end_byte for root in self._roots[:-1]]
        self._stretches: dict[tuple[int, int], _Stretch] = {}

    def code_at(self, place: Span) -> str:
        """The statement, or a host file's line, without white space and comments.

        A place inside a comment, such as a suppression, is known by its own text.
        """
        text = self._source.text
        (start, end), is_run = self._around(place.start)
        if not (stretch := self._stretches.get((start, end))):
            stretch = self._stretches[start, end] = _Stretch(text[start:end], is_run)
        return stretch.code_at(place.start - start) or _squeezed(text[place.start : place.end])

    def _around(self, offset: int) -> tuple[tuple[int, int], bool]:
        """The outline's piece, or else the line, and whether that is a run."""
        if self._roots:
            root = self._roots[bisect_right(self._cuts, offset)]
            piece = root.descendant_for_byte_range(offset, offset + 1)
            if piece and piece != root:
                return piece.byte_range, piece.type == "run"
        return self._source.line_span(self._source.line_of(offset)), False


class _Stretch:
    """One statement, or a run of them."""

    def __init__(self, text: str, is_run: bool) -> None:
        self._text, self._code = text, blank_comments(text)
        items = _ITEM_OF_RUN.finditer(self._code) if is_run else ()
        self._spans = [it.span() for it in items] or [(0, len(text))]
        self._starts = [start for start, _ in self._spans]
        self._known: dict[int, str] = {}  # A long statement may have many findings.

    def code_at(self, offset: int) -> str:
        if self._code[offset : offset + 1] != self._text[offset : offset + 1]:
            return ""
        start, end = self._spans[bisect_right(self._starts, offset) - 1]
        if start not in self._known:
            self._known[start] = _squeezed(self._code[start:end])
        return self._known[start]


def _squeezed(text: str) -> str:
    # As bytes, so that only ASCII counts as white space.
    return b"".join(text.encode("latin-1").split())[:_LONGEST_CODE].decode("utf-8", "replace")
