"""Conflicts over what a thread or a warp owns. Each gives words for the message, or None."""

from math import prod

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.decisions import Decisions
from ptxlint.analysis.definitions import Definitions
from ptxlint.analysis.events import Events
from ptxlint.analysis.formulas import Formulas
from ptxlint.analysis.launch import members
from ptxlint.analysis.listing import Listing, written_name
from ptxlint.analysis.pending import NO_LOOP
from ptxlint.checks.protocols._case import Case
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

_REGISTER_FILE = 65536
_REGISTER_STEP = 8
_WARPGROUP = 4 * WARP_SIZE


def always(case: Case) -> str | None:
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
    return always(case) if case.state.until < 0 else None


def never_ended(case: Case) -> str | None:
    """Nothing in the kernel ends what was started."""
    is_whole = case.function.is_kernel and not case.search.has_remedies
    return "" if is_whole else None


def leaves_out(case: Case) -> str | None:
    """Some thread runs the start, but nothing that could end it."""
    from ptxlint.analysis.divergence import Divergence

    function = case.function
    if not function.is_kernel or not function.once(Decisions).before(case.use.at):
        return None
    divergence = function.once(Divergence)
    reach, ends = divergence.at(case.start.at), case.search.remedies
    if not reach.is_exact or not case.search.spend(len(ends)):
        return None
    threads = reach.threads if divergence.launch.is_required else reach.threads % (1 << WARP_SIZE)
    for end in ends:
        threads &= ~divergence.at(end).threads
    return f"thread {members(threads)[0]}" if threads else None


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


def shares_register(case: Case) -> str | None:
    function = case.function
    listing, events = function.once(Listing), function.once(Events)
    owner, other = sorted([case.start, case.use], key=lambda event: "touches" in event.entry)
    is_copy = function.module.session.once(Formulas).main(listing.shapes[other.at]) == "copy"
    if is_copy and function.module.is_compiled:
        return None  # It is left over from the compiler's SSA form, and ptxas removes it.
    written = listing.writes(other.at)
    updated, held = events.registers(owner, "updates"), events.registers(owner, "holds")
    names = [it for it in listing.reads(other.at) + written if it in updated]
    names += [it for it in written if it in held]
    return written_name(names[0]) if names and case.is_in_one_thread else None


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


def wrong_direction(case: Case) -> str | None:
    function = case.function
    is_raised = "inc" in function.once(Listing).shapes[case.use.at].match.written
    before = _count(function, case.start.at) if case.start.at >= 0 else _first_count(function)
    after = _count(function, case.use.at)
    if before is None or before == after or (after > before) == is_raised:
        return None
    is_next = case.is_in_one_thread and not _may_change_between(case)
    return f"from {before} registers to {after}" if is_next else None


def _may_change_between(case: Case) -> bool:
    """Whether the threads of the use may run one of the guarded ends that the search has passed."""
    from ptxlint.analysis.divergence import Divergence

    function, start, use = case.function, case.start.at, case.use.at
    flow, divergence = function.once(ControlFlow), function.once(Divergence)
    passed = function.once(Events).of(case.protocol["end"]).keys() - case.search.remedies
    if not case.search.spend(len(passed)):
        return True
    if start >= 0 and case.state.lap == NO_LOOP:
        passed = {it for it in passed if not flow.dominates(it, start)}
    between = [it for it in passed if not flow.dominates(use, it)]
    return any(divergence.at(it).threads & divergence.at(use).threads for it in between)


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


def _count(function: Function, index: int) -> int:
    listing = function.once(Listing)
    return listing.integer(index, listing.shapes[index].statement.operands[0])


def _first_count(function: Function) -> int | None:
    """What `.maxnreg` says, unless the block is too large for each thread to have that many.

    Without it, ptxas takes what the launch bounds allow, up to the most that the kernel asks for.
    """

    def number(name: str) -> int:
        directive = function.directive(name)
        return prod([int(it.value) for it in directive.arguments]) if directive else 0

    threads, blocks = max(number("reqntid"), number("maxntid")), number("minnctapersm")
    if given := number("maxnreg"):
        fits = given * threads * max(blocks, 1) <= _REGISTER_FILE
        return _round_up(given, _REGISTER_STEP) if fits else None
    if not (threads and blocks):
        return None
    allowed = _REGISTER_FILE // _round_up(_round_up(threads, WARP_SIZE) * blocks, _WARPGROUP)
    asked = max(_count(function, it) for it in function.once(Events).of("setmaxnreg"))
    return min(allowed - allowed % _REGISTER_STEP, asked)


def _round_up(number: int, step: int) -> int:
    return number + -number % step
