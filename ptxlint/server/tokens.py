"""Semantic tokens: the captures of `highlights.scm`, with each name by what it is declared as."""

from collections.abc import Iterator

from lsprotocol import types
from tree_sitter import Node, Query, QueryCursor

from ptxlint.isa.symbols import Facts
from ptxlint.problems import Span
from ptxlint.server.buffer import Buffer
from ptxlint.server.document import Document
from ptxlint.server.name_index import NameIndex

# A client asks for all the tokens after each edit. Past this it gets only those that it shows.
MOST_HIGHLIGHTED_BYTES = 128 * 1024
# Operators and punctuation get no token.
_TYPE_OF_CAPTURE = {
    "attribute": "modifier",
    "comment": "comment",
    "constant.builtin": "enumMember",
    "constant.numeric.float": "number",
    "constant.numeric.integer": "number",
    "function": "function",
    "function.builtin": "keyword",
    "keyword.directive": "macro",
    "keyword.function": "keyword",
    "keyword.storage.modifier": "keyword",
    "label": "label",
    "string": "string",
    "string.special": "namespace",
    "type.builtin": "type",
    "variable": "variable",
    "variable.builtin": "variable",
    "variable.member": "property",
    "variable.parameter": "parameter",
}
_TYPES = tuple(dict.fromkeys(_TYPE_OF_CAPTURE.values()))
_MODIFIERS = ("declaration", "defaultLibrary", "static")
_DECLARATION, _BUILT_IN, _IN_MEMORY = (1 << bit for bit in range(len(_MODIFIERS)))
LEGEND = types.SemanticTokensLegend(_TYPES, _MODIFIERS)


def semantic_tokens(
    document: Document, params: types.SemanticTokensParams | types.SemanticTokensRangeParams
) -> types.SemanticTokens | None:
    """Those that overlap a range, or all. Each is five numbers, and stands on one line."""
    buffer, span = document.buffer, Span(0, len(document.buffer.data))
    if isinstance(params, types.SemanticTokensRangeParams):
        span = buffer.span(params.range)
    elif span.end > MOST_HIGHLIGHTED_BYTES:
        return None
    data: list[int] = []
    last_line = last_start = 0
    for token, kind, modifiers in _tokens(document.project.highlights, document.names(), span):
        for line, part in _by_line(buffer, token):
            since = last_start if line == last_line else buffer.line_start(line)
            gap, width = buffer.width(Span(since, part.start)), buffer.width(part)
            data += [line - last_line, gap, width, _TYPES.index(kind), modifiers]
            last_line, last_start = line, part.start
    return types.SemanticTokens(data)


def _tokens(query: Query, names: NameIndex, span: Span) -> Iterator[tuple[Span, str, int]]:
    """Each with its type, and a bit for each modifier."""
    for piece in names.pieces_in(span):
        cursor = QueryCursor(query)
        cursor.set_byte_range(max(span.start - piece.start, 0), max(span.end - piece.start, 1))
        captured: dict[tuple[int, int], tuple[Node, str]] = {}
        # A later pattern overrides an earlier one.
        for _, captures in sorted(cursor.matches(names.parsed(piece)), key=lambda it: it[0]):
            for capture in captures.keys() & _TYPE_OF_CAPTURE:
                captured.update({node.byte_range: (node, capture) for node in captures[capture]})
        for place, (node, capture) in sorted(captured.items()):
            kind = _TYPE_OF_CAPTURE[capture]
            modifiers = _BUILT_IN if capture == "variable.builtin" else 0
            mention = names.mention(node, piece.start) if node.type == "identifier" else None
            if mention and mention.symbol:
                kind, modifiers = _by_declaration(mention.symbol.facts)
                modifiers |= _DECLARATION if mention.is_declaration else 0
            yield Span(*place).shifted(piece.start), kind, modifiers


def _by_declaration(facts: Facts) -> tuple[str, int]:
    if facts.role:
        return "parameter", 0
    if facts.kind in ("func", "entry"):
        return "function", 0
    if not facts.space:
        return "label", 0
    return "variable", {"special": _BUILT_IN, "variable": _IN_MEMORY}.get(facts.kind, 0)


def _by_line(buffer: Buffer, span: Span) -> Iterator[tuple[int, Span]]:
    line = buffer.line_at(span.start)
    while (whole := buffer.line_span(line)).start < span.end:
        part = Span(max(span.start, whole.start), min(span.end, whole.end))
        if part.start < part.end:
            yield line, part
        line += 1
