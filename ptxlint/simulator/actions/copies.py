"""Asynchronous copies, and the groups in which a thread waits for its asynchronous work."""

import numpy as np

from ptxlint.simulator.actions.accesses import locate, own_block, use_shared
from ptxlint.simulator.actions.mbarriers import MBarriers, barriers_of
from ptxlint.simulator.machine import Group, Machine
from ptxlint.simulator.memory.conflicts import Pipelines
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Event
from ptxlint.simulator.values import DATA, GUESSED

LEAST_BOX = 16  # The bytes of the smallest tensor copy.


def copy(group: Group, op: Op) -> None:
    """Whatever its source size, `cp.async` writes all of its destination."""
    _start(group, op)
    # The address of the source stands for its contents.
    values = [(group.operand(op, "src")[0], DATA)] if op.has_values else None
    use_shared(locate(group, op, "dst", "copy"), op.bindings["dst"].bytes or 0, values)


def _start(group: Group, op: Op) -> None:
    machine = group.machine
    machine.once(Pipelines)[op.entry["agent"]].starts.append((machine.clocks.now, op, group.lanes))


def commit(group: Group, op: Op) -> None:
    machine = group.machine
    machine.once(Pipelines)[op.entry["agent"]].commit(op, group.lanes, machine.clocks.tick())


def wait_for_groups(group: Group, op: Op) -> None:
    """Without a count, it waits for all work, in a group or not."""
    machine, lanes, kind = group.machine, group.lanes, op.entry["agent"]
    clocks, groups = machine.clocks, machine.once(Pipelines)[kind]
    now, agents = clocks.tick(), clocks.agents[kind][lanes.ids]
    counts = list(op.operands.values())
    closed = groups.closed_by(lanes, group.read(counts[0][0])[0]) if counts else now
    clocks.done[agents] = np.maximum(clocks.done[agents], closed)
    groups.waits.append((now, op, lanes))


def copy_out(group: Group, op: Op) -> None:
    """A bulk copy from shared to global memory."""
    _start(group, op)
    machine, source = group.machine, locate(group, op, "src", "bulk", "read")
    if "size" in op.operands:
        sizes, grade = group.operand(op, "size")
        for size, lanes in group.lanes.by_value(sizes):
            use_shared(source, _sure_part(group, size, grade), among=lanes)
        return
    # A tensor map holds the size. What one instruction wrote from the start on is taken as its box.
    memory = machine.once(SharedMemory)
    for start, lanes in group.lanes.by_value(source.address) if source.space == "shared" else ():
        machine.tensor_starts.setdefault(op, set()).add(start)
        starts, width = memory.written_with(start, machine.inputs.boxes.get(op, LEAST_BOX))
        threads = np.full(len(starts), lanes.first)
        memory.access(source, threads, starts, width)


def _sure_part(group: Group, size: int, grade: int) -> int:
    flags = group.lanes.flags(grade)
    group.machine.has_guessed |= bool(flags & GUESSED)
    return min(size, LEAST_BOX) if flags & GUESSED else size


def copy_in(group: Group, op: Op) -> None:
    """A copy or a store to shared memory that completes on an mbarrier."""
    machine, target = group.machine, op.addresses[0]
    is_tensor = "size" not in op.operands and target.bytes is None
    box = machine.inputs.boxes.get(op, LEAST_BOX) if is_tensor else target.bytes
    sizes, grade = group.operand(op, "size", (box, 0))
    pointer = locate(group, op, target.name, role="write")
    receivers = own_block(group, pointer.address)
    for barrier, threads, is_remote in barriers_of(group, op, "mbar"):
        for size, lanes in threads.where(receivers.mask).by_value(sizes):
            width = _sure_part(group, size, grade)
            use_shared(pointer._replace(agent=barrier.agent), width, among=lanes)
            barrier.clock = np.maximum(barrier.clock, machine.clocks.release(lanes))
            barrier.copied += 0 if is_tensor else size * lanes.count
            barrier.is_loose |= is_tensor or "remote" in op.tags or width != size
            if is_tensor:
                starts = lanes.pick(pointer.address).tolist()
                machine.tensor_starts.setdefault(op, set()).update(starts)
                barrier.tensor_copies += [op] * len(starts)
                machine.once(SharedMemory).region_of(pointer.flags, starts[0]).may_be_filled = True
        barrier.remote_arrivals += is_remote
        barrier.finish_if_met()


def tensor_boxes(machine: Machine) -> dict[Op, int]:
    """How many bytes each tensor copy moves, as far as a run shows it.

    A box ends before the next one starts, and those of a phase add up to its `expect_tx`.
    """
    memory = machine.once(SharedMemory)
    ends = {it for starts in machine.tensor_starts.values() for it in starts}
    ends |= {it.end for it in memory.regions} | set(machine.once(MBarriers))
    room = {
        op: min(min([it for it in ends if it > start], default=start) - start for start in starts)
        for op, starts in machine.tensor_starts.items()
    }
    boxes = {op: size for op, size in room.items() if "bulk" in op.tags}
    for copies, total in machine.tensor_phases:
        *others, widest = sorted(set(copies), key=lambda op: (room[op], op.index))
        left = total - sum(room[op] for op in copies if op is not widest)
        sizes = {op: room[op] for op in others} | {widest: left // copies.count(widest)}
        is_clear = LEAST_BOX <= sizes[widest] <= room[widest] and "remote" not in machine.tags
        for op, size in sizes.items():
            boxes[op] = min(boxes.get(op, size), size) if is_clear else LEAST_BOX
    return {op: max(size - size % LEAST_BOX, LEAST_BOX) for op, size in boxes.items()}


def check_groups(machine: Machine) -> None:
    """At the end of a run, report copies whose own thread never committed or awaited them."""
    if any(it.kind.startswith("pending") for it in machine.faults):
        return
    for kind, groups in machine.once(Pipelines).items():
        if groups.is_handed_over or not groups.starts:
            continue
        time, start, copiers = groups.starts[0]
        waits = [it for it in groups.waits if it[0] > time]
        commits = [it for it in groups.commits if it[0] > time]
        unfinished = copiers.where(machine.clocks.done[machine.clocks.agents[kind]] <= time)
        for fault, steps in ("unwaited", waits), ("uncommitted", commits):
            others = unfinished.where(~np.any([it[2].mask for it in steps], axis=0))
            if waits and others.count:
                at = (steps or waits)[0][1]
                event, cause = Event(at, others.first, 1), Event(start, others.first, 1)
                machine.report(fault if steps else "ungrouped", event, cause, agent=kind)
                break


def find_no_more_work(group: Group, op: Op) -> None:
    """No other cluster is waiting to start, so a persistent kernel ends after its own tile."""
    group.give(op, "p", (False, 0))
