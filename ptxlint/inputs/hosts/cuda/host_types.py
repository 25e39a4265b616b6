"""The function around an asm statement, and the types of expressions in it.

Only what the function itself spells out with built-in types is known for sure.
"""

import re
from functools import cache, cached_property, partial

from tree_sitter import Node

from ptxlint.inputs.hosts.asm import TABLE, TO_SHARED, HostType
from ptxlint.inputs.hosts.cuda import CPP
from ptxlint.inputs.hosts.cuda.scanner import HostBlock
from ptxlint.inputs.hosts.grammars import (
    ancestors,
    captures,
    field_of,
    parse,
    parts_of,
    span_of,
    text_of,
)
from ptxlint.problems import Span

_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_INITIALIZERS = r"\)\s*(?:noexcept\s*)?:\s*\w+\("
_MAY_TEST_TARGET = r"if\s*(?:constexpr\b|\([^;{\n]{0,200}(?:ARCH|Arch|\barch))"
_SCOPES = ("compound_statement", "for_statement", "for_range_loop", "lambda_expression")
# The grammar does not know the first. The others would nest each link of a chain in the last.
_LEFT_OUT = r"__align__\(\w*\)|\belse(?=\s+if\b)|#[ \t]*elif.*"
_BY_VALUE = r"\w\s+(\w+)\s*[,)]"
_ASSIGNED = r"\b(\w++)(?>(?:\[[^]\[]*\]|\.\w+)*)\s*(?:=(?!=)|\{)"
_PREFIX = "void f"
_MOST_STEPS = 20  # From a variable to its initializer, and into an expression.
_LONGEST_DECLARATION = 200
_TYPE = r"\s*(?!return\b|else\b)[\w:<>, \t]*[\w>](?P<marks>[\s*&]+)(?:(?:const|__restrict__)\s+)*"
_BUILT_IN = {
    name: HostType(name, it["kind"], it["bits"])
    for it in TABLE["cpp_types"]
    for name in it["names"].split(", ")
}


class OuterNames:
    """Guesses at what a function does not declare: members, globals and other functions."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_pointer = cache(partial(_is_pointer, text))

    @cached_property
    def converters(self) -> set[str]:
        """The functions that only return a shared address."""
        pattern = rf"\b(\w++)\s*\([^(){{}};]*\)\s*\{{\s*return\b[^;]*{TO_SHARED}"
        return {TO_SHARED, *re.findall(pattern, self.text)} if TO_SHARED in self.text else set()


class HostFunction:
    def __init__(self, outer: OuterNames, block: HostBlock, header: str) -> None:
        self._outer, self._text = outer, outer.text
        self._block, self._header = block, header
        self._types: dict[Node, HostType | None] = {}
        is_marked = "__device__" in header or "__global__" in header
        self.is_for_gpu = is_marked and "__host__" not in header

    @cached_property
    def first_test(self) -> int:
        """Where the first `if` that may test the target is. Code after it may not run on all."""
        block = self._block
        for found in re.compile(_MAY_TEST_TARGET).finditer(self._text, block.start, block.end):
            if not re.search(r"#\s*(el)?$", self._text[max(0, found.start() - 20) : found.start()]):
                return found.start()
        return block.end

    def type_at(self, span: Span) -> HostType | None:
        callee = re.compile(r"(?:::)?([\w:]+)\(").match(self._text, *span)
        if callee and not (_named_type(callee[1], 0) or callee[1] in self._outer.converters):
            return None  # This may spare a parse of the function.
        root, base = self._tree
        node = root.named_descendant_for_byte_range(span.start - base, span.end - base)
        if node is None or node.byte_range != (span.start - base, span.end - base):
            return None
        return self._type(node, _MOST_STEPS)

    def has_value_at(self, span: Span) -> bool:
        """Whether a variable, or a part of one, surely has a value where a statement names it."""
        name = re.match(r"\w*", self._text[span.start : span.end])
        return self._first_values.get(name[0] if name else "", span.start) < span.start

    @cached_property
    def _first_values(self) -> dict[str, int]:
        """Where each name is first given a value: by `=`, by braces or as a parameter by value."""
        start = self._block.start - len(self._header)
        code = CPP.bare(self._text[start : self._block.end])
        found = [*re.finditer(_BY_VALUE, self._header), *re.finditer(_ASSIGNED, code)]
        return {it[1]: start + it.start() for it in reversed(found)}

    @cached_property
    def _tree(self) -> tuple[Node, int]:
        """A parse from the parameters on, which spares the parser the macros before them."""
        header, block = self._header, self._block
        initializers = re.search(_INITIALIZERS, header)
        start, depth = initializers.start() if initializers else header.rindex(")"), 1
        end = start + 1
        while start and depth:
            start -= 1
            depth += (header[start] == ")") - (header[start] == "(")
        parameters = header[start:end].ljust(len(header) - start)
        code = _PREFIX + parameters + self._text[block.start : block.end]
        code = re.sub(_LEFT_OUT, lambda it: " " * len(it[0]), code)
        return parse("cuda", code), block.start - len(parameters) - len(_PREFIX)

    @cached_property
    def _captures(self) -> dict[str, list[Node]]:
        return captures("cuda", "variables", self._tree[0])

    @cached_property
    def _variables(self) -> dict[str, dict[Span, list[Node]]]:
        """The identifiers that declare each name, by their scope."""
        variables: dict[str, dict[Span, list[Node]]] = {}
        for declarator in self._captures.get("declarator", ()):
            scope = _scopes(declarator)[0]
            for name in _declared_names(declarator):
                variables.setdefault(text_of(name), {}).setdefault(scope, []).append(name)
        return variables

    @cached_property
    def _assigned(self) -> set[str]:
        return set(map(text_of, self._captures.get("assigned", ())))

    def _variable(self, use: Node, steps: int) -> HostType | None:
        scopes = self._variables.get(text_of(use), {})
        # Mostly one scope declares a name, and that saves the walk up from its use.
        for scope in scopes if len(scopes) < 2 else _scopes(use):
            declared = scopes.get(scope, []) if scope.end > use.start_byte >= scope.start else []
            # With two, `#if` chooses between them.
            if len(declared) > 1:
                return None
            if declared and declared[0].start_byte < use.start_byte:
                if declared[0] not in self._types:
                    self._types[declared[0]] = self._declared_type(declared[0], steps)
                return self._types[declared[0]]
        return self._outer_type(use)

    def _outer_type(self, name: Node) -> HostType | None:
        is_pointer = self._outer.is_pointer(text_of(name))
        return _pointer_to(None)._replace(is_guess=True) if is_pointer else None

    def _declared_type(self, name: Node, steps: int) -> HostType | None:
        depth, value, node = 0, None, name.parent
        while node and node.type.endswith("declarator"):
            if node.type in ("function_declarator", "structured_binding_declarator"):
                return None
            depth += node.type in ("pointer_declarator", "array_declarator")
            value = node.child_by_field_name("value")
            node = node.parent
        if node is None or node.has_error:
            return None
        written = field_of(node, "type")
        initial = self._type(value, steps) if value else None
        if written == "auto" and not depth:
            return initial
        declared = _named_type(written, depth)
        declared = declared and declared._replace(is_variable=_declares_variable(node))
        if declared and initial and text_of(name) not in self._assigned:
            return declared._replace(address=initial.address)
        if declared and value and depth and initial is None and _may_convert(text_of(value)):
            return declared._replace(address="")
        return declared

    def _type(self, node: Node, steps: int) -> HostType | None:
        if not steps or node.has_error:
            return None
        if node.type == "identifier":
            return self._variable(node, steps - 1)
        parts = parts_of(node)
        symbol = field_of(node, "operator")
        match node.type:
            case "parenthesized_expression":
                return self._type(parts[0], steps - 1)
            case "pointer_expression" if symbol == "&":
                return _pointer_to(self._type(parts[0], steps - 1))
            case "pointer_expression" | "subscript_expression":
                pointer = self._type(parts[0], steps - 1)
                return pointer and pointer.target
            case "binary_expression" if symbol in ("+", "-"):
                return self._sum(parts[0], symbol, parts[1], steps - 1)
            case "field_expression":
                return self._outer_type(parts[-1])
            case "cast_expression":
                return self._cast(parts[0], parts[1], steps - 1)
            case "call_expression":
                return self._call(parts[0], parts_of(parts[1]), steps - 1)
        return None

    def _sum(self, left: Node, symbol: str, right: Node, steps: int) -> HostType | None:
        """The type of a sum, which is known only for an address plus an offset."""
        base, offset = self._type(left, steps), self._type(right, steps)
        is_number = offset and offset.kind == "integer" and not offset.address
        if symbol == "-" and not is_number and right.type != "number_literal":
            return None
        if base and base.kind == "integer" and base.address:
            return base._replace(is_guess=True)  # The offset may be wider.
        return next((it for it in (base, offset) if it and it.kind == "pointer"), None)

    def _call(self, callee: Node, arguments: list[Node], steps: int) -> HostType | None:
        if (name := text_of(callee).removeprefix("::")) in self._outer.converters:
            return HostType("size_t", "integer", 64, address="shared", is_guess=name != TO_SHARED)
        if len(arguments) == 1 and (result := _named_type(text_of(callee), 0)):
            return self._converted(result, arguments[0], steps)
        if callee.type == "template_function" and len(arguments) == 1:
            cast, types = parts_of(callee)
            if text_of(cast) in _CASTS and parts_of(types):
                return self._cast(parts_of(types)[0], arguments[0], steps)
        return None

    def _cast(self, descriptor: Node, value: Node, steps: int) -> HostType | None:
        declarator = field_of(descriptor, "declarator")
        if "(" in declarator or "[" in declarator:
            return None
        result = _named_type(field_of(descriptor, "type"), declarator.count("*"))
        return result and self._converted(result, value, steps)

    def _converted(self, result: HostType, value: Node, steps: int) -> HostType:
        source = self._type(value, steps)
        if source or _may_convert(text_of(value)):
            return result._replace(address=source.address if source else "")
        return result


def _named_type(written: str, depth: int) -> HostType | None:
    """The type with that name, behind `depth` pointers."""
    if depth:
        return _pointer_to(_named_type(written, depth - 1))
    return _BUILT_IN.get(" ".join(written.rpartition("std::")[2].split()))


def _is_pointer(text: str, name: str) -> bool:
    """Whether all declarations of a name, in any scope, are pointers, and nothing converts it."""
    verdicts, name = set(), re.escape(name)
    for found in re.finditer(rf"{name}(?<!\w{name})\s*(?=([;=\[({{][^;\n]*))", text):
        start, rest = found.start(), found[1]
        before = text[max(0, start - _LONGEST_DECLARATION) : start]
        lead = re.split(r"[;{}]|[^\t -~]", before)[-1]
        if rest[0] != "[" and _may_convert(rest):
            return False
        if declaration := re.fullmatch(_TYPE, re.sub(r"\w+\(\w*\)", "", lead)):
            verdicts.add("*" in declaration["marks"] or rest[0] == "[")
    return verdicts == {True}


def _may_convert(code: str) -> bool:
    """Whether code of unknown type may give an address in another state space."""
    return bool(re.search(r"(?i)(cvta|shared|smem)\w*\s*\(", code))


def _declares_variable(declaration: Node) -> bool:
    """Whether what it declares is surely no constant expression."""
    if declaration.type.endswith("parameter_declaration"):
        return declaration.parent is not None and declaration.parent.type == "parameter_list"
    return "const" not in text_of(declaration).partition("=")[0].lower()


def _scopes(node: Node) -> list[Span]:
    """The scopes around a node, from the innermost. The last is that of the parameters."""
    outer = ancestors(node)
    return [*(span_of(it) for it in outer if it.type in _SCOPES), span_of((outer or [node])[-1])]


def _declared_names(declarator: Node) -> list[Node]:
    if declarator.type == "identifier":
        return [declarator]
    inner = declarator.child_by_field_name("declarator")
    parts = [inner] if inner else parts_of(declarator)
    return [name for part in parts for name in _declared_names(part)]


def _pointer_to(target: HostType | None) -> HostType:
    return HostType("pointer", "pointer", 64, target, "generic")
