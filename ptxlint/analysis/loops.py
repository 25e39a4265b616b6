"""The values that a loop with a known count goes through, in the first thread of a block."""

from collections.abc import Iterator
from itertools import islice

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.definitions import Merge
from ptxlint.analysis.divergence import Divergence
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.threads import Threads
from ptxlint.analysis.values import Value, Values
from ptxlint.model.module import Function

_STEPS = 50_000  # For all the loops of a function together.
_DEEPEST = 16  # Of one expression.


class _NotKnownError(Exception):
    pass


class Loops:
    def __init__(self, function: Function) -> None:
        self._flow = function.once(ControlFlow)
        self._listing = function.once(Listing)
        self._values = function.once(Values)
        self._threads = function.once(Threads)
        self._divergence = function.once(Divergence)
        self._steps_left = _STEPS

    @property
    def is_spent(self) -> bool:
        """Whether it has done all the work that one function may cost, and knows no more."""
        return self._steps_left < 0

    def test_of(self, index: int) -> int | None:
        """The only way out of a loop in which the first thread runs this in each round."""
        flow = self._flow
        tests = [it for _, it in flow.controllers(flow.block_of(index)) if self._repeats(it)]
        if len(tests) != 1 or len(flow.successors[tests[0]]) != 2:
            return None
        if self._listing.is_guarded(index) or self._threads.launch.is_guessed:
            return None
        test, reach = flow.last(tests[0]), self._divergence.at(index)
        is_known = all(split.is_exact or split.at == test for split in reach.splits)
        return test if is_known and reach.threads & 1 else None

    def series(self, value: Value, index: int, test: int) -> Iterator[int]:
        """What an operand holds each time that it is read, for as long as that is known."""
        flow, guard = self._flow, self._values.guard(test)
        block = flow.block_of(test)
        again = next(side for side, branch in flow.controllers(block) if branch == block)
        comes_first = flow.dominates(index, test)
        try:
            state = self._start([value, guard] if guard else [value], block)
            while guard and state:
                goes_on = flow.successors[block][not self._evaluate(guard, state)] == again
                if goes_on or comes_first:
                    yield self._evaluate(value, state)
                state = self._advance(state) if goes_on else {}
        except _NotKnownError:
            return

    def count(self, index: int, most: int) -> int | None:
        """How often the loop around an instruction runs it, up to `most`; None if not known."""
        test = self.test_of(index)
        guard = None if test is None else self._values.guard(test)
        if test is None or guard is None:
            return None
        count = len(list(islice(self.series(guard, index, test), most)))
        return count if count and not self.is_spent else None

    def opening(self, value: Value, index: int, test: int) -> list[int]:
        """What an operand holds in the first two rounds. A loop of unknown count may run twice."""
        if counted := list(islice(self.series(value, index, test), 2)):
            return counted
        try:
            state = self._start([value], self._flow.block_of(test))
            return [self._evaluate(value, it) for it in (state, self._advance(state)) if it]
        except _NotKnownError:
            return []

    def _advance(self, state: dict[Value, int]) -> dict[Value, int]:
        return {merge: self._evaluate(self._inputs(merge)[1], state) for merge in state}

    def _repeats(self, block: int) -> bool:
        return any(branch == block for _, branch in self._flow.controllers(block))

    def _start(self, roots: list[Value], test: int) -> dict[Value, int]:
        """The first values of the registers that these depend on and that the loop changes."""
        state: dict[Value, int] = {}
        seen = set(roots)
        while roots:
            value = roots.pop()
            self._spend()
            if self._threads.of(value).is_exact:
                continue
            inputs = self._values.inputs(value)
            if isinstance(value.source, Merge):
                if [it for _, it in self._flow.controllers(value.source.block)].count(test) != 1:
                    raise _NotKnownError
                first, *inputs = self._inputs(value)
                state[value] = self._evaluate(first, {})
            elif not value.operation.is_arithmetic:
                raise _NotKnownError
            roots += [it for it in inputs if it not in seen]
            seen.update(inputs)
        return state

    def _inputs(self, merge: Value) -> list[Value]:
        """What comes into the head of a loop from before it, and from its last round."""
        assert isinstance(merge.source, Merge)
        block, inputs = merge.source.block, self._values.inputs(merge)
        is_back = [self._flow.is_back_edge(it, block) for it in self._flow.predecessors[block]]
        if len(inputs) != 2 or sorted(is_back) != [False, True]:
            raise _NotKnownError
        return inputs[::-1] if is_back[0] else inputs

    def _evaluate(self, value: Value, state: dict[Value, int], depth: int = 0) -> int:
        self._spend()
        if value in state:
            return state[value]
        if (known := self._threads.of(value)).is_exact:
            return known.table[0]
        if depth > _DEEPEST or not value.operation.is_arithmetic:
            raise _NotKnownError
        inputs = self._values.inputs(value)
        return value.operation.apply(*[self._evaluate(it, state, depth + 1) for it in inputs])

    def _spend(self) -> None:
        self._steps_left -= 1
        if self.is_spent:
            raise _NotKnownError
