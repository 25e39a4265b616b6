"""Lays out statements. Those that differ only in names and numbers are parsed once."""

import re
from collections.abc import Callable
from itertools import compress

from tree_sitter import Node

from ptxlint.printer.document import HOLE, INDENT, Group, template_of
from ptxlint.printer.statements import DocumentBuilder
from ptxlint.printer.wrapping import one_line, wrapped
from ptxlint.syntax.parser import Parser

_WORD = re.compile(r"([\w$%](?<![\w$%.:].)[\w$%]*)", re.ASCII)
_KINDS = re.compile(
    r"(?!(?:WARP_SZ|function_name|inlined_at)\Z)(?:"
    r"([a-zA-Z][\w$]*|[_$%][\w$]+)|(0|[1-9]\d*|0[xX][\da-fA-F]+)|(0[fF][\da-fA-F]{8}))"
)
_STAND_INS = ("_name", "0x0", "0f00000000")  # One for each group of `_KINDS`.
# Comments, strings and initializers make a statement unlike any other.
_UNIQUE = ("/", "#", '"', "=", "@@")


class Memo(dict[str, str]):
    """A dict that computes what it lacks, so that `map` can look things up at C speed."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> str:
        value = self[key] = self._compute(key)
        return value


class NotOneStatement(Exception):
    """The text has a syntax error, or holds more than a statement."""


class _Shape:
    def __init__(self, statement: Group, is_hole: list[bool]) -> None:
        self.statement = statement
        self.template = template_of(statement.flat)
        self.is_hole = is_hole  # For each word; a keyword stands for itself.


class StatementPrinter:
    def __init__(self, parser: Parser, line_length: int) -> None:
        self._parser = parser
        self._line_length = line_length
        self._stand_ins = Memo(_stand_in)
        self._shapes: dict[str, _Shape | None] = {}

    def lay_out(self, text: str, depth: int) -> str:
        indent = depth * INDENT
        if not any(map(text.__contains__, _UNIQUE)) and (lines := self._from_shape(text, indent)):
            return lines
        statement = DocumentBuilder(text).statement(self._parse(text))
        limit = self._line_length
        return one_line(statement.flat, indent, limit) or wrapped(statement, indent, limit)

    def _from_shape(self, text: str, indent: int) -> str | None:
        cut = _WORD.split(text)
        words = cut[1::2]
        cut[1::2] = map(self._stand_ins.__getitem__, words)
        key = "".join(cut)
        if key not in self._shapes:
            self._shapes[key] = self._shape(key, [word in _STAND_INS for word in cut[1::2]])
        if not (shape := self._shapes[key]):
            return None
        fillings = tuple(compress(words, shape.is_hole))
        line = one_line(shape.template % fillings, indent, self._line_length)
        return line or wrapped(shape.statement.filled(iter(fillings)), indent, self._line_length)

    def _shape(self, key: str, is_hole: list[bool]) -> _Shape | None:
        """`None` unless the grammar agrees that each stand-in is a whole token."""
        try:
            statement = DocumentBuilder(key, _STAND_INS).statement(self._parse(key))
        except NotOneStatement:
            return None
        return _Shape(statement, is_hole) if statement.flat.count(HOLE) == sum(is_hole) else None

    def _parse(self, text: str) -> list[Node]:
        root = self._parser.tree(text).root_node
        nodes = root.children
        if root.has_error or root.start_byte or not _is_one_statement(nodes):
            raise NotOneStatement
        return nodes


def _is_one_statement(nodes: list[Node]) -> bool:
    if len(nodes) == 2:
        return nodes[0].type == "label" and nodes[1].type in ("prototype", "target_list")
    if len(nodes) != 1 or nodes[0].is_extra or nodes[0].type == "block":
        return False
    return not nodes[0].child_by_field_name("body")


def _stand_in(word: str) -> str:
    kind = _KINDS.fullmatch(word)
    return _STAND_INS[kind.lastindex - 1] if kind and kind.lastindex else word
