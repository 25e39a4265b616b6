"""What each shape computes, from `rules/operations.toml`."""

from collections.abc import Iterator
from typing import Any

from ptxlint.flow.arithmetic import COMPARISONS, Operation
from ptxlint.isa.matching.match import Binding
from ptxlint.isa.tables.types import INTEGER_KINDS, Type
from ptxlint.model.module import Function
from ptxlint.model.shapes import Session, Shape, facts_of, registers_of
from ptxlint.resources import load_table
from ptxlint.syntax.nodes import Operand

# What a result is when the table has no formula for it.
PURE = Operation("pure")  # Some function of the arguments alone.
LOAD = Operation("load")  # What memory holds at the address in the arguments.
UNKNOWN = Operation("unknown")  # It depends on more than the arguments.
CONVERSIONS = ("generic", "specific")  # Of an address.


class Formula:
    """An operation on other formulas, on leaves of a shape's operands, or on numbers."""

    __slots__ = ("arguments", "operation")

    def __init__(self, operation: Operation, arguments: list["Formula | Operand | int"]) -> None:
        self.operation = operation
        self.arguments = arguments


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
        written = registers_of(shape)[1]
        results = dict.fromkeys([leaf.word for leaf in written], _unmodelled(shape))
        entry = self._entry(shape) if written else {}
        for binding in shape.match.bindings:
            if binding.name in entry and binding.operand.word in results:
                reader = _FormulaReader(shape, self._types, self._table["synonyms"], binding)
                if reader.can_read(takes_floats="floats" in entry):
                    results[binding.operand.word] = reader.read(entry[binding.name])
        return results

    def _entry(self, shape: Shape) -> dict[str, Any]:
        entries = self._table["computes"].get(shape.match.opcode, ())
        return next((it for it in entries if "when" not in it or shape.match.holds(it["when"])), {})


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


class _FormulaReader:
    """Reads the formula of one result of one shape."""

    def __init__(
        self, shape: Shape, types: dict[str, Type], synonyms: dict[str, str], result: Binding
    ) -> None:
        self._shape = shape
        self._types = types
        self._synonyms = synonyms
        self._result = result
        self._operands = {it.name: it for it in shape.match.bindings if not it.is_address}

    def can_read(self, takes_floats: bool) -> bool:
        """Whether the operands are whole scalars, of types that the formula is meant for."""
        for binding in self._operands.values():
            operand, held = binding.operand, self._types.get(binding.type)
            if operand.kind == "integer" and held is None:
                continue  # The table gives it only a range.
            if operand.items or held is None or held.bits > 64:
                return False
            facts = facts_of(self._shape, operand)
            if facts.kind == "register" and (facts.vector or operand.suffix):
                return False
            is_integer = held.kind in INTEGER_KINDS and "x" not in held.name
            if not (takes_floats or is_integer or held.name == "pred"):
                return False
        # How a result is extended in a register wider than its type is not modelled.
        register = self._types[facts_of(self._shape, self._result.operand).type]
        return register.bits == self._types[self._result.type].bits

    def read(self, text: str) -> Formula:
        tokens = iter(text.replace("(", "( ").replace(")", " )").replace(",", "").split())
        return self._application(next(tokens), tokens)

    def _application(self, head: str, tokens: Iterator[str]) -> Formula:
        name = self._shape.match.modifiers.get(head[:-1], head[:-1])
        name = self._synonyms.get(name, name)
        arguments: list[Formula | Operand | int] = []
        types = []
        while (token := next(tokens)) != ")":
            if token.endswith("("):
                arguments.append(self._application(token, tokens))
            elif token in self._operands:
                arguments.append(self._operands[token].operand)
                types.append(self._types[self._operands[token].type or self._result.type])
            else:
                arguments.append(int(token))
        result = self._types[self._result.type]
        source = types[0] if types else result
        is_test = name in COMPARISONS or (source.name == "pred" and name != "select")
        bits = 1 if is_test else result.bits
        return Formula(Operation(name, bits, source.bits, source.kind), arguments)
