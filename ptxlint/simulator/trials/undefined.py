"""Looks for inputs on which a thread uses a register, a carry or a result that nothing wrote."""

from itertools import product
from math import prod

from ptxlint.flow.arithmetic import COMPARISONS
from ptxlint.flow.formulas import computing
from ptxlint.model.launches import Dimensions
from ptxlint.model.module import Function
from ptxlint.simulator.decoding.layout import program_of
from ptxlint.simulator.inputs import LARGE, LOADED, SMALL_DATA, Inputs
from ptxlint.simulator.record import Event
from ptxlint.simulator.running import run_block
from ptxlint.simulator.trials.blocks import declared_block, plausible_blocks
from ptxlint.simulator.trials.indexing import indexing
from ptxlint.simulator.trials.trial import RAGGED, RUN_BUDGET, OutOfBudget, Runner
from ptxlint.simulator.trials.watching import used_among
from ptxlint.simulator.values import UNDEFINED
from ptxlint.syntax.constants import WARP_SIZE


def first_uses(function: Function, names: list[str]) -> tuple[dict[str, Event], bool]:
    """For each of these registers or states, where some run uses it before anything has set it.

    The second result is false if they were too many to check them all.
    """
    runner, sizes = Runner(function), _sizes(function)
    parameters = runner.parameters
    given = parameters.launch.block or declared_block(function, "reqntid")
    first = Inputs(given or _smallest_block(function), extent="whole")

    def sample(watched: list[str]) -> dict[int, Event]:
        """Run on likely inputs, until each flag is used or the budget of one run is spent."""
        if runner.budget <= 0:
            raise OutOfBudget
        start = first._replace(watched=tuple((function, it) for it in watched))
        by_flag, budget = dict[int, Event](), RUN_BUDGET // 2 + runner.allowance
        for size, (loaded, data) in product(sizes, [({}, SMALL_DATA), ({LOADED: 0}, 0)]):
            if size != sizes[0] and parameters.places.keys() == {LOADED}:
                break  # The runs so far have met no parameter that is a size.
            sized = start._replace(default_size=size, may_resize=size == LARGE)
            machine = run_block(parameters, sized._replace(sizes=loaded, data=data), budget)
            runner.budget -= budget - machine.budget
            by_flag, budget = machine.undefined_uses | by_flag, machine.budget
            machine.discard()
            if budget <= 0 or len(by_flag) == min(len(watched), UNDEFINED.count):
                break
        return by_flag

    uses: dict[str, Event] = {}
    try:
        uses.update(used_among(names, sample))
    except OutOfBudget:
        return uses, False
    return uses, True


def _smallest_block(function: Function) -> Dimensions:
    """The least plausible block.

    In a larger one, a warp that is never launched could skip a write.
    """
    program = program_of(function, "whole")
    least = max(function.once(indexing).largest_bound + 1, WARP_SIZE)
    blocks = plausible_blocks(program)
    return min(blocks, key=lambda it: (prod(it) < least, prod(it)))


def _sizes(function: Function) -> list[int]:
    """Round and ragged ones, those around what the code compares with, and then powers of two."""
    listing = function.listing
    bounds = [(it, listing.operand(it, "b")) for it in computing(function, *COMPARISONS)]
    constants = [listing.integer(index, it) for index, it in bounds if it and it.kind == "integer"]
    near = [it + distance for it in constants for distance in (0, 1) if it >= 0]
    return list(dict.fromkeys([RAGGED, LARGE, 0, 1, *near, *[2**it for it in range(31)]]))
