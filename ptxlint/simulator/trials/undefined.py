"""Looks for inputs on which a thread uses a register, a carry or a result that nothing wrote."""

from collections.abc import Iterator
from math import prod

from ptxlint.flow.arithmetic import COMPARISONS
from ptxlint.flow.formulas import computing
from ptxlint.model.launches import Dimensions
from ptxlint.model.module import Function
from ptxlint.simulator.decoding.layout import program_of
from ptxlint.simulator.inputs import LARGE, LOADED, SMALL_DATA, Inputs, Parameters
from ptxlint.simulator.machine import Machine
from ptxlint.simulator.record import Event
from ptxlint.simulator.running import run_block
from ptxlint.simulator.trials.blocks import declared_block, largest_bound, plausible_blocks
from ptxlint.simulator.trials.trial import RAGGED, RUN_BUDGET
from ptxlint.simulator.values import UNDEFINED
from ptxlint.syntax.constants import WARP_SIZE


def first_uses(function: Function, names: list[str]) -> dict[str, Event]:
    """For each of these registers or states, where some run uses it before anything has set it.

    There are only a few flags, so names share them. If one is used, further runs tell them apart.
    """
    by_flag: dict[int, Event] = {}
    for machine in _sample_runs(function, names):
        by_flag = machine.undefined_uses | by_flag
        if len(by_flag) == min(len(names), UNDEFINED.count):
            break
    flags = map(UNDEFINED.nth, range(len(names)))
    uses = {name: by_flag[it] for name, it in zip(names, flags, strict=True) if it in by_flag}
    if len(names) > UNDEFINED.count:
        suspects, uses = list(uses), {}
        for first in range(0, len(suspects), UNDEFINED.count):
            uses |= first_uses(function, suspects[first : first + UNDEFINED.count])
    return uses


def _sample_runs(function: Function, watched: list[str]) -> Iterator[Machine]:
    """Runs of every instruction on likely inputs, until the budget of one run is spent."""
    parameters, budget = Parameters(function), RUN_BUDGET // 2
    given = parameters.launch.block or declared_block(function, "reqntid")
    block = given or _smallest_block(function)
    start = Inputs(block, watched=tuple((function, it) for it in watched), extent="whole")
    for size in _sizes(function):
        sized = start._replace(default_size=size, may_resize=size == LARGE)
        for sizes, data in ({}, SMALL_DATA), ({LOADED: 0}, 0):
            inputs = sized._replace(sizes=sizes, data=data)
            machine = run_block(parameters, inputs, budget)
            yield machine
            budget = machine.budget
            machine.discard()
            if budget <= 0:
                return
        if parameters.places.keys() == {LOADED}:  # No parameter is a size.
            return


def _smallest_block(function: Function) -> Dimensions:
    """The least plausible block.

    In a larger one, a warp that is never launched could skip a write.
    """
    program = program_of(function, "whole")
    least = max(largest_bound(program) + 1, WARP_SIZE)
    blocks = plausible_blocks(program)
    return min(blocks, key=lambda it: (prod(it) < least, prod(it)))


def _sizes(function: Function) -> list[int]:
    """Round and ragged ones, those around what the code compares with, and then powers of two."""
    listing = function.listing
    bounds = [(it, listing.operand(it, "b")) for it in computing(function, *COMPARISONS)]
    constants = [listing.integer(index, it) for index, it in bounds if it and it.kind == "integer"]
    near = [it + distance for it in constants for distance in (0, 1) if it >= 0]
    return list(dict.fromkeys([RAGGED, LARGE, 0, 1, *near, *[2**it for it in range(31)]]))
