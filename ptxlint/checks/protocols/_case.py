"""A use that an unfinished operation reaches, and what is known of the way there."""

from itertools import product
from typing import Any, NamedTuple

from ptxlint.analysis.decisions import Decisions
from ptxlint.analysis.events import Event
from ptxlint.analysis.pending import NO_LOOP, Search, State
from ptxlint.analysis.sources import Sources
from ptxlint.analysis.values import Value
from ptxlint.model.module import Function


class Case(NamedTuple):
    function: Function
    protocol: dict[str, Any]
    search: Search
    start: Event
    use: Event
    state: State

    def may_exclude(self, *, is_per_thread: bool) -> bool:
        """Whether the conditions of the start and of the use may never hold together.

        Across threads, it does not matter that one thread cannot meet both.
        """
        ours, theirs = self.function.once(Decisions).unshared(self.start.at, self.use.at)
        if evasion := self.state.evasion:
            ours = [*ours, evasion]
            theirs = [it for it in theirs if it != evasion]
        sources = [it.source for it in ours if is_per_thread or not it.source.is_by_thread]
        others = [it.source for it in theirs if not it.is_loop_test]
        pairs = product(sources, others)
        return any(a.is_by_thread == b.is_by_thread and a.meets(b) for a, b in pairs)

    def has_moved(self, pointer: Value) -> bool:
        """Whether a pointer may hold another address at the use than at the start."""
        source = self.function.once(Sources).of(pointer)
        return self.state.lap != NO_LOOP and bool(source.loops)

    @property
    def may_come_later(self) -> bool:
        """Whether the use may sit out the rounds in which the operation is pending."""
        decisions = self.function.once(Decisions)
        return self.search.has_remedies and bool(decisions.skipping_loops(self.use.at))

    @property
    def is_in_one_thread(self) -> bool:
        """Whether there is evidence that one thread runs both the start and the use."""
        from ptxlint.analysis.divergence import Divergence

        if self.may_come_later or self.may_exclude(is_per_thread=True):
            return False
        sides = self.function.once(Decisions).unshared(self.start.at, self.use.at)
        if not all(any(it.source.is_by_thread for it in side) for side in sides):
            return True
        first, second = map(self.function.once(Divergence).at, (self.start.at, self.use.at))
        return first.is_exact and second.is_exact and bool(first.threads & second.threads)
