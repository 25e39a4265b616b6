"""Constants, ranges and alignment; what a pointer points into, and whether it can be one."""

from functools import reduce
from typing import NamedTuple

from ptxlint.flow import ranges
from ptxlint.flow.formulas import CONVERSIONS, LOAD, UNKNOWN
from ptxlint.flow.parameters import promised_alignments
from ptxlint.flow.ranges import ANY, LIMIT, Number, Pointee, exactly, within
from ptxlint.flow.solver import Solver
from ptxlint.flow.value_graph import (
    CONSTANT,
    GUARDED,
    INITIAL,
    MERGE,
    SPECIAL,
    VARIABLE,
    ValueNode,
)

NUMBER, NARROW, POINTER = range(3)  # Only constants; nothing wider than 32 bits; anything else.
_SUMS = ("add", "subtract", "copy", "convert", "multiply", "select", "and", *CONVERSIONS)
_PLAIN = ("constant", "copy")
_ANYTHING = ValueNode(UNKNOWN, 0, 0, [])


class Numbers(Solver[Number]):
    """`of(value)` is what holds for a `ValueNode` in every thread and on every path."""

    unknown = ANY

    def named(self, index: int, name: str) -> Number:
        """What is known of the scalar operand that the table calls `name`."""
        value = self._values.named(index, name)
        return self.of(value) if value else ANY

    def constant(self, index: int, name: str) -> int | None:
        """That operand's value, if it is always the same. From a register, it is signed."""
        return self.named(index, name).constant

    def needs(self, node: ValueNode) -> list[ValueNode]:
        operation = node.operation
        if operation is MERGE or operation is GUARDED:
            inputs = self._values.inputs(node)[: 2 if operation is GUARDED else None]
            return [it for it in inputs if it.operation is not INITIAL]
        is_followed = operation.is_arithmetic or operation.name in CONVERSIONS
        return self._values.inputs(node) if is_followed else []

    def derive(self, node: ValueNode, facts: list[Number | None]) -> Number | None:
        operation = node.operation
        if not facts:
            return self._leaf(node)
        known = [fact for fact in facts if fact]
        if operation is MERGE or operation is GUARDED:
            earlier, merged = self._facts[node], reduce(ranges.either, known) if known else None
            return ranges.widened(earlier, merged) if earlier and merged else merged
        if len(known) < len(facts):
            return None
        if operation.is_arithmetic:
            return ranges.apply(operation, known)
        return self._converted(node, known[0])

    def _leaf(self, value: ValueNode) -> Number:
        source = value.source
        if value.operation is CONSTANT and isinstance(source, int):
            return exactly(source)
        if value.operation is VARIABLE and isinstance(source, str):
            symbol = self._function.symbol(source, placed=False)
            space = symbol.facts.space if symbol else ""
            # The address of a device function's parameter is that of a copy in local memory.
            is_copied = space == "param" and not self._function.is_kernel
            return exactly(0, Pointee("" if is_copied else space, False, source, value.index))
        if value.operation is LOAD and (promises := self._function.once(promised_alignments)):
            words = self._function.listing.words[value.index]
            return within(-LIMIT, LIMIT, max([promises.get(word, 1) for word in words]), 0)
        return within(0, LIMIT, 1, 0) if value.operation is SPECIAL else ANY

    def _converted(self, value: ValueNode, address: Number) -> Number:
        space = base_space(self._function.listing.shapes[value.index].match.modifiers["space"])
        is_generic = value.operation.name == "generic"
        origin = address.origin
        if origin and origin.space in (space, "") and origin.is_generic != is_generic:
            return address._replace(origin=Pointee(space, is_generic, origin.variable, value.index))
        converted = Pointee(space, is_generic, "", value.index)
        if origin:
            return ANY._replace(origin=converted)
        return within(-LIMIT, LIMIT, address.stride, address.residue, converted)


class Addresses(Numbers):
    """The same for addresses, at less cost: of a scaled index, only the scale is followed.

    Most of a large kernel is index arithmetic, and the scale alone gives the alignment.
    """

    def needs(self, node: ValueNode) -> list[ValueNode]:
        inputs = super().needs(node)
        if node.operation.name not in ("multiply", "shift_left"):
            return inputs
        return [it if it.operation.name in _PLAIN else _ANYTHING for it in inputs]


class Width(NamedTuple):
    kind: int
    cause: int = 0  # An instruction that gives a narrow value.


class Widths(Solver[Width]):
    """Whether a 64-bit pointer can be among the values that an address is made of."""

    unknown = Width(POINTER)

    def needs(self, node: ValueNode) -> list[ValueNode]:
        operation = node.operation
        if operation.name == "shift_left":
            amount = self._values.inputs(node)[1]
            is_scaling = amount.operation is CONSTANT and amount.source in range(16)
            return self._values.inputs(node) if is_scaling else []
        if operation is MERGE:
            return self._values.inputs(node)
        is_followed = operation is GUARDED or (operation.name in _SUMS and operation.bits == 64)
        return self._values.inputs(node)[:2] if is_followed else []  # A third is a condition.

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


def base_space(space: str) -> str:
    """`shared` for `shared::cta`."""
    return space.partition("::")[0]
