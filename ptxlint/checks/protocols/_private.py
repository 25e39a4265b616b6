"""Conflicts over what a thread or a warp owns. Each gives words for the message, or None."""

from math import prod

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.decisions import Decisions
from ptxlint.analysis.definitions import Definitions
from ptxlint.analysis.events import Events
from ptxlint.analysis.formulas import Formulas
from ptxlint.analysis.listing import Listing, written_name
from ptxlint.checks.protocols._case import Case
from ptxlint.model.module import Function

_REGISTER_FILE = 65536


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
    if not first.overlaps(second) or case.has_moved(first.base) or _is_consumed(case):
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
    return f"from {before} registers to {after}" if case.is_in_one_thread else None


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
    """What `.maxnreg` says, unless the block is too large for each thread to have that many."""

    def number(name: str) -> int:
        directive = function.directive(name)
        return prod([int(it.value) for it in directive.arguments]) if directive else 1

    threads = max(number("reqntid"), number("maxntid")) * number("minnctapersm")
    is_known = function.directive("maxnreg") and number("maxnreg") * threads <= _REGISTER_FILE
    return -(-number("maxnreg") // 8) * 8 if is_known else None
