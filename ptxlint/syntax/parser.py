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


def outline_tree(data: bytes, part: Span | None = None, edited: Tree | None = None) -> Tree:
    """Cut a file into pieces, on any thread. `edited` is its last tree, after `Tree.edit`.

    The nodes of a `part` have the file's offsets, but not its rows.
    """
    ranges = [Range((0, 0), (0, 0), *part)] if part else []
    parser = tree_sitter.Parser(Language(_grammars.outline()), included_ranges=ranges)
    return parser.parse(data, edited) if edited else parser.parse(data)


class Parser(StatementParser):
    """It goes on after syntax errors."""

    def parse_statements(self, text: str, base: int = 0) -> tuple[list[Statement], list[Problem]]:
        """Read a piece that stands at offset `base`, going on after each syntax error."""
        return self.parse_strictly(text, base) or self._recovery.read(text, base)

    @cached_property
    def _recovery(self) -> "Recovery":
        from ptxlint.syntax.recovery import Recovery

        return Recovery(self)
