"""Finds the split that keeps threads from a barrier."""

from ptxlint.analysis.divergence import Detour, Split
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.numbers import Numbers
from ptxlint.checks.convergence._splits import detours, has_counterpart, reads_shared, stays_away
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

    def is_met_elsewhere(split: Split, detour: Detour) -> bool:
        return has_counterpart(function, index, split, detour, is_same_barrier)

    for split, detour in detours(function, index):
        is_missed = detour.rejoins or reads_shared(function, detour)
        if split.is_within_warp and "aligned" in match.effects:
            # Not even another copy of the barrier will do for the rest of a warp.
            if is_missed or stays_away(function, detour):
                return split
        elif is_missed and not is_counted and not is_met_elsewhere(split, detour):
            return split
    return None
