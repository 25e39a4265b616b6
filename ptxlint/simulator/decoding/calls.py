"""Steps that enter and leave functions."""

from ptxlint.flow.memory_accesses import measure
from ptxlint.model.module import Function
from ptxlint.simulator.inputs import GLOBAL_MEMORY, special_value
from ptxlint.simulator.machine import Frame, Group, Machine
from ptxlint.simulator.memory.local import PARAMETER_STRIDE, PARAMETERS, LocalLayout
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.program import Argument, Op, Program
from ptxlint.simulator.values import ASSUMED, DATA, PRIVATE, UNDEFINED, UNSET, Value


class EntryRegisters(dict[Program, list[Value]]):
    """The registers with which a run enters each function."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def __missing__(self, program: Program) -> list[Value]:
        machine, function, file = self._machine, program.function, program.registers
        inputs, regs = machine.inputs, file.initial.copy()
        given = machine.parameters.names if program is machine.program else []
        for slot, name, facts in file.symbols:
            if facts.kind == "special":
                regs[slot] = special_value(name, inputs, machine.parameters.launch)
            elif facts.space == "shared":
                regs[slot] = machine.once(SharedMemory).address_of(measure(function, name))
            elif name in given:
                regs[slot] = PARAMETERS + given.index(name) * PARAMETER_STRIDE, PRIVATE
            elif facts.space in ("local", "param"):
                regs[slot] = function.module.once(LocalLayout).address(function, name), PRIVATE
            else:
                regs[slot] = GLOBAL_MEMORY + (slot << 16), ASSUMED if facts.space else DATA
        for position, source in enumerate(program.parameters if given else ()):
            if not source.is_variable:
                regs[source.slot] = machine.parameters.read(inputs, position, 0, 4, None)
        for number, (owner, watched) in enumerate(inputs.watched):
            if owner is function and watched in file.slots:
                regs[file.slots[watched]] = False, DATA | UNDEFINED.nth(number)
        self[program] = regs
        return regs


def call(group: Group, op: Op, function: Function) -> bool:
    callee = group.program.decode(function)
    if callee is group.program or any(it.program is callee for it in group.stack):
        unknown_call(group, op)  # A function's local memory has one address, so it cannot recurse.
        return False
    regs = group.machine.once(EntryRegisters)[callee].copy()
    _pass(group, op.operands.get("arguments", []), regs, callee.parameters)
    group.stack += (Frame(group.program, group.regs, op),)
    group.path += (op.pc,)
    group.program, group.regs = callee, regs
    group.machine.spend(5 + len(regs) // 100)
    return group.machine.resume(group, 0)


def leave(group: Group) -> bool:
    """The end of a function."""
    machine, callee = group.machine, group.program
    if not group.stack:
        return machine.retire(group)
    program, regs, op = group.stack[-1]
    regs = regs.copy()  # The threads of other groups may have yet to return to it.
    _pass(group, callee.results, regs, op.operands.get("results", []))
    group.words.forget(callee.function.module.once(LocalLayout).extent(callee.function))
    group.program, group.regs = program, regs
    group.stack, group.path = group.stack[:-1], group.path[:-1]
    return machine.resume(group, op.pc + 1)


def _pass(
    group: Group, sources: list[Argument], taken: list[Value], targets: list[Argument]
) -> None:
    """An argument or a result is a register, or a `.param` variable at the address in its slot."""
    layout, words = group.program.function.module.once(LocalLayout), group.words
    for source, target in zip(sources, targets, strict=False):
        value, address = group.regs[source.slot], taken[target.slot][0]
        if source.is_variable and target.is_variable:
            for place in layout.around(value[0])[1][::4]:
                words[address + place - value[0]] = words.pop(place, UNSET)
        elif target.is_variable:
            words.write(address, len(layout.around(address)[1]), value)
        elif source.is_variable:
            taken[target.slot] = words.read(value[0], len(layout.around(value[0])[1]))
        else:
            taken[target.slot] = value


def system_call(group: Group, op: Op) -> None:
    """A call such as `vprintf`: its result is data, and it does not synchronise."""
    layout = op.function.module.once(LocalLayout)
    for source in op.operands.get("results", ()):
        if source.is_variable:
            group.words.forget(layout.around(group.regs[source.slot][0])[1])
        else:
            group.regs[source.slot] = 0, DATA


def unknown_call(group: Group, op: Op) -> None:
    """A function whose body is not at hand may fill any memory, and wait for anything."""
    machine = group.machine
    system_call(group, op)
    machine.has_strayed = True
    name = op.function.listing.callee(op.index)
    machine.shortfall = machine.shortfall or f"its call of `{name}` cannot be followed"
    machine.clocks.acquire(machine.live, machine.clocks.everything())
    machine.once(SharedMemory).forget_values()
