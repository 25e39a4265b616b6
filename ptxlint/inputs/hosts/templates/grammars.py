"""The tree-sitter grammars of host languages, with our queries for them."""

from functools import cached_property
from typing import Literal

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from ptxlint.problems import Span
from ptxlint.resources import resource_path

GrammarName = Literal["cuda", "python"]


class Grammar:
    """A host language's tree-sitter grammar, loaded when something is first parsed."""

    def __init__(self, name: GrammarName) -> None:
        self._name = name
        self._queries: dict[str, Query] = {}

    @cached_property
    def _language(self) -> Language:
        from tree_sitter_language_pack import get_language

        return get_language(self._name)

    def parse(self, text: str) -> Node:
        """Text is as in `Source.text`: a character for each byte."""
        return Parser(self._language).parse(text.encode("latin-1")).root_node

    def captures(self, query: str, node: Node) -> dict[str, list[Node]]:
        """What `queries/LANGUAGE/QUERY.scm` captures, in the order of the text."""
        if query not in self._queries:
            path = resource_path("queries", self._name, f"{query}.scm")
            with open(path, encoding="utf-8") as file:
                self._queries[query] = Query(self._language, file.read())
        captures = QueryCursor(self._queries[query]).captures(node)
        return {name: sorted(nodes, key=_start) for name, nodes in captures.items()}


def _start(node: Node) -> int:
    return node.start_byte


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("latin-1") if node else ""


def parts_of(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def ancestors(node: Node) -> list[Node]:
    """The nodes around a node, from the innermost."""
    found = []
    while outer := node.parent:
        found.append(node := outer)
    return found
