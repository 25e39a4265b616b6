"""Follows a file's `#if` and `#define`, and then tells what holds at each place in it."""

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Node

from ptxlint.inputs.hosts.cuda import CPP, STRING
from ptxlint.inputs.hosts.grammars import field_of, parse, parts_of, text_of
from ptxlint.inputs.hosts.guards import ArchTest, Compilation, Guard, Macro, negation, unknown
from ptxlint.problems import Span
from ptxlint.syntax.source import MAX_NESTING, too_deep

_DIRECTIVE = re.compile(rf"#[ \t]*([a-z]+)[ \t]*(?=(\w*))((?:[^\"\n]++|{STRING})*+)", re.DOTALL)
_OPENERS = {"if": "{}", "ifdef": "defined {}", "ifndef": "!defined {}"}
_BRANCHES = {"elif": "{}", "elifdef": "defined {}", "elifndef": "!defined {}", "else": "1"}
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

    def __init__(self, guard: Guard) -> None:
        self.branches: list[IfBranch] = []
        self.guard = guard  # What holds after its `#endif`.
        self.rest = guard  # What holds if none of its branches so far is taken.
        self.end: int | None = None
        self.is_opaque = False  # It tests a macro that is not the compiler's.


class IfBranch(NamedTuple):
    conditional: Conditional
    directive: Span
    test: str
    guard: Guard


# The branches around a place, from the outermost. The first stands for the whole file.
Branches = tuple[IfBranch, ...]


class MacroDefinition(NamedTuple):
    name: str
    parameters: list[str] | None
    body: Span | None  # None for `#undef`.
    start: int
    branches: Branches
    guard: Guard
    value: ArchTest


class Preprocessor:
    """It is given each directive in order. `guard` and `branches` are the state after the last."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.guard = Guard()
        self.branches: Branches = (IfBranch(Conditional(self.guard), Span(0, 0), "1", self.guard),)
        self.macro_end = 0  # Of the last `#define`.
        self._macros: list[MacroDefinition] = []
        self._definitions: dict[str, list[MacroDefinition]] = {}  # With each `#undef`.
        # Each line of a conditional, and the branches after it.
        self._history: list[tuple[Span, Branches]] = [(Span(0, 0), self.branches)]
        # Generated headers repeat one condition thousands of times.
        self._splits: dict[tuple[Guard, str], tuple[Guard, Guard]] = {}

    def follow(self, at: int) -> None:
        """Take in the directive that starts here."""
        found = _DIRECTIVE.match(self.code, at)
        assert found is not None
        (word, name, rest), line = found.groups(), Span(*found.span())
        conditional, is_inside = self.branches[-1].conditional, len(self.branches) > 1
        if word in _OPENERS:
            is_include_guard = word == "ifndef" and self._defines_next(name, line.end)
            test = "1" if is_include_guard else _OPENERS[word].format(rest)
            self._enter(self.branches, Conditional(self.guard), test, line)
        elif word in _BRANCHES and is_inside:
            self._enter(self.branches[:-1], conditional, _BRANCHES[word].format(rest), line)
        elif word == "endif" and is_inside:
            self.guard, self.branches = conditional.guard, self.branches[:-1]
            conditional.end = line.end
            self._history.append((line, self.branches))
        elif word == "define":
            self._macros.append(self._define(name, rest.removeprefix(name), found.end(2)))
            self.macro_end = line.end
        elif word == "undef":
            self._define(name, None, found.end(2))
        elif word == "error":  # The code around its conditional is not compiled where that holds.
            refused = self.guard
            conditional.guard = Guard(conditional.guard, lambda it: refused.admits(it) is not True)

    def _defines_next(self, name: str, at: int) -> bool:
        """Whether `#define NAME` follows with no value, or with 1 as the file's first macro."""
        found = re.compile(r"\s*#\s*define\s+(\w+)[ \t]*(\w*)").match(self.code, at)
        return bool(found and found[1] == name and not (found[2] and self._macros))

    def _enter(self, outer: Branches, conditional: Conditional, test: str, line: Span) -> None:
        if len(outer) > MAX_NESTING:
            raise too_deep()
        self.guard, conditional.rest = self.split(conditional.rest, test)
        self.branches = (*outer, IfBranch(conditional, line, test.strip(), self.guard))
        self._history.append((line, self.branches))
        conditional.branches.append(self.branches[-1])
        conditional.is_opaque |= bool(re.search(r"\b(?!defined|__CUDA)[A-Za-z_]", test))

    def split(self, outer: Guard, test: str) -> tuple[Guard, Guard]:
        """The guards where a condition holds, and where it does not."""
        test = " ".join(test.split())
        if (outer, test) not in self._splits:
            condition = self._condition(test)
            self._splits[outer, test] = Guard(outer, condition), Guard(outer, negation(condition))
        return self._splits[outer, test]

    def _define(self, name: str, text: str | None, start: int) -> MacroDefinition:
        """`text` is what follows the name from `start` on."""
        head = re.match(r"\([^)]*\)", text or "")
        parameters = head and re.findall(r"\w+", re.sub(r"(?<!\w)\.{3}", "__VA_ARGS__", head[0]))
        head_end = head.end() if head else 0
        body = None if text is None else Span(head_end, len(text)).shifted(start)
        is_arithmetic = not head and re.fullmatch(r"[\w\s()!<>=&|+*/%-]{1,400}", text or "")
        value = self._condition(" ".join(is_arithmetic[0].split())) if is_arithmetic else unknown
        macro = MacroDefinition(name, parameters, body, start, self.branches, self.guard, value)
        self._definitions.setdefault(name, []).append(macro)
        self._splits.clear()
        return macro

    def _condition(self, text: str) -> ArchTest:
        root = parse("cuda", f"#if {text}\n#endif\n")
        node = None if root.has_error else root.children[0].child_by_field_name("condition")
        return self._compile(node) if node else unknown

    def _compile(self, node: Node) -> ArchTest:
        parts = parts_of(node)
        symbol = field_of(node, "operator")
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
        recent = self._recent(name, len(self.code))
        return cache(lambda it: it.macro(name) or _defined(recent, it))

    def _recent(self, name: str, offset: int) -> list[MacroDefinition]:
        """The definitions before a place, from the latest."""
        definitions = self._definitions.get(name, [])
        end = bisect_right(definitions, offset, key=lambda it: it.start)
        return definitions[max(0, end - _MOST_DEFINITIONS) : end][::-1]

    def visible(self, name: str, offset: int, is_in_macro: bool = False) -> list[MacroDefinition]:
        """The definitions that may hold at a place, from the latest."""
        around = {it.conditional: it for it in self.branches_at(offset)}
        found = []
        for definition in self._recent(name, offset):
            if all(around.get(it.conditional, it) == it for it in definition.branches):
                found += [definition] if definition.body else []
                if all(it.conditional in around for it in definition.branches):
                    break
        # What a macro uses need only be defined by the time that the macro is called.
        return self.visible(name, len(self.code)) if is_in_macro and not found else found

    @cached_property
    def calls(self) -> dict[int, list[tuple[Span, list[Span]]]]:
        """The place and the arguments of each call, by the start of each macro that it may call."""
        calls: dict[int, list[tuple[Span, list[Span]]]] = {}
        lists, heads = CPP.lists(self.code), {it.start for it in self._macros}
        for found in re.finditer(r"\b(\w++)\s*\(", CPP.bare(self.code)):
            name, arguments = found[1], lists.get(found.end() - 1)
            if name in self._definitions and arguments and found.end(1) not in heads:
                span = Span(found.start(), arguments[-1].end + 1)
                for macro in self.visible(name, span.start, bool(self.macro_at(span.start))):
                    calls.setdefault(macro.start, []).append((span, arguments))
        return calls

    def macro_at(self, offset: int) -> MacroDefinition | None:
        macros = self._macros
        index = bisect_right(macros, offset, key=lambda it: it.start) - 1
        body = macros[index].body if index >= 0 else None
        return macros[index] if body and offset < body.end else None

    def stretches(self, span: Span) -> Iterator[tuple[Span, Branches]]:
        """What the lines of conditionals divide a stretch into."""
        history = self._history
        first, last = (bisect_left(history, it, key=lambda it: it[0].start) for it in span)
        at, branches = span.start, history[max(first - 1, 0)][1]
        for line, following in history[first:last]:
            yield Span(at, line.start), branches
            at, branches = line.end, following
        yield Span(min(at, span.end), span.end), branches

    def branches_at(self, offset: int) -> Branches:
        return next(self.stretches(Span(offset, offset)))[1]


def _defined(recent: list[MacroDefinition], compilation: Compilation) -> Macro | None:
    """What the file itself says of a macro. Where it is silent, another file may define it."""
    definition = next((it for it in recent if it.guard.admits(compilation) is not False), None)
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
