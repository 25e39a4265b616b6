"""Lays out a whole file: its statements, comments, braces and blank lines."""

import codecs
import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from ptxlint.printer.comments import SPACE, tidy
from ptxlint.printer.digits import mask, unmask, with_data_sizes
from ptxlint.printer.document import INDENT
from ptxlint.printer.errors import ParseError
from ptxlint.printer.page import Page
from ptxlint.printer.shapes import Memo, NotOneStatement, StatementPrinter
from ptxlint.problems import Problem, Span
from ptxlint.syntax.outline import Block, Outline, Piece
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.source import MAX_NESTING, Source, too_deep

# An entry is a statement, a label, a brace or a comment, with the white space before it.
_RUN_ENTRY = re.compile(r"\s*+(?:[\w$%]++:|\.loc\s+\d+\s+\d+\s+\d+|//.*|[^;]*+;)", re.ASCII)
_DATA_ENTRY = re.compile(r"\s*+.+(?:(?<=[, \t\r])\s++\d.*)*", re.ASCII)  # A list may wrap.
_NAMED_BY_LABEL = (".callprototype", ".branchtargets", ".calltargets")


class ModulePrinter:
    """Lays out one source, once."""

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
        data = self._source.data
        outline = Outline(self._source, self._parser.outline_tree(data).root_node.children)
        if outline.problems:
            raise ParseError(self._source, outline.problems[0])
        self._write_items(outline.root.items, 0)
        draft = self._bom + self._page.finish().encode("latin-1")
        if b"\r" in data and 2 * data.count(b"\r\n") > data.count(b"\n"):
            draft = draft.replace(b"\n", b"\r\n")
        return unmask(draft, data)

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
                self._write_run(self._masked[self._done : item.end], _RUN_ENTRY, memo)
            elif item.kind == "data_run":
                text = with_data_sizes(self._masked[self._done : item.end])
                self._write_run(text, _DATA_ENTRY, memo)
            elif item.kind != "label" or not self._names_next(items, index):
                self._write_piece(item, depth)

    def _names_next(self, items: list[Piece | Block], index: int) -> bool:
        """Whether a label is left to become part of the next entry."""
        following = items[index + 1] if index + 1 < len(items) else None
        return following is not None and self._masked.startswith(_NAMED_BY_LABEL, following.start)

    def _write_block(self, block: Block, depth: int) -> None:
        is_body = depth == 0 and block.header is not None
        if is_body:
            self._page.start_paragraph()
        line_ends = self._masked.count("\n", self._done, block.start)
        self._page.open_block(depth, after_blank_line=line_ends > 1 and not is_body)
        self._done = block.start + 1
        self._write_items(block.items, depth + 1)
        self._done = block.end
        self._page.close_block(depth)
        if is_body:
            self._page.end_paragraph()

    def _write_run(self, text: str, entry: re.Pattern[str], memo: Memo) -> None:
        """`text` is masked, and starts where the last entry ended."""
        start, text = self._done, text.rstrip(SPACE)
        self._done += len(text)
        try:
            self._page.entries += map(memo.__getitem__, entry.findall(text))
        except NotOneStatement:
            bad = next(found for found in entry.finditer(text) if found[0] not in memo)
            raise self._error(start + bad.start(), start + bad.end()) from None

    def _write_piece(self, piece: Piece, depth: int) -> None:
        # In a directive such as `.b16`, every digit matters.
        text = self._masked if piece.kind in ("label", "comment") else self._source.text
        entry = text[self._done : piece.end]
        if piece.kind != "hash_line":
            entry = entry.rstrip(SPACE)
        try:
            lines = self._memos[depth][entry if self._page.entries else "\n" + entry]
        except NotOneStatement:
            self._write_items(self._cut(self._done, piece.end), depth)
            return
        self._done += len(entry)
        self._page.entries.append(lines)
        if depth == 0 and piece.kind in ("header", "statement") and "\n)" in lines:
            # A function's declaration that takes several lines.
            self._page.start_paragraph()
            self._page.end_paragraph()

    def _cut(self, start: int, end: int) -> list[Piece | Block]:
        """Where the outline could not tell statements and comments apart, the full grammar does."""
        # At the very start, the parser would pass over a misplaced byte order mark.
        root = self._parser.tree(" " + self._source.text[start:end]).root_node
        if root.has_error:
            raise self._error(start, end)
        return list(_items(root.children, start - 1))

    def _error(self, start: int, end: int) -> ParseError:
        problems = self._parser.parse_statements(" " + self._source.text[start:end], start - 1)[1]
        mistakes = (problem for problem in problems if problem.rule != "invalid-constant")
        return ParseError(self._source, next(mistakes, Problem(Span(start, end), "invalid syntax")))

    def _lay_out_entry(self, depth: int, entry: str) -> str:
        text = entry.lstrip(SPACE)
        line_ends = entry.count("\n", 0, len(entry) - len(text))
        start = "\n\n" if line_ends > 1 else "\n"
        if text.startswith("#"):
            return start + tidy(text, 0)
        if text.startswith(("//", "/*")):
            if not line_ends:
                return tidy(text, None)
            comment = start + tidy(text, depth * INDENT)
            if depth and line_ends > 1 and text.startswith("//"):
                self._page.headings.add(comment)
            return comment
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
