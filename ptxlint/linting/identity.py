"""The code by which a finding is known, whatever the layout of its file."""

import re
from bisect import bisect_right

from tree_sitter import Node, Tree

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
        self._outline = _outline_of(source, module) if module else None
        self._stretches: dict[Span, _Stretch] = {}

    def code_at(self, place: Span) -> str:
        """The statement, or a host file's line, without white space and comments.

        A place inside a comment, such as a suppression, is known by its own text.
        """
        span, is_run = self._around(place.start)
        if span not in self._stretches:
            self._stretches[span] = _Stretch(self._source.text[span.start : span.end], is_run)
        code = self._stretches[span].code_at(place.start - span.start)
        return code or _squeezed(self._source.text[place.start : place.end])

    def _around(self, offset: int) -> tuple[Span, bool]:
        if piece := self._piece_at(offset):
            return Span(*piece.byte_range), piece.type == "run"
        return self._source.line_span(self._source.line_of(offset)), False

    def _piece_at(self, offset: int) -> Node | None:
        if self._outline is None:
            return None
        root = self._outline.root_node
        node = root.descendant_for_byte_range(offset, offset + 1)
        return None if node == root else node


class _Stretch:
    """One statement, or a run of them."""

    def __init__(self, text: str, is_run: bool) -> None:
        self._text, self._code = text, blank_comments(text)
        items = _ITEM_OF_RUN.finditer(self._code) if is_run else ()
        self._spans = [it.span() for it in items] or [(0, len(text))]
        self._known: dict[int, str] = {}  # A long statement may have many findings.

    def code_at(self, offset: int) -> str:
        if self._code[offset : offset + 1] != self._text[offset : offset + 1]:
            return ""
        start, end = self._spans[bisect_right(self._spans, offset, key=lambda it: it[0]) - 1]
        if start not in self._known:
            self._known[start] = _squeezed(self._code[start:end])
        return self._known[start]


def _outline_of(source: Source, module: Module) -> Tree:
    if module.source is source:
        return module.tree
    return module.session.parser.outline_tree(source.data)  # An editor's model predates its edits.


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text, flags=re.ASCII)[:_LONGEST_CODE]
