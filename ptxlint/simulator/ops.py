"""An instruction as the simulator reads it, with a slot of the register file for each operand."""

import struct
from functools import cached_property
from typing import NamedTuple

from ptxlint.flow.arithmetic import wrapped
from ptxlint.flow.listing import Listing
from ptxlint.isa.match import Binding
from ptxlint.isa.symbols import Facts
from ptxlint.model.instructions import facts_of, number_at, registers_of
from ptxlint.model.module import Function
from ptxlint.simulator.survey import TraitTable
from ptxlint.simulator.values import UNSET, Value
from ptxlint.syntax.nodes import Operand


class Source(NamedTuple):
    slot: int
    offset: int = 0
    is_negated: bool = False
    is_variable: bool = False  # Its slot holds its address.


class RegisterFile:
    """Numbers a function's registers. Constants, variables and special registers get slots too."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.once(Listing)
        self.slots: dict[object, int] = {}
        self.initial: list[Value] = []
        self.symbols: list[tuple[int, str, Facts]] = []  # Slots that each run fills in.

    def slot(self, key: object, value: Value = UNSET) -> int:
        slot = self.slots.get(key)
        if slot is None:
            slot = self.slots[key] = len(self.initial)
            self.initial.append(value)
        return slot

    def formal(self, name: str) -> Source:
        """A parameter or a result of the function."""
        symbol = self._function.symbol(name, placed=False)
        if symbol is None or symbol.facts.kind != "variable":
            return Source(self.slot(name))
        self.symbols.append((self.slot(name), name, symbol.facts))
        return Source(self.slot(name), is_variable=True)

    def source(self, index: int, leaf: Operand | int | str, bits: int = 64) -> Source:
        """Where to read a part of an instruction's operand, a constant or a temporary."""
        if isinstance(leaf, str):
            return Source(self.slot(leaf))
        if isinstance(leaf, int):
            constant = wrapped(leaf, bits)
            return Source(self.slot((constant, bits == 1), (constant, 0)))
        shape, words = self._listing.shapes[index], self._listing.words[index]
        if leaf.kind == "integer" or leaf.kind == "float":
            number = number_at(shape, words, leaf.word, leaf.value)
            is_float = leaf.kind == "float"
            return self.source(index, _float_bits(number, bits) if is_float else int(number), bits)
        name = words[leaf.word]
        if leaf.suffix and shape.words is None:
            name = f"{name}.{leaf.suffix}"
        facts = facts_of(shape, leaf)
        if facts.kind != "register" and name not in self.slots:
            self.symbols.append((self.slot(name), name, facts))
        offset = self._listing.integer(index, leaf) if leaf.has_offset else 0
        return Source(self.slot(name), offset, leaf.sign == "!", facts.kind == "variable")


def _float_bits(number: float, bits: int) -> int:
    if bits == 64:
        return int.from_bytes(struct.pack("<d", number), "little")
    is_huge = abs(number) > 3.4e38
    return int.from_bytes(struct.pack("<f", number * float("inf") if is_huge else number), "little")


class Op:
    """`has_values` says whether the run needs what it loads, stores or computes."""

    def __init__(
        self, function: Function, index: int, registers: RegisterFile, has_values: bool
    ) -> None:
        self.function = function
        self.index = index
        self.shape = shape = function.shapes[index]
        self.match = shape.match
        self.entry, self.tags = function.module.session.once(TraitTable)[shape]
        self.has_values = has_values
        self.pc = 0  # Its place among the steps of its program.
        self.bindings = {binding.name: binding for binding in shape.match.bindings}
        self.operands = {
            name: [
                registers.source(index, leaf, self._bits(it))
                for leaf in it.operand.leaves()
                if leaf.kind != "list"
            ]
            for name, it in self.bindings.items()
            if self._is_needed(it)
        }
        guard = shape.statement.guard
        self.guard = registers.source(index, guard) if guard else None

    def _is_needed(self, binding: Binding) -> bool:
        is_steering = binding.is_address or binding.name in self.entry.get("needs", "").split()
        return self.has_values or is_steering or "branch" in self.match.effects

    def _bits(self, binding: Binding) -> int:
        held = self.function.module.isa.types.get(binding.type)
        return min(held.bits, 64) if held else 64

    @cached_property
    def results(self) -> list[int]:
        """The slots that it writes."""
        written = [it for it in self.bindings.values() if it.role != "read" and not it.is_address]
        return [it.slot for binding in written for it in self.operands.get(binding.name, ())]

    @cached_property
    def result_bytes(self) -> int:
        """The width of the first register that it writes."""
        written = registers_of(self.shape)[1]
        table = self.function.module.session.directives
        return min(table.element_bytes(facts_of(self.shape, written[0])), 8) if written else 0

    @cached_property
    def addresses(self) -> list[Binding]:
        return [it for it in self.bindings.values() if it.is_address and it.role]
