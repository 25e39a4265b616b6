"""The names in a module: what each stands for, and where else it is written."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from ptxlint.isa.symbols import Symbol
from ptxlint.model.module import Function, Module
from ptxlint.model.scopes import Scope
from ptxlint.problems import Span
from ptxlint.syntax.outline import TRIVIA, Block, Piece

# Under these an identifier is no name of the module's.
_KEYWORD_PARENTS = ("target", "field_value")


class Mention(NamedTuple):
    name: str
    span: Span
    symbol: Symbol | None  # None if nothing declares it.
    is_series: bool  # It is the `%r` of `%r<8>`, or the `L` of `.branchtargets L<3>`.

    @property
    def is_declaration(self) -> bool:
        return self.symbol is not None and self.symbol.span == self.span

    @property
    def declaration(self) -> Span | None:
        """Where the name is declared, if that is in the file."""
        span = self.symbol.span if self.symbol else None
        return span if span and 0 <= span.start < span.end else None


class NameIndex:
    """The names of a module. A question parses only its own pieces, so broken code spoils few."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._identifiers = Query(module.session.parser.language, "(identifier) @name")

    def function_at(self, offset: int) -> Function | None:
        index = bisect_right(self.module.functions, offset, key=lambda it: it.span.start) - 1
        function = self.module.functions[index] if index >= 0 else None
        return function if function and offset <= function.span.end else None

    def body_at(self, offset: int) -> Block | None:
        function = self.function_at(offset)
        return function.block if function and function.block.start <= offset else None

    def scope_at(self, offset: int) -> Scope:
        function = self.function_at(offset)
        scopes = function.body.scopes if function else []
        inner = (it for it in reversed(scopes) if it.span.start <= offset < it.span.end)
        return next(inner, scopes[0] if function and self.module.is_fragment else self.module.scope)

    def pieces_in(self, span: Span, block: Block | None = None) -> Iterator[Piece]:
        """Those that overlap or touch a span."""
        items = (block or self.module.outline.root).items
        for item in items[bisect_left(items, span.start, key=lambda it: it.end) :]:
            if item.start > span.end:
                break
            yield from self.pieces_in(span, item) if isinstance(item, Block) else [item]

    def parsed(self, piece: Piece) -> Node:
        """The root of a piece's own tree, whose offsets count from the piece."""
        return self.module.session.parser.tree(self.module.pieces.text_of(piece)).root_node

    def mention_at(self, offset: int) -> Mention | None:
        """The name under the cursor, or just before it."""
        for piece in self.pieces_in(Span(offset, offset)):
            for node in self._names_in(piece):
                if node.start_byte <= offset - piece.start <= node.end_byte:
                    return self.mention(node, piece.start)
        return None

    def mentions(self, prefix: str, span: Span) -> Iterator[Mention]:
        """Each name within a span that starts with `prefix`."""
        text = self.module.source.text
        for piece in self.pieces_in(span):
            if text.find(prefix, piece.start, piece.end) >= 0:
                for node in self._names_in(piece):
                    start = piece.start + node.start_byte
                    if text.startswith(prefix, start) and span.start <= start < span.end:
                        yield self.mention(node, piece.start)

    def references(self, target: Mention) -> list[Mention]:
        """Each mention of the same thing, its declaration included."""
        symbol = target.symbol
        if symbol is None:
            return []
        return [
            it
            for it in self.mentions(symbol.name, self.reach(target))
            if it.symbol == symbol and (target.is_series or it.is_series or it.name == target.name)
        ]

    def reach(self, target: Mention) -> Span:
        """The stretch in which a name can have this meaning."""
        declaration = target.declaration
        function = self.function_at(declaration.start) if declaration else None
        scope = self.module.scope
        is_outer = target.symbol in (scope.names.get(target.name), *scope.ranges.values())
        return function.span if function and not is_outer else scope.span

    def mention(self, node: Node, base: int) -> Mention:
        """`node` is an identifier in the tree of the piece at offset `base`."""
        span = Span(base + node.start_byte, base + node.end_byte)
        name = self.module.source.text[span.start : span.end]
        parent = node.parent
        assert parent is not None
        scope = self.scope_at(span.start)
        if parent.type == "function" and scope.parent and not self.body_at(span.start):
            scope = self.module.scope
        following = node.next_sibling
        is_series = following is not None and following.type in ("range", "<")
        symbol = scope.ranges.get(name) if is_series else scope.lookup(name, span.end)
        # The parameters of a function that is only declared are known nowhere.
        is_parameter = parent.parent is not None and parent.parent.type == "parameter"
        is_foreign = parent.type in _KEYWORD_PARENTS or (
            is_parameter and symbol is not None and symbol.span != span
        )
        is_known = symbol is not None and symbol.facts.kind != "unknown" and not is_foreign
        return Mention(name, span, symbol if is_known else None, is_series)

    def _names_in(self, piece: Piece) -> list[Node]:
        if piece.kind in TRIVIA:
            return []
        nodes = QueryCursor(self._identifiers).captures(self.parsed(piece)).get("name", [])
        return sorted((it for it in nodes if not it.is_missing), key=lambda it: it.start_byte)
