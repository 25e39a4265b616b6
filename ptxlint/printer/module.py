"""Lays out a whole file: its statements, comments, braces and blank lines."""

import codecs
import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from ptxlint.printer.comments import SPACE, tidy
from ptxlint.printer.digits import mask, mask_data, unmask
from ptxlint.printer.document import INDENT
from ptxlint.printer.errors import ParseError
from ptxlint.printer.page import Page
from ptxlint.printer.shapes import Memo, NotOneStatement, StatementPrinter
from ptxlint.syntax.outline import Block, Outline, Piece
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.source import MAX_NESTING, Source, too_deep

# An entry is a statement, a label, a brace or a comment, with the white space before it.
_RUN_ENTRY = re.compile(r"\s*+(?:[\w$%]++:|\.loc\s+\d+\s+\d+\s+\d+|//.*|[^;]*+;)", re.ASCII)
_DATA_ENTRY = re.compile(r"\s*+.+(?:(?:(?<=,)|(?<=[ \t\r]))\s++\d.*)*", re.ASCII)
_NAMED_BY_LABEL = (".callprototype", ".branchtargets", ".calltargets")


class ModulePrinter:
    """Lays out one source, once. Its lines end with LF."""

    def __init__(self, source: Source, line_length: int) -> None:
        self._source = source
        self._parser = Parser()
        self._statements = StatementPrinter(self._parser, line_length)
        self._masked = mask(source.data)
        self._memos: list[Memo] = []  # Of entries, for each depth.
        self._page = Page()
        self._done = len(codecs.BOM_UTF8) if source.data.startswith(codecs.BOM_UTF8) else 0
        self._bom = source.data[: self._done]

    def lay_out(self) -> bytes:
        outline = Outline(self._source, self._parser.outline_tree(self._source.data))
        if outline.problems:
            raise ParseError(self._source, outline.problems[0])
        self._write_items(outline.root.items, 0)
        return unmask(self._bom + self._page.text().encode("latin-1"), self._source.data)

    def _write_items(self, items: list[Piece | Block], depth: int) -> None:
        if depth > MAX_NESTING:
            raise too_deep()
        if depth == len(self._memos):
            self._memos.append(Memo(partial(self._lay_out_entry, depth)))
        memo = self._memos[depth]
        for index, item in enumerate(items):
            if isinstance(item, Block):
                self._write_block(item, depth)
            elif item.kind == "run":
                self._write_run(item, memo)
            elif item.kind == "data_run":
                self._write_data(item, memo)
            elif item.kind != "label" or not self._names_next(items, index):
                self._write_piece(item, depth)

    def _names_next(self, items: list[Piece | Block], index: int) -> bool:
        """Whether a label is left to become part of the next entry."""
        following = items[index + 1] if index + 1 < len(items) else None
        return following is not None and self._masked.startswith(_NAMED_BY_LABEL, following.start)

    def _write_block(self, block: Block, depth: int) -> None:
        is_definition = depth == 0 and block.header is not None
        self._page.open_block(depth, self._take(block.start + 1), is_definition)
        self._write_items(block.items, depth + 1)
        self._done = block.end
        self._page.close_block(depth, is_definition)

    def _take(self, end: int) -> str:
        start, self._done = self._done, end
        return self._source.text[start:end]

    def _write_run(self, run: Piece, memo: Memo) -> None:
        start = self._done
        text = self._masked[start : run.end].rstrip(SPACE)
        self._done += len(text)
        try:
            self._page.entries += map(memo.__getitem__, _RUN_ENTRY.findall(text))
        except NotOneStatement:
            bad = next(found for found in _RUN_ENTRY.finditer(text) if found[0] not in memo)
            raise self._error(start + bad.start(), start + bad.end()) from None

    def _write_data(self, run: Piece, memo: Memo) -> None:
        text = mask_data(self._source.data[self._done : run.end].rstrip())
        self._done += len(text)
        self._page.entries += map(memo.__getitem__, _DATA_ENTRY.findall(text))

    def _write_piece(self, piece: Piece, depth: int) -> None:
        # In a directive such as `.b16`, every digit matters.
        text = self._masked if piece.kind in ("label", "comment") else self._source.text
        entry = text[self._done : piece.end]
        if piece.kind != "hash_line":
            entry = entry.rstrip(SPACE)
        try:
            self._page.entries.append(self._memos[depth][entry])
            self._done += len(entry)
        except NotOneStatement:
            self._write_items(self._cut(self._done, piece.end), depth)

    def _cut(self, start: int, end: int) -> list[Piece | Block]:
        """Where the outline could not tell statements and comments apart, the full grammar does."""
        root = self._parser.tree(self._source.text[start:end]).root_node
        if root.has_error:
            raise self._error(start, end)
        return list(_items(root.children, start))

    def _error(self, start: int, end: int) -> ParseError:
        text = self._source.text[start:end]
        problems = self._parser.parse_statements(text.lstrip(SPACE), end - len(text.lstrip(SPACE)))[
            1
        ]
        return ParseError(self._source, next(p for p in problems if p.rule != "invalid-constant"))

    def _lay_out_entry(self, depth: int, entry: str) -> str:
        text = entry.lstrip(SPACE)
        line_ends = entry.count("\n", 0, len(entry) - len(text))
        start = "\n\n" if line_ends > 1 else "\n"
        if text.startswith("#"):
            return start + tidy(text, 0)
        if text.startswith(("//", "/*")):
            return start + tidy(text, depth * INDENT) if line_ends else tidy(text, None)
        is_label = text.endswith(":") and not text.startswith("@@")
        return start + self._statements.lay_out(text, max(depth - is_label, 0))


def _items(nodes: list[Node], base: int) -> Iterator[Piece | Block]:
    for node in nodes:
        body = node if node.type == "block" else node.child_by_field_name("body")
        if body is None:
            kind = node.type if node.is_extra or node.type == "label" else "statement"
            yield Piece(kind, base + node.start_byte, base + node.end_byte)
            continue
        header = None
        if body != node:
            header = Piece("header", base + node.start_byte, base + body.start_byte)
            yield header
        block = Block(base + body.start_byte, header)
        block.end = base + body.end_byte
        block.items += _items(body.children[1:-1], base)
        yield block
