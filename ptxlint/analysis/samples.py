"""Tests, on sample inputs, whether a condition can really set some threads apart.

`lane < n` can, but not if `n` was rounded up to whole warps. There are too many ways to round for
a rule on each, and in all of them the samples of `n` come out a multiple of 32 apart.
"""

from collections.abc import Iterator
from math import gcd
from operator import sub
from random import Random

from ptxlint.analysis.arithmetic import COMPARISONS
from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.definitions import Merge
from ptxlint.analysis.formulas import CONVERSIONS, LOAD, PURE
from ptxlint.analysis.launch import members
from ptxlint.analysis.spreads import comparison_labels, side_by_side
from ptxlint.analysis.threads import Threads
from ptxlint.analysis.values import GUARDED, INITIAL, SELECT, SPECIAL, Value, Values
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

_SAMPLES = 12
_TRIES = 64  # To find one sample that suits several conditions.
_ROUNDS = 3  # Each sample takes one of the first rounds of the loops.
_INPUT_BITS = (2, 5, 8, 12, 16)
_DATA_BITS = (*_INPUT_BITS, 32, 64)
_SPECIAL_BITS = (0, 0, 2, 8)  # A bounds check is most often met in the first block.
_DEEPEST = 40  # A value further from the condition than this counts as an input.
_STEPS = 30_000  # For all the conditions of a function together.

Column = list[int]  # A number for each thread, or one for all.


class Samples:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._steps_left = _STEPS
        self._answers: dict[object, bool] = {}

    def can_part(self, condition: Value, groups: list[int], given: dict[Value, bool]) -> bool:
        """Whether some input makes a condition differ within one of these sets of threads.

        Some thread of that set must also have the `given` outcomes of other conditions.
        """
        key = (condition, *groups, *given.items())
        if key not in self._answers:
            teams = list(map(members, groups))
            if given:
                self._answers[key] = self._is_ever_parted(condition, teams, given)
            else:
                self._answers[key] = self._may_differ(condition, teams)
        return self._answers[key]

    def _may_differ(self, condition: Value, teams: list[list[int]]) -> bool:
        columns = self._labels(condition)
        return any(len({labels[it] for it in team}) > 1 for labels in columns for team in teams)

    def _is_ever_parted(
        self, condition: Value, teams: list[list[int]], given: dict[Value, bool]
    ) -> bool:
        for sample in self._samples(_TRIES):
            columns = [sample.column(it) for it in (condition, *given)]
            if len(columns[0]) == 1:
                continue
            rows = [[bool(it) for it in row] for row in zip(*side_by_side(columns), strict=True)]
            for team in teams:
                is_parted = len({rows[it][0] for it in team}) > 1
                if is_parted and any(rows[it][1:] == [*given.values()] for it in team):
                    return True
        return False

    def _labels(self, condition: Value) -> list[Column]:
        """Threads can differ on a condition if their entries in one of these columns do."""
        labels = []
        compared: dict[Value, list[Column]] = {}
        for sample in self._samples(_SAMPLES):
            labels.append(sample.column(condition))
            for comparison, difference in sample.differences:
                compared.setdefault(comparison, []).append(difference)
        # Few samples fall just where a comparison turns, but they show the steps that it can take.
        for comparison, differences in compared.items():
            columns = side_by_side(differences)
            if step := gcd(*[gcd(*map(sub, it, columns[0])) for it in columns]):
                labels += [comparison_labels(comparison.operation.name, it, step) for it in columns]
        return [it for it in labels if len(it) > 1]

    def _samples(self, count: int) -> Iterator["_Sample"]:
        random = Random(0)
        for number in range(count):
            if self._steps_left > 0:
                yield (sample := _Sample(self._function, random, number % _ROUNDS))
                self._steps_left -= sample.steps


class _Sample:
    """What the threads hold for one choice of the inputs, in one round of the loops."""

    def __init__(self, function: Function, random: Random, round_: int) -> None:
        self._shapes = function.shapes
        self._flow = function.once(ControlFlow)
        self._values = function.once(Values)
        self._threads = function.once(Threads)
        self._random = random
        self._round = round_
        self._inputs: dict[object, int] = {}
        self._depth = 0
        self._columns: dict[tuple[Value, int], Column] = {}
        self.differences: list[tuple[Value, Column]] = []  # Between the sides of each comparison.

    @property
    def steps(self) -> int:
        return len(self._columns)

    def column(self, value: Value, rounds_ago: int = 0) -> Column:
        if (value, rounds_ago) not in self._columns:
            self._depth += 1
            self._columns[value, rounds_ago] = self._work_out(value, rounds_ago)
            self._depth -= 1
        return self._columns[value, rounds_ago]

    def _work_out(self, value: Value, rounds_ago: int) -> Column:
        operation = value.operation
        if self._threads.of(value).is_exact or self._depth > _DEEPEST:
            return self._drawn(value)
        if isinstance(value.source, Merge):
            return self._merged(value, value.source.block, rounds_ago)
        is_followed = operation.is_arithmetic or operation in (GUARDED, LOAD, PURE)
        if not is_followed and operation.name not in ("broadcast", *CONVERSIONS):
            return self._drawn(value)
        inputs = [self.column(it, rounds_ago) for it in self._values.inputs(value)]
        return self._result(value, side_by_side(inputs)) if inputs else self._drawn(value)

    def _result(self, value: Value, inputs: list[Column]) -> Column:
        operation = SELECT if value.operation is GUARDED else value.operation
        if operation.name in COMPARISONS:
            self.differences.append((value, list(map(sub, *inputs))))
        if operation.is_arithmetic:
            return operation.apply_to_columns(inputs)
        if operation.name in CONVERSIONS:
            return inputs[0]
        if operation.name == "broadcast":
            held, lanes = inputs
            sources = [it - it % WARP_SIZE + lane % WARP_SIZE for it, lane in enumerate(lanes)]
            return [held[it % len(held)] for it in sources]
        mnemonic = self._shapes[value.index].statement.mnemonic
        widths = _DATA_BITS if len(inputs[0]) > 1 else _INPUT_BITS
        return [self._input((mnemonic, row), widths) for row in zip(*inputs, strict=True)]

    def _merged(self, merge: Value, block: int, rounds_ago: int) -> Column:
        flow = self._flow
        ways = [it for it in self._values.ways_in(merge) if it[1].operation is not INITIAL]
        again = [value for source, value in ways if flow.is_back_edge(source, block)]
        entries = [it for it in ways if not flow.is_back_edge(it[0], block)]
        if not entries or (again and self._threads.of(merge).is_uniform):
            return self._drawn(merge)  # The first rounds say little of a counter that is halved.
        if again and rounds_ago < self._round:
            return self.column(self._random.choice(again), rounds_ago + 1)
        choice = self._threads.choice(block)
        if choice is None:
            return self.column(self._random.choice(entries)[1], rounds_ago)
        columns = [self.column(it, rounds_ago) for it in (*self._arms(block, entries), choice)]
        return SELECT.apply_to_columns(side_by_side(columns))

    def _arms(self, block: int, ways: list[tuple[int, Value]]) -> Iterator[Value]:
        """What comes into a block if the branch before it is taken, and what if it is not."""
        tree = self._flow.dominators
        branch = tree.parent[block]
        successors = self._flow.successors[branch]
        for side in successors[0], successors[-1]:
            direct = [it for it in ways if it[0] == branch and side == block]
            beyond = [it for it in ways if tree.dominates(side, it[0])]
            yield self._random.choice(direct or beyond or ways)[1]

    def _drawn(self, value: Value) -> Column:
        """Any numbers that fit what is known of how a value is spread."""
        table, step, *_ = self._threads.of(value)
        name = value.source if isinstance(value.source, str) else value
        if step is None:
            return [self._input((name, label), _DATA_BITS) for label in table or [0]]
        widths = _SPECIAL_BITS if value.operation is SPECIAL else _INPUT_BITS
        shift = step * self._input(name, widths) if step else 0
        return [it + shift for it in table] if shift else table

    def _input(self, key: object, widths: tuple[int, ...]) -> int:
        if key not in self._inputs:
            self._inputs[key] = self._random.getrandbits(self._random.choice(widths))
        return self._inputs[key]
