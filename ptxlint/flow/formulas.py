"""What each shape computes, from `rules/operations.toml`."""

import re
from typing import NamedTuple

from ptxlint.flow.arithmetic import COMPARISONS, Operation
from ptxlint.isa.matching.match import Binding
from ptxlint.isa.tables.types import INTEGER_KINDS
from ptxlint.model.module import Function
from ptxlint.model.shapes import Session, Shape, facts_of, registers_of
from ptxlint.resources import load_table
from ptxlint.syntax.nodes import Operand

# What a result is when the table has no formula for it.
PURE = Operation("pure")  # Some function of the arguments alone.
LOAD = Operation("load")  # What memory holds at the address in the arguments.
UNKNOWN = Operation("unknown")  # It depends on more than the arguments.
CONVERSIONS = ("generic", "specific")  # Of an address.


class Formula(NamedTuple):
    """An operation on other formulas, on leaves of a shape's operands, or on numbers."""

    operation: Operation
    arguments: list["Formula | Operand | int"]


class Formulas:
    def __init__(self, session: Session) -> None:
        self._types = session.isa.types
        self._table = load_table("operations.toml")
        self._results: dict[Shape, dict[int, Formula]] = {}

    def of(self, shape: Shape) -> dict[int, Formula]:
        """The formula of each register that a shape writes, by its place among the words."""
        if shape not in self._results:
            self._results[shape] = self._work_out(shape)
        return self._results[shape]

    def main(self, shape: Shape) -> str:
        """The name of the outermost operation of a shape's first result, if it has a result."""
        return next((formula.operation.name for formula in self.of(shape).values()), "")

    def plays(self, shape: Shape, part: str) -> bool:
        return shape.match.opcode in self._table["parts"][part]

    def bulk_alignment(self, shape: Shape) -> int | None:
        """What the ends of a copy must be aligned to, if an operand gives its length."""
        alignment: int | None = self._table["bulk"].get(shape.match.name)
        return alignment

    def _work_out(self, shape: Shape) -> dict[int, Formula]:
        results = dict.fromkeys([it.word for it in registers_of(shape)[1]], _unmodelled(shape))
        entries = self._table["computes"].get(shape.match.opcode, ()) if results else ()
        fitting = [it for it in entries if "when" not in it or shape.match.holds(it["when"])]
        entry = fitting[0] if fitting else {}
        operands = [it for it in shape.match.bindings if not it.is_address]
        if not all(self._is_scalar(shape, it, "floats" in entry) for it in operands):
            return results
        for result in operands:
            if result.name in entry and result.operand.word in results:
                # How a result is extended in a register wider than its type is not modelled.
                register = self._types[facts_of(shape, result.operand).type]
                if register.bits == self._types[result.type].bits:
                    tokens = re.findall(r"[-\w]+\(?|\)", entry[result.name])
                    results[result.operand.word] = self._read(shape, result, tokens)
        return results

    def _is_scalar(self, shape: Shape, binding: Binding, takes_floats: bool) -> bool:
        """Whether an operand is a whole scalar, of a type that the formula is meant for."""
        operand, held = binding.operand, self._types.get(binding.type)
        if held is None:
            return operand.kind == "integer"  # The table gives it only a range.
        facts = facts_of(shape, operand)
        is_part = facts.kind == "register" and (facts.vector or operand.suffix)
        is_integer = held.name == "pred" or (held.kind in INTEGER_KINDS and "x" not in held.name)
        return not (is_part or operand.items) and held.bits <= 64 and (takes_floats or is_integer)

    def _read(self, shape: Shape, result: Binding, tokens: list[str]) -> Formula:
        """Take one application, such as `add(`, `a`, `b`, `)`, off the front of the tokens."""
        head = tokens.pop(0)[:-1]
        name = shape.match.modifiers.get(head, head)
        name = self._table["synonyms"].get(name, name)
        operands = {it.name: it for it in shape.match.bindings}
        arguments: list[Formula | Operand | int] = []
        types = []
        while tokens[0] != ")":
            if tokens[0].endswith("("):
                arguments.append(self._read(shape, result, tokens))
            elif (token := tokens.pop(0)) in operands:
                arguments.append(operands[token].operand)
                types.append(operands[token].type or result.type)
            else:
                arguments.append(int(token))
        del tokens[0]
        source = self._types[types[0] if types else result.type]
        is_test = name in COMPARISONS or (source.name == "pred" and name != "select")
        bits = 1 if is_test else self._types[result.type].bits
        return Formula(Operation(name, bits, source.bits, source.kind), arguments)


def plays(function: Function, index: int, part: str) -> bool:
    """Whether an instruction has one of the `parts` of `rules/operations.toml`."""
    return function.module.session.once(Formulas).plays(function.listing.shapes[index], part)


def playing(function: Function, part: str) -> list[int]:
    formulas = function.module.session.once(Formulas)
    return function.listing.where(lambda shape: formulas.plays(shape, part))


def computing(function: Function, *operations: str) -> list[int]:
    """The instructions whose first result comes from one of these operations."""
    formulas = function.module.session.once(Formulas)
    return function.listing.where(lambda shape: formulas.main(shape) in operations)


def cancels_itself(function: Function, index: int) -> bool:
    """Whether the result is the same for any input, as that of `xor d, a, a` is."""
    reads = function.listing.reads(index)
    return len(reads) == 2 and reads[0] == reads[1] and plays(function, index, "cancels_itself")


def is_copy(function: Function, index: int) -> bool:
    """Whether an instruction moves one register to another, which ptxas does by renaming."""
    shape = function.listing.shapes[index]
    is_move = function.module.session.once(Formulas).main(shape) == "copy"
    return is_move and len(registers_of(shape)[0]) == 1 and not shape.statement.guard


def _unmodelled(shape: Shape) -> Formula:
    match = shape.match
    sources = [it for it in match.bindings if it.is_address or it.role != "write"]
    arguments: list[Formula | Operand | int] = [
        leaf for binding in sources for leaf in binding.operand.leaves()
    ]
    if match.effects - {"ordering", "carry-out"}:
        return Formula(UNKNOWN, arguments)
    return Formula(LOAD if any(binding.is_address for binding in sources) else PURE, arguments)
