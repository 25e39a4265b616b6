"""A closer look at a split, which costs too much to take at each branch."""

from ptxlint.analysis.divergence import Divergence, Split
from ptxlint.analysis.launch import members
from ptxlint.analysis.threads import Threads
from ptxlint.analysis.values import Value, Values
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

_MOST_TERMS = 32  # How many of the values behind a condition are searched.


def can_part(function: Function, index: int, split: Split, groups: list[int]) -> bool:
    """Whether some input parts one of these sets of threads on their way to an instruction."""
    condition = function.once(Divergence).condition(split.at)
    groups = [it & split.among for it in groups]
    if not any(condition.differs_among(members(it)) for it in groups):
        return False
    guard = function.once(Values).guard(split.at)
    if split.is_exact or guard is None:
        return True
    from ptxlint.analysis.samples import Samples

    given = _related_conditions(function, index, split)
    return function.once(Samples).can_part(guard, groups, given)


def can_cut_warp(function: Function, index: int, split: Split) -> bool:
    divergence = function.once(Divergence)
    if _shows_shorter_rows(function, split):
        return False
    warps = [it for it in divergence.launch.warps if it & divergence.at(index).threads]
    return can_part(function, index, split, warps) and (
        split.is_exact or not _spares_warps(function, split)
    )


def _related_conditions(function: Function, index: int, split: Split) -> dict[Value, bool]:
    """What must hold for a thread to come, if more than the split tests the split's inputs.

    `if (i < n)` cuts no warp that also passes `if (n % 32 == 0)`.
    """
    from ptxlint.analysis.decisions import Decisions

    decisions = function.once(Decisions)
    own = decisions.of_guard(split.at, True)
    related = {
        it.value: it.outcome
        for it in decisions.required(index)
        if it.value and not it.is_loop_test and not it.source.inputs.isdisjoint(own.source.inputs)
    }
    return related if related.keys() - {own.value} else {}


def _shows_shorter_rows(function: Function, split: Split) -> bool:
    """Whether a condition numbers the threads as if the block had another shape than guessed."""
    values, threads = function.once(Values), function.once(Threads)
    guard = values.guard(split.at)
    terms = [guard] if guard and not threads.launch.knows_lanes else []
    for term in terms:
        spread = threads.of(term)
        if spread.step is not None and threads.launch.shorter_row(spread.table):
            return True
        terms += values.inputs(term) if len(terms) < _MOST_TERMS else []
    return False


def _spares_warps(function: Function, split: Split) -> bool:
    """Whether a split compares with a loop's counter, which falls between warps in each round."""
    from ptxlint.analysis.loops import Loops

    values, threads, loops = function.once(Values), function.once(Threads), function.once(Loops)
    condition = values.guard(split.at)
    if condition and condition.operation.name == "not":
        condition = values.inputs(condition)[0]
    if condition is None or condition.operation.name not in ("lt", "ge"):
        return False
    own, bound = values.inputs(condition)
    numbers = threads.of(own)
    is_thread = numbers.is_exact and numbers.table == list(range(threads.launch.size))
    test = loops.test_of(condition.index) if is_thread else None
    bounds = [] if test is None else list(loops.series(bound, condition.index, test))
    return (bool(bounds) or loops.is_spent) and not any(it % WARP_SIZE for it in bounds)
