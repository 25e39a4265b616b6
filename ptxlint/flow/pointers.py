"""Whether a 64-bit pointer can be among the values that an address is made of."""

from typing import NamedTuple

from ptxlint.flow.formulas import CONVERSIONS, LOAD
from ptxlint.flow.solver import Solver
from ptxlint.flow.value_graph import CONSTANT, GUARDED, MERGE, SPECIAL, ValueNode

NUMBER, NARROW, POINTER = range(3)  # Only constants; nothing wider than 32 bits; anything else.
_SUMS = ("add", "subtract", "copy", "convert", "multiply", "select", "and", *CONVERSIONS)


class Width(NamedTuple):
    kind: int
    cause: int = 0  # An instruction that gives a narrow value.


class Widths(Solver[Width]):
    unknown = Width(POINTER)

    def needs(self, node: ValueNode) -> list[ValueNode]:
        operation = node.operation
        if operation.name == "shift_left":
            amount = self._values.inputs(node)[1]
            is_scaling = amount.operation is CONSTANT and amount.source in range(16)
            return self._values.inputs(node) if is_scaling else []
        is_followed = operation in (MERGE, GUARDED) or (
            operation.name in _SUMS and operation.bits == 64
        )
        return self._values.inputs(node)[: None if operation is MERGE else 2] if is_followed else []

    def derive(self, node: ValueNode, facts: list[Width | None]) -> Width | None:
        if facts:
            return max(filter(None, facts), default=None)
        if node.operation is CONSTANT:
            return Width(NUMBER if node.source in range(-(2**31), 2**31) else POINTER)
        if node.operation in (LOAD, SPECIAL):
            bindings = self._function.listing.shapes[node.index].match.bindings
            held = self._function.module.isa.types.get(bindings[0].type)
            return Width(NARROW if held and held.bits < 64 else POINTER, node.index)
        is_narrow = node.operation.is_arithmetic and node.operation.bits < 64
        return Width(NARROW if is_narrow else POINTER, node.index)
