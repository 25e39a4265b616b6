"""Operations that show a size of ours to be one that no real launch would have."""

from collections.abc import Callable

from ptxlint.flow.arithmetic import Operation
from ptxlint.simulator.machine import Group, Step
from ptxlint.simulator.program import Argument
from ptxlint.simulator.record import Stop
from ptxlint.simulator.values import DATA, SIZES
from ptxlint.syntax.constants import WARP_SIZE


def _dividing(step: Step, _operation: Operation, _result: int, sources: list[Argument]) -> Step:
    """A parameter is tried as 0 in case that turns a feature off. A divisor is no such switch."""

    def run(group: Group) -> None:
        bits, grade = group.read(sources[1])
        if type(bits) is int and not bits:
            flags = SIZES.among(group.lanes.flags(grade))
            if not all(map(group.machine.inputs.size, flags)):
                raise Stop("it divides by zero")
        step(group)

    return run


def _shifting(step: Step, operation: Operation, result: int, sources: list[Argument]) -> Step:
    """Our sizes are too large to number bits, so what a real one would give is not known."""

    def run(group: Group) -> None:
        bits, grade = group.read(sources[1])
        step(group)
        if type(bits) is int and bits >= operation.bits and group.lanes.flags(grade) & SIZES.all:
            group.regs[result] = group.regs[result][0], group.regs[result][1] | DATA

    return run


def _masking(step: Step, operation: Operation, result: int, sources: list[Argument]) -> Step:
    """Our sizes are too round to pick bits of a thread's number, as a real mask would."""

    def run(group: Group) -> None:
        one, other = map(group.read, sources)
        (mask, grade), (bits, _) = (one, other) if type(one[0]) is int else (other, one)
        step(group)
        is_round = type(mask) is int and mask and not mask % WARP_SIZE
        if is_round and type(bits) is not int and group.lanes.flags(grade) & SIZES.all:
            group.regs[result] = group.regs[result][0], group.regs[result][1] | DATA

    return run if operation.bits > 1 else step


# Each wraps the step of an operation whose second operand is a register.
VETTERS: dict[str, Callable[[Step, Operation, int, list[Argument]], Step]] = {
    "divide": _dividing,
    "remainder": _dividing,
    "shift_left": _shifting,
    "shift_right": _shifting,
    "and": _masking,
}
