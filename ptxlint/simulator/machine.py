"""One run of one block: its groups of threads, and their scheduler."""

from collections.abc import Callable
from itertools import compress, count
from math import prod
from operator import is_not
from typing import NamedTuple

import numpy as np

from ptxlint.simulator.clocks import Clocks
from ptxlint.simulator.inputs import SMALLEST, Inputs, Parameters
from ptxlint.simulator.program import Argument, Op, Program
from ptxlint.simulator.record import Event, Places, Record, Stop
from ptxlint.simulator.values import (
    DATA,
    SIZES,
    UNDEFINED,
    UNSET,
    Array,
    Grade,
    Lanes,
    Value,
    Words,
    blend,
    in_warps,
)

Key = tuple[int, ...]  # Where a group stands: the step of each call, and then its own.


class Frame(NamedTuple):
    """A caller, as it was left."""

    program: Program
    regs: list[Value]
    call: Op


class Guess(NamedTuple):
    """A branch on per-thread data. What runs until its paths meet at `end` is tentative."""

    end: Key
    regs: list[Value]  # As they were at the branch.
    words: Words


class Group:
    """Threads that stand at one instruction and run together.

    A group has a register file of its own, so a value that its threads share stays a plain number.
    """

    def __init__(
        self, machine: "Machine", lanes: Lanes, program: Program, regs: list[Value]
    ) -> None:
        self.machine = machine
        self.lanes = lanes
        self.program = program
        self.regs = regs
        self.words = Words()
        self.stack: tuple[Frame, ...] = ()
        self.path: Key = ()  # The steps of the calls in `stack`.
        self.guess: Guess | None = None
        self.is_tentative = False
        self.is_guarded = False  # `lanes` are, for one step, those whose guard holds.

    @property
    def calls(self) -> tuple[Op, ...]:
        return tuple([frame.call for frame in self.stack]) if self.stack else ()

    def read(self, source: Argument) -> Value:
        value = self.regs[source.slot]
        if source.offset:
            return value[0] + source.offset, value[1]
        return (value[0] ^ True, value[1]) if source.is_negated else value

    def operand(self, op: Op, name: str, default: Value = UNSET) -> Value:
        sources = op.operands.get(name)
        return self.read(sources[0]) if sources else default

    def give(self, op: Op, name: str, value: Value) -> None:
        """Write a result, if the run needs it."""
        for source in op.operands.get(name, ()):
            self.regs[source.slot] = value

    def event(self, op: Op, thread: int | None = None) -> Event:
        thread = self.lanes.first if thread is None else thread
        return self.machine.past_event(op, thread, None, self.calls)

    def use(self, op: Op, grade: Grade) -> int:
        """The flags of a value that is stored or branched on, which is a fault if undefined."""
        flags = self.lanes.flags(grade)
        for flag in UNDEFINED.among(flags) if flags & UNDEFINED.all else ():
            thread = self.lanes.where(grade & flag != 0).first
            self.machine.undefined_uses.setdefault(flag, self.event(op, thread))
        return flags

    def part(self, lanes: Lanes) -> "Group":
        """Some of its threads as a group of their own."""
        if lanes.count == self.lanes.count:
            return self
        other = Group(self.machine, lanes, self.program, self.regs.copy())
        other.words, other.stack, other.path = Words(self.words), self.stack, self.path
        other.guess, other.is_tentative = self.guess, self.is_tentative
        self.machine.spend(len(self.regs) // 500)
        return other

    def absorb(self, other: "Group") -> None:
        """Take in a group that has come to the same place."""
        mask = other.lanes.mask
        self.machine.spend(_merge(self.regs, other.regs, mask) + len(self.regs) // 50)
        for address, word in other.words.items():
            if (own := self.words.get(address, UNSET)) is not word:
                self.words[address] = blend(mask, word, own)
        if self.stack is not other.stack:
            frames = [it._replace(regs=it.regs.copy()) for it in self.stack]
            for frame, others in zip(frames, other.stack, strict=True):
                _merge(frame.regs, others.regs, mask)
            self.stack = tuple(frames)
        self.lanes = Lanes(self.lanes.mask | mask)
        self.guess = self.guess or other.guess
        self.is_tentative = self.guess is not None

    def end_guess(self, guess: Guess) -> None:
        """Mark all that was written since a branch on data as data itself."""
        for slot in compress(count(), map(is_not, self.regs, guess.regs)):
            self.regs[slot] = self.regs[slot][0], self.regs[slot][1] | DATA
        for address, word in self.words.items():
            if guess.words.get(address) is not word:
                self.words[address] = word[0], word[1] | DATA
        self.guess, self.is_tentative = None, False


def _merge(regs: list[Value], others: list[Value], mask: Array) -> int:
    differing = list(compress(count(), map(is_not, regs, others)))
    for slot in differing:
        regs[slot] = blend(mask, others[slot], regs[slot])
    return len(differing)


# One instruction, or a part of one. It returns true if it has handed its group to the machine.
Step = Callable[[Group], bool | None]
Action = Callable[[Group, Op], bool | None]


class Resize(Exception):
    """The run should start again. Its arguments are flags with smaller sizes, likeliest first."""


class Join:
    """A reconvergence point, where the threads of a split wait for each other if they can."""

    def __init__(self, expected: Array, has_work: bool) -> None:
        self.expected = expected  # The threads that are still to come.
        self.has_work = has_work  # More than the kernel's end follows.
        self.parked: list[Group] = []


class Machine(Record):
    """The group with the lowest program counter runs, which lets branches meet again.

    The parts of the hardware, such as shared memory, are made on first use by `once`.
    """

    def __init__(
        self,
        program: Program,
        parameters: Parameters,
        inputs: Inputs,
        budget: int,
        sought: list[Places] | None,
    ) -> None:
        super().__init__(sought)
        self.program = program
        self.parameters = parameters
        self.inputs = inputs
        self.budget = self._first_budget = budget
        self.reserve = budget * 2 // 3  # What is kept for the code that follows a long loop.
        self.tags = program.tags
        self.threads = prod(inputs.block)
        self.live = Lanes(np.ones(self.threads, bool))
        self.clocks = Clocks(self.threads, self.tags)
        self.ready: dict[Key, Group] = {}
        self.joins: dict[Key, Join] = {}
        self.gathering: dict[Key, tuple[Group, Op]] = {}  # They wait for others of their warp.
        self.polling: list[tuple[Group, Op]] = []  # They wait for something to change.
        self.changes = 0
        self.is_cut_short = False
        self.has_strayed = not program.function.is_kernel
        self.assertion = 0  # The flags of the last assertion's condition.
        self.waivers: set[int] = set()  # For each that failed, the unused sizes that excused it.
        # Threads that went on past a join while a group waited for them at an instruction.
        self.skips: list[tuple[Array, Op, Group]] = []

    def run(self, unblock: Callable[["Machine"], bool]) -> None:
        """`unblock` is called when no group is ready, and says whether one now is."""
        ready = self.ready
        while ready or unblock(self):
            key = min(ready)
            group, start = ready.pop(key), key[-1]
            steps, pc = group.program.steps, start
            while not steps[pc](group):
                pc += 1
            self.spend(pc - start + 1)

    def discard(self) -> None:
        """Break reference cycles, to free the machine while the garbage collector is paused."""
        for part in self._results.values():
            vars(part).clear()
        vars(self).clear()

    @property
    def spent(self) -> int:
        return self._first_budget - self.budget

    @property
    def used_sizes(self) -> int:
        """The flags of the sizes on which the run depends, or an earlier attempt did."""
        return self.steering | self.placing | self.inputs.used_sizes

    def spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise Stop("its run is too long")

    def resume(self, group: Group, pc: int) -> bool:
        key = (*group.path, pc)
        if key in self.gathering:
            group.absorb(self.gathering.pop(key)[0])
        if key in self.ready:
            self.ready[key].absorb(group)
        else:
            self.ready[key] = group
        return True

    def expect(self, key: Key, lanes: Lanes, has_work: bool) -> None:
        join = self.joins.setdefault(key, Join(lanes.mask, has_work))
        join.expected = join.expected | lanes.mask

    def meet(self, group: Group, pc: int) -> bool:
        """Hold a group at a reconvergence point until the other threads of its split arrive."""
        key = (*group.path, pc)
        if group.guess and group.guess.end == key:
            group.end_guess(group.guess)
        join = self.joins.get(key)
        if join is None or not join.expected[group.lanes.ids].any():
            return bool(self.ready or self.gathering) and self.resume(group, pc + 1)
        join.expected = join.expected & ~group.lanes.mask
        join.parked.append(group)
        if not join.expected.any():
            self.release(key)
        return True

    def release(self, key: Key) -> None:
        for group in self.joins.pop(key).parked:
            self.resume(group, key[-1] + 1)

    def has_waiter(self, group: Group, op: Op) -> bool:
        """Whether other threads wait at this instruction. `resume` would make one group of all."""
        return (*group.path, op.pc) in self.gathering

    def gather(self, group: Group, op: Op) -> bool:
        self.gathering[*group.path, op.pc] = group, op
        return True

    def retire(self, group: Group) -> bool:
        """These threads exit, so no one waits for them any more."""
        staying = ~group.lanes.mask
        self.live = Lanes(self.live.mask & staying)
        for key, join in list(self.joins.items()):
            join.expected = join.expected & staying
            if not join.expected.any():
                self.release(key)
        while self.gathering:
            waiter, op = self.gathering.popitem()[1]
            self.resume(waiter, op.pc)
        return True

    def note_change(self) -> None:
        """Something has happened that a polling thread may be waiting for."""
        self.changes += 1
        while self.polling:
            group, op = self.polling.pop()
            self.resume(group, op.pc)

    def splits_warp(self, lanes: Lanes) -> bool:
        if lanes.splits_warp is None:
            lanes.splits_warp = bool(self.rest_of_warps(lanes.mask).any())
        return lanes.splits_warp

    def rest_of_warps(self, mask: Array) -> Array:
        """The other threads of the warps that a mask touches, whether or not they have exited."""
        rows = in_warps(mask)
        rest: Array = (rows.any(axis=1, keepdims=True) & ~rows).ravel()[: self.threads]
        return rest

    def shrink(self, flags: int, smaller: Callable[[int], int]) -> None:
        """Start again with smaller values for these sizes, if any can be smaller."""
        sizes, places = self.inputs.size, self.parameters.places
        # A 64-bit parameter may be a pointer, whose value would make no difference.
        able = [it for it in SIZES.among(flags) if max(smaller(sizes(it)), SMALLEST) < sizes(it)]
        if able and self.inputs.may_resize:
            able.sort(key=lambda it: (places[it][2] < 8, sizes(it), it), reverse=True)
            raise Resize(*[(it, max(smaller(sizes(it)), SMALLEST)) for it in able])
