"""Whether two conditions may be tied together by an instruction that no formula describes.

A run on sample inputs draws such a result at random. So it may find a ballot empty in a thread that
has just voted for it, and take a path that no real thread can.
"""

from itertools import combinations, product

from ptxlint.analysis.decisions import Decision, Decisions
from ptxlint.analysis.formulas import LOAD
from ptxlint.analysis.sources import Sources
from ptxlint.analysis.values import Value, Values
from ptxlint.model.module import Function

_MOST_INSTRUCTIONS = 8
_MOST_VALUES = 64  # Behind one condition.


class Guesses:
    def __init__(self, function: Function) -> None:
        self._values = function.once(Values)
        self._sources = function.once(Sources)
        self._decisions = function.once(Decisions)
        self._behind: dict[Value | None, set[Value]] = {None: set()}
        self._tied: dict[tuple[int, int], bool] = {}

    def may_tie(self, indices: list[int]) -> bool:
        """Whether a guess may hide that one of these instructions runs whenever another does."""
        return any(self._are_tied(*it) for it in combinations(indices[:_MOST_INSTRUCTIONS], 2))

    def _are_tied(self, first: int, second: int) -> bool:
        if (first, second) not in self._tied:
            pairs = product(*self._decisions.unshared(first, second))
            self._tied[first, second] = any(
                _are_related(a, b) and self._guessed(a.value) != self._guessed(b.value)
                for a, b in pairs
            )
        return self._tied[first, second]

    def _guessed(self, condition: Value | None) -> set[Value]:
        """The nearest results behind a condition that are drawn, though they are not inputs."""
        if condition and condition not in self._behind:
            guessed = self._behind[condition] = set()
            pending = [condition]
            for value in pending:
                if value.operation is LOAD:
                    guessed.update([value] if self._sources.of(value).is_murky else ())
                elif value.is_unmodelled:
                    guessed.add(value)
                elif len(pending) < _MOST_VALUES:
                    pending += [it for it in self._values.inputs(value) if it not in pending]
        return self._behind[condition]


def _are_related(first: Decision, second: Decision) -> bool:
    ours, theirs = first.source, second.source
    is_by_thread = ours.holds_thread and theirs.holds_thread
    return is_by_thread or ours.is_murky or theirs.is_murky or ours.meets(theirs)
