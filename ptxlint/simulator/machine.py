"""One run of one block: the scheduler, and the record of what the run has seen."""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ptxlint.flow.memory_accesses import Variable
from ptxlint.model.analysable import Analysable
from ptxlint.simulator.clocks import Clocks
from ptxlint.simulator.inputs import SMALLEST, Inputs, Parameters
from ptxlint.simulator.ops import Op
from ptxlint.simulator.program import Program
from ptxlint.simulator.state import Event, Fault, Group, Key, Resize, Stop
from ptxlint.simulator.values import SIZES, UNDEFINED, Array, Grade, Lanes, in_warps


class Split(NamedTuple):
    """Threads went different ways at a branch or a guard."""

    op: Op
    taken: Array
    lanes: Lanes
    calls: tuple[Op, ...]


class Join:
    """A reconvergence point, where the threads of a split wait for each other if they can."""

    def __init__(self, expected: Array, has_work: bool) -> None:
        self.expected = expected  # The threads that are still to come.
        self.has_work = has_work  # More than the kernel's end follows.
        self.parked: list[Group] = []


class Machine(Analysable):
    """The group with the lowest program counter runs, which lets branches meet again.

    The parts of the hardware, such as shared memory, are made on first use by `once`.
    """

    def __init__(
        self, program: Program, parameters: Parameters, inputs: Inputs, budget: int
    ) -> None:
        super().__init__()
        self.program = program
        self.parameters = parameters
        self.inputs = inputs
        self.budget = budget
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
        # Where tensor copies start, and the copies and bytes of each phase that they complete.
        self.tensor_starts: dict[Op, set[int]] = {}
        self.tensor_phases: list[tuple[list[Op], int]] = []
        self.is_cut_short = False
        self.last_exit: Op | None = None
        self.loop_tests: set[Op] = set()
        self.last_loop_test: Event | None = None

        self.faults: list[Fault] = []
        self.visits: dict[Op, list[Lanes]] = {}
        # How often a thread had run an instruction, after each of the visits to that.
        self._rounds: dict[tuple[Op, int], list[int]] = {}
        self.splits: list[Split] = []
        self.shortfall = ""  # Why the run says less than a real one would.
        self.is_rejected = False  # The kernel trapped, as it does on a launch that it cannot take.
        # The run has done what a real one may not, so something that it lacks proves nothing.
        self.has_strayed = not program.function.is_kernel
        self.has_guessed = False  # Data have decided whether something was run.
        self.steering = 0  # The flags of the sizes that have decided a branch or a guard.
        self.steered: dict[Op, int] = {}  # The same, for each instruction.
        self.counting = 0  # Those that have decided how long a loop runs.
        self.uneven = 0  # Those, or `DATA`, that could split threads before they must meet.
        self.placing = 0  # Those that went into a shared address.
        self.used_variables: set[Variable | None] = set()
        # Threads that went on past a join while a group waited for them at an instruction.
        self.skips: list[tuple[Array, Op, Group]] = []
        self.undefined_uses: dict[int, Event] = {}  # The first use, for each flag.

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

    def visit(self, group: Group, op: Op) -> int:
        """Note that a group runs an instruction. Returns how many have done so by now."""
        visits = self.visits.setdefault(op, [])
        visits.append(group.lanes)
        return len(visits)

    def event(self, group: Group, op: Op, thread: int | None = None) -> Event:
        calls = tuple([frame.call for frame in group.stack])
        return self.past_event(op, group.lanes.first if thread is None else thread, None, calls)

    def past_event(self, op: Op, thread: int, visit: int | None, calls: tuple[Op, ...]) -> Event:
        visits, rounds = self.visits.get(op, []), self._rounds.setdefault((op, thread), [0])
        for lanes in visits[len(rounds) - 1 :]:
            rounds.append(rounds[-1] + bool(lanes.mask[thread]))
        count = rounds[len(visits) if visit is None else visit]
        return Event(op, int(thread), max(count, 1), calls)

    def parting(self, one: int, other: int) -> Event | None:
        """Where two threads last went different ways."""
        for op, taken, lanes, calls in reversed(self.splits):
            if lanes.mask[one] and lanes.mask[other] and taken[one] != taken[other]:
                return Event(op, int(other), 1, calls)
        return None

    def report(
        self, kind: str, event: Event, other: Event | None = None, placed_by: int = 0, **facts: Any
    ) -> None:
        """Only the first fault of a kind at an instruction is kept."""
        if not any(it.kind == kind and it.event.op is event.op for it in self.faults):
            self.faults.append(Fault(kind, event, other, facts, placed_by))

    def has_found(self, kind: str) -> bool:
        return any(it.kind == kind for it in self.faults)

    def report_stray(
        self,
        is_outside: bool,
        event: Event,
        variable: Variable | None,
        offset: int,
        width: int,
        size: int,
    ) -> None:
        """Report an access that is out of bounds or misaligned, once of each for a variable."""
        kind = "askew" if not is_outside else "outside" if event.round == 1 else "outside-later"
        if not any(
            it.kind[:5] == kind[:5] and it.facts["variable"] == variable for it in self.faults
        ):
            cause = self.last_loop_test if kind == "outside-later" else None
            self.report(
                kind, event, cause, variable=variable, offset=offset, width=width, size=size
            )

    def use(self, group: Group, op: Op, grade: Grade) -> int:
        """Note that a value is stored or branched on, which is a fault if undefined.

        Returns its flags.
        """
        flags = group.lanes.flags(grade)
        if flags & UNDEFINED.all:
            for flag in UNDEFINED.among(flags):
                thread = group.lanes.where(grade & flag != 0).first
                self.undefined_uses.setdefault(flag, self.event(group, op, thread))
        return flags

    def shrink(self, flags: int, smaller: Callable[[int], int]) -> None:
        """Start again with smaller values for these sizes, if any can be smaller."""
        sizes, places = self.inputs.size, self.parameters.places
        # A 64-bit parameter may be a pointer, whose value would make no difference.
        able = [it for it in SIZES.among(flags) if max(smaller(sizes(it)), SMALLEST) < sizes(it)]
        if able and self.inputs.may_resize:
            able.sort(key=lambda it: (places[it][2] < 8, sizes(it), it), reverse=True)
            raise Resize([(it, max(smaller(sizes(it)), SMALLEST)) for it in able])
