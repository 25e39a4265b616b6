"""A function as a list of steps. It is decoded once, and serves all runs."""

import struct
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from ptxlint.flow.arithmetic import wrapped
from ptxlint.flow.memory_accesses import Variable, measure
from ptxlint.flow.parameters import parameter_names, result_names
from ptxlint.isa.symbols import Facts
from ptxlint.model.analysable import Analysable
from ptxlint.model.module import Function
from ptxlint.model.shapes import facts_of, number_at
from ptxlint.simulator.survey import has_events, reached_tags
from ptxlint.simulator.usage import usages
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


class Op:
    """One decoded instruction. `has_values` says whether the run needs the values that it moves."""

    def __init__(
        self, function: Function, index: int, registers: RegisterFile, has_values: bool
    ) -> None:
        self.function = function
        self.index = index
        self.shape = shape = function.listing.shapes[index]
        self.match = shape.match
        self.usage = usage = function.module.session.once(usages)(shape)
        self.entry, self.tags, self.bindings = usage.entry, usage.tags, usage.bindings
        self.addresses, self.spaces = usage.addresses, usage.spaces
        self.has_values = has_values
        self.pc = 0  # Its place among the steps of its program.
        self.operands = {
            name: [registers.source(index, leaf, bits) for leaf in leaves]
            for name, leaves, bits in usage.operands
            if has_values or name in usage.needs or self.bindings[name].is_address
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


class Program(Analysable):
    """The steps of one function. `decode` gives the program of a function that it calls."""

    def __init__(self, function: Function, decode: Callable[[Function], "Program"]) -> None:
        super().__init__()
        self.function = function
        self.decode = decode
        self.tags = reached_tags(function)
        self.is_private = not has_events(self.tags - {"local"})  # Its threads share nothing.
        self.registers = RegisterFile(function)
        self.parameters = list(map(self.registers.formal, parameter_names(function)))
        self.results = list(map(self.registers.formal, result_names(function)))
        self.steps: list[Callable[[Any], bool | None]] = []  # Each takes a group of threads.
        self.ops: list[Op] = []  # The instructions that do more than compute.
        self.callees: list[Function] = []

    @cached_property
    def reached(self) -> list["Program"]:
        """Itself, and the programs that it calls, directly or not."""
        programs, seen = [self], {self.function}
        for program in programs:
            fresh = [it for it in dict.fromkeys(program.callees) if it not in seen]
            programs += map(self.decode, fresh)
            seen.update(fresh)
        return programs

    @cached_property
    def specials(self) -> set[str]:
        """The special registers that a run can read, such as `%tid.x`."""
        symbols = [symbol for it in self.reached for symbol in it.registers.symbols]
        return {name for _, name, facts in symbols if facts.kind == "special"}

    @cached_property
    def shared_variables(self) -> list[Variable]:
        symbols = [(it.function, *symbol) for it in self.reached for symbol in it.registers.symbols]
        found = [
            measure(owner, name) for owner, _, name, facts in symbols if facts.space == "shared"
        ]
        return list(filter(None, found))

    @cached_property
    def shared_ops(self) -> list[Op]:
        """The instructions that can access shared memory."""
        return [op for it in self.reached for op in it.ops if op.tags & {"shared", "generic"}]

    @cached_property
    def loads_shared(self) -> bool:
        """Whether a run needs what shared memory holds."""
        return any(op.has_values and op.results for op in self.shared_ops)

    @cached_property
    def narrowest(self) -> int:
        """The width of the narrowest element that it may access in shared memory, up to 4 bytes."""
        widths = [
            address.bytes // op.elements
            for op in self.shared_ops
            for address in op.addresses
            if address.bytes and address.space != "global"
        ]
        return max(min([4, *widths]), 1)
