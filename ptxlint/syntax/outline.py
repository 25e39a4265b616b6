"""A file as nested blocks of pieces. Unbalanced braces are reported and repaired here."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from sys import intern
from typing import NamedTuple

from tree_sitter import Node, Tree

from ptxlint.problems import Problem, Related, Span, record
from ptxlint.syntax.parser import outline_tree
from ptxlint.syntax.source import MAX_NESTING, Source, too_deep

TRIVIA = ("comment", "hash_line")


class Piece(NamedTuple):
    """A node of the outline grammar.

    `kind` is run, data_run, label, header, directive, statement, comment or hash_line.
    """

    kind: str
    start: int
    end: int


class Block:
    """`{ ... }`, and the header before it if it is the body of a function or a section."""

    kind = "block"

    def __init__(self, start: int, header: Piece | None) -> None:
        self.start = start  # Of the `{`.
        self.end = start  # After the `}`.
        self.header = header  # It is also an item of the enclosing block.
        self.items: list[Piece | Block] = []

    def pieces(self, *, opens_plain: bool = True) -> Iterator[Piece]:
        for item in self.items:
            if isinstance(item, Piece):
                yield item
            elif opens_plain or not isinstance(item, PlainBlock):
                yield from item.pieces(opens_plain=opens_plain)


class PlainBlock(Block):
    """One with only instructions, labels, `.reg`, `.param`, `.loc` and `//` comments in it.

    Compilers write thousands that are alike, so each is outlined only if its items are asked for.
    """

    def __init__(self, start: int, end: int, source: Source) -> None:
        self.start, self.end, self.header, self._source = start, end, None, source

    @cached_property
    def items(self) -> list[Piece | Block]:  # type: ignore[override]
        return _inside(self._source, self.start, self.end).root.items


class Outline:
    """`trees` are those of `outline_tree`, if they are at hand or on their way.

    With `nodes`, which are some at the top of the only tree, its blocks hold just those.
    """

    def __init__(
        self, source: Source, trees: Iterable[Tree] = (), nodes: Iterable[Node] | None = None
    ) -> None:
        self.source = source
        self.problems: list[Problem] = []
        self.root = Block(0, None)
        self.root.end = len(source.text)
        self._open = [self.root]
        self._searched = 0  # Items before this have no part in a later repair.
        self._roots: list[Node] = []
        self._insides: dict[int, Outline] = {}  # Of plain blocks, by their start.
        for tree in trees or [outline_tree(source.data)]:
            self._roots.append(tree.root_node)
            self._read(tree.root_node.children if nodes is None else nodes)
        self._close_all(self.root.end, report=True)

    def piece_at(self, offset: int) -> Piece | None:
        """The piece or the brace around an offset, anywhere in the text."""
        root = self._roots[bisect_right(self._roots[:-1], offset, key=lambda it: it.end_byte)]
        node = root.descendant_for_byte_range(offset, offset + 1)
        if node is None or node == root:
            return None
        if node.type != "plain_block":
            return Piece(node.type, *node.byte_range)
        if offset in (node.start_byte, node.end_byte - 1):
            return Piece(self.source.text[offset], offset, offset + 1)
        if node.start_byte not in self._insides:  # One block may have thousands of findings.
            self._insides[node.start_byte] = _inside(self.source, *node.byte_range)
        return self._insides[node.start_byte].piece_at(offset)

    def _read(self, nodes: Iterable[Node]) -> None:
        items = self._open[-1].items
        for node in nodes:
            kind = intern(node.type)
            start, end = node.byte_range
            if kind == "{":
                items = self._open_block(Block(start, None)).items
            elif kind == "plain_block":
                self._open_block(PlainBlock(start, end, self.source))
                self._open.pop()
                items = self._open[-1].items
            elif kind == "}":
                items = self._close_block(Span(start, end))
            elif kind == "open_comment":
                self._report(Span(start, start + 2), "expected `*/` to close this comment")
                self._close_all(start, report=False)
            else:
                items.append(record(Piece, (kind, start, end)))

    def _open_block(self, block: Block) -> Block:
        items = self._open[-1].items
        index = len(items) - 1
        while index > 0 and items[index].kind in TRIVIA:
            index -= 1
        last = items[index] if items else None
        header = last if isinstance(last, Piece) and last.kind == "header" else None
        if header and len(self._open) > 1:
            if self.source.text[header.end - 1] == ";":
                header = None
            else:
                # Functions do not nest, so the one before lacks its `}`.
                self.root.items += items[index:]
                del items[index:]
                self._close_all(header.start, report=True)
        if len(self._open) > MAX_NESTING:
            raise too_deep()
        block.header = header
        self._open[-1].items.append(block)
        self._open.append(block)
        return block

    def _close_block(self, brace: Span) -> list[Piece | Block]:
        if len(self._open) > 1:
            self._open.pop().end = brace.end
        else:
            self._repair_stray(brace)
        return self._open[-1].items

    def _repair_stray(self, brace: Span) -> None:
        """Handle a `}` with no `{`: the code before it joins the function that precedes it."""
        items = self.root.items
        index = len(items) - 1
        while index >= self._searched and not _is_function_part(items[index]):
            index -= 1
        owner = items[index] if index >= self._searched else None
        if isinstance(owner, Piece):
            end = self.source.text.rfind(")", owner.start, owner.end) + 1 or self._code_end(owner)
            self._report(Span(end - 1, end), "expected `{` after this")
            owner = Block(owner.end, owner)
            index += 1
            items.insert(index, owner)
        else:
            self._report(brace, "this `}` closes nothing; expected a `{` for it")
        if owner:
            owner.items += items[index + 1 :]
            owner.end = brace.end
            del items[index + 1 :]
        else:
            self._searched = len(items)

    def _code_end(self, stretch: Piece | Span) -> int:
        return stretch.start + len(self.source.data[stretch.start : stretch.end].rstrip())

    def _close_all(self, end: int, *, report: bool) -> None:
        if report and len(self._open) > 1:
            opening = self._open[1].start
            last = self._code_end(Span(opening, end))
            cause = Related(Span(opening, opening + 1), "this `{` is never closed")
            self._report(Span(last - 1, last), "expected `}` after this", cause)
        while len(self._open) > 1:
            self._open.pop().end = end

    def _report(self, span: Span, message: str, *related: Related) -> None:
        self.problems.append(Problem(span, message, related=related, rule="syntax-error"))


def _inside(source: Source, start: int, end: int) -> Outline:
    """What stands between the braces of a plain block."""
    return Outline(source, [outline_tree(source.data, Span(start + 1, end - 1))])


def _is_function_part(item: Piece | Block) -> bool:
    return item.header is not None if isinstance(item, Block) else item.kind == "header"
