"""Follows the preprocessor's conditionals through a file."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from ptxlint.inputs.hosts.templates.grammars import Grammar, parts_of, text_of
from ptxlint.inputs.hosts.templates.guards import (
    ArchTest,
    Compilation,
    Guard,
    Macro,
    always,
    negation,
    unknown,
)
from ptxlint.problems import Span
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


class Conditional:
    """An `#if` with its `#elif` and `#else`."""

    def __init__(self, outer: "IfBranch", guard: Guard) -> None:
        self.outer = outer
        self.tests: list[str] = []
        self.branches: list[IfBranch] = []
        self.guard = guard  # What holds after its `#endif`.
        self.rest = guard  # What holds if none of its branches so far is taken.
        self.end: int | None = None
        self.is_opaque = False  # It tests a macro that is not the compiler's.


class IfBranch(NamedTuple):
    conditional: Conditional | None  # None outside all of them.
    directive: Span

    def chain(self) -> list["IfBranch"]:
        """This branch, and those around it."""
        return [self, *self.conditional.outer.chain()] if self.conditional else []


class MacroDefinition(NamedTuple):
    name: str
    parameters: list[str] | None
    body: Span | None  # None for `#undef`.
    start: int
    branch: IfBranch
    guard: Guard
    value: ArchTest
    earlier: "MacroDefinition | None"


class Preprocessor:
    """Follows `#if` and `#define` in order. `guard` and `branch` are the state after the last."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.guard = Guard(None, always)
        self.branch = IfBranch(None, Span(0, 0))
        self.guards = {self.branch: self.guard}
        self.history = [(Span(0, 0), self.branch)]  # Each conditional's line, and what it begins.
        self.definitions: dict[str, list[MacroDefinition]] = {}
        self._depth = 0
        # Generated headers repeat one condition thousands of times.
        self._branches: dict[tuple[Guard, str], tuple[Guard, Guard]] = {}

    def branches(self, outer: Guard, text: str) -> tuple[Guard, Guard]:
        """The guards where a condition holds, and where it does not."""
        if (outer, text) not in self._branches:
            condition = self._condition(text)
            self._branches[outer, text] = Guard(outer, condition), Guard(outer, negation(condition))
        return self._branches[outer, text]

    def begin(self, text: str, line: Span) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep()
        self.branch = IfBranch(Conditional(self.branch, self.guard), line)
        self.switch(text, line)

    def switch(self, text: str, line: Span) -> None:
        if conditional := self.branch.conditional:
            self.guard, conditional.rest = self.branches(conditional.rest, text)
            self.branch = IfBranch(conditional, line)
            self.guards[self.branch] = self.guard
            self.history.append((line, self.branch))
            conditional.tests.append(text)
            conditional.branches.append(self.branch)
            conditional.is_opaque |= bool(re.search(r"\b(?!defined|__CUDA)[A-Za-z_]", text))

    def end(self, line: Span) -> None:
        if conditional := self.branch.conditional:
            self._depth -= 1
            self.guard, self.branch = conditional.guard, conditional.outer
            self.history.append((line, self.branch))
            conditional.end = line.end

    def refuse(self) -> None:
        """After `#error`, the code around this conditional is not compiled where it holds."""
        if conditional := self.branch.conditional:
            refused = self.guard
            conditional.guard = Guard(conditional.guard, lambda it: refused.admits(it) is not True)

    def define(self, name: str, text: str | None, start: int) -> None:
        """`text` is what follows the name from `start` on, with spaces for its comments."""
        head = re.match(r"\(([^)]*)\)|", text or "")
        assert head is not None
        parameters = (
            None
            if head[1] is None
            else re.findall(r"\w+", re.sub(r"(?<!\w)\.{3}", "__VA_ARGS__", head[1]))
        )
        body = None if text is None else Span(start + head.end(), start + len(text))
        is_arithmetic = not head[0] and re.fullmatch(r"[\w\s()!<>=&|+*/%-]{1,400}", text or "")
        value = self._condition(" ".join(is_arithmetic[0].split())) if is_arithmetic else unknown
        earlier = self.definitions.setdefault(name, [])
        last = earlier[-1] if earlier else None
        earlier.append(
            MacroDefinition(name, parameters, body, start, self.branch, self.guard, value, last)
        )
        self._branches.clear()

    def _condition(self, text: str) -> ArchTest:
        root = self._grammar.parse(f"#if {text}\n#endif\n")
        node = None if root.has_error else root.children[0].child_by_field_name("condition")
        return self._compile(node) if node else unknown

    def _compile(self, node: Node) -> ArchTest:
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
        latest = self.definitions[name][-1] if name in self.definitions else None
        known: dict[Compilation, Macro | None] = {}

        def look_up(compilation: Compilation) -> Macro | None:
            if compilation not in known:
                known[compilation] = compilation.macro(name) or _defined(latest, compilation)
            return known[compilation]

        return look_up


def _defined(definition: MacroDefinition | None, compilation: Compilation) -> Macro | None:
    """What the file itself says of a macro. Where it is silent, another file may define it."""
    for _ in range(_MOST_DEFINITIONS):
        if definition and definition.guard.admits(compilation) is False:
            definition = definition.earlier
    if definition is None or not definition.guard.admits(compilation):
        return None
    return Macro(True, definition.value(compilation)) if definition.body else Macro(False)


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
