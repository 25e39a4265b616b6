"""The addresses that instructions use."""

from collections.abc import Iterator
from math import prod
from operator import itemgetter
from typing import NamedTuple

from ptxlint.flow import ranges
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import Formulas
from ptxlint.flow.numbers import Addresses, base_space
from ptxlint.flow.ranges import ANY, Number, exactly
from ptxlint.flow.value_graph import VARIABLE, ValueNode, Values
from ptxlint.isa.matching.match import Binding
from ptxlint.isa.symbols import Symbol
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape, facts_of
from ptxlint.syntax.nodes import Operand

_MOST_ADDITIONS = 8
_WIDEST = 32  # What is wider than this is a descriptor, which may need less than its size.
_Use = tuple[int, Binding, Operand]
_Likeness = tuple[ValueNode | str, str, int | None, int]


class Variable(NamedTuple):
    symbol: Symbol
    element_size: int
    size: int | None  # In bytes, if its declaration says.
    alignment: int


class MemoryAccess(NamedTuple):
    """One address operand of one instruction."""

    at: int  # The instruction's index.
    binding: Binding  # Its role, state space and width in bytes.
    base: ValueNode  # The register or variable in the brackets.
    offset: int  # What the brackets add to it.
    number: Number  # What is known of the base, without that offset.
    variable: Variable | None  # What it points into, if that is known.
    size: int | None  # How many bytes are accessed, if that is known.
    alignment: int  # What the address must be a multiple of.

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
        self._listing = function.listing
        self._values = function.once(Values)
        self._numbers = function.once(Addresses)
        self._variables: dict[str, Variable | None] = {}
        self._addresses = {it: list(addresses_of(it)) for it in self._listing.distinct_shapes}

    def of(self, index: int) -> list[MemoryAccess]:
        addresses = self._addresses[self._listing.shapes[index]]
        return [self._access(index, binding, leaf) for binding, leaf in addresses]

    def outermost(self, indices: list[int]) -> list[MemoryAccess]:
        """The lowest and the highest access of each kind through each base register."""
        groups = self._groups(indices).values()
        return self._in_order([uses[it] for uses in groups for it in {min(uses), max(uses)}])

    def _groups(self, indices: list[int]) -> dict[_Likeness, dict[int, _Use]]:
        """The first use of each offset, among accesses that differ only by whole widths."""
        listing, values = self._listing, self._values
        groups: dict[_Likeness, dict[int, _Use]] = {}
        for index in indices:
            for binding, leaf in self._addresses[listing.shapes[index]]:
                base, width = values.base(index, leaf), binding.bytes
                offset = listing.integer(index, leaf) if leaf.has_offset else 0
                name = str(base.source) if base.operation is VARIABLE else base
                kind = offset % width if width and not leaf.items else -1 - index
                uses = groups.setdefault((name, binding.space, width, kind), {})
                uses.setdefault(offset, (index, binding, leaf))
        return groups

    def _in_order(self, uses: list[_Use]) -> list[MemoryAccess]:
        return [self._access(*use) for use in sorted(uses, key=itemgetter(0))]

    def pointer_and_offset(self, access: MemoryAccess) -> tuple[ValueNode, int]:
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
        """The size and alignment of the variable that a `Pointee` names."""
        if name not in self._variables:
            self._variables[name] = measure(self._function, name) if name else None
        return self._variables[name]

    def _access(self, index: int, binding: Binding, leaf: Operand) -> MemoryAccess:
        base = self._values.base(index, leaf)
        number, offset = self._numbers.of(base), self._listing.integer(index, leaf)
        variable = self.variable(number.origin.variable) if number.origin else None
        if leaf.kind == "element":
            position = self._numbers.of(self._values.operand(index, leaf.items[0])).constant
            if variable and position is not None:
                offset += position * variable.element_size
            else:
                base, number, variable = self._values.operand(index, leaf), ANY, None
        return MemoryAccess(
            index, binding, base, offset, number, variable, *self._extent(index, binding)
        )

    def _extent(self, index: int, binding: Binding) -> tuple[int | None, int]:
        if binding.role == "read" and (limit := self._listing.operand(index, "src_size")):
            # `cp.async` reads no more than this of its source, or with a predicate perhaps nothing.
            is_count = facts_of(self._listing.shapes[index], limit).type != "pred"
            return self._numbers.constant(
                index, "src_size"
            ) if is_count else None, binding.bytes or 1
        if size := binding.bytes:
            return size, size if size <= _WIDEST and size.bit_count() == 1 else 1
        module = self._function.module
        alignment = module.session.once(Formulas).bulk_alignment(self._listing.shapes[index])
        if alignment is None:
            return None, 1
        # Libraries test the alignment at run time, and keep a bulk copy for when it suits.
        is_certain = self._function.once(ControlFlow).is_certain(index)
        return self._numbers.constant(index, "size"), alignment if is_certain else 1


def measure(function: Function, name: str) -> Variable | None:
    """The size and alignment of a variable that a function names."""
    symbol = function.symbol(name, placed=False)
    held = function.module.isa.types.get(symbol.facts.type) if symbol else None
    if symbol is None or held is None or held.kind == "opaque":
        return None
    facts, table = symbol.facts, function.module.session.directives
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
