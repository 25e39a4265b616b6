"""Conflicts over tensor memory. Each gives words for the message, or None."""

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.decisions import Decisions
from ptxlint.analysis.definitions import Definitions
from ptxlint.analysis.events import Events
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.pending import NO_LOOP
from ptxlint.checks.protocols._case import Case


def shares_column(case: Case) -> str | None:
    from ptxlint.analysis.columns import columns_of

    function = case.function
    first, second = columns_of(function, case.start), columns_of(function, case.use)
    if not first.overlaps(second) or not (first.base is second.base or _is_reloaded(case)):
        return None
    if case.has_moved(first.base) or _is_consumed(case):
        return None
    if "by_any_thread" in case.protocol:
        return None if case.may_come_later or case.may_exclude(is_per_thread=False) else ""
    return "" if case.is_in_one_thread else None


def unreleased(case: Case) -> str | None:
    """Threads that leave early by their number may be those that have nothing to release."""
    function, search, use = case.function, case.search, case.use.at
    if (
        search.has_remedies
        and use < len(function.shapes)
        and function.once(Listing).is_guarded(use)
    ):
        guard = function.once(Decisions).before(use)[0]
        if not search.is_free(guard, case.start.at):
            return None
    return "" if case.state.until < 0 and case.is_in_one_thread else None


def frees_part(case: Case) -> str | None:
    """The only release in the kernel runs once, and names fewer columns than were allocated."""
    from ptxlint.analysis.numbers import Numbers

    function = case.function
    if not function.is_kernel or len(case.search.remedies) > 1 or case.search.remedied_loops:
        return None
    taken, freed = (
        function.once(Numbers).constant(it.at, "nCols") for it in (case.start, case.use)
    )
    is_alone = len(function.once(Events).of(case.protocol["start"])) == 1
    return f"{freed} of the {taken}" if is_alone and taken and freed and freed < taken else None


def piles_up(case: Case) -> str | None:
    """A loop allocates in each round, and all the releases together cannot free two rounds."""
    from ptxlint.analysis.numbers import Numbers

    function, search, start = case.function, case.search, case.start.at
    if case.use.at != start or not function.is_kernel or search.remedied_loops:
        return None
    conditions = [it.source for it in function.once(Decisions).before(start) if not it.is_loop_test]
    if any(it.loops or it.is_murky for it in conditions) or function.once(Events).of("call"):
        return None
    if _runs_once(case) or not search.spend(len(search.remedies)):
        return None
    numbers = function.once(Numbers)
    taken = numbers.constant(start, "nCols")
    freed = [numbers.constant(it, "nCols") for it in search.remedies]
    return "" if taken and all(freed) and sum(filter(None, freed)) < 2 * taken else None


def uses_freed(case: Case) -> str | None:
    """The thread that frees the columns goes on to use them."""
    decisions, state = case.function.once(Decisions), case.state
    if state.evasion or decisions.skipping_loops(case.start.at):
        return None
    if state.lap != NO_LOOP and (case.search.remedied_loops or _runs_once(case)):
        return None
    ours, theirs = decisions.unshared(case.start.at, case.use.at)
    sources = [it.source for it in ours + theirs]
    if ours and theirs and not all(it.is_by_thread and not it.is_murky for it in sources):
        return None
    return shares_column(case)


def _runs_once(case: Case) -> bool:
    from ptxlint.analysis.loops import Loops

    return case.function.once(Loops).count(case.start.at, 2) == 1


def _is_reloaded(case: Case) -> bool:
    """Whether both load their address from a slot that only one allocation fills."""
    from ptxlint.analysis.columns import slot_of

    function = case.function
    slot = None if function.module.is_compiled else slot_of(function, case.start)
    if slot is None or slot != slot_of(function, case.use):
        return False
    allocations = function.once(Events).of("tensor-alloc").values()
    case.search.spend(len(allocations))
    return [slot_of(function, it) for it in allocations].count(slot) == 1


def _is_consumed(case: Case) -> bool:
    """CUTLASS takes a load to be over once its result has been used, and skips the wait."""
    function, start = case.function, case.start.at
    if not function.module.is_compiled:
        return False
    readers, flow = function.once(Definitions).readers, function.once(ControlFlow)
    users = [it for name in function.once(Listing).writes(start) for it in readers.get(name, ())]
    return any(
        flow.dominates(start, it) and not flow.dominates(case.use.at + 1, it) for it in users
    )
