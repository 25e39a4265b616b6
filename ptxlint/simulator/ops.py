"""An instruction as the simulator reads it, with a slot of the register file for each operand."""

import struct
from functools import cached_property
from typing import NamedTuple

from ptxlint.flow.arithmetic import wrapped
from ptxlint.flow.numbers import base_space
from ptxlint.isa.symbols import Facts
from ptxlint.model.module import Function
from ptxlint.model.shapes import Session, Shape, facts_of, number_at, registers_of
from ptxlint.simulator.survey import TraitTable
from ptxlint.simulator.values import UNSET, Value
from ptxlint.syntax.nodes import Operand


class Argument(NamedTuple):
    slot: int
    offset: int = 0
    is_negated: bool = False
    is_variable: bool = False  # Its slot holds its address.


class RegisterFile:
    """Numbers a function's registers. Constants, variables and special registers get slots too."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.listing
        self.slots: dict[object, int] = {}
        self.initial: list[Value] = []
        self.symbols: list[tuple[int, str, Facts]] = []  # Slots that each run fills in.
        self._sources: dict[tuple[object, int], Argument] = {}

    def slot(self, key: object, value: Value = UNSET) -> int:
        slot = self.slots.get(key)
        if slot is None:
            slot = self.slots[key] = len(self.initial)
            self.initial.append(value)
        return slot

    def formal(self, name: str) -> Argument:
        """A parameter or a result of the function."""
        symbol = self._function.symbol(name, placed=False)
        if symbol is None or symbol.facts.kind != "variable":
            return Argument(self.slot(name))
        self.symbols.append((self.slot(name), name, symbol.facts))
        return Argument(self.slot(name), is_variable=True)

    def source(self, index: int, leaf: Operand | int | str, bits: int = 64) -> Argument:
        """Where to read a part of an instruction's operand, a constant or a temporary."""
        if not isinstance(leaf, Operand):
            key: tuple[object, int] = (leaf,), bits
        elif leaf.has_offset or leaf.sign or leaf.suffix:
            return self._source(index, leaf, bits)
        else:
            key = self._listing.words[index][leaf.word], bits
        if key not in self._sources:
            self._sources[key] = self._source(index, leaf, bits)
        return self._sources[key]

    def _source(self, index: int, leaf: Operand | int | str, bits: int) -> Argument:
        if isinstance(leaf, str):
            return Argument(self.slot(leaf))
        if isinstance(leaf, int):
            constant = wrapped(leaf, bits)
            return Argument(self.slot((constant, bits == 1), (constant, 0)))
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
        return Argument(self.slot(name), offset, leaf.sign == "!", facts.kind == "variable")


def _float_bits(number: float, bits: int) -> int:
    if bits == 64:
        return int.from_bytes(struct.pack("<d", number), "little")
    is_huge = abs(number) > 3.4e38
    return int.from_bytes(struct.pack("<f", number * float("inf") if is_huge else number), "little")


class _Outline:
    """What all the instructions of one shape have in common."""

    def __init__(self, shape: Shape, session: Session) -> None:
        self.entry, self.tags = session.once(TraitTable)[shape]
        self.bindings = {binding.name: binding for binding in shape.match.bindings}
        self.addresses = [it for it in shape.match.bindings if it.is_address and it.role]
        self.spaces = {it.name: base_space(it.space) for it in self.addresses}
        needs, is_branch = self.entry.get("needs", "").split(), "branch" in shape.match.effects
        # Each operand's name, parts and width: of all, and of those that steer the instruction.
        self.operands: list[tuple[str, list[Operand], int]] = []
        for name, it in self.bindings.items():
            held, leaves = session.isa.types.get(it.type), it.operand.leaves()
            bits = min(held.bits, 64) if held else 64
            self.operands.append((name, [leaf for leaf in leaves if leaf.kind != "list"], bits))
        steering = {*needs, *[it.name for it in shape.match.bindings if it.is_address or is_branch]}
        self.steering = [it for it in self.operands if it[0] in steering]
        written = [facts_of(shape, it) for it in registers_of(shape)[1][:1]]
        self.result_bytes = min(sum(map(session.directives.element_bytes, written)), 8)


class _Outlines(dict[Shape, _Outline]):
    def __init__(self, session: Session) -> None:
        self._session = session

    def __missing__(self, shape: Shape) -> _Outline:
        self[shape] = _Outline(shape, self._session)
        return self[shape]


class Op:
    """One decoded instruction. `has_values` says whether the run needs the values that it moves."""

    def __init__(
        self, function: Function, index: int, registers: RegisterFile, has_values: bool
    ) -> None:
        self.function = function
        self.index = index
        self.shape = shape = function.listing.shapes[index]
        self.match = shape.match
        outline = function.module.session.once(_Outlines)[shape]
        self.entry, self.tags, self.bindings = outline.entry, outline.tags, outline.bindings
        self.addresses, self.spaces = outline.addresses, outline.spaces
        self.result_bytes = outline.result_bytes  # The width of the first register that it writes.
        self.has_values = has_values
        self.pc = 0  # Its place among the steps of its program.
        self.operands = {
            name: [registers.source(index, leaf, bits) for leaf in leaves]
            for name, leaves, bits in (outline.operands if has_values else outline.steering)
        }
        guard = shape.statement.guard
        self.guard = registers.source(index, guard) if guard else None

    @property
    def elements(self) -> int:
        """The length of the vector that it loads or stores."""
        return int(self.match.modifiers.get("vec", "v1")[1:])

    @cached_property
    def results(self) -> list[int]:
        """The slots that it writes."""
        written = [it for it in self.bindings.values() if it.role != "read" and not it.is_address]
        return [it.slot for binding in written for it in self.operands.get(binding.name, ())]
