"""The numbered barriers of a block, and the barrier of a cluster."""

import numpy as np

from ptxlint.simulator.actions.warps import report_absence
from ptxlint.simulator.machine import Group, Machine
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Event, Stop
from ptxlint.simulator.values import DATA, GUESSED, Array, Lanes, in_warps
from ptxlint.syntax.constants import WARP_SIZE


class Barrier:
    def __init__(self, machine: Machine) -> None:
        self.arrived = np.zeros(machine.threads, bool)
        self.warps = 0  # Those whose threads have all arrived. One that comes twice counts twice.
        self.partial = np.zeros(machine.threads, bool)  # Threads that wait for their own warp.
        self.count: int | None = None  # None for the whole block.
        self.is_unsure = False  # Its count is a guess.
        self.clock = machine.clocks.blank()
        self.waiters: list[tuple[Group, Op]] = []
        self.repeat: Event | None = None  # A second arrival by one thread.


class Barriers:
    def __init__(self, machine: Machine) -> None:
        self.open: dict[int, Barrier] = {}
        # How often each thread has arrived at the cluster's barrier, and what each round orders.
        self.cluster_arrivals = np.zeros(machine.threads, np.intp)
        self.cluster_clock = machine.clocks.blank()
        self.cluster_waiters: list[tuple[Group, Op]] = []


def sync_block(group: Group, op: Op) -> bool:
    machine, lanes = group.machine, group.lanes
    barriers = machine.once(Barriers).open
    (numbers, grade), count = group.operand(op, "a"), group.operand(op, "b", (0, 0))
    if lanes.is_all and "b" not in op.operands and type(numbers) is int and not op.results:
        machine.spend(6)
        machine.clocks.join(lanes)
        machine.once(SharedMemory).shadow.settle()
        return False
    for number, part in lanes.by_value(numbers):
        barrier = barriers.get(number) or barriers.setdefault(number, Barrier(machine))
        barrier.count = part.of_first(count[0]) or None
        barrier.is_unsure |= bool(part.flags(grade | count[1]) & GUESSED)
        _arrive(barrier, group.part(part), op)
        finish_if_met(machine, number)
    return True


def _arrive(barrier: Barrier, group: Group, op: Op) -> None:
    machine, mask = group.machine, group.lanes.mask
    machine.spend(15)
    if (again := barrier.arrived & mask).any() and not group.is_tentative:
        barrier.repeat = group.event(op, int(again.argmax()))
    barrier.arrived |= mask
    barrier.partial |= mask
    barrier.clock = np.maximum(barrier.clock, machine.clocks.release(group.lanes))
    if "barrier" in op.match.effects:
        barrier.waiters.append((group, op))
    else:
        machine.resume(group, op.pc + 1)


def finish_if_met(machine: Machine, number: int, by_force: bool = False) -> None:
    barriers, live = machine.once(Barriers).open, machine.live.mask
    barrier = barriers[number]
    rows = in_warps(barrier.partial)
    whole = rows.any(axis=1) & (rows | ~in_warps(live)).all(axis=1)
    barrier.warps += int(whole.sum())
    barrier.partial &= ~whole.repeat(WARP_SIZE)[: machine.threads]
    is_for_all = barrier.count is None or barrier.count == machine.threads
    is_met = not (live & ~barrier.arrived).any() if is_for_all else False
    if not (by_force or is_met or (barrier.count and barrier.warps * WARP_SIZE >= barrier.count)):
        return
    del barriers[number]
    if barrier.repeat and not (barrier.waiters or barrier.is_unsure or machine.has_strayed):
        machine.report("lapped", barrier.repeat, number=number)
        raise Stop
    if is_for_all and not barrier.arrived.all():
        _check_exited(machine, barrier, ~barrier.arrived)
        barrier.clock = np.maximum(barrier.clock, machine.clocks.release(Lanes(~barrier.arrived)))
    _reduce(barrier.waiters)
    clock = machine.clocks.everything() if by_force else barrier.clock
    for group, op in barrier.waiters:
        machine.clocks.acquire(group.lanes, clock)
        machine.resume(group, op.pc + 1)
    if is_for_all and sum(it.lanes.count for it, _ in barrier.waiters) == machine.live.count:
        machine.once(SharedMemory).shadow.settle()


def _check_exited(machine: Machine, barrier: Barrier, exited: Array) -> None:
    """Report threads that branched round a barrier to later work. Exiting before it is legal."""
    waited_at = [op for _, op in barrier.waiters]
    for skipped, op, waiter in machine.skips:
        # After one skip of an aligned barrier, the threads were a barrier apart until they exited.
        is_offset = "sync_block" in op.tags and "aligned" in op.match.effects
        if (is_offset or op in waited_at) and (skipped & exited).any():
            report_absence(waiter, op, "skipped-barrier", skipped & exited)
            raise Stop
    races = [(it.event, it.other) for it in machine.faults if it.kind == "race" and it.other]
    if barrier.waiters and any(exited[a.thread] != exited[b.thread] for a, b in races):
        report_absence(*barrier.waiters[0], "skipped-barrier", exited)
        raise Stop


def _reduce(waiters: list[tuple[Group, Op]]) -> None:
    """`bar.red`."""
    true = total = flags = 0
    for group, op in waiters:
        holds, grade = group.operand(op, "c", (False, DATA))
        true += group.lanes.where(holds).count
        total, flags = total + group.lanes.count, flags | group.lanes.flags(grade)
    for group, op in waiters:
        group.give(op, "d", (true, flags))
        group.give(op, "p", (true == total if "and" in op.match.written else true > 0, flags))


def arrive_in_cluster(group: Group, op: Op) -> None:
    """The other blocks are taken to arrive when this one does."""
    machine = group.machine
    barriers = machine.once(Barriers)
    barriers.cluster_arrivals[group.lanes.ids] += 1
    barriers.cluster_clock = np.maximum(barriers.cluster_clock, machine.clocks.release(group.lanes))
    wake_cluster(machine)


def wait_in_cluster(group: Group, op: Op) -> bool:
    group.machine.once(Barriers).cluster_waiters.append((group, op))
    wake_cluster(group.machine)
    return True


def wake_cluster(machine: Machine) -> None:
    barriers = machine.once(Barriers)
    arrivals, waiters = barriers.cluster_arrivals, barriers.cluster_waiters
    for group, op in waiters.copy():
        if arrivals[machine.live.ids].min() >= arrivals[group.lanes.first]:
            waiters.remove((group, op))
            exited = Lanes(~machine.live.mask)
            clock = machine.clocks.release(exited) if exited.count else barriers.cluster_clock
            machine.clocks.acquire(group.lanes, np.maximum(clock, barriers.cluster_clock))
            machine.resume(group, op.pc + 1)
