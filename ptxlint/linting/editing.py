"""Applies edits to a text and to its outline tree, so that only what changed is parsed again."""

from collections.abc import Sequence

from tree_sitter import Tree

from ptxlint.problems import Edit
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.source import Source


def edited(source: Source, edits: Sequence[Edit]) -> Source:
    """`edits` are in order and do not overlap. Their text has a character for each byte."""
    parts: list[bytes] = []
    done = 0
    for (start, end), text in edits:
        parts += source.data[done:start], text.encode("latin-1")
        done = end
    return Source(b"".join(parts) + source.data[done:])


def reparsed(
    parser: Parser, tree: Tree, before: Source, edits: Sequence[Edit], after: Source
) -> Tree:
    """The outline of `after`, which is `edited(before, edits)`. `tree` is left as it is."""
    # One edit spans them all: telling the tree of each costs more than parsing what lies between.
    start, old_end = edits[0].span.start, edits[-1].span.end
    new_end = old_end + len(after.data) - len(before.data)
    points = _point(before, start), _point(before, old_end), _point(after, new_end)
    tree = tree.copy()
    tree.edit(start, old_end, new_end, *points)
    return parser.outline_tree(after.data, tree)


def _point(source: Source, offset: int) -> tuple[int, int]:
    """tree-sitter counts from 0 and in bytes, those of a byte order mark included."""
    row = source.line_of(offset) - 1
    return row, offset - (source.line_span(row + 1).start if row else 0)
