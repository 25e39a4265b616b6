"""Finds the expression that a Python variable got its value from."""

import re
from bisect import bisect_right
from functools import cache, cached_property

from tree_sitter import Node

from ptxlint.inputs.hosts.grammars import ancestors, captures, parts_of, span_of, text_of
from ptxlint.inputs.hosts.variants import Choices

_COMPREHENSIONS = ("list_comprehension", "generator_expression", "dictionary_comprehension")
_SCOPES = ("function_definition", "lambda", "class_definition", "module", *_COMPREHENSIONS)
_ARMS = ("block", "elif_clause", "case_clause")
_LOOPS = ("for_statement", "while_statement")
_EXIT = r"(raise|return|continue|break|assert (False|0)|sys.exit)\b"
BRANCHING = ("if_statement", "match_statement")


def arguments_of(call: Node) -> dict[str, Node]:
    """A call's arguments, by keyword or by position as `"0"`. An unpacked one is under `"*"`."""
    listed, arguments = call.children[-1], {}
    nodes = parts_of(listed) if listed.type == "argument_list" else [listed]
    for position, node in enumerate(nodes):
        if node.type == "keyword_argument":
            arguments[text_of(node.children[0])] = node.children[-1]
        else:
            arguments["*" if "*" in arguments or "splat" in node.type else str(position)] = node
    return arguments


class _Branching:
    """The blocks of an `if` or a `match`, with `None` for an `else` that is not written."""

    def __init__(self, statement: Node) -> None:
        parts, is_match = parts_of(statement), statement.type == "match_statement"
        clauses = parts_of(parts[-1]) if is_match else parts[1:]
        blocks = [it if it.type == "block" else parts_of(it)[-1] for it in clauses]
        is_complete = is_match or parts[-1].type == "else_clause"
        self.arms: list[Node | None] = [*blocks] if is_complete else [*blocks, None]
        self.places = [it and span_of(it) for it in self.arms]
        lines = (it.children if it else () for it in self.arms)
        self.exits = [any(re.match(_EXIT, text_of(it)) for it in arm) for arm in lines]
        # Statements with the same tests take the same arm.
        tests = (it.child_by_field_name("condition") for it in (statement, *parts))
        self.key = "\n".join(text_of(it) for it in tests if it) or statement.id


class BoundNames:
    def __init__(self, root: Node) -> None:
        self._root = root
        self._branching = cache(_Branching)
        self._by_scope: dict[str, dict[Node, list[Node]]] = {}

    @cached_property
    def _captures(self) -> dict[tuple[str, str], list[Node]]:
        """The identifiers that queries/python/names.scm captures, by capture and by name."""
        found: dict[tuple[str, str], list[Node]] = {}
        for kind, nodes in captures("python", "names", self._root).items():
            for node in nodes:
                found.setdefault((kind, text_of(node)), []).append(node)
        return found

    def scope(self, node: Node) -> Node:
        return next((it for it in ancestors(node) if it.type in _SCOPES), self._root)

    def source(self, use: Node, choices: Choices) -> Node | None:
        """`None` if it is not known. For `x += y` it is that whole statement."""
        name = text_of(use)
        if name not in self._by_scope:
            self._by_scope[name] = {}
            for node in self._captures.get(("bound", name), ()):
                self._by_scope[name].setdefault(self.scope(node), []).append(node)
        outer = ancestors(use)
        scopes = [it for it in outer if it.type in _SCOPES and it.type != "class_definition"]
        scope = next((it for it in scopes if it in self._by_scope[name]), None)
        if scope is None or ("shared", name) in self._captures:
            return None
        bindings = self._by_scope[name][scope]
        count = bisect_right(bindings, use.start_byte, key=lambda it: (it.parent or it).end_byte)
        if scope != next(it for it in scopes if it.type not in _COMPREHENSIONS):
            if 0 < count < len(bindings):
                return None  # The inner function may run before the later bindings, or after them.
            count = len(bindings)
        # In a loop, a binding further down also reaches the use, unless one in the loop hides it.
        later = bindings[count : count + 1]
        loops = [it for it in outer if it.type in _LOOPS and _holds(it, later)]
        around = set(outer)
        for index in reversed(range(count)):
            binding = bindings[index]
            reaches = self._reaches(binding, around, choices)
            if reaches is None or (loops and not _holds(loops[0], [binding])):
                return None
            if reaches:
                return self._bound_to(binding, scope, choices)
        choices.is_possible &= not count  # The variable would have no value.
        return None

    def _reaches(self, binding: Node, around: set[Node], choices: Choices) -> bool | None:
        """Whether this variant runs a binding on its way to the use, which `around` enclose."""
        chain = ancestors(binding)
        shared = next(it for it in chain if it in around)
        own = chain[: chain.index(shared)]
        if own and own[-1].type in _ARMS and shared.type in (*BRANCHING, "block"):
            return False  # The use is in another arm.
        for node in reversed(own):
            if node.type in (*_LOOPS, "try_statement"):
                return None
            if node.type in BRANCHING:
                branching = self._branching(node)
                number = choices.pick(branching.key, branching.places)
                if number is None:
                    return None
                choices.is_possible &= not branching.exits[number]
                if branching.arms[number] not in own:
                    return False
        return True

    def _bound_to(self, binding: Node, scope: Node, choices: Choices) -> Node | None:
        statement = binding.parent
        if statement and statement.type == "augmented_assignment":
            return statement
        while statement and statement.type == "assignment":  # As in `a = b = c`.
            value = statement.child_by_field_name("right")
            if value is None or value.type != "assignment":
                return value
            statement = value
        parameters = scope.child_by_field_name("parameters")
        if parameters is None or not _holds(parameters, [binding]):
            return None
        return self._argument(binding, parameters, choices)

    def _argument(self, name: Node, parameters: Node, choices: Choices) -> Node | None:
        """What one of this file's calls passes. Callers elsewhere are one more alternative."""
        function = text_of(parameters.prev_named_sibling)
        is_only = len(self._captures.get(("function", function), ())) == 1
        calls = [it.parent for it in self._captures.get(("called", function), ()) if is_only]
        number = choices.pick(parameters.id, [None, *(it and span_of(it) for it in calls)])
        if not number or not (call := calls[number - 1]):
            return None
        given, listed = arguments_of(call), parts_of(parameters)
        position = next(n for n, it in enumerate(listed) if _holds(it, [name]))
        is_positional = not any(text_of(it)[0] in "*/" for it in listed[: position + 1])
        default = None if "*" in given else listed[position].child_by_field_name("value")
        by_position = given.get(str(position)) if is_positional else None
        return given.get(text_of(name)) or by_position or default


def _holds(outer: Node, nodes: list[Node]) -> bool:
    return any(outer.start_byte <= it.start_byte < outer.end_byte for it in nodes)
