"""Fences, and the flags that threads build from volatile and atomic accesses."""

import numpy as np

from ptxlint.flow.arithmetic import Bits
from ptxlint.simulator.machine import Group, Machine
from ptxlint.simulator.program import Op
from ptxlint.simulator.values import Array, Lanes


class SignalFlags:
    """The words in memory by which threads signal to each other, with a release and an acquire.

    They all share one vector clock. That orders too much, so it can hide a race but not invent one.
    """

    def __init__(self, machine: Machine) -> None:
        self.clock: Array | None = None
        self.fenced = np.zeros(machine.threads, bool)
        self.polls: dict[object, int] = {}  # When each group last looked at each address.


def fence(group: Group, _op: Op) -> None:
    group.machine.once(SignalFlags).fenced |= group.lanes.mask


def fence_proxy(group: Group, _op: Op) -> None:
    group.machine.clocks.tick()
    group.machine.clocks.fence_proxy(group.lanes)


def release_flags(group: Group, op: Op) -> None:
    machine = group.machine
    flags = machine.once(SignalFlags)
    is_release = op.match.modifiers.get("sem") in ("release", "acq_rel")
    lanes = group.lanes if is_release else Lanes(group.lanes.mask & flags.fenced)
    if lanes.count:
        clock = machine.clocks.release(lanes)
        flags.clock = clock if flags.clock is None else np.maximum(flags.clock, clock)
    if "cas" not in op.match.written:
        machine.note_change()


def acquire_flags(group: Group) -> None:
    clock = group.machine.once(SignalFlags).clock
    if clock is not None:
        group.machine.clocks.acquire(group.lanes, clock)


def poll(group: Group, op: Op, address: Bits) -> bool:
    """Put a group to sleep if it spins on an address, with no change since its last try."""
    machine, lanes = group.machine, group.lanes
    polls = machine.once(SignalFlags).polls
    key = op, group.path, lanes.first, lanes.of_first(address)
    if polls.get(key) == machine.changes and not group.is_guarded:
        machine.visits[op].pop()  # It comes again when it wakes.
        machine.polling.append((group, op))
        return True
    polls[key] = machine.changes
    return False
