"""The addresses that instructions use."""

from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple

from ptxlint.analysis import ranges
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.numbers import Numbers, base_space
from ptxlint.analysis.ranges import ANY, Number, exactly
from ptxlint.analysis.values import Value, Values
from ptxlint.isa.match import Binding
from ptxlint.isa.symbols import Symbol
from ptxlint.model.instructions import facts_of
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.syntax.nodes import Operand


class Access(NamedTuple):
    """One address operand of one instruction."""

    at: int  # The instruction's index.
    binding: Binding  # Its role, state space and width in bytes.
    base: Value  # The register or variable in the brackets.
    offset: int  # What the brackets add to it.
    number: Number  # What is known of the base, without that offset.

    @property
    def space(self) -> str:
        """The state space that the instruction names; empty for a generic address."""
        return base_space(self.binding.space)

    @property
    def address(self) -> Number:
        return ranges.add(self.number, exactly(self.offset))


class Variable(NamedTuple):
    symbol: Symbol
    element_size: int
    size: int | None  # In bytes, if its declaration says.
    alignment: int


class Accesses:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.once(Listing)
        self._values = function.once(Values)
        self._numbers = function.once(Numbers)
        self._variables: dict[str, Variable | None] = {}
        self._addresses = {shape: list(addresses_of(shape)) for shape in function.distinct_shapes}

    def of(self, index: int) -> list[Access]:
        addresses = self._addresses[self._listing.shapes[index]]
        return [self._access(index, binding, leaf) for binding, leaf in addresses]

    def where(self, test: Callable[[Shape], object]) -> Iterator[Access]:
        """The accesses of the instructions whose shape passes a test."""
        for index in self._listing.where(lambda shape: self._addresses[shape] and test(shape)):
            yield from self.of(index)

    def variable(self, name: str) -> Variable | None:
        """The size and alignment of the variable that an `Origin` names."""
        if name not in self._variables:
            self._variables[name] = self._measure(name) if name else None
        return self._variables[name]

    def _access(self, index: int, binding: Binding, leaf: Operand) -> Access:
        base = self._values.base(index, leaf)
        number, offset = self._numbers.of(base), self._listing.integer(index, leaf)
        if leaf.kind == "element" and number.origin:
            variable = self.variable(number.origin.variable)
            position = self._numbers.of(self._values.operand(index, leaf.items[0])).constant
            if variable and position is not None:
                offset += position * variable.element_size
            else:
                base, number = self._values.operand(index, leaf), ANY
        return Access(index, binding, base, offset, number)

    def _measure(self, name: str) -> Variable | None:
        symbol = self._function.symbol(name, placed=False)
        held = self._function.module.isa.types.get(symbol.facts.type) if symbol else None
        if symbol is None or held is None or held.kind == "opaque":
            return None
        facts = symbol.facts
        element_size = max(held.bits // 8, 1) * (facts.vector or 1)
        size = prod([length or 0 for length in facts.dimensions], start=element_size)
        return Variable(symbol, element_size, size or None, max(facts.align, element_size))


def addresses_of(shape: Shape) -> Iterator[tuple[Binding, Operand]]:
    """Each address operand that has a register or a variable as its base, and that base."""
    for binding in shape.match.bindings:
        if binding.is_address:
            leaf = next(binding.operand.leaves())
            if facts_of(shape, leaf).kind in ("register", "variable"):
                yield binding, leaf
