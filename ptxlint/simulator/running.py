"""Runs one block to its end, starting again where that shows better guesses."""

from ptxlint.model.module import Function
from ptxlint.simulator.actions.copies import check_groups, tensor_boxes
from ptxlint.simulator.actions.tensor_memory import check_allocations
from ptxlint.simulator.decoding.layout import program_of
from ptxlint.simulator.entry import EntryRegisters
from ptxlint.simulator.inputs import Inputs, Parameters
from ptxlint.simulator.machine import Machine
from ptxlint.simulator.stalls import check_teams, unblock
from ptxlint.simulator.state import Group, Resize, Stop


def run_block(function: Function, parameters: Parameters, inputs: Inputs, budget: int) -> Machine:
    """The machine as the last attempt left it, with the cost of all attempts taken off `budget`.

    The attempts that only find better guesses may together cost as much as the last.
    """
    program, wasted, last_cost = program_of(function, inputs.extent), 0, 0
    while True:
        allowed = min(budget, 2 * budget - wasted)
        machine = Machine(program, parameters, inputs, allowed)
        try:
            _run(machine)
        except Resize as resize:
            # If the run went just as the last did, the likeliest size was not the cause.
            is_repeat = allowed - machine.budget == last_cost
            inputs = inputs.resized(dict(resize.sizes if is_repeat else resize.sizes[:1]))
        else:
            is_final = inputs.boxes or machine.shortfall or machine.faults
            if is_final or not (boxes := machine.tensor_starts and tensor_boxes(machine)):
                machine.budget += budget - allowed - wasted
                return machine
            inputs = inputs._replace(boxes=boxes)
        wasted += (last_cost := allowed - machine.budget)
        machine.discard()


def _run(machine: Machine) -> None:
    program = machine.program
    try:
        machine.spend(50)
        machine.resume(
            Group(machine, machine.live, program, machine.once(EntryRegisters)[program].copy()), 0
        )
        machine.run(unblock)
    except Stop as stop:
        machine.shortfall = str(stop) or machine.shortfall
        machine.is_cut_short = True
    else:
        check_teams(machine)
        if not machine.has_strayed:
            check_groups(machine)
            check_allocations(machine)
