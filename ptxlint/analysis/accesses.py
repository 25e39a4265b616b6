"""The addresses that instructions use."""

from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple

from ptxlint.analysis import ranges
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.numbers import Numbers, base_space
from ptxlint.analysis.ranges import ANY, Number, exactly
from ptxlint.analysis.values import VARIABLE, Value, Values
from ptxlint.isa.match import Binding
from ptxlint.isa.symbols import Symbol
from ptxlint.model.instructions import facts_of
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.syntax.nodes import Operand

_MOST_ADDITIONS = 8


class Variable(NamedTuple):
    symbol: Symbol
    element_size: int
    size: int | None  # In bytes, if its declaration says.
    alignment: int


class Access(NamedTuple):
    """One address operand of one instruction."""

    at: int  # The instruction's index.
    binding: Binding  # Its role, state space and width in bytes.
    base: Value  # The register or variable in the brackets.
    offset: int  # What the brackets add to it.
    number: Number  # What is known of the base, without that offset.
    variable: Variable | None  # What it points into, if that is known.

    @property
    def is_direct(self) -> bool:
        """Whether the brackets name the variable itself."""
        return self.base.operation is VARIABLE

    @property
    def space(self) -> str:
        """The state space that the instruction names; empty for a generic address."""
        return base_space(self.binding.space)

    @property
    def address(self) -> Number:
        return ranges.add(self.number, exactly(self.offset))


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

    def distinct(self, indices: list[int]) -> list[Access]:
        """The accesses of these instructions, less those that repeat an earlier one."""
        shapes, words, values = self._listing.shapes, self._listing.words, self._values
        firsts: dict[object, Access] = {}
        for index in indices:
            shape = shapes[index]
            for binding, leaf in self._addresses[shape]:
                base, offset = values.base(index, leaf), words[index][leaf.word + leaf.has_offset]
                key = index if leaf.items else (base, offset, binding.space, binding.bytes)
                if key not in firsts:
                    firsts[key] = self._access(index, binding, leaf)
        return list(firsts.values())

    def pointer_and_offset(self, access: Access) -> tuple[Value, int]:
        """The address as a value and the constants that were last added to it."""
        pointer, offset = access.base, access.offset
        for _ in range(_MOST_ADDITIONS):
            if pointer.operation.name not in ("add", "copy"):
                break
            first, *others = self._values.inputs(pointer)
            added = self._numbers.of(others[0]).constant if others else 0
            if added is None:
                break
            pointer, offset = first, offset + added
        return pointer, offset

    def variable(self, name: str) -> Variable | None:
        """The size and alignment of the variable that an `Origin` names."""
        if name not in self._variables:
            self._variables[name] = self._measure(name) if name else None
        return self._variables[name]

    def _access(self, index: int, binding: Binding, leaf: Operand) -> Access:
        base = self._values.base(index, leaf)
        number, offset = self._numbers.of(base), self._listing.integer(index, leaf)
        variable = self.variable(number.origin.variable) if number.origin else None
        if leaf.kind == "element":
            position = self._numbers.of(self._values.operand(index, leaf.items[0])).constant
            if variable and position is not None:
                offset += position * variable.element_size
            else:
                base, number, variable = self._values.operand(index, leaf), ANY, None
        return Access(index, binding, base, offset, number, variable)

    def _measure(self, name: str) -> Variable | None:
        symbol = self._function.symbol(name, placed=False)
        held = self._function.module.isa.types.get(symbol.facts.type) if symbol else None
        if symbol is None or held is None or held.kind == "opaque":
            return None
        facts, table = symbol.facts, self._function.module.session.directives
        element_size = table.element_bytes(facts)
        size = prod([length or 0 for length in facts.dimensions], start=element_size)
        return Variable(symbol, element_size, size or None, table.alignment(facts))


def addresses_of(shape: Shape) -> Iterator[tuple[Binding, Operand]]:
    """Each address operand that has a register or a variable as its base, and that base."""
    for binding in shape.match.bindings:
        if binding.is_address:
            leaf = next(binding.operand.leaves())
            if facts_of(shape, leaf).kind in ("register", "variable"):
                yield binding, leaf
