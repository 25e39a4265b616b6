"""What happens when no thread can go on: some wait only by our choice, or else the kernel hangs."""

import numpy as np

from ptxlint.simulator.actions.barriers import Barriers, finish_if_met, wake_cluster
from ptxlint.simulator.actions.mbarriers import MBarrier, MBarriers
from ptxlint.simulator.actions.warps import named_lanes, report_absence
from ptxlint.simulator.machine import Group, Key, Machine
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Event, Stop
from ptxlint.simulator.values import Array
from ptxlint.syntax.constants import WARP_SIZE


def unblock(machine: Machine) -> bool:
    """Make a group ready, by the least doubtful means. False if all threads have exited."""
    for means in _MEANS:
        if not machine.live.count:
            return False
        while means(machine) and not machine.ready:
            machine.spend(1)
        if machine.ready:
            return True
    _report_hang(machine)
    raise Stop


def _count_exits(machine: Machine) -> bool:
    for number in list(machine.once(Barriers).open) if not machine.live.is_all else ():
        finish_if_met(machine, number)
    wake_cluster(machine)
    return False


def _awaited(machine: Machine) -> list[tuple[Group, Op, MBarrier]]:
    awaited = machine.once(MBarriers).awaited
    waiters = [(group, op) for group, op in machine.polling if "test_phase" in op.tags]
    return [(group, op, awaited[op, group.lanes.first]) for group, op in waiters]


def _land_copies(machine: Machine) -> bool:
    """Complete an mbarrier phase of unknown byte count, since no more copies can join it."""
    for *_, barrier in _awaited(machine):
        if barrier.is_loose and not barrier.pending:
            if barrier.tensor_copies and not barrier.expected and "remote" not in machine.tags:
                return False
            barrier.finish_phase()
            return True
    return False


def _leave_join(machine: Machine) -> bool:
    """Let threads go on from a reconvergence point without the rest, whole warps first."""
    joins = {key: it for key, it in machine.joins.items() if it.parked}
    if not joins:
        return False
    parked = {key: np.any([g.lanes.mask for g in it.parked], axis=0) for key, it in joins.items()}
    cuts = {key: machine.rest_of_warps(parked[key]) & it.expected for key, it in joins.items()}
    key = min(reversed(joins), key=lambda it: cuts[it].any())
    _note_skip(machine, key, parked[key], cuts[key])
    machine.release(key)
    return True


def _note_skip(machine: Machine, key: Key, passing: Array, left_behind: Array) -> None:
    join = machine.joins[key]
    at_barriers = [it for barrier in machine.once(Barriers).open.values() for it in barrier.waiters]
    for group, op in [*machine.gathering.values(), *at_barriers]:
        if not join.expected[group.lanes.ids].any():
            continue
        if "aligned" in op.match.effects and left_behind[group.lanes.ids].any():
            if join.has_work or "barrier" in op.match.effects:
                report_absence(group, op, _kind_of_absence(op), passing)
                raise Stop
        elif join.has_work:
            # The group goes on changing, so what a report needs is kept as it is now.
            witness = Group(machine, group.lanes, group.program, [])
            witness.stack = group.stack
            machine.skips.append((passing, op, witness))


def _kind_of_absence(op: Op) -> str:
    if "membermask" in op.bindings:
        return "absent-lanes"
    return "skipped-barrier" if "barrier" in op.match.effects else "split-warp"


def _poll_again(machine: Machine) -> bool:
    """Wake threads that spin on a flag in memory, since another block may have set it."""
    if any("test_phase" not in op.tags for _, op in machine.polling):
        machine.note_change()
    return False


def _trust_others(machine: Machine) -> bool:
    """Complete a barrier that another block, or a count that we guessed wrongly, could explain."""
    for number, numbered in machine.once(Barriers).open.items():
        if numbered.waiters and (numbered.is_unsure or machine.has_strayed):
            finish_if_met(machine, number, by_force=True)
            return True

    def progress(it: MBarrier) -> float:
        return (it.count - it.pending + it.remote_arrivals + bool(it.expected)) / max(it.count, 1)

    is_open = "remote" in machine.tags or machine.has_strayed
    doubtful = [it for *_, it in _awaited(machine) if it.is_unsure or (is_open and progress(it))]
    if doubtful:
        barrier = max(doubtful, key=progress)
        barrier.clock = machine.clocks.everything()
        barrier.finish_phase()
    elif is_open and _awaited(machine):
        raise Stop("it waits for something that another block or a caller does")
    return False


_MEANS = _count_exits, _land_copies, _leave_join, _poll_again, _trust_others


def _report_hang(machine: Machine) -> None:
    skipped = [op for _, op, _ in machine.skips]
    waiters = sorted(machine.gathering.items(), key=lambda it: (it[1][1] not in skipped, it[0]))
    stuck = np.any([group.lanes.mask for group, _ in machine.polling], axis=0)
    for _, (group, op) in waiters:
        absent = machine.rest_of_warps(group.lanes.mask) & machine.live.mask
        if "membermask" in op.bindings:
            masks = np.where(group.lanes.mask, named_lanes(group, op), 0)
            named = np.bitwise_or.reduceat(masks, np.arange(0, machine.threads, WARP_SIZE))
            lanes = np.arange(machine.threads) % WARP_SIZE
            absent &= named.repeat(WARP_SIZE)[: machine.threads] >> lanes & 1 == 1
        if (absent & ~stuck).any():
            return report_absence(group, op, _kind_of_absence(op), absent & ~stuck)
    if awaited := _awaited(machine):
        # One that is partly complete is the cause; the others wait for its waiters.
        group, op, barrier = max(
            awaited, key=lambda it: (it[2].expected != it[2].copied, it[2].pending < it[2].count)
        )
        facts = {"phase": len(barrier.phases), "count": barrier.count, **barrier.place}
        facts |= {"expected": barrier.expected, "copied": barrier.copied}
        facts["arrivals"] = barrier.count - barrier.pending
        if barrier.pending:
            kind = "stuck-count" if facts["arrivals"] else "stuck-phase"
        else:
            kind = "unexpected-copy" if barrier.tensor_copies else "stuck-bytes"
        return machine.report(kind, group.event(op), barrier.origin, **facts)
    barriers = machine.once(Barriers)
    waiting = [(group, op, it) for it in barriers.open.values() for group, op in it.waiters]
    if not waiting:
        group, op = barriers.cluster_waiters[0]
        return report_absence(group, op, "skipped-barrier", machine.live.mask & ~group.lanes.mask)
    group, op, numbered = min(waiting, key=lambda it: (it[1] not in skipped, *it[0].path, it[1].pc))
    facts = {"count": numbered.count or machine.threads, "arrivals": int(numbered.arrived.sum())}
    if numbered.arrived.all():
        return machine.report("unmet-count", group.event(op), **facts)
    return report_absence(group, op, "stuck-barrier", ~numbered.arrived, **facts)


def check_teams(machine: Machine) -> None:
    """At the end: an instruction that the warps of a warpgroup ran a different number of times.

    Each warp may run a copy of its own, as Triton has them do.
    """
    copies: dict[str, list[Op]] = {}
    for op in machine.visits:
        if "team" in op.entry:
            copies.setdefault(op.match.name, []).append(op)
    for ops in copies.values():
        size = ops[0].entry["team"]
        counts = np.sum([it.mask for op in ops for it in machine.visits[op]], axis=0)
        most = np.maximum.reduceat(counts, np.arange(0, machine.threads, size)).repeat(size)
        if (lagging := counts < most[: machine.threads]).any():
            absent = int(lagging.argmax())
            first = absent - absent % size
            own = first + int(counts[first : first + size].argmax())
            op = next(
                op for op in ops if any(it.mask[own] > it.mask[absent] for it in machine.visits[op])
            )
            event, cause = Event(op, own, 1), machine.parting(own, absent)
            machine.report("split-warpgroup", event, cause, absent=absent)
            return
