"""Follows the preprocessor's conditionals through a file."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from ptxlint.inline.grammars import Grammar, parts_of, text_of
from ptxlint.inline.guards import Compilation, Condition, Guard, Macro, always, negation, unknown
from ptxlint.syntax.source import MAX_NESTING, too_deep

_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
}
_MOST_DEFINITIONS = 16  # Of one macro, counted back from its use.


class _Definition(NamedTuple):
    guard: Guard
    body: Condition | None  # None for `#undef`.
    earlier: "_Definition | None"


class Preprocessor:
    """Is told of each directive in turn; `guard` is what holds after the last one."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.guard = Guard(None, always)
        # For each open `#if`: the guard around it, and that of its next branch.
        self._open: list[tuple[Guard, Guard]] = []
        self._definitions: dict[str, _Definition] = {}
        # Generated headers repeat one condition thousands of times.
        self._branches: dict[tuple[Guard, str], tuple[Guard, Guard]] = {}

    def branches(self, outer: Guard, text: str) -> tuple[Guard, Guard]:
        """The guards where a condition holds, and where it does not."""
        if (outer, text) not in self._branches:
            condition = self._condition(text)
            self._branches[outer, text] = Guard(outer, condition), Guard(outer, negation(condition))
        return self._branches[outer, text]

    def begin(self, text: str) -> None:
        if len(self._open) >= MAX_NESTING:
            raise too_deep()
        self._open.append((self.guard, self.guard))
        self.branch(text)

    def branch(self, text: str) -> None:
        if self._open:
            outer, rest = self._open[-1]
            self.guard, rest = self.branches(rest, text)
            self._open[-1] = outer, rest

    def end(self) -> None:
        if self._open:
            self.guard = self._open.pop()[0]

    def refuse(self) -> None:
        """After `#error`, the code around this conditional is not compiled where it holds."""
        if self._open:
            refused, (outer, rest) = self.guard, self._open[-1]
            self._open[-1] = Guard(outer, lambda it: refused.admits(it) is not True), rest

    def define(self, name: str, body: str | None) -> None:
        condition = None if body is None else self._body(body)
        self._definitions[name] = _Definition(self.guard, condition, self._definitions.get(name))
        self._branches.clear()

    def _body(self, text: str) -> Condition:
        is_arithmetic = re.fullmatch(r"[\w\s()!<>=&|+*/%-]{1,400}", text)
        return self._condition(text) if is_arithmetic else unknown

    def _condition(self, text: str) -> Condition:
        root = self._grammar.parse(f"#if {text}\n#endif\n")
        node = None if root.has_error else root.children[0].child_by_field_name("condition")
        return self._compile(node) if node else unknown

    def _compile(self, node: Node) -> Condition:
        parts = parts_of(node)
        symbol = text_of(node.child_by_field_name("operator"))
        match node.type:
            case "number_literal" if digits := re.fullmatch(r"(\d{1,18})[uUlL]*", text_of(node)):
                number = int(digits[1])
                return lambda _: number
            case "identifier":
                macro = self._macro(text_of(node))
                return lambda it: found.value if (found := macro(it)) else None
            case "preproc_defined":
                macro = self._macro(text_of(parts[0]))
                return lambda it: found.is_defined if (found := macro(it)) else None
            case "parenthesized_expression":
                return self._compile(parts[0])
            case "unary_expression" if symbol == "!":
                return negation(self._compile(parts[0]))
            case "binary_expression":
                left, right = map(self._compile, parts)
                return lambda it: _apply(symbol, left(it), right(it))
        return unknown

    def _macro(self, name: str) -> Callable[[Compilation], Macro | None]:
        latest = self._definitions.get(name)
        known: dict[Compilation, Macro | None] = {}

        def look_up(compilation: Compilation) -> Macro | None:
            if compilation not in known:
                known[compilation] = compilation.macro(name) or _defined(latest, compilation)
            return known[compilation]

        return look_up


def _defined(definition: _Definition | None, compilation: Compilation) -> Macro | None:
    """What the file itself says of a macro. Where it is silent, another file may define it."""
    for _ in range(_MOST_DEFINITIONS):
        if definition and definition.guard.admits(compilation) is False:
            definition = definition.earlier
    if definition is None or not definition.guard.admits(compilation):
        return None
    return Macro(True, definition.body(compilation)) if definition.body else Macro(False)


def _apply(symbol: str, left: int | None, right: int | None) -> int | None:
    if symbol == "&&" and 0 in (left, right):
        return 0
    if symbol == "||" and (left or right):
        return 1
    if left is None or right is None or (symbol in "/%" and not right):
        return None
    if symbol in ("&&", "||"):
        return symbol == "&&"
    return _OPERATORS[symbol](left, right) if symbol in _OPERATORS else None
