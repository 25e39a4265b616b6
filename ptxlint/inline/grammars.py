"""The tree-sitter grammars of host languages, with our queries for them."""

from typing import Literal

from tree_sitter import Node, Parser, Query, QueryCursor

from ptxlint.problems import Span
from ptxlint.resources import resource_path

GrammarName = Literal["cuda", "python", "rust"]


class Grammar:
    def __init__(self, name: GrammarName) -> None:
        from tree_sitter_language_pack import get_language

        self._name = name
        self._language = get_language(name)
        self._parser = Parser(self._language)
        self._queries: dict[str, Query] = {}

    def parse(self, text: str) -> Node:
        """Text is as in `Source.text`: a character for each byte."""
        return self._parser.parse(text.encode("latin-1")).root_node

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


def span_of(node: Node, base: int = 0) -> Span:
    return Span(base + node.start_byte, base + node.end_byte)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("latin-1") if node else ""


def parts_of(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]
