"""Reads `tl.inline_asm_elementwise(asm, constraints, args, dtype, is_pure, pack)`."""

import re

from tree_sitter import Node

from ptxlint.inline.grammars import Grammar, parts_of, span_of, text_of
from ptxlint.inline.guards import Guard, unknown
from ptxlint.inline.statement import Asm, Constraint, Extraction, Operand, Packing
from ptxlint.inline.text import MappedText
from ptxlint.problems import Edit, Fix, Span

_PARAMETERS = ("asm", "constraints", "args", "dtype", "is_pure", "pack")
_ELEMENT_TYPE = r"[\w.]+\.(?:u?int|b?float)(8|16|32|64)(?:e\w+)?"
_CONDITIONALS = ("if_statement", "conditional_expression")


def extract(grammar: Grammar, text: str) -> Extraction:
    captures = grammar.captures("asm", grammar.parse(text))
    reader = _Reader(text, captures.get("bound", []))
    calls = zip(captures.get("call", ()), captures.get("callee", ()), strict=True)
    return Extraction(
        [reader.read(call, callee) for call, callee in calls],
        [span_of(comment) for comment in captures.get("comment", ())],
    )


class _Reader:
    def __init__(self, text: str, bound: list[Node]) -> None:
        self._text = text
        self._values: dict[str, Node | None] = {}
        for node in bound:
            name, statement = text_of(node), node.parent
            is_only = name not in self._values and statement and statement.type == "assignment"
            self._values[name] = statement.children[-1] if statement and is_only else None

    def read(self, call: Node, callee: Node) -> Asm:
        asm = Asm("triton", span_of(call), span_of(callee))
        asm.is_for_gpu = True
        if _is_conditional(call):
            asm.guard = Guard(None, unknown)
        arguments = _arguments(call)
        constraints = MappedText()
        known = [
            self._add_string(asm.template, self._resolve(arguments.get("asm"))),
            self._add_string(constraints, self._resolve(arguments.get("constraints"))),
        ]
        asm.is_known = all(known) and not call.has_error
        for item in re.finditer(r"[^,\s]+", constraints.text):
            if not item[0].startswith("~"):
                span = constraints.origin(Span(*item.span()))
                asm.operands.append(Operand(Constraint.parse(item[0]), span))
        asm.output_count = sum(it.constraint.direction != "in" for it in asm.operands)
        asm.packing = _packing(arguments)
        if (is_pure := arguments.get("is_pure")) and is_pure.type == "true":
            asm.is_volatile = False
            edit = Edit(span_of(is_pure), "False")
            asm.volatile_fix = Fix("pass `is_pure=False`", (edit,), safe=True)
        return asm

    def _resolve(self, node: Node | None) -> Node | None:
        if node and node.type == "identifier":
            return self._values.get(text_of(node))
        return node

    def _add_string(self, text: MappedText, node: Node | None) -> bool:
        """Returns whether all of the string is known."""
        if node is None:
            return False
        parts = parts_of(node)
        if node.type == "string":
            return self._add_literal(text, node)
        if node.type == "call" and text_of(parts[0]).endswith("constexpr"):
            parts = parts_of(parts[1])
        elif node.type not in ("concatenated_string", "parenthesized_expression"):
            is_sum = node.type == "binary_operator" and node.children[1].type == "+"
            if not is_sum:
                return False
        known = [self._add_string(text, part) for part in parts]
        return all(known)

    def _add_literal(self, text: MappedText, string: Node) -> bool:
        opening, *contents, closing = string.children
        prefix = text_of(opening).lower()
        at = opening.end_byte
        # An f-string doubles its braces.
        doubled = [it for part in contents for it in part.children]
        for brace in [it for it in doubled if it.type == "escape_interpolation"]:
            text.add_literal(self._text, Span(at, brace.start_byte), "r" in prefix)
            text.add(text_of(brace)[0], span_of(brace))
            at = brace.end_byte
        text.add_literal(self._text, Span(at, closing.start_byte), "r" in prefix)
        return all(part.type != "interpolation" for part in contents)


def _arguments(call: Node) -> dict[str, Node]:
    arguments = {}
    for position, node in enumerate(parts_of(call.children[-1])):
        if node.type == "keyword_argument":
            arguments[text_of(node.children[0])] = node.children[-1]
        elif position < len(_PARAMETERS):
            arguments[_PARAMETERS[position]] = node
    return arguments


def _packing(arguments: dict[str, Node]) -> Packing | None:
    pack = text_of(arguments.get("pack"))
    if not re.fullmatch(r"[1-9]\d{0,2}", pack):
        return None
    tensors, dtype = _items(arguments.get("args")), arguments.get("dtype")
    names = [text_of(it) for it in _items(dtype) or ()] or [text_of(dtype)]
    types = [re.fullmatch(_ELEMENT_TYPE, name) for name in names]
    bits = [int(it[1]) for it in types if it]
    return Packing(int(pack), None if tensors is None else len(tensors), bits if all(types) else [])


def _items(node: Node | None) -> list[Node] | None:
    """Those of a list or tuple that is written out in full."""
    if node is None or node.type not in ("list", "tuple"):
        return None
    items = parts_of(node)
    return None if any(it.type == "list_splat" for it in items) else items


def _is_conditional(node: Node) -> bool:
    """Triton decides an `if` on constants as it compiles, so one may well test the target."""
    outer = node.parent
    while outer and outer.type not in _CONDITIONALS:
        outer = outer.parent
    return outer is not None
