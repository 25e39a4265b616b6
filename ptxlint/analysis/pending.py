"""What must happen between two events: the uses that something started reaches unfinished.

A path through the control flow need not be one that a thread can take. So a path that goes round
a remedy counts only if the inputs of the kernel alone can send a thread that way.
"""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.decisions import Decision, Decisions
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.nests import Nests
from ptxlint.model.module import Function

UNCOMMITTED = -1
NO_LOOP, MANY_LOOPS = -1, -2
_OLDEST = 16  # A group that more commits than this have followed is taken to be complete.
# The steps that all the searches of one protocol in one function may take, which keeps it linear.
_STEPS, _STEPS_PER_INSTRUCTION = 50_000, 3


class Remedies(NamedTuple):
    """Instructions, by what they do to the operations that are pending."""

    commits: set[int]  # It closes a group of them.
    waits: dict[int, int]  # It completes all but this many of the latest groups.
    ends: set[int]  # It completes them all.


class State(NamedTuple):
    """How one operation stands at some point of a path."""

    age: int = UNCOMMITTED  # How many groups were committed after its own.
    lap: int = NO_LOOP  # The loop around the start that the path has gone round, once.
    until: int = -1  # The block where the path rejoins one that held a remedy.
    evasion: Decision | None = None  # A free choice by which it went round a remedy.
    wait: int = -1  # The last wait that did not complete it.
    prologue: int = NO_LOOP  # The loop, now run to its end, in whose first round it started.


class _Counted(NamedTuple):
    """A commit that a loop runs a known number of times, more than once."""

    commit: int
    test: int
    rounds: int
    is_only_remedy: bool


class Search:
    def __init__(self, function: Function, remedies: Remedies, uses: Iterable[int]) -> None:
        self._function = function
        self._flow = function.once(ControlFlow)
        self._listing = function.once(Listing)
        self._remedies = remedies
        self._uses = set(uses)
        self.remedies = {*remedies.commits, *remedies.waits, *remedies.ends}
        self._events = sorted(self._uses | self.remedies)
        self._oldest = min(max(remedies.waits.values(), default=0), _OLDEST)
        self._steps_left = _STEPS + _STEPS_PER_INSTRUCTION * len(function.shapes)

    @property
    def has_remedies(self) -> bool:
        return bool(self.remedies)

    @cached_property
    def remedied_loops(self) -> set[int]:
        nests, block_of = self._function.once(Nests), self._flow.block_of
        return {loop for it in self.remedies for loop in nests.around(block_of(it))}

    def stretch(self, index: int) -> tuple[int, int]:
        """What is equal for instructions that neither a branch nor a remedy separates."""
        return self._flow.block_of(max(index, 0)), bisect_left(self._sorted_remedies, index)

    def spend(self, steps: int) -> bool:
        self._steps_left -= steps
        return self._steps_left > 0

    def is_remedied_aside(self, start: int) -> bool:
        """Whether threads that branch away from the start, and stay in the loop, meet a remedy."""
        ways = self._decisions.ways(self._flow.block_of(start))
        sides = self._sides_to_any
        return any(
            sides.get(branch, set()) - {side} and not self._nests.is_test(branch)
            for side, branch in ways
        )

    def arrivals(self, start: int) -> Iterator[tuple[int, State]]:
        """The uses that what starts at an instruction reaches unfinished, the nearest first.

        The use `len(function.shapes)` is the function's end.
        """
        first = self._flow.block_of(max(start, 0))
        if first in self._flow.reachable:
            yield from self._walk(start, first, start + 1, State())
            for block, state in self._after_prologue(start):
                yield from self._walk(start, block, self._flow.starts[block], state)

    def _after_prologue(self, start: int) -> Iterator[tuple[int, State]]:
        """Where a loop that only commits ends, and how old its first round's operation is then."""
        flow, loop = self._flow, next(iter(self._loops_around(start)), NO_LOOP)
        counted = self._counted.get(loop)
        if counted is None or not counted.is_only_remedy:
            return
        age = UNCOMMITTED + counted.rounds - flow.dominates(counted.commit, start)
        block = flow.block_of(counted.test)
        for side in set(flow.successors[block]) - {flow.exit}:
            is_common = not self._decisions.of_branch(side, block).source.is_by_thread
            if is_common and self._nests.left(block, side) == loop:
                yield side, State(min(age, self._oldest), prologue=loop)

    def _walk(
        self, start: int, block: int, position: int, entered: State
    ) -> Iterator[tuple[int, State]]:
        flow, events = self._flow, self._events
        queue = deque([(block, position, entered)])
        seen: set[object] = set()
        while queue and self.spend(1):
            block, position, entered = queue.popleft()
            state: State | None = entered
            stop = flow.starts[block + 1]
            for place in range(bisect_left(events, position), bisect_left(events, stop)):
                if state is None or not self.spend(1):
                    break
                if events[place] in self._uses:
                    yield events[place], state
                state = self._after(start, events[place], state)
            for side, after in self._steps(start, block, state) if state else ():
                # Going round further loops shows nothing new unless it ages the operation.
                key = (side, after.age, max(after.lap, NO_LOOP), after.until, after.evasion)
                if key not in seen:
                    seen.add(key)
                    queue.append((side, flow.starts[side], after))

    def aside(self, start: int) -> Iterator[tuple[int, State]]:
        """The uses in the threads that branch away from the start, if neither way has a remedy."""
        decisions, block_of = self._decisions, self._flow.block_of
        forks = {
            branch: side
            for side, branch in decisions.ways(block_of(start))
            if branch not in self._sides_to_any
            and decisions.of_branch(side, branch).source.is_by_thread
            and not list(self._nests.around(branch))
        }
        for use in sorted(self._uses) if forks and self.spend(len(self._uses)) else ():
            if any(forks.get(it, side) != side for side, it in decisions.ways(block_of(use))):
                yield use, State()

    def _after(self, start: int, index: int, state: State) -> State | None:
        if index not in self.remedies:
            return state
        if state.evasion is None and self._listing.is_guarded(index):
            skip = self._decisions.of_guard(index, False)
            if self.is_free(skip, start):
                return state._replace(evasion=skip)
        commits, waits, _ = self._remedies
        if index in commits:
            return state._replace(age=min(state.age + 1, self._oldest))
        if index in waits:
            is_complete = state.age >= min(waits[index], _OLDEST)
            return None if is_complete else state._replace(wait=index)
        return None

    def _steps(self, start: int, block: int, state: State) -> Iterator[tuple[int, State]]:
        successors = self._flow.successors[block]
        for side in successors:
            if side == self._flow.exit:
                continue
            after = self._choose(start, block, side, state) if len(successors) > 1 else state
            if after is None or side == after.until:
                continue
            if side in self._nests.latches and self._flow.is_back_edge(block, side):
                is_first = after.lap == NO_LOOP and side in self._loops_around(start)
                after = after._replace(lap=side if is_first else MANY_LOOPS)
            yield side, after

    def _choose(self, start: int, block: int, side: int, state: State) -> State | None:
        """The state after one side of a branch; None if a thread may well not go that way."""
        loop = self._nests.left(block, side)
        if state.prologue != NO_LOOP and loop in self.remedied_loops:
            return None  # The groups of this further loop were not counted.
        if loop is not None and loop in self._loops_around(start):
            # A pipeline starts nothing new in its last rounds.
            may_idle = loop in self._decisions.skipping_loops(start)
            return None if may_idle and self.has_remedies else state
        if loop is not None and (counted := self._counted.get(loop)):
            # The path has been through one round, but a thread runs them all.
            age = min(state.age + counted.rounds - 1, self._oldest)
            return state._replace(age=age) if self._is_passed(counted, block) else None
        sides = self._sides_to_commit if state.age == UNCOMMITTED else self._sides_to_any
        if not sides.get(block, set()) - {side}:
            return state
        decision = self._decisions.of_branch(side, block)
        if (
            state.evasion is None
            and block not in self._before_loops
            and self.is_free(decision, start)
        ):
            return state._replace(evasion=decision)
        if decision.source.loops:
            return state if decision.is_loop_test and loop is None else None
        return state._replace(until=self._flow.post_dominators.parent[block])

    def _is_passed(self, counted: _Counted, block: int) -> bool:
        """Whether all that a loop did to an operation before this way out was to age it."""
        return counted.is_only_remedy and self._flow.dominates(
            counted.commit, self._flow.last(block)
        )

    def is_free(self, decision: Decision, start: int) -> bool:
        """Whether the kernel's inputs can decide so, whatever led to the start."""
        source = decision.source
        if source.is_murky and not self._function.module.is_compiled:
            from ptxlint.analysis.flags import relayed_source

            source = relayed_source(self._function, decision)
        if not source.inputs or source.is_murky:
            return False
        is_repeated = source.loops or decision.is_loop_test
        if is_repeated and not self._decisions.is_by_fresh_data(decision):
            return False
        earlier = [it.source for it in self._decisions.before(start)]
        return not any(source.meets(it) or decision.source.meets(it) for it in earlier)

    def _loops_around(self, index: int) -> Iterable[int]:
        return self._nests.around(self._flow.block_of(index)) if index >= 0 else ()

    def _sides_to(self, remedies: Iterable[int]) -> dict[int, set[int]]:
        """For each branching block, the successors that lead to a remedy that is still to come."""
        flow = self._flow
        sides: dict[int, set[int]] = {}
        pending = list({flow.block_of(index) for index in remedies})
        while pending:
            block = pending.pop()
            for side, branch in flow.controllers(block):
                if not flow.dominators.dominates(block, branch):
                    pending += [] if branch in sides else [branch]
                    sides.setdefault(branch, set()).add(side)
        return sides

    @cached_property
    def _counted(self) -> dict[int, _Counted]:
        """By loop. Only a wait that leaves groups pending makes their number matter."""
        if not self._oldest or not self.remedied_loops:
            return {}
        from ptxlint.analysis.loops import Loops

        loops, found = self._function.once(Loops), {}
        remedies = Counter(loop for it in self.remedies for loop in self._loops_around(it))
        for commit in sorted(self._remedies.commits):
            for loop in islice(self._loops_around(commit), 1):
                test, rounds = loops.test_of(commit), loops.count(commit, _OLDEST + 2)
                if test is not None and rounds and rounds > 1:
                    found[loop] = _Counted(commit, test, rounds, remedies[loop] == 1)
        return found

    @cached_property
    def _sides_to_commit(self) -> dict[int, set[int]]:
        return self._sides_to(self._remedies.commits | self._remedies.ends)

    @cached_property
    def _sides_to_any(self) -> dict[int, set[int]]:
        return self._sides_to(self.remedies)

    @cached_property
    def _before_loops(self) -> dict[int, set[int]]:
        """The branches that can skip a loop with a remedy. Its count may never be zero."""
        return self._sides_to([it for it in self.remedies if list(self._loops_around(it))])

    @cached_property
    def _sorted_remedies(self) -> list[int]:
        return sorted(self.remedies)

    @cached_property
    def _nests(self) -> Nests:
        return self._function.once(Nests)

    @cached_property
    def _decisions(self) -> Decisions:
        return self._function.once(Decisions)
