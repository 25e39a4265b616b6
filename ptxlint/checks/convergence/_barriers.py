"""Finds the split that keeps threads from a barrier."""

from ptxlint.analysis.divergence import Split
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.numbers import Numbers
from ptxlint.checks.convergence._splits import detours, has_counterpart
from ptxlint.model.module import Function


def split_before_barrier(function: Function, index: int) -> Split | None:
    listing, numbers = function.once(Listing), function.once(Numbers)
    match = listing.shapes[index].match
    is_counted = listing.operand(index, "b") is not None

    def is_same_barrier(other: int) -> bool:
        candidate = listing.shapes[other].match
        if "barrier" not in candidate.effects and "arrive" not in candidate.written:
            return False
        names = {numbers.constant(it, "a") for it in (index, other)}
        return candidate.opcode != "mbarrier" and (len(names) == 1 or None in names)

    for split, detour in detours(function, index):
        is_met_elsewhere = has_counterpart(function, index, split, detour, is_same_barrier)
        if split.is_within_warp and "aligned" in match.effects:
            if detour.rejoins or is_met_elsewhere:
                return split
        elif detour.rejoins and not is_counted and not is_met_elsewhere:
            return split
    return None
