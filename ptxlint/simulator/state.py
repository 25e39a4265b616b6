"""The state of a run: groups of threads, and what they have done wrong so far."""

from collections.abc import Callable
from itertools import compress, count
from operator import is_not
from typing import TYPE_CHECKING, Any, NamedTuple

from ptxlint.simulator.ops import Argument, Op
from ptxlint.simulator.values import DATA, UNSET, Lanes, Value, blend

if TYPE_CHECKING:
    from ptxlint.simulator.machine import Machine
    from ptxlint.simulator.program import Program

Key = tuple[int, ...]  # Where a group stands: the step of each call, and then its own.
LocalWords = dict[int, Value]  # Local memory, by the address of each four bytes.


class Frame(NamedTuple):
    """A caller, as it was left."""

    program: "Program"
    regs: list[Value]
    call: Op


class Guess(NamedTuple):
    """A branch on per-thread data. What runs until its paths meet at `end` is tentative."""

    end: Key
    regs: list[Value]  # As they were at the branch.
    words: LocalWords


class Group:
    """Threads that stand at one instruction and run together.

    A group has a register file of its own, so a value that its threads share stays a plain number.
    """

    __slots__ = (
        "guess",
        "is_guarded",
        "is_tentative",
        "lanes",
        "machine",
        "path",
        "program",
        "regs",
        "stack",
        "words",
    )

    def __init__(
        self, machine: "Machine", lanes: Lanes, program: "Program", regs: list[Value]
    ) -> None:
        self.machine = machine
        self.lanes = lanes
        self.program = program
        self.regs = regs
        self.words: LocalWords = {}
        self.stack: tuple[Frame, ...] = ()
        self.path: Key = ()  # The steps of the calls in `stack`.
        self.guess: Guess | None = None
        self.is_tentative = False
        self.is_guarded = False  # `lanes` are, for one step, those whose guard holds.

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

    def part(self, lanes: Lanes) -> "Group":
        """Some of its threads as a group of their own."""
        if lanes.count == self.lanes.count:
            return self
        other = Group(self.machine, lanes, self.program, self.regs.copy())
        other.words, other.stack, other.path = self.words.copy(), self.stack, self.path
        other.guess, other.is_tentative = self.guess, self.is_tentative
        self.machine.spend(len(self.regs) // 500)
        return other

    def absorb(self, other: "Group") -> None:
        """Take in a group that has come to the same place."""
        mask = other.lanes.mask
        self.machine.spend(_merge(self.regs, other.regs, other.lanes) + len(self.regs) // 50)
        for address, word in other.words.items():
            if (own := self.words.get(address, UNSET)) is not word:
                self.words[address] = blend(mask, word, own)
        if self.stack is not other.stack:
            frames = [it._replace(regs=it.regs.copy()) for it in self.stack]
            for frame, others in zip(frames, other.stack, strict=True):
                _merge(frame.regs, others.regs, other.lanes)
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


def _merge(regs: list[Value], others: list[Value], lanes: Lanes) -> int:
    differing = list(compress(count(), map(is_not, regs, others)))
    for slot in differing:
        regs[slot] = blend(lanes.mask, others[slot], regs[slot])
    return len(differing)


# One instruction, or a part of one. It returns true if it has handed its group to the machine.
Step = Callable[[Group], bool | None]
Action = Callable[[Group, Op], bool | None]


class Event(NamedTuple):
    """One thread's run of one instruction."""

    op: Op
    thread: int
    round: int  # It is the thread's first, second, ... run of the instruction.
    calls: tuple[Op, ...] = ()  # From the kernel inwards.


class Fault(NamedTuple):
    kind: str  # Its entry in `rules/faults.toml`.
    event: Event
    other: Event | None  # The access, branch or initialization that it conflicts with.
    facts: dict[str, Any]  # For its message.
    placed_by: int = 0  # The flags of the assumed sizes that went into its addresses.


class Stop(Exception):
    """The run cannot go on. Unless a fault is the cause, the message says why."""


class Resize(Exception):
    """The run should start again. Here are flags with smaller sizes, the likeliest cause first."""

    def __init__(self, sizes: list[tuple[int, int]]) -> None:
        self.sizes = sizes
