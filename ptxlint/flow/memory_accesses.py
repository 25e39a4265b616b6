"""The addresses that instructions use."""

from math import prod
from operator import itemgetter
from typing import NamedTuple

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import Formulas
from ptxlint.flow.numbers import Addresses, base_space
from ptxlint.flow.ranges import ANY, Number
from ptxlint.flow.value_graph import VARIABLE, ValueNode, Values
from ptxlint.isa.matching.match import Binding
from ptxlint.isa.symbols import Symbol
from ptxlint.model.module import Function
from ptxlint.model.scopes import written_name
from ptxlint.model.shapes import Session, Shape, facts_of
from ptxlint.problems import Span
from ptxlint.syntax.nodes import Operand

_BASES = ("register", "variable")
_MOST_ADDITIONS = 8
_WIDEST = 32  # What is wider than this is a descriptor, which may need less than its size.


class Variable(NamedTuple):
    symbol: Symbol
    element_size: int
    size: int | None  # In bytes, if its declaration says.
    alignment: int
    name: str


def measure(function: Function, name: str) -> Variable | None:
    """The size and alignment of a variable that a function names."""
    symbol = function.symbol(name, placed=False)
    held = function.module.isa.types.get(symbol.facts.type) if symbol else None
    if symbol is None or held is None or held.kind == "opaque":
        return None
    facts, table = symbol.facts, function.module.session.directives
    element_size = table.element_bytes(facts)
    size = prod([length or 0 for length in facts.dimensions], start=element_size)
    return Variable(symbol, element_size, size or None, table.alignment(facts), written_name(name))


class MemoryAccess(NamedTuple):
    """One address operand of one instruction."""

    function: Function
    at: int  # The instruction's index.
    binding: Binding  # Its role, state space and width in bytes.
    base: ValueNode  # The register or variable in the brackets.
    offset: int  # What the brackets add to it.
    number: Number  # What is known of the base, without that offset.
    variable: Variable | None  # What it points into, if that is known.
    size: int | None  # How many bytes are accessed, if that is known.
    alignment: int  # What the address must be a multiple of.

    @property
    def span(self) -> Span:
        return self.function.listing.span(self.at, self.binding.operand)

    @property
    def is_direct(self) -> bool:
        """Whether the brackets name the variable itself."""
        return self.base.operation is VARIABLE

    @property
    def space(self) -> str:
        """The state space that the instruction names; empty for a generic address."""
        return base_space(self.binding.space)

    def pointer_and_offset(self) -> tuple[ValueNode, int]:
        """The address as a value and the constants that were last added to it."""
        values, numbers = self.function.once(Values), self.function.once(Addresses)
        pointer, offset = self.base, self.offset
        for _ in range(_MOST_ADDITIONS):
            if pointer.operation.name not in ("add", "copy"):
                break
            first, *others = values.inputs(pointer)
            added = numbers.of(others[0]).constant if others else 0
            if added is None:
                break
            pointer, offset = first, offset + added
        return pointer, offset


class _Bases(dict[Shape, list[tuple[Binding, Operand]]]):
    """The address operands of each shape, with the register or variable that each starts from."""

    def __init__(self, _session: Session) -> None:
        pass

    def __missing__(self, shape: Shape) -> list[tuple[Binding, Operand]]:
        bases = [(it, next(it.operand.leaves())) for it in shape.match.bindings if it.is_address]
        self[shape] = [it for it in bases if facts_of(shape, it[1]).kind in _BASES]
        return self[shape]


def accesses_of(function: Function, index: int) -> list[MemoryAccess]:
    bases = function.module.session.once(_Bases)[function.listing.shapes[index]]
    return [_access(function, index, binding, leaf) for binding, leaf in bases]


def traced_accesses(function: Function) -> list[MemoryAccess]:
    """The accesses that may be wrong.

    Code unrolls each access many times. Of those that differ only by whole widths in their offset,
    the lowest and the highest speak for all.
    """
    listing, session = function.listing, function.module.session
    bases = session.once(_Bases)

    def may_be_wrong(shape: Shape, binding: Binding, leaf: Operand) -> bool:
        if (facts := facts_of(shape, leaf)).kind == "register":
            return len(listing.shapes) > 1  # In a lone asm instruction, a pointer is unknown.
        fits = binding.bytes and binding.bytes <= session.directives.element_bytes(facts)
        return leaf.has_offset or leaf.kind == "element" or not fits

    groups: dict[object, dict[int, tuple[int, Binding, Operand]]] = {}
    for index in listing.where(lambda shape: any(may_be_wrong(shape, *it) for it in bases[shape])):
        for binding, leaf in bases[listing.shapes[index]]:
            base, width = function.once(Values).base(index, leaf), binding.bytes
            offset = listing.integer(index, leaf) if leaf.has_offset else 0
            name = base.source if base.operation is VARIABLE else base
            kind = offset % width if width and not leaf.items else -1 - index
            uses = groups.setdefault((name, binding.space, width, kind), {})
            uses.setdefault(offset, (index, binding, leaf))
    ends = [uses[it] for uses in groups.values() for it in {min(uses), max(uses)}]
    return [_access(function, *use) for use in sorted(ends, key=itemgetter(0))]


def _access(function: Function, index: int, binding: Binding, leaf: Operand) -> MemoryAccess:
    values, numbers = function.once(Values), function.once(Addresses)
    base = values.base(index, leaf)
    number, offset = numbers.of(base), function.listing.integer(index, leaf)
    name = number.origin.variable if number.origin else ""
    variable = measure(function, name) if name else None
    if leaf.kind == "element":
        position = numbers.of(values.operand(index, leaf.items[0])).constant
        if variable and position is not None:
            offset += position * variable.element_size
        else:
            base, number, variable = values.operand(index, leaf), ANY, None
    size, alignment = _extent(function, index, binding)
    return MemoryAccess(function, index, binding, base, offset, number, variable, size, alignment)


def _extent(function: Function, index: int, binding: Binding) -> tuple[int | None, int]:
    shape, numbers = function.listing.shapes[index], function.once(Addresses)
    if binding.role == "read" and (limit := function.listing.operand(index, "src_size")):
        # `cp.async` reads no more than this of its source, or with a predicate perhaps nothing.
        is_count = facts_of(shape, limit).type != "pred"
        return numbers.constant(index, "src_size") if is_count else None, binding.bytes or 1
    if size := binding.bytes:
        return size, size if size <= _WIDEST and size.bit_count() == 1 else 1
    alignment = function.module.session.once(Formulas).bulk_alignment(shape)
    if alignment is None:
        return None, 1
    # Libraries test the alignment at run time, and keep a bulk copy for when it suits.
    is_certain = function.once(ControlFlow).is_certain(index)
    return numbers.constant(index, "size"), alignment if is_certain else 1
