"""The two tree-sitter parsers: the outline of a file, and the inside of a statement."""

from functools import cached_property
from typing import TYPE_CHECKING

import tree_sitter
from tree_sitter import Language, Range, Tree

from ptxlint.problems import Problem, Span
from ptxlint.syntax import _grammars
from ptxlint.syntax.nodes import Statement
from ptxlint.syntax.statements import StatementReader

if TYPE_CHECKING:
    from ptxlint.syntax.recovery import Recovery


def outline_stretch(data: bytes, span: Span) -> Tree:
    """Outline part of a file, on any thread. Nodes have the file's offsets, not its rows."""
    ranges = [Range((0, 0), (0, 0), *span)]
    return tree_sitter.Parser(Language(_grammars.outline()), included_ranges=ranges).parse(data)


class Parser:
    """Text is as in `Source.text`: a character for each byte."""

    def __init__(self) -> None:
        self.language = Language(_grammars.ptx())
        self._full = tree_sitter.Parser(self.language)
        self._outline = tree_sitter.Parser(Language(_grammars.outline()))

    def outline_tree(self, data: bytes, edited: Tree | None = None) -> Tree:
        """Cut a file into pieces. `edited` is its last outline tree, after `Tree.edit`."""
        return self._outline.parse(data, edited) if edited else self._outline.parse(data)

    def tree(self, text: str) -> Tree:
        """Parse with a node for each operand."""
        return self._full.parse(text.encode("latin-1"))

    def parse_strictly(self, text: str, base: int) -> tuple[list[Statement], list[Problem]] | None:
        """Read text that stands at offset `base`; `None` if it has a syntax error."""
        root = self.tree(text).root_node
        if root.has_error:
            return None
        reader = StatementReader(text, base)
        return reader.statements(root), reader.problems

    def parse_statements(self, text: str, base: int = 0) -> tuple[list[Statement], list[Problem]]:
        """Read a piece that stands at offset `base`, going on after each syntax error."""
        return self.parse_strictly(text, base) or self._recovery.read(text, base)

    @cached_property
    def _recovery(self) -> "Recovery":
        from ptxlint.syntax.recovery import Recovery

        return Recovery(self)
