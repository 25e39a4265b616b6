"""Conflicts over which threads run the events. Each gives words for the message, or None."""

from ptxlint.analysis.decisions import Decisions
from ptxlint.analysis.launch import members
from ptxlint.checks.protocols._case import Case
from ptxlint.syntax.constants import WARP_SIZE


def always(case: Case) -> str | None:
    return "" if case.is_in_one_thread else None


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
