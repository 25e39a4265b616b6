"""The registers with which a run enters a function."""

from ptxlint.flow.memory_accesses import measure
from ptxlint.simulator.inputs import GLOBAL_MEMORY, special_value
from ptxlint.simulator.machine import Machine
from ptxlint.simulator.memory.local import PARAMETER_STRIDE, PARAMETERS, LocalLayout
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.program import Program
from ptxlint.simulator.values import ASSUMED, DATA, PRIVATE, UNDEFINED, Value


class EntryRegisters(dict[Program, list[Value]]):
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
