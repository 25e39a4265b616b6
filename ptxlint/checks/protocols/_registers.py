"""Conflicts over registers and their number. Each gives words for the message, or None."""

from math import prod

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.events import Events
from ptxlint.analysis.formulas import Formulas
from ptxlint.analysis.listing import Listing, written_name
from ptxlint.analysis.pending import NO_LOOP
from ptxlint.checks.protocols._case import Case
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

_REGISTER_FILE = 65536
_REGISTER_STEP = 8
_WARPGROUP = 4 * WARP_SIZE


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
