"""The conditions under which an instruction runs, and whether two sets of them go together."""

from typing import NamedTuple

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.formulas import LOAD
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.nests import Nests
from ptxlint.analysis.sources import NOTHING, Source, Sources
from ptxlint.analysis.values import Value, Values
from ptxlint.model.module import Function

_NEAREST = 24  # How many of the branches before a block are kept.


class Decision(NamedTuple):
    value: Value | None  # The predicate, without any `!`; None for a jump table.
    outcome: bool
    source: Source
    is_loop_test: bool


class Decisions:
    def __init__(self, function: Function) -> None:
        self._flow = function.once(ControlFlow)
        self._listing = function.once(Listing)
        self._values = function.once(Values)
        self._sources = function.once(Sources)
        self._nests = function.once(Nests)
        self._ways: dict[int, list[tuple[int, int]]] = {}
        self._decisions: dict[int, list[Decision]] = {}
        self._skipping: dict[int, frozenset[int]] = {}

    def ways(self, block: int) -> list[tuple[int, int]]:
        """The choices that lead to a block, the nearest first, as (successor, branching block)."""
        if block not in self._ways:
            ways = self._flow.controllers(block)[:_NEAREST]
            for _, branch in ways:
                further = self._flow.controllers(branch)[: _NEAREST - len(ways)]
                ways += [it for it in further if it not in ways]
            self._ways[block] = ways
        return self._ways[block]

    def before(self, index: int) -> list[Decision]:
        """What decides whether an instruction runs: its guard, and the branches before it."""
        if index < 0:
            return []
        is_guarded = index < len(self._listing.shapes) and self._listing.is_guarded(index)
        block = self._flow.block_of(index)
        if block not in self._decisions:
            self._decisions[block] = [self.of_branch(*way) for way in self.ways(block)]
        guards = [self.of_guard(index, True)] if is_guarded else []
        return guards + self._decisions[block]

    def required(self, index: int) -> list[Decision]:
        """Those of the decisions before an instruction that no path to it can go round."""
        flow, block = self._flow, self._flow.block_of(index)
        guards = [self.of_guard(index, True)] if self._listing.is_guarded(index) else []
        return guards + [
            self.of_branch(side, branch)
            for side, branch in self.ways(block)
            if flow.dominators.dominates(side, block) and flow.dominators.parent[side] == branch
        ]

    def of_branch(self, side: int, block: int) -> Decision:
        is_taken = side != self._flow.successors[block][-1]
        return self._decision(self._flow.last(block), is_taken, self._nests.is_test(block))

    def of_guard(self, index: int, outcome: bool) -> Decision:
        return self._decision(index, outcome, False)

    def is_by_fresh_data(self, decision: Decision) -> bool:
        """Whether it tests what each round of a loop loads from another place."""
        tested = self._values.inputs(decision.value) if decision.value else []
        return any(it.operation is LOAD and self._sources.of(it).loops for it in tested)

    def skipping_loops(self, index: int) -> frozenset[int]:
        """The loops in some of whose rounds an instruction may not run."""
        if index not in self._skipping:
            loops = [it.source.loops for it in self.before(index) if not it.is_loop_test]
            self._skipping[index] = frozenset().union(*loops)
        return self._skipping[index]

    def unshared(self, first: int, second: int) -> tuple[list[Decision], list[Decision]]:
        """The conditions of each of two instructions that the other does not have."""
        ours, theirs = self.before(first), self.before(second)
        return [it for it in ours if it not in theirs], [it for it in theirs if it not in ours]

    def _decision(self, index: int, outcome: bool, is_loop_test: bool) -> Decision:
        value = self._values.guard(index)
        if value is None:
            return Decision(None, outcome, NOTHING._replace(is_murky=True), is_loop_test)
        source = self._sources.of(value)
        if value.operation.name == "not":
            value, outcome = self._values.inputs(value)[0], not outcome
        return Decision(value, outcome, source, is_loop_test)
