"""Runs one block to its end, starting again where that shows better guesses."""

from ptxlint.simulator.actions.copies import check_groups, tensor_boxes
from ptxlint.simulator.actions.tensor_memory import check_allocations
from ptxlint.simulator.decoding.calls import EntryRegisters
from ptxlint.simulator.decoding.layout import program_of
from ptxlint.simulator.inputs import SMALLEST, Inputs, Parameters
from ptxlint.simulator.machine import Group, Machine, Resize
from ptxlint.simulator.record import Places, Stop
from ptxlint.simulator.stalls import check_teams, unblock


def run_block(
    parameters: Parameters, inputs: Inputs, budget: int, sought: list[Places] | None = None
) -> Machine:
    """The machine as the last attempt left it, with the cost of all attempts taken off `budget`.

    The attempts that only find better guesses may together cost as much as the last.
    """
    program, wasted, last_cost = program_of(parameters.function, inputs.extent), 0, 0
    shrunk: dict[int, int] = {}
    while True:
        allowed = min(budget, 2 * budget - wasted)
        machine = Machine(program, parameters, inputs, allowed, sought)
        try:
            _run(machine)
        except Resize as resize:
            # If the run went just as the last did, the likeliest size was not the cause, or a
            # `min` clamps it. A costly run is not worth repeating for one size at a time.
            is_repeat = machine.spent == last_cost
            sizes = dict(resize.args[: None if is_repeat or machine.spent > budget // 4 else 1])
            for flag in sizes.keys() & shrunk if is_repeat else ():
                leap = shrunk[flag] // (64 if machine.spent > budget // 16 else 8)
                sizes[flag] = max(min(sizes[flag], leap), SMALLEST)
            inputs, shrunk = inputs.resized(sizes), sizes
        else:
            is_final = inputs.boxes or machine.shortfall or machine.faults
            if not all(it & ~machine.used_sizes for it in machine.waivers):
                inputs = inputs._replace(used_sizes=machine.used_sizes)
            elif not is_final and (boxes := machine.tensor_starts and tensor_boxes(machine)):
                inputs = inputs._replace(boxes=boxes)
            else:
                machine.budget += budget - allowed - wasted
                return machine
        wasted += (last_cost := machine.spent)
        machine.discard()


def _run(machine: Machine) -> None:
    try:
        machine.spend(50)
        regs = machine.once(EntryRegisters)[machine.program].copy()
        machine.resume(Group(machine, machine.live, machine.program, regs), 0)
        machine.run(unblock)
        check_teams(machine)
        if not machine.has_strayed:
            check_groups(machine)
            check_allocations(machine)
    except Stop as stop:
        machine.shortfall = str(stop) or machine.shortfall
        machine.is_cut_short = True
