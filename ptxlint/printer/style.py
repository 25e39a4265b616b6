"""The style of each construct: turns the tree of one statement into a document."""

from collections.abc import Callable, Container
from itertools import pairwise

from tree_sitter import Node

from ptxlint.printer.comments import SPACE, comment_lines
from ptxlint.printer.document import (
    CLOSING,
    CLOSING_LINE,
    FILL,
    HOLE,
    INDENT,
    ITEM,
    LINE,
    NEW_LINE,
    OPENING,
    OPERAND,
    OPERAND_COLUMN,
    Element,
    FilledText,
    Gap,
    Phrase,
    Remark,
)
from ptxlint.printer.macros import NotOneStatement
from ptxlint.syntax.source import MAX_NESTING, too_deep

Spacing = Callable[[Node, Node], str | Gap]
DOTTED_NAME = "_name.x"  # A stand-in of two tokens that makes one hole.

_TIGHT = frozenset(
    {
        "attribute",
        "attribute_item",
        "bank",
        "cast",
        "declarator",
        "difference",
        "dimension",
        "generic",
        "guard",
        "label",
        "label_range",
        "mask",
        "negated",
        "negative_integer",
        "offset",
        "pair",
        "parenthesized",
        "range",
        "selection",
        "subscript",
        "unary",
    }
)
_BRACKETED = frozenset({"vector", "address", "argument_list"})
_COMPOUND = frozenset({"binary", "conditional"})
_COMMAS = frozenset({",", "integers"})  # A stretch of integers ends with its comma.
_OPENERS = frozenset("([{")
_CLOSERS = frozenset(")]},;")


class DocumentBuilder:
    """Builds from the tree of `text`. A word that is one of `stand_ins` becomes a hole."""

    def __init__(self, text: str, stand_ins: Container[str] = ()) -> None:
        self._text = text
        self._stand_ins = stand_ins
        self._depth = 0

    def statement(self, nodes: list[Node]) -> Phrase:
        """One statement, which a label may name."""
        indent = 0 if nodes[-1].type == "function" else INDENT
        return Phrase(self._join(nodes, _spaced), indent)

    def _parts(self, node: Node) -> list[Element]:
        if not node.child_count:
            return [self._leaf(node)]
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep()
        parts = self._arrange(node.type, self._children(node))
        self._depth -= 1
        return parts

    def _children(self, node: Node) -> list[Node]:
        return [child for child in node.children if not child.is_extra]

    def _leaf(self, node: Node) -> Element:
        text = self._text[node.start_byte : node.end_byte]
        if text in self._stand_ins:
            return HOLE
        if self._stand_ins and self._text.endswith(DOTTED_NAME, 0, node.end_byte):
            return ""
        return FilledText.of_list(text) if node.type == "integers" else text.rstrip(SPACE)

    def _arrange(self, kind: str, nodes: list[Node]) -> list[Element]:
        if kind == "instruction":
            return self._instruction(nodes)
        if kind in _BRACKETED:
            return self._bracketed(nodes, ITEM if kind == "vector" else FILL)
        if kind in _TIGHT:
            return self._join(nodes, _plus_spaced if nodes[-1].type in _COMPOUND else _tight)
        if kind == "value_list":
            has_rows = any(node.type == "value_list" for node in nodes)
            return self._indented(nodes, LINE if has_rows else ITEM, CLOSING)
        if kind in ("function", "prototype"):
            return self._signature(nodes, is_function=kind == "function")
        if kind == "binary" and nodes[1].type == "%" and self._text[nodes[1].end_byte].isalnum():
            # To ptxas the `%2` of `5%2` is a name, so a space would change its tokens.
            return self._join(nodes, lambda before, _: "" if before.type == "%" else " ")
        if kind == "target_list":
            return self._join(nodes, _listed(FILL, otherwise=LINE))
        if kind in ("declaration", "data", "pragma"):
            return self._join(nodes, _listed(FILL))
        return self._join(nodes, _spaced)

    def _join(self, nodes: list[Node], spacing: Spacing) -> list[Element]:
        parts = self._parts(nodes[0])
        for before, after in pairwise(nodes):
            parts += self._between(before, after, spacing(before, after))
            parts += self._parts(after)
        return parts

    def _instruction(self, nodes: list[Node]) -> list[Element]:
        first = 2 if nodes[0].type == "guard" else 1
        while nodes[first].type == "modifier":
            first += 1
        head, operands = nodes[:first], nodes[first:]
        if len(operands) == 1:
            return self._join(nodes, _in_mnemonic)
        return [
            *self._join(head, _in_mnemonic),
            *self._between(head[-1], operands[0], OPERAND_COLUMN),
            Phrase(self._join(operands, _operand_spacing(operands))),
        ]

    def _bracketed(self, nodes: list[Node], gap: Gap) -> list[Element]:
        """A list whose further lines start under its first item."""
        opener, *rest = self._join(nodes, _listed(gap, otherwise=""))
        return [opener, Phrase(rest)]

    def _indented(self, nodes: list[Node], gap: Gap, closing: Gap) -> list[Element]:
        """A list whose items, unless all fit on one line, go below its opening bracket."""
        opener, *items, closer = nodes
        if items:
            inside = self._between(opener, items[0], OPENING) + self._join(items, _listed(gap))
            inside += self._between(items[-1], closer, closing)
        else:
            inside = self._between(opener, closer, closing) if self._trivia(opener, closer) else []
        return [self._leaf(opener), Phrase(inside, INDENT), self._leaf(closer)]

    def _signature(self, nodes: list[Node], *, is_function: bool) -> list[Element]:
        parts = self._parts(nodes[0])
        for before, node in pairwise(nodes):
            if node.type != "parameter_list":
                is_apart = is_function and node.type in ("function_directive", "pragma")
                gap = NEW_LINE if is_apart else _spaced(before, node)
                parts += self._between(before, node, gap) + self._parts(node)
            elif before.type in ("identifier", "sink"):
                parts += self._between(before, node, "" if is_function else " ")
                closing = CLOSING_LINE if is_function else CLOSING
                parts += self._indented(self._children(node), LINE, closing)
            else:
                parts += self._between(before, node, " ")
                parts += self._bracketed(self._children(node), FILL)
        return parts

    def _between(self, before: Node, after: Node, gap: str | Gap) -> list[Element]:
        """The gap between two neighbours, with any comments that stand in it."""
        edge = before.end_byte
        if edge == after.start_byte and self._text[edge - 1 : edge + 1].replace("_", "a").isalnum():
            raise NotOneStatement  # The lexer took `.regs` for `.reg` and a name.
        if trivia := self._trivia(before, after):
            return _with_comments(trivia, gap, before.type in _OPENERS, after.type in _CLOSERS)
        return [gap] if gap else []

    def _trivia(self, before: Node, after: Node) -> str:
        """What stands between two neighbours, if it is more than white space."""
        text = self._text[before.end_byte : after.start_byte]
        return text if text.strip(SPACE) else ""


def _with_comments(trivia: str, gap: str | Gap, opens: bool, closes: bool) -> list[Element]:
    lines = comment_lines(trivia)
    is_outdent = gap in (CLOSING, CLOSING_LINE)
    # A comment goes with the token after it on its line, unless that is about to move away.
    inline = "" if is_outdent and lines[-1][1] else lines.pop()[1]
    parts: list[Element] = []
    for line_ends, text in lines:
        if line_ends > 1 and (parts or not opens):
            parts.append(Remark("", trails=False))
        parts.append(Remark(text, trails=not line_ends))
    if lines:
        gap = CLOSING_LINE if is_outdent else NEW_LINE
    parts.append(gap or ("" if opens else " "))
    if inline:
        parts.append(inline if closes else inline + " ")
    return parts


def _spaced(_before: Node, after: Node) -> str:
    return "" if after.type in (",", ";", "bank") else " "


def _tight(before: Node, after: Node) -> str:
    if before.type in (",", "=") or after.type == "=":
        return " "
    # `--1` would read as a decrement.
    doubles_sign = after.type == "unary" and after.children[0].type == before.type
    return " " if doubles_sign and before.type in "+-" else ""


def _plus_spaced(before: Node, after: Node) -> str:
    """`a+4 * 2` would mislead."""
    return " " if "+" in (before.type, after.type) else _tight(before, after)


def _in_mnemonic(before: Node, _after: Node) -> str:
    return " " if before.type == "guard" else ""


def _listed(gap: Gap, otherwise: str | Gap = " ") -> Spacing:
    def spacing(before: Node, after: Node) -> str | Gap:
        return gap if before.type in _COMMAS else _spaced(before, after) and otherwise

    return spacing


def _operand_spacing(nodes: list[Node]) -> Spacing:
    """Once operands wrap, each list among them has its lines to itself."""
    commas = nodes[1::2]
    apart = {
        comma.start_byte
        for comma, neighbours in zip(commas, pairwise(nodes[::2]), strict=False)
        if any(map(_is_list, neighbours))
    }

    def spacing(before: Node, _after: Node) -> str | Gap:
        if before.type != ",":
            return ""
        return LINE if before.start_byte in apart else OPERAND

    return spacing


def _is_list(operand: Node) -> bool:
    if operand.type == "pair":
        operand = operand.children[0]
    if operand.type == "address":
        return any(child.type == "," for child in operand.children)
    return operand.type in _BRACKETED
