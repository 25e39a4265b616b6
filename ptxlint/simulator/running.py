"""Runs one block to its end, starting again where that shows better guesses."""

from ptxlint.model.module import Function
from ptxlint.simulator.actions.copies import check_groups, tensor_boxes
from ptxlint.simulator.actions.tensor_memory import check_allocations
from ptxlint.simulator.decoding.calls import EntryRegisters
from ptxlint.simulator.decoding.layout import program_of
from ptxlint.simulator.inputs import SMALLEST, Inputs, Parameters
from ptxlint.simulator.machine import Group, Machine, Resize
from ptxlint.simulator.record import Places, Stop
from ptxlint.simulator.stalls import check_teams, unblock


def run_block(
    function: Function,
    parameters: Parameters,
    inputs: Inputs,
    budget: int,
    sought: list[Places] | None = None,
) -> Machine:
    """The machine as the last attempt left it, with the cost of all attempts taken off `budget`.

    The attempts that only find better guesses may together cost as much as the last.
    """
    program, wasted, last_cost = program_of(function, inputs.extent), 0, 0
    shrunk: list[int] = []
    while True:
        allowed = min(budget, 2 * budget - wasted)
        machine = Machine(program, parameters, inputs, allowed, sought)
        try:
            _run(machine)
        except Resize as resize:
            # If the run went just as the last did, the likeliest size was not the cause.
            sizes = dict(resize.sizes if machine.spent == last_cost else resize.sizes[:1])
            if machine.spent == last_cost:
                sizes |= {
                    it: max(min(sizes[it], inputs.size(it) // 8), SMALLEST)
                    for it in shrunk
                    if it in sizes
                }
            inputs, shrunk = inputs.resized(sizes), list(sizes)
        else:
            is_final = inputs.boxes or machine.shortfall or machine.faults
            if is_final or not (boxes := machine.tensor_starts and tensor_boxes(machine)):
                machine.budget += budget - allowed - wasted
                return machine
            inputs = inputs._replace(boxes=boxes)
        wasted += (last_cost := machine.spent)
        machine.discard()


def _run(machine: Machine) -> None:
    program = machine.program
    try:
        machine.spend(50)
        machine.resume(
            Group(machine, machine.live, program, machine.once(EntryRegisters)[program].copy()), 0
        )
        machine.run(unblock)
        check_teams(machine)
        if not machine.has_strayed:
            check_groups(machine)
            check_allocations(machine)
    except Stop as stop:
        machine.shortfall = str(stop) or machine.shortfall
        machine.is_cut_short = True
