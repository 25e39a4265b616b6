"""Finds the split that keeps threads from a barrier."""

from collections import Counter

from ptxlint.analysis.divergence import Detour, Divergence, Split
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.numbers import Numbers
from ptxlint.checks.convergence._splits import (
    detours,
    ends_loop_early,
    has_counterpart,
    reads_shared,
    stays_away,
)
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.syntax.constants import WARP_SIZE


def split_before_barrier(function: Function, index: int) -> Split | None:
    listing, numbers = function.once(Listing), function.once(Numbers)
    match = listing.shapes[index].match

    def is_same_barrier(other: int) -> bool:
        if not _is_numbered(listing.shapes[other]):
            return False
        names = {numbers.constant(it, "a") for it in (index, other)}
        return len(names) == 1 or None in names

    def is_met_elsewhere(split: Split, detour: Detour) -> bool:
        return has_counterpart(function, index, split, detour, is_same_barrier)

    for split, detour in detours(function, index):
        is_missed = detour.rejoins or reads_shared(function, detour)
        if split.is_within_warp and "aligned" in match.effects:
            # Not even another copy of the barrier will do for the rest of a warp.
            if is_missed or stays_away(function, detour) or ends_loop_early(function, split, index):
                return split
        elif is_missed and _needs_more(function, index) and not is_met_elsewhere(split, detour):
            return split
    return None


def _needs_more(function: Function, index: int) -> bool:
    """Whether a barrier waits for more threads than those that come to it."""
    listing, numbers = function.once(Listing), function.once(Numbers)
    if listing.operand(index, "b") is None:
        return True
    # Any thread may make up the count, in a device function or at a distant instruction.
    if not function.is_kernel or "call" in function.triggers or function.module.is_compiled:
        return False
    divergence, count = function.once(Divergence), numbers.constant(index, "b")
    threads, launch = divergence.at(index).threads, divergence.launch
    is_bounded = launch.is_declared or threads.bit_length() < launch.size
    uses = function.once(_uses_by_number)
    is_alone = uses[None] == 0 and uses[numbers.constant(index, "a")] == 1
    warps = sum(bool(warp & threads) for warp in launch.warps)
    return is_bounded and is_alone and count is not None and count > warps * WARP_SIZE


def _uses_by_number(function: Function) -> Counter[int | None]:
    uses = function.once(Listing).where(_is_numbered)
    return Counter(function.once(Numbers).constant(it, "a") for it in uses)


def _is_numbered(shape: Shape) -> bool:
    """Whether it waits or arrives at one of a block's barriers."""
    match = shape.match
    is_in_memory = any(binding.is_address for binding in match.bindings)
    return not is_in_memory and ("barrier" in match.effects or "arrive" in match.written)
