"""What the rules on convergence share: finding the split that matters, and describing it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.divergence import Detour, Divergence, Split
from ptxlint.analysis.launch import members
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.nests import Nests
from ptxlint.analysis.threads import threads_may_differ
from ptxlint.checks.convergence._evidence import can_cut_warp, can_part
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Related

_MOST_COUNTERPARTS = 24  # How many are tried on each side of an instruction, or in one block.


def detours(function: Function, index: int) -> Iterator[tuple[Split, Detour]]:
    """The splits that keep some threads from an instruction, nearest first."""
    if not function.once(threads_may_differ):
        return
    divergence = function.once(Divergence)
    reach = divergence.at(index)
    for split in reach.splits if reach.threads else ():
        if not split.is_exact and function.module.is_compiled and _is_in_loop(function, index):
            continue  # A compiler rewrites loop bounds until it cannot be told that they are even.
        detour = divergence.detour(split, index)
        if detour and can_part(function, index, split, [split.among]):
            if split.is_within_warp and not can_cut_warp(function, index, split):
                split = split._replace(is_within_warp=False)
            yield split, detour


def _is_in_loop(function: Function, index: int) -> bool:
    block = function.once(ControlFlow).block_of(index)
    return next(function.once(Nests).around(block), None) is not None


def ends_loop_early(function: Function, split: Split, index: int) -> bool:
    """Whether a split is the test of a loop around an instruction, in which some threads stay."""
    flow, nests = function.once(ControlFlow), function.once(Nests)
    test = flow.block_of(split.at)
    if split.side < 0 or not nests.is_test(test):
        return False
    return next(nests.around(test)) in nests.around(flow.block_of(index))


def stays_away(function: Function, detour: Detour) -> bool:
    """Whether the other threads live on for long enough to be missed."""
    instead = _meetings_on(function, detour)
    return detour.rejoins or any("barrier" in function.shapes[it].match.effects for it in instead)


def has_counterpart(
    function: Function, index: int, split: Split, detour: Detour, fits: Callable[[int], bool]
) -> bool:
    """Whether the threads that miss an instruction may run one that `fits` in its place."""
    instead = _meetings_on(function, detour)
    if any(fits(it) or "call" in function.shapes[it].match.effects for it in instead):
        return True
    meetings = function.once(_meetings)
    place = bisect_left(meetings, index)
    nearby = meetings[max(place - _MOST_COUNTERPARTS, 0) : place + _MOST_COUNTERPARTS]
    others = [it for it in nearby if it != index and fits(it)]
    return any(_is_for_the_rest(function, index, split, other) for other in others)


def reads_shared(function: Function, detour: Detour) -> bool:
    """Whether the other threads load from shared memory, as they would after a barrier."""
    return not detour.blocks.isdisjoint(function.once(_blocks_that_read_shared))


def _blocks_that_read_shared(function: Function) -> set[int]:
    def is_load(shape: Shape) -> bool:
        reads = [it for it in shape.match.bindings if it.is_address and it.role == "read"]
        return not shape.match.effects and any(it.space.startswith("shared") for it in reads)

    return set(map(function.once(ControlFlow).block_of, function.once(Listing).where(is_load)))


def _meetings(function: Function) -> list[int]:
    """The instructions at which threads may meet."""
    return function.once(Listing).with_effect("barrier", "collective", "ordering", "call")


def _meetings_on(function: Function, detour: Detour) -> list[int]:
    flow, meetings = function.once(ControlFlow), function.once(_meetings)
    found = []
    for indices in map(flow.indices, detour.blocks):
        first, end = bisect_left(meetings, indices.start), bisect_left(meetings, indices.stop)
        found += meetings[first : min(end, first + _MOST_COUNTERPARTS)]
    return found


def _is_for_the_rest(function: Function, index: int, split: Split, other: int) -> bool:
    divergence = function.once(Divergence)
    here, there = divergence.at(index), divergence.at(other)
    if split.is_exact:
        return bool(there.threads) and not there.threads & here.threads
    # Which threads go where is not known, so it is enough that the same difference decides.
    table = divergence.condition(split.at).table
    return any(
        divergence.condition(it.at).table == table
        and _sense(function, it) != _sense(function, split)
        for it in there.splits
    )


def _sense(function: Function, split: Split) -> bool:
    """Whether the threads that go on are those whose guard register is true."""
    listing, flow = function.once(Listing), function.once(ControlFlow)
    guard = listing.shapes[split.at].statement.guard
    holds = split.side < 0 or flow.successors[flow.block_of(split.at)][0] == split.side
    return holds != bool(guard and guard.sign)


def causes(function: Function, split: Split) -> tuple[Related, ...]:
    listing = function.once(Listing)
    guard = listing.shapes[split.at].statement.guard
    who = "the threads of a warp" if split.is_within_warp else "the warps of a block"
    if split.side < 0:
        related = [Related(listing.span(split.at, guard), f"{who} differ on this guard")]
    else:
        related = [Related(listing.span(split.at), f"{who} go different ways here")]
    if split.cause >= 0:
        related.append(Related(listing.span(split.cause), "the difference starts here"))
    return tuple(related)


def lanes_in_words(lanes: int) -> str:
    """`lanes 0-7 and 16`."""
    numbers = members(lanes)
    firsts = [it for it in numbers if it - 1 not in numbers]
    lasts = [it for it in numbers if it + 1 not in numbers]
    runs = [f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
    if len(runs) > 3:
        return f"{len(numbers)} lanes, such as {numbers[0]}"
    listed = f"{', '.join(runs[:-1])} and {runs[-1]}" if len(runs) > 1 else runs[0]
    return f"lanes {listed}" if len(numbers) > 1 else f"lane {listed}"
