"""The tree-sitter grammars of host languages, with our queries for them."""

from functools import cache
from pathlib import Path
from typing import Literal

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from ptxlint.problems import Span
from ptxlint.resources import resource_path

Grammar = Literal["cuda", "python"]


def parse(grammar: Grammar, text: str) -> Node:
    """Text is as in `Source.text`: a character for each byte."""
    return Parser(_language(grammar)).parse(text.encode("latin-1")).root_node


def captures(grammar: Grammar, query: str, node: Node) -> dict[str, list[Node]]:
    """What `queries/GRAMMAR/QUERY.scm` captures, in the order of the text."""
    found = QueryCursor(_compiled(grammar, query)).captures(node)
    return {name: sorted(nodes, key=lambda it: it.start_byte) for name, nodes in found.items()}


def _language(grammar: Grammar) -> Language:
    from tree_sitter_language_pack import get_language

    return get_language(grammar)


@cache
def _compiled(grammar: Grammar, query: str) -> Query:
    path = Path(resource_path("queries", grammar, f"{query}.scm"))
    return Query(_language(grammar), path.read_text(encoding="utf-8"))


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("latin-1") if node else ""


def field_of(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def parts_of(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def ancestors(node: Node) -> list[Node]:
    """The nodes around a node, from the innermost."""
    found = []
    while outer := node.parent:
        found.append(node := outer)
    return found
