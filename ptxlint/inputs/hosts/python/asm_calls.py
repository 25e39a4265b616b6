"""Reads the calls that `[python]` in rules/asm.toml lists, such as `llvm.inline_asm(...)`."""

import re
from functools import partial
from itertools import pairwise
from typing import Any

from tree_sitter import Node

from ptxlint.inputs.hosts.asm import ANY, TABLE, Asm, AsmOperand, Constraint, Extraction, Packing
from ptxlint.inputs.hosts.grammars import ancestors, captures, parse, parts_of, span_of, text_of
from ptxlint.inputs.hosts.guards import Guard, unknown
from ptxlint.inputs.hosts.llvm import bind
from ptxlint.inputs.hosts.python.assignments import BRANCHING, BoundNames, arguments_of
from ptxlint.inputs.hosts.python.expressions import Evaluator
from ptxlint.inputs.hosts.strings import HOLDS_CODE
from ptxlint.inputs.hosts.text import HOLE, MappedText
from ptxlint.inputs.hosts.variants import Choices, variants
from ptxlint.problems import Edit, Fix, Span

_ELEMENT_TYPE = r"[\w.]+\.(?:u?int|b?float)(8|16|32|64)(?:e\w+)?"
_BUILDS_STRING = ("concatenated_string", "parenthesized_expression", "binary_operator")


def extract(text: str, _suffix: str) -> Extraction:
    # The grammar may take the `#` of `{x:#x}` for a comment.
    root = parse("python", re.sub(r":#(?=\w{1,4}\})", ":0", text))
    found = captures("python", "asm", root)
    reader = _Reader(text, BoundNames(root))
    signatures = {name: it for it in TABLE["python"] for name in it["names"].split()}
    names = "|".join(signatures)
    imported = re.findall(rf"\b({names}) as (\w+)", text)
    assigned = re.findall(rf"(?m)^(\w+) = [\w.]*\b({names})\s*$", text)
    for name, alias in [*imported, *map(reversed, assigned)]:
        signatures[alias] = signatures[name]
    statements = []
    for callee in found.get("callee", ()):
        if signature := signatures.get(text_of(callee)):
            call = next(it for it in ancestors(callee) if it.type == "call")
            statements += variants(partial(reader.read, signature, call, callee))
    places = (it.start() for it in HOLDS_CODE.finditer(text))
    sources = dict.fromkeys(_string_at(root, at) for at in places)
    strings = [reader.string(it) for it in sources if it]
    comments = [span_of(it) for it in found.get("comment", ())]
    return Extraction(statements, comments, strings, reader.literals)


def _string_at(root: Node, at: int) -> Node | None:
    """The whole expression that builds the string at an offset. A docstring is not code."""
    node = root.descendant_for_byte_range(at, at + 1)
    chain = ancestors(node) if node and node.type == "string_content" else []
    for inner, outer in pairwise(chain):
        is_format = any(text_of(it).endswith(".format") for it in (inner, outer))
        if not is_format and outer.type not in _BUILDS_STRING:
            return None if outer.type in ("expression_statement", "block", "module") else inner
    return None


class _Reader:
    def __init__(self, text: str, names: BoundNames) -> None:
        self._text, self._names = text, names
        self._first_returns: dict[Node, int] = {}
        self.literals: list[Span] = []

    def string(self, node: Node) -> MappedText:
        """Its value with a hole for each choice, as a program is checked only once."""
        return Evaluator(self._text, self._names, Choices(ways=0)).string(node)

    def read(self, signature: dict[str, Any], call: Node, callee: Node, choices: Choices) -> Asm:
        asm = Asm(signature.get("dialect", "llvm"), span_of(call), span_of(callee))
        asm.is_for_gpu = signature.get("only_gpus", False)
        # These languages decide an `if` on constants as they compile, so one may test the target.
        if self._is_conditional(call):
            asm.guard, choices.is_sure = Guard(None, unknown), False
        given = arguments_of(call)
        for position, name in enumerate(signature["parameters"].split()):
            given |= {name: given[str(position)]} if str(position) in given else {}
        evaluator = Evaluator(self._text, self._names, choices)
        asm.template, constraints = (
            evaluator.string(given[it]) if it in given else MappedText([(HOLE, asm.keyword)])
            for it in (signature["template"], signature.get("constraints"))
        )
        if asm.dialect == "cute":
            self._bind_lists(asm, given)
        else:
            bind(asm, constraints)
        asm.packing = _packing(given) if "dtype" in given else None
        _read_flag(asm, signature, given)
        self.literals += evaluator.literals
        return asm

    def _is_conditional(self, call: Node) -> bool:
        """Whether it is in a branch, or after a `return`."""
        scope, outer = self._names.scope(call), ancestors(call)
        if scope not in self._first_returns:
            found = re.compile(r"\n[ \t]*(return)\b").search(self._text, *span_of(scope))
            self._first_returns[scope] = found.start(1) if found else scope.end_byte
        start = next((it for it in outer if it.type == "return_statement"), call).start_byte
        is_in_branch = any(it.type in (*BRANCHING, "conditional_expression") for it in outer)
        return is_in_branch or self._first_returns[scope] < start

    def _bind_lists(self, asm: Asm, given: dict[str, Node]) -> None:
        """CuTe's operands. Only a result's type is known, since a constant goes in as it is."""
        asm.has_all_operands = given.keys().isdisjoint(("*", "1", "write_only_args", "predicate"))
        for direction, names in TABLE["cute_lists"].items():
            keyword, prefix = names["keyword"], names["prefix"]
            items = _items(given[keyword]) if keyword in given else []
            if items is None:
                asm.has_all_operands = False
                return
            # MLIR goes by the order of the numbers that are used, and not by their values.
            written = re.findall(rf"\{{\${prefix}(\d{{1,9}})\}}", asm.template.text)
            used = sorted(set(map(int, written)))
            numbers = used if len(used) == len(items) else range(len(items))
            letters = TABLE["cute_types"] if direction == "out" else {}
            for number, item in zip(numbers, items, strict=True):
                letter = letters.get(text_of(item).rpartition(".")[2], ANY)
                constraint = Constraint(letter, direction, is_early=True)  # CuTe has no `&`.
                asm.operands.append(AsmOperand(constraint, span_of(item), name=f"{prefix}{number}"))
                asm.reserved.append((span_of(item), ""))
            asm.output_count += 0 if direction == "in" else len(items)


def _read_flag(asm: Asm, signature: dict[str, Any], given: dict[str, Node]) -> None:
    """The argument that says whether the statement may be merged, moved or deleted."""
    name, wanted = signature["volatile"].split("=")
    flag = given.get(name)
    is_pure = text_of(flag) == str(wanted != "True") if flag else signature.get("pure_by_default")
    is_kept = signature.get("keeps_those_without_outputs") and not asm.output_count
    asm.is_volatile = not is_pure or bool(is_kept) or "*" in given
    asm.volatile_advice = f"pass `{signature['volatile']}`"
    asm.volatile_fix = flag and Fix(asm.volatile_advice, (Edit(span_of(flag), wanted),), safe=True)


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
    """The items of a list or tuple that is written out in full."""
    if node is None or node.type not in ("list", "tuple"):
        return None
    items = parts_of(node)
    return None if any(it.type == "list_splat" for it in items) else items
