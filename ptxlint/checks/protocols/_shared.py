"""Conflicts over shared memory. Each gives words for the message, or None.

The best evidence is each thread's address. Where that is not known, a read is still wrong if
nothing else can have put data in its variable.
"""

from collections.abc import Iterator

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.decisions import Decisions
from ptxlint.analysis.events import Events
from ptxlint.analysis.footprints import ROW, Footprint, meetings
from ptxlint.analysis.launch import Launch, members
from ptxlint.analysis.likeness import are_alike
from ptxlint.analysis.numbers import Numbers
from ptxlint.analysis.pending import NO_LOOP, UNCOMMITTED
from ptxlint.analysis.regions import Region, Regions
from ptxlint.analysis.sources import Sources
from ptxlint.analysis.values import Values
from ptxlint.checks.protocols._case import Case
from ptxlint.syntax.constants import WARP_SIZE

_OWN_BLOCK = ("shared", "shared::cta")
_BOUNDS = ("lt", "le", "gt", "ge")
_THREADS_PER_STEP = 8
_INDEPENDENT_THREADS = 70  # On older targets, the threads of a warp run in step.


def overlaps(case: Case) -> str | None:
    for first, second in _pairs(case):
        if _overlap(case, first, second):
            return ""
    return None


def reads_result(case: Case) -> str | None:
    for write, read in _pairs(case):
        if _overlap(case, write, read) or _is_only_supply(case, write, read):
            return ""
    return None


def sole_source(case: Case) -> str | None:
    return "" if any(_is_only_supply(case, *pair) for pair in _pairs(case)) else None


def overtakes(case: Case) -> str | None:
    """A thread writes what one in another warp reads. Within a warp, a shuffle may order them."""
    regions, launch = case.function.once(Regions), case.function.once(Launch)
    if case.state.age != UNCOMMITTED and not launch.is_declared:
        return None  # The block may be one warp.
    for pair in _pairs(case):
        read, write = _footprints(case, *pair)
        if not pair[0].variable or not all(map(_is_known, (read, write))):
            continue
        if not _may_meet(case, read, write):
            continue
        for writer, readers in meetings(read, write):
            for reader in readers:
                is_copy = write.offsets.get(reader) == write.offsets[writer]
                is_there = {reader, writer} <= regions.plausible_threads(pair[0].variable)
                if is_there and reader // WARP_SIZE != writer // WARP_SIZE and not is_copy:
                    return f"thread {writer} overwrites shared memory that thread {reader} reads"
    return None


def crosses_threads(case: Case) -> str | None:
    regions = case.function.once(Regions)
    for write, read in _pairs(case):
        if not write.variable:
            continue
        first, second = _footprints(case, write, read)
        is_exact = first.spread.is_exact and second.spread.is_exact
        # An offset past the end comes from a wrong guess at the size of the block.
        if is_exact and not regions.is_outside(read.variable, second.offsets.get(0, 0)):
            if threads := _crossing(case, write.variable, first, second):
                return "thread {} reads shared memory that thread {} wrote".format(*threads)
        elif not _is_warp_in_step(case) and _is_reshuffled(case, write, read):
            return "this reads shared memory that other threads wrote"
        elif _is_histogram(case, write, read):
            return "this reads shared memory that other threads add to"
    return None


def unprepared(case: Case) -> str | None:
    """Nothing that may come before the use prepares its memory."""
    function, use = case.function, case.use.at
    regions, flow = function.once(Regions), function.once(ControlFlow)
    region = regions.of(case.use)[0]
    preparations = regions.of_kind(case.protocol["prepare"])
    if not region.variable or "" in preparations or _is_called_before(case):
        return None
    wanted = regions.footprint(region, None)
    for other in preparations.get(region.variable, ()):
        if not case.search.spend(1):
            return None
        if not flow.dominates(use, other.event.at) and not _may_be_skipped(case, other):
            given = regions.footprint(other, None)
            if not (given.spread.is_exact and wanted.spread.is_exact):
                if not _are_apart(case, other, region):
                    return None
            elif any(meetings(given, wanted)):
                return None
    return ""


def _are_apart(case: Case, first: Region, second: Region) -> bool:
    """Whether the bounds of two addresses in one variable keep the accesses from meeting."""
    numbers = case.function.once(Numbers)
    ours, theirs = numbers.of(first.base), numbers.of(second.base)
    if not (ours.origin and theirs.origin):
        return False
    shift = first.offset - second.offset
    is_below = ours.high + shift + first.width <= theirs.low
    return is_below or theirs.high + second.width <= ours.low + shift


def _may_be_skipped(case: Case, preparation: Region) -> bool:
    """Whether the kernel's inputs can skip the only preparation, and still lead to the use."""
    function = case.function
    if function.module.is_compiled or len(function.once(Events).of(case.protocol["prepare"])) > 1:
        return False
    if case.use.operands[0].space not in _OWN_BLOCK:
        return False  # It may be in a block that does prepare it.
    ours, theirs = function.once(Decisions).unshared(preparation.event.at, case.use.at)
    if function.once(Regions).loops_around(preparation) or any(it.source.is_murky for it in theirs):
        return False
    return any(not it.source.is_by_thread and case.search.is_free(it, case.use.at) for it in ours)


def _is_known(footprint: Footprint) -> bool:
    return footprint.spread.is_exact and footprint.reach.is_exact


def _may_meet(case: Case, first: Footprint, second: Footprint) -> bool:
    """Whether they share a word, and the search can afford to ask in which threads."""
    steps = len(first.offsets) // _THREADS_PER_STEP
    return not first.words.isdisjoint(second.words) and case.search.spend(steps)


def _pairs(case: Case) -> Iterator[tuple[Region, Region]]:
    regions = case.function.once(Regions)
    for first in regions.of(case.start):
        for second in regions.of(case.use):
            is_same = first.variable == second.variable and (
                first.variable or (first.base is second.base and _names_space(first))
            )
            if is_same and not case.may_exclude(is_per_thread=False):
                yield first, second


def _names_space(region: Region) -> bool:
    return bool(region.event.operands[0].space)


def _footprints(case: Case, first: Region, second: Region) -> tuple[Footprint, Footprint]:
    """In the earliest rounds in which the path from the one to the other can be taken."""
    regions, lap = case.function.once(Regions), case.state.lap
    ours, theirs = regions.loop_of(first), regions.loop_of(second)
    around_use = regions.loops_around(second)
    if ours in around_use:
        ours = ours if lap in (NO_LOOP, ours) else None
    elif ours in case.search.remedied_loops and ours != case.state.prologue:
        ours = None  # Only its last round is pending.
    if lap != NO_LOOP and lap not in around_use:
        theirs = None
    return regions.footprint(first, ours), regions.footprint(second, theirs, theirs == lap)


def _overlap(case: Case, first: Region, second: Region) -> bool:
    is_same = are_alike(case.function.once(Values), first.base, second.base)
    if is_same and not case.has_moved(first.base) and not case.may_come_later:
        is_near = -second.width < second.offset - first.offset < first.width
        if is_near and case.is_in_one_thread:
            return True
    if not first.variable:
        return False
    ours, theirs = _footprints(case, first, second)
    if not (ours.spread.is_exact and theirs.spread.is_exact):
        return False
    for thread, others in meetings(ours, theirs):
        plausible = case.function.once(Regions).plausible_threads(first.variable)
        if thread in plausible and not plausible.isdisjoint(others):
            return True
    return False


def _crossing(
    case: Case, variable: str, write: Footprint, read: Footprint
) -> tuple[int, int] | None:
    """A thread that reads, and another whose write it gets."""
    launch, own = case.function.once(Launch), write.offsets
    if not _may_meet(case, write, read):
        return None
    if read.reach.is_exact and set(write.reach.splits) - set(read.reach.splits):
        own = own if write.reach.is_exact else {}  # Some unknown few of the threads write.
    if "accumulates" in case.start.entry and write.reach.is_exact and launch.is_declared:
        own = {}  # What the reader added itself is only a part.
    if own == read.offsets and write.width == read.width:
        return None
    if read.spread.is_uniform and not read.reach.is_exact and _may_be_one_thread(case):
        return None
    is_in_step = _is_warp_in_step(case)
    may_be_one_warp = is_in_step and not launch.is_declared
    for reader, writers in meetings(write, read):
        if may_be_one_warp and reader >= WARP_SIZE:
            break
        if len(writers) > WARP_SIZE and read.width <= ROW and reader in own and reader in writers:
            continue
        for writer in writers:
            is_copy = write.offsets[writer] == own.get(reader)
            if (
                is_copy
                or writer == reader
                or (is_in_step and writer // WARP_SIZE == reader // WARP_SIZE)
            ):
                continue
            if {reader, writer} <= case.function.once(Regions).plausible_threads(variable):
                return reader, writer
    return None


def _may_be_one_thread(case: Case) -> bool:
    """Whether more than a bound, as in `index < count`, picks the threads that run the use."""
    decisions = case.function.once(Decisions).before(case.use.at)
    tests = [it.value for it in decisions if it.source.is_by_thread or it.source.is_murky]
    tests = [it for it in tests if not it or it.index != case.use.at]  # A spin on its own result.
    return not all(test and test.operation.name in _BOUNDS for test in tests)


def _is_warp_in_step(case: Case) -> bool:
    target = case.function.module.platform.target
    if target and target.number < _INDEPENDENT_THREADS:
        return True
    is_synchronized = case.state.age != UNCOMMITTED and "once_committed" not in case.protocol
    return is_synchronized or "by_warp" in case.start.entry or "by_warp" in case.use.entry


def _is_only_supply(case: Case, write: Region, read: Region) -> bool:
    """Whether this is the first write to the variable, and all others are still pending too."""
    starts = case.function.once(Events).of(case.protocol["start"])
    supplies = _supplies(case, write, read)
    return bool(supplies) and all(it.event.at in starts for it in supplies)


def _is_reshuffled(case: Case, write: Region, read: Region) -> bool:
    """Whether the threads take other slots to read than any of them has written."""
    regions = case.function.once(Regions)
    if _is_looked_up(case, read) != _is_looked_up(case, write):
        sources = [case.function.once(Sources).of(it.base) for it in (read, write)]
        is_spread = all(it.is_by_thread for it in sources)
        return is_spread and len(_supplies(case, write, read)) == 1
    wanted = regions.footprint(read, None)
    supplies = _supplies(case, write, read) if wanted.spread.step is not None else []
    for supply in supplies:
        given = regions.footprint(supply, None)
        if given.spread.step is None or given.spread.is_uniform:
            return False
        threads = members(given.reach.threads & wanted.reach.threads)[:WARP_SIZE]
        if len({wanted.spread.at(it) - given.spread.at(it) for it in threads}) < 2:
            return False
    return bool(supplies) and _is_only_supply(case, write, read)


def _is_histogram(case: Case, write: Region, read: Region) -> bool:
    """Whether threads add to bins that their data picks, and read the bins that they cleared."""
    if "accumulates" not in case.start.entry or not _is_looked_up(case, write):
        return False
    regions = case.function.once(Regions)
    fills = regions.of_kind("fill")[write.variable]
    if len(fills) != 2 or fills[1].event.at != write.event.at or _is_warp_in_step(case):
        return False
    cleared, wanted = (regions.footprint(it, regions.loop_of(it)) for it in (fills[0], read))
    is_exact = cleared.spread.is_exact and wanted.spread.is_exact
    return is_exact and not wanted.spread.is_uniform and cleared.words == wanted.words


def _is_looked_up(case: Case, region: Region) -> bool:
    """Whether each thread loads its index, and its own number has no other part in the address."""
    source = case.function.once(Sources).of(region.base)
    return source.is_by_thread and not source.holds_thread and not source.is_murky


def _supplies(case: Case, write: Region, read: Region) -> list[Region]:
    """The writes to a variable that may come before a read; none unless `write` is the first."""
    function = case.function
    fills, flow = function.once(Regions).of_kind("fill"), function.once(ControlFlow)
    known = fills.get(write.variable, []) if write.variable and function.is_kernel else []
    if not known or known[0].event.at != write.event.at or case.may_come_later:
        return []
    if _loops_left(case, write, read) or _is_called_before(case):
        return []
    candidates = known + [it for it in fills.get("", ()) if _names_space(it)]
    case.search.spend(len(candidates))
    return [it for it in candidates if not flow.dominates(read.event.at, it.event.at)]


def _loops_left(case: Case, write: Region, read: Region) -> bool:
    """Whether the path leaves a loop whose earlier rounds may have finished their writes."""
    regions = case.function.once(Regions)
    left = set(regions.loops_around(write)) - set(regions.loops_around(read))
    return not left.isdisjoint(case.search.remedied_loops)


def _is_called_before(case: Case) -> bool:
    flow, calls = case.function.once(ControlFlow), case.function.once(Events).of("call")
    case.search.spend(len(calls))
    return not all(flow.dominates(case.use.at, call) for call in calls)
