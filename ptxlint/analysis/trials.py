"""Runs one thread on sample inputs, to show that it can use a value that nothing wrote.

Many paths of the control flow cannot be taken, because their conditions are related. A run takes
only those that can, so what it finds needs no reasoning about predicates.
"""

from random import Random
from typing import NamedTuple

from ptxlint.analysis.arithmetic import COMPARISONS, signed
from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.formulas import LOAD, PURE, RECEIVERS, Formula, Formulas
from ptxlint.analysis.launch import Launch
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.parameters import result_names
from ptxlint.analysis.unwritten import Exposure
from ptxlint.model.instructions import facts_of, number_at
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.syntax.constants import WARP_SIZE
from ptxlint.syntax.nodes import Operand

_STOPPED = -1
_MOST_RUNS = 200
_REDRAWN = 0.25
_STEPS = 40_000  # For all the runs together, besides a few for each instruction.
_STEPS_PER_INSTRUCTION = 2
_MOST_ROUNDS = 20  # Of one loop; the rest are skipped.
_FLOAT_SCALE = 1024  # A float is held as an integer that compares in the same way.
# An argument with this value settles the result.
_ABSORBING = {"and": 0, "multiply": 0, "or": -1}


class Witness(NamedTuple):
    """A read that came before any write. It stands in for all that is computed from it."""

    read: int
    name: str
    skipped: int | None  # A write that the thread passed because its guard failed.


Content = int | Witness


class Trials:
    """Runs that watch the doubtful reads of some states."""

    def __init__(self, function: Function, exposures: list[Exposure]) -> None:
        self.listing = function.once(Listing)
        self.flow = function.once(ControlFlow)
        self.formulas = function.module.session.once(Formulas)
        self.launch = function.once(Launch)
        self.watched = {(read, it.state.name) for it in exposures for read in it.sometimes}
        self.samples = self._samples()
        self.steps_left = _STEPS + _STEPS_PER_INSTRUCTION * len(self.listing.shapes)
        self.witnesses: dict[str, Witness] = {}
        self.results = result_names(function)
        self._function = function
        self._writers = {it.state.name: it.state.writers for it in exposures}
        others = [it.state for it in exposures if not it.state.is_operand]
        self.also_read = _by_index([(it.name, it.readers) for it in others])
        self.also_written = _by_index([(it.name, it.writers) for it in others])

    def find(self) -> dict[str, Witness]:
        """For each state, the first read found whose unwritten value comes to matter."""
        random = Random(0)
        widest, inputs = 0, dict[object, int]()
        for number in range(_MOST_RUNS):
            if self.steps_left <= 0 or len(self.witnesses) == len(self._writers):
                break
            # To get past a row of checks, most runs keep most inputs of the one that got furthest.
            kept = {key: inputs[key] for key in inputs if number % 4 and random.random() > _REDRAWN}
            run = _Run(self, random, kept)
            run.finish()
            self._follow(run, random)
            if len(run.visits) >= widest:
                widest, inputs = len(run.visits), run.inputs
        return self.witnesses

    def _follow(self, first: "_Run", random: Random) -> None:
        """Run the lanes to which shuffles pass an unwritten value, on the same inputs."""
        pending, seen = first.sent.copy(), set(first.sent)
        while pending and self.steps_left > 0:
            thread, index, witness = pending.pop()
            if witness.name not in self.witnesses:
                run = _Run(self, random, {**first.inputs, "thread": thread})
                run.received[index] = witness
                run.finish()
                pending += [it for it in run.sent if it not in seen]
                seen.update(run.sent)

    def record(self, witness: Witness, use: int) -> None:
        """Note that an unwritten value came to matter, unless the path may not be a real one."""
        from ptxlint.analysis.guesses import Guesses

        if witness.name not in self.witnesses:
            involved = [witness.read, use, *self._writers[witness.name]]
            if not self._function.once(Guesses).may_tie(involved):
                self.witnesses[witness.name] = witness

    def literal(self, index: int, leaf: Operand) -> int:
        shape, words = self.listing.shapes[index], self.listing.words[index]
        number = number_at(shape, words, leaf.word, leaf.value)
        if isinstance(number, int):
            return number
        return int(max(-(2.0**30), min(2.0**30, number * _FLOAT_SCALE)))

    def _samples(self) -> list[int]:
        """Numbers on each side of those that the function compares with."""
        numbers = {0, 1, 2}
        for index in self.listing.where(self._compares):
            for leaf in self.listing.shapes[index].statement.operands:
                if leaf.kind in ("integer", "float"):
                    numbers.add(self.literal(index, leaf))
        return sorted({number + step for number in numbers for step in (-1, 0, 1)})

    def _compares(self, shape: Shape) -> bool:
        return any(_has_comparison(formula) for formula in self.formulas.of(shape).values())


class _Run:
    def __init__(self, trials: Trials, random: Random, inputs: dict[object, int]) -> None:
        self._trials = trials
        self._listing = trials.listing
        self._random = random
        self.inputs = inputs  # What is drawn for each value that the thread does not work out.
        self.visits: dict[int, int] = {}
        self.sent: list[tuple[int, int, Witness]] = []  # To which thread, and by which shuffle.
        self.received: dict[int, Witness] = {}
        self._thread = self._choose("thread") % trials.launch.size
        self._is_memory_even = not random.getrandbits(2)  # Each round of a loop loads the same.
        self._contents: dict[str, Content] = {}
        self._skipped: dict[str, int] = {}
        self._first_loads: dict[tuple[int, ...], int] = {}
        self._index = 0

    def finish(self) -> None:
        end = len(self._listing.shapes)
        while _STOPPED < self._index < end and self._trials.steps_left > 0:
            self._trials.steps_left -= 1
            self.visits[self._index] = self.visits.get(self._index, 0) + 1
            self._index = self._step(self._index)
        if self._index == end:
            self._read_other_state(end)
            self._hand_back()

    def _step(self, index: int) -> int:
        """Run one instruction, and return the index of the next."""
        trials = self._trials
        guard = self._listing.shapes[index].statement.guard
        if guard and not self._used(self._operand(index, guard)) & 1:
            self._skipped.update(dict.fromkeys(self._written(index), index))
            return index + 1
        self._read_other_state(index)
        self._execute(index)
        for name in trials.also_written.get(index, ()):
            self._contents.setdefault(name, 0)
        return self._jump(index) if index in trials.flow.jumps else index + 1

    def _read_other_state(self, index: int) -> None:
        for name in self._trials.also_read.get(index, ()):
            self._used(self._read(index, name))

    def _execute(self, index: int) -> None:
        shape, words = self._listing.shapes[index], self._listing.words[index]
        formulas = self._trials.formulas.of(shape)
        touches_memory = any(binding.is_address for binding in shape.match.bindings)
        if touches_memory or not formulas or "call" in shape.match.effects:
            for name in self._listing.reads(index):
                self._used(self._read(index, name))
        results = {words[place]: self._result(index, it, place) for place, it in formulas.items()}
        self._contents.update(results)

    def _jump(self, index: int) -> int:
        effects = self._listing.shapes[index].match.effects
        if "return" in effects:
            self._hand_back()
        if "branch" not in effects:
            return _STOPPED
        targets = self._trials.flow.jumps[index]
        selector = self._listing.operand(index, "index")
        choice = self._used(self._operand(index, selector)) if selector else 0
        target = targets[choice] if 0 <= choice < len(targets) else _STOPPED
        if 0 <= target <= index and self.visits[index] > _MOST_ROUNDS:
            return self._leave_loop(range(target, index + 1))
        return target

    def _hand_back(self) -> None:
        for name in self._trials.results:
            self._used(self._contents.get(name, 0))

    def _leave_loop(self, loop: range) -> int:
        """Take it that the remaining rounds write all that they may."""
        self._trials.steps_left -= len(loop)
        for index in loop:
            for name in self._written(index):
                if not isinstance(self._contents.get(name), Witness):
                    self._contents[name] = self._sample()
        if self._listing.is_guarded(loop[-1]):
            return loop.stop
        targets = [it for index in loop for it in self._trials.flow.jumps.get(index, ())]
        return min([it for it in targets if it >= loop.stop], default=_STOPPED)

    def _written(self, index: int) -> list[str]:
        return self._listing.writes(index) + self._trials.also_written.get(index, [])

    def _used(self, content: Content) -> int:
        """A value that decides something that can be observed."""
        if isinstance(content, Witness):
            self._trials.record(content, self._index)
            return self._sample()
        return content

    def _read(self, index: int, name: str) -> Content:
        if name in self._contents:
            return self._contents[name]
        if (index, name) in self._trials.watched:
            return Witness(index, name, self._skipped.get(name))
        return self._choose(name)

    def _operand(self, index: int, leaf: Operand) -> Content:
        if leaf.kind in ("integer", "float"):
            return self._trials.literal(index, leaf)
        name = self._listing.words[index][leaf.word]
        kind = facts_of(self._listing.shapes[index], leaf).kind
        if kind == "register":
            content = self._read(index, name)
        elif kind == "special":
            content = self._special(f"{leaf.name}.{leaf.suffix}".rstrip("."))
        else:
            content = self._random_address(name)
        if isinstance(content, Witness):
            return content
        return ~content if leaf.sign == "!" else content + self._listing.integer(index, leaf)

    def _result(self, index: int, formula: Formula, place: int) -> Content:
        operation = formula.operation
        arguments = [self._argument(index, it, place) for it in formula.arguments]
        numbers = [it for it in arguments if isinstance(it, int)]
        if operation.name in RECEIVERS:
            return self._shuffled(index, operation.name, *arguments)
        if len(numbers) < len(arguments):
            return self._despite_unwritten(formula, arguments)
        if operation.is_arithmetic:
            return operation.apply(*numbers)
        shape = self._listing.shapes[index]
        is_stable = operation is PURE or (operation is LOAD and "param" in shape.match.written)
        if is_stable or operation.name == "elected":
            return self._choose((shape.statement.mnemonic, place, *numbers))
        round_ = 0 if self._is_memory_even else self.visits[index]
        # Two loads from one address agree.
        source = self._first_loads.setdefault(tuple(numbers), index) if operation is LOAD else index
        return self._choose((source, place, round_))

    def _shuffled(self, index: int, mode: str, given: Content, distance: Content) -> Content:
        lane = self._thread % WARP_SIZE
        receiver = RECEIVERS[mode](lane, self._used(distance) % WARP_SIZE)
        if isinstance(given, Witness) and 0 <= receiver < WARP_SIZE:
            self.sent.append((self._thread - lane + receiver, index, given))
        return self.received.get(index) or self._choose((index, self.visits[index]))

    def _argument(self, index: int, argument: Formula | Operand | int, place: int) -> Content:
        if isinstance(argument, Operand):
            return self._operand(index, argument)
        return argument if isinstance(argument, int) else self._result(index, argument, place)

    def _despite_unwritten(self, formula: Formula, arguments: list[Content]) -> Content:
        name, bits = formula.operation.name, formula.operation.source_bits
        if name == "select" and isinstance(choice := arguments[2], int):
            return arguments[0] if choice & 1 else arguments[1]
        if name == "pooled":
            return self._used(arguments[0])
        if name == "broadcast":
            return self._sample()  # The lane that is read from may well have written it.
        if any(
            isinstance(it, int) and signed(it, bits) == _ABSORBING.get(name) for it in arguments
        ):
            return _ABSORBING[name]
        return next(it for it in reversed(arguments) if isinstance(it, Witness))

    def _special(self, name: str) -> int:
        if table := self._trials.launch.special(name):
            return table[self._thread % len(table)]
        counted = self._trials.formulas.counted_by(name)
        return abs(self._choose(name)) + (self._special(counted) + 1 if counted else 0)

    def _random_address(self, name: str) -> int:
        return self.inputs.setdefault(name, self._random.getrandbits(20) << 10)

    def _choose(self, key: object) -> int:
        if key not in self.inputs:
            self.inputs[key] = self._sample()
        return self.inputs[key]

    def _sample(self) -> int:
        if self._random.getrandbits(2):
            return self._random.choice(self._trials.samples)
        return self._random.getrandbits(self._random.choice((4, 8, 12)))


def _has_comparison(formula: Formula) -> bool:
    inner = [it for it in formula.arguments if isinstance(it, Formula)]
    return formula.operation.name in COMPARISONS or any(map(_has_comparison, inner))


def _by_index(uses: list[tuple[str, list[int]]]) -> dict[int, list[str]]:
    names: dict[int, list[str]] = {}
    for name, indices in uses:
        for index in indices:
            names.setdefault(index, []).append(name)
    return names
