"""Compares a member mask with the threads that come to its instruction."""

from ptxlint.analysis.arithmetic import unsigned
from ptxlint.analysis.divergence import Divergence, Split
from ptxlint.analysis.launch import members
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.threads import Threads
from ptxlint.checks.convergence._evidence import can_part
from ptxlint.checks.convergence._splits import detours, has_counterpart, stays_away
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

_FULL = 2**WARP_SIZE - 1


def masks_at(function: Function, index: int) -> list[int] | None:
    """The mask of each thread, or of all, if that is known."""
    masks = function.once(Threads).named(index, "membermask")
    return [unsigned(it, WARP_SIZE) for it in masks.table] if masks.is_exact else None


def excluded_lanes(function: Function, index: int) -> int:
    """The lanes that are known to run an instruction with a mask that leaves them out."""
    masks = masks_at(function, index)
    if masks is None or masks == [_FULL]:
        return 0
    divergence = function.once(Divergence)
    reach, launch = divergence.at(index), divergence.launch
    callers = members(reach.threads)
    excluded = [it for it in callers if not masks[it % len(masks)] >> it % WARP_SIZE & 1]
    # The callers of a device function may have chosen the lanes.
    sees_choice = function.is_kernel or any(split.is_within_warp for split in reach.splits)
    is_exact = divergence.is_exact_in_full_block(index)
    if excluded == callers or (is_exact and sees_choice and launch.knows_lanes):
        return sum({1 << thread % WARP_SIZE for thread in excluded})
    return 0


def split_within_mask(function: Function, index: int) -> Split | None:
    """A split that sends threads that the mask names past the instruction."""
    listing, divergence = function.once(Listing), function.once(Divergence)
    name = listing.shapes[index].match.name

    def is_same(other: int) -> bool:
        return listing.shapes[other].match.name == name

    for split, detour in detours(function, index):
        masks = masks_at(function, index) if split.is_within_warp else None
        if masks is None or not stays_away(function, detour):
            continue
        callers = members(divergence.at(index).threads)
        groups = {masks[it % len(masks)] << it - it % WARP_SIZE for it in callers}
        is_cut = can_part(function, index, split, sorted(groups))
        if is_cut and not has_counterpart(function, index, split, detour, is_same):
            return split
    return None
