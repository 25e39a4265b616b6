"""Operands for which C leaves the result undefined. They show a size of ours to be impossible."""

from collections.abc import Callable

from ptxlint.flow.arithmetic import Operation
from ptxlint.simulator.machine import Group, Step
from ptxlint.simulator.program import Argument
from ptxlint.simulator.record import Stop
from ptxlint.simulator.values import DATA, SIZES


def _dividing(step: Step, _operation: Operation, _result: int, divisor: Argument) -> Step:
    """A parameter is tried as 0 in case that turns a feature off. A divisor is no such switch."""

    def run(group: Group) -> None:
        bits, grade = group.read(divisor)
        if type(bits) is int and not bits:
            flags = SIZES.among(group.lanes.flags(grade))
            if not all(map(group.machine.inputs.size, flags)):
                raise Stop("it divides by zero")
        step(group)

    return run


def _shifting(step: Step, operation: Operation, result: int, distance: Argument) -> Step:
    """Our sizes are too large to number bits, so what a real one would give is not known."""

    def run(group: Group) -> None:
        bits, grade = group.read(distance)
        step(group)
        if type(bits) is int and bits >= operation.bits and group.lanes.flags(grade) & SIZES.all:
            group.regs[result] = group.regs[result][0], group.regs[result][1] | DATA

    return run


# Each wraps the step of an operation whose second operand is a register.
VETTERS: dict[str, Callable[[Step, Operation, int, Argument], Step]] = {
    "divide": _dividing,
    "remainder": _dividing,
    "shift_left": _shifting,
    "shift_right": _shifting,
}
