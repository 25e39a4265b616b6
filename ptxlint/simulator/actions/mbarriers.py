"""mbarriers: their counts, phases and bytes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ptxlint.flow.ssa import Definitions
from ptxlint.simulator.actions.accesses import locate, use_shared
from ptxlint.simulator.actions.ordering import poll
from ptxlint.simulator.actions.warpgroups import WARPGROUP
from ptxlint.simulator.clocks import MBARRIERS
from ptxlint.simulator.machine import Group, Machine
from ptxlint.simulator.memory.conflicts import Pipelines
from ptxlint.simulator.memory.shared import BLOCK_WINDOW, SharedMemory
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Event, Stop
from ptxlint.simulator.values import DATA, GUESSED, SIZES, VARIABLES, Array, Lanes


class MBarrier:
    """One mbarrier. Copies take effect when issued; a wait acquires the clock of their phase."""

    def __init__(self, machine: Machine, count: int, origin: Event, place: dict[str, Any]) -> None:
        self.machine = machine
        self.count = count
        self.origin = origin  # Its `mbarrier.init`, or the `mbarrier.inval` that ended it.
        self.place = place
        self.agent = machine.clocks.first_mbarrier + len(machine.once(MBarriers)) % MBARRIERS
        self.is_valid = True
        self.is_unsure = False  # Its count or its place is a guess, so it cannot be said to hang.
        self.clock = machine.clocks.blank()
        self.phases: list[Array] = []  # The clock of each phase that is complete.
        self._start_phase()

    def _start_phase(self) -> None:
        self.pending = self.count
        self.expected = self.copied = 0  # Bytes.
        self.is_loose = False  # It is not known how many bytes its copies bring.
        self.tensor_copies: list[Op] = []
        self.remote_arrivals = 0  # Those that this block made on the same mbarrier of others.

    def finish_phase(self) -> None:
        clocks = self.machine.clocks
        if "copy_in" in self.machine.tags:
            self.clock[self.agent] = clocks.now
        if self.tensor_copies:
            self.machine.tensor_phases.append((self.tensor_copies, self.expected))
        self.phases.append(self.clock.copy())
        self._start_phase()
        self.machine.note_change()

    def start_work(self) -> None:
        """End a phase whose byte count is unknown, once work follows its last arrival."""
        if self.is_loose and not self.pending:
            self.finish_phase()

    def arrive(self, count: int, clock: Array) -> None:
        self.clock = np.maximum(self.clock, clock)
        self.pending -= count
        self.finish_if_met()

    def finish_if_met(self) -> None:
        if self.pending == 0 and self.expected == self.copied and not self.is_loose:
            self.finish_phase()


class MBarriers(dict[int, MBarrier]):
    def __init__(self, _machine: Machine) -> None:
        self.awaited: dict[tuple[Op, int], MBarrier] = {}  # By instruction and first thread.


def barriers_of(group: Group, op: Op, name: str) -> Iterator[tuple[MBarrier, Lanes, bool]]:
    """Each mbarrier that an operand names, the threads that name it, and whether it is remote."""
    machine, pointer = group.machine, locate(group, op, name, role="read")
    if pointer.space != "shared" or pointer.flags & DATA:
        raise Stop("it cannot be told which mbarrier it uses")
    use_shared(pointer, 8)
    barriers = machine.once(MBarriers)
    for address, lanes in group.lanes.by_value(pointer.address):
        own, is_remote = address % BLOCK_WINDOW, address >= BLOCK_WINDOW
        barrier = barriers.get(own)
        if barrier is None or not barrier.is_valid:
            event, place = group.event(op, lanes.first), machine.once(SharedMemory).at(own)
            kind, other = ("ended-mbarrier", barrier.origin) if barrier else ("raw-mbarrier", None)
            is_unsure = is_remote or machine.has_strayed or group.is_tentative
            if pointer.flags & VARIABLES.all and not (is_unsure or machine.has_found(kind)):
                machine.report(kind, event, other, pointer.flags & SIZES.all, **place)
            barrier = barriers[own] = MBarrier(machine, 2**20, event, place)
            barrier.is_unsure = True
        yield barrier, lanes, is_remote


def initialize(group: Group, op: Op) -> None:
    machine = group.machine
    pointer, (counts, grade) = locate(group, op, "addr"), group.operand(op, "count")
    use_shared(pointer, 8, [(counts, grade)])
    for address, lanes in group.lanes.by_value(pointer.address):
        event, place = group.event(op, lanes.first), machine.once(SharedMemory).at(address)
        barrier = MBarrier(machine, lanes.of_first(counts), event, place)
        barrier.is_unsure = bool(lanes.flags(grade) & GUESSED)
        machine.once(MBarriers)[address] = barrier


def invalidate(group: Group, op: Op) -> None:
    for barrier, lanes, _ in barriers_of(group, op, "addr"):
        barrier.is_valid, barrier.origin = False, group.event(op, lanes.first)


def arrive(group: Group, op: Op) -> None:
    """`mbarrier.arrive`, `expect_tx` and `complete_tx`."""
    machine = group.machine
    counts, count_grade = group.operand(op, "count", (1, 0))
    sizes, size_grade = group.operand(op, "tx_count", (0, 0))
    tokens = np.zeros(machine.threads, np.int64)
    for barrier, lanes, is_remote in barriers_of(group, op, "addr"):
        barrier.start_work()
        barrier.is_unsure |= bool(lanes.flags(count_grade) & GUESSED) or group.is_tentative
        tokens[lanes.ids] = len(barrier.phases)
        size = 0 if is_remote else int(lanes.pick(sizes).sum())
        barrier.is_loose |= bool(lanes.flags(size_grade) & GUESSED)
        if "complete_tx" in op.match.written:
            barrier.copied += size
        else:
            barrier.expected += size
        if "state" not in op.bindings:
            barrier.finish_if_met()
            continue
        count = int(lanes.pick(counts).sum())
        if "arrive_drop" in op.match.written and not is_remote:
            barrier.count -= count
        _arrive(group, op, barrier, lanes, count, is_remote, _released(machine, lanes))
    group.give(op, "state", (tokens, 0))


def _released(machine: Machine, lanes: Lanes) -> Array:
    """The clock that an arrival releases. One thread may release its whole warpgroup's `wgmma`."""
    clocks = machine.clocks
    clock = clocks.release(lanes)
    if "wgmma" in clocks.agents:
        teams = np.arange(machine.threads) // WARPGROUP
        agents = clocks.agents["wgmma"][np.isin(teams, teams[lanes.ids])]
        clock[agents] = np.maximum(clock[agents], clocks.done[agents])
    return clock


def _arrive(
    group: Group, op: Op, barrier: MBarrier, lanes: Lanes, count: int, is_remote: bool, clock: Array
) -> None:
    machine = group.machine
    machine.spend(10)
    if is_remote:
        barrier.remote_arrivals += count
    elif count > barrier.pending > 0:
        if not barrier.is_unsure and not machine.has_strayed:
            facts = {"arrivals": count, "pending": barrier.pending, "count": barrier.count}
            event = group.event(op, lanes.first)
            machine.report("surplus", event, barrier.origin, **facts, **barrier.place)
        barrier.is_unsure, count = True, barrier.pending
    barrier.arrive(0 if is_remote else min(count, barrier.pending), clock)


def arrive_after_work(group: Group, op: Op) -> None:
    """An arrival that comes when the threads' asynchronous work so far is complete."""
    machine, clocks = group.machine, group.machine.clocks
    name = op.addresses[0].name
    is_counted = "noinc" in op.match.written or name == "mbar"
    targets = group.lanes.of_first(group.operand(op, "ctaMask", (1, 0))[0])
    for barrier, lanes, is_remote in barriers_of(group, op, name):
        barrier.start_work()
        clock = clocks.release(lanes)
        clock[clocks.agents[op.entry["agent"]][lanes.ids]] = clocks.now
        is_away = is_remote or not targets & 1
        _arrive(group, op, barrier, lanes, lanes.count if is_counted else 0, is_away, clock)
    machine.once(Pipelines)[op.entry["agent"]].is_handed_over = True


def test_phase(group: Group, op: Op) -> bool:
    """`try_wait` and `test_wait`. A failed try returns false; a repeat with no change blocks."""
    machine = group.machine
    by_parity = "phase_parity" in op.operands
    phases, grade = group.operand(op, "phase_parity" if by_parity else "state")
    if group.lanes.flags(grade) & DATA and (op.function.is_kernel or group.stack):
        raise Stop("it cannot be told which phase of an mbarrier it waits for")
    complete = np.zeros(machine.threads, bool)
    is_heeded = _is_read(op)
    for barrier, threads, _ in barriers_of(group, op, "addr"):
        for phase, lanes in threads.by_value(phases):
            current = len(barrier.phases)
            if (current ^ phase) & 1 if by_parity else current != phase:
                complete |= lanes.mask
                if current and is_heeded:
                    machine.clocks.acquire(lanes, barrier.phases[-1])
            else:
                machine.once(MBarriers).awaited[op, lanes.first] = barrier
    machine.spend(10)
    passed = int(complete.sum())
    if not is_heeded:
        machine.once(Pipelines).ignored_wait = op
    elif not passed and poll(group, op, group.operand(op, "addr")[0]):
        return True
    group.give(op, "complete", (complete if 0 < passed < group.lanes.count else passed > 0, 0))
    group.give(op, "reported", (False, 0))
    return False


def _is_read(op: Op) -> bool:
    readers = op.function.once(Definitions).readers
    return op.function.listing.writes(op.index)[0] in readers
