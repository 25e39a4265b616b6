"""The two tree-sitter parsers: the outline of a file, and the inside of a statement."""

from functools import cached_property
from typing import TYPE_CHECKING

import tree_sitter
from tree_sitter import Language, Range, Tree

from ptxlint.problems import Problem, Span
from ptxlint.syntax import _grammars
from ptxlint.syntax.nodes import Statement
from ptxlint.syntax.statements import StatementParser

if TYPE_CHECKING:
    from ptxlint.syntax.recovery import Recovery


def outline_stretch(data: bytes, span: Span) -> Tree:
    """Outline part of a file, on any thread. Nodes have the file's offsets, not its rows."""
    ranges = [Range((0, 0), (0, 0), *span)]
    return tree_sitter.Parser(Language(_grammars.outline()), included_ranges=ranges).parse(data)


class Parser(StatementParser):
    """It also outlines files, and goes on after syntax errors."""

    def __init__(self) -> None:
        super().__init__()
        self._outline = tree_sitter.Parser(Language(_grammars.outline()))

    def outline_tree(self, data: bytes, edited: Tree | None = None) -> Tree:
        """Cut a file into pieces. `edited` is its last outline tree, after `Tree.edit`."""
        return self._outline.parse(data, edited) if edited else self._outline.parse(data)

    def parse_statements(self, text: str, base: int = 0) -> tuple[list[Statement], list[Problem]]:
        """Read a piece that stands at offset `base`, going on after each syntax error."""
        return self.parse_strictly(text, base) or self._recovery.read(text, base)

    @cached_property
    def _recovery(self) -> "Recovery":
        from ptxlint.syntax.recovery import Recovery

        return Recovery(self)
