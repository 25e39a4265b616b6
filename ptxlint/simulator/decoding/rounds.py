"""Keeps loops short: by choosing smaller sizes, by skipping rounds, or by leaving early."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from ptxlint.flow.arithmetic import signed, wrapped
from ptxlint.simulator.actions.mbarriers import MBarriers
from ptxlint.simulator.decoding.calls import EntryRegisters
from ptxlint.simulator.decoding.loops import Loop
from ptxlint.simulator.inputs import SMALLEST
from ptxlint.simulator.machine import Group, Machine, Step
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.program import Argument, Op
from ptxlint.simulator.record import Event, Stop
from ptxlint.simulator.survey import EVENTS
from ptxlint.simulator.values import DATA, GUESSED, SIZES, UNDEFINED, Value

# An assumed size shrinks until its loop has at most this many rounds, and over half as many.
# A pipeline must fill and go round its ring of stages, so each mbarrier adds one, up to a limit.
_ROUNDS, _PIPELINE_ROUNDS, _LONGEST_RING = 4, 6, 24
# A loop is left by force after so many rounds: if data steer it; if sizes do; if it only computes.
_DATA_ROUNDS, _SIZE_ROUNDS, _KNOWN_ROUNDS = 8, 48, 40
# Once a run has spent this many steps in a loop, it gives it only a few rounds each time.
_FAMILIAR, _FEW_ROUNDS = 2000, 3
# A loop with one of these tags starts or awaits work that other threads must keep in step with.
_PIPELINE = {"test_phase", "arrive", "commit", "copy_in", "wait_for_groups", "tensor-core"}
_LOUD = EVENTS | {"generic"}  # With none of these, a loop only computes.
_STORES = {"store", "copy", "move_rows", "move_tile"}
# Rounds with no other tags leave nothing behind but registers and what they store.
_SKIPPABLE = _STORES | {"load", "shared", "global", "const", "param", "window", "fence"}
_SKIPPABLE |= {"event", "converges", "sync_block", "sync_warp", "shuffle", "vote", "active_lanes"}


class _Progress(NamedTuple):
    """A loop's comparison, as its last round left it."""

    gap: int  # Between the counter and its bound.
    stride: int
    budget: int  # What the run had left.
    cost: float  # That of its cheapest round, since other threads' work may fall into one.


class _Round(NamedTuple):
    """A loop's branch, as its last round left it."""

    number: int
    budget: int
    threads: int = 0
    counters: Mapping[int, Value] = {}  # Once the loop is familiar.


class _Rounds:
    """What a run knows of its loops, by their test and first thread."""

    def __init__(self, _machine: Machine) -> None:
        self.progress: dict[tuple[Loop, int], _Progress] = {}
        self.latest: dict[tuple[Loop, int], _Round] = {}
        self.costs: dict[Loop, int] = {}
        self.last: dict[Loop, int] = {}  # The round after which all leave a loop that is too long.


def watching_rounds(step: Step, loop: Loop, sources: list[Argument], bits: int) -> Step:
    """For a comparison that ends a loop. Two rounds tell how many there will be."""

    def run(group: Group) -> None:
        (left, left_grade), (right, right_grade) = map(group.read, sources)
        machine, lanes = group.machine, group.lanes
        if flags := lanes.flags(left_grade | right_grade) & SIZES.all:
            progress, key = machine.once(_Rounds).progress, (loop, lanes.first)
            gap = signed(lanes.of_first(right) - lanes.of_first(left), bits)
            last = progress.get(key)
            stride = last.gap - gap if last else 0
            cost = min(last.cost, last.budget - machine.budget + 1) if last else inf
            progress[key] = _Progress(gap, stride, machine.budget, cost)
            if last and stride:
                if stride == last.stride and gap // stride >= 0:
                    machine.counting |= flags
                _shrink_sizes(machine, loop, flags, gap // stride + 1, cost)
        step(group)

    return run


def _shrink_sizes(machine: Machine, loop: Loop, flags: int, rounds: int, cost: float) -> None:
    """Start again with smaller sizes if too many rounds are to come, and if that saves work."""
    wanted = _ROUNDS
    if rounds > wanted and loop.tags & _PIPELINE:
        ring = _PIPELINE_ROUNDS + min(len(machine.once(MBarriers)), _LONGEST_RING)
        wanted = min(ring, max(int(machine.reserve / 2 / cost), wanted))
    if (rounds - wanted) * cost > machine.spent or rounds > max(_SIZE_ROUNDS // 2, wanted):
        halvings = ((rounds - 1) // wanted).bit_length()

        def smaller(size: int) -> int:
            spare = min(size - rounds - 1, 3)  # A loop of `size - 2` rounds needs two more.
            return min(max(size >> halvings, SMALLEST + spare), size - 1)

        machine.shrink(flags, smaller)


def leaves_by_force(group: Group, op: Op, loop: Loop, flags: int, stays: bool) -> bool:
    """Count a round, and say whether the loop has gone on for long enough."""
    machine, key = group.machine, (loop, group.lanes.first)
    known = machine.once(_Rounds)
    machine.last_loop_test = Event(op, 0, 1)
    last = known.latest.pop(key, _Round(0, machine.budget))
    known.costs[loop] = cost = known.costs.get(loop, 0) + last.budget - machine.budget
    if not stays:
        return False
    machine.loop_tests.add(op)
    is_familiar, counters = cost > _FAMILIAR and not loop.tags & _PIPELINE, {}
    if is_familiar and not flags & DATA and loop.limit:
        if last.counters and last.threads == group.lanes.count:
            _skip_rounds(group, loop, last.counters, *loop.limit)
        counters = {it: group.regs[it] for it in loop.counters}
    # Where all that can fault is a local address, rounds that data have chosen show nothing.
    is_private = machine.program.is_private and not machine.inputs.watched
    is_idle = is_private and group.is_tentative and flags & DATA
    if is_idle or _is_over(machine, loop, flags, last.number + 1, is_familiar):
        is_apart = "sync_block" in loop.tags and group.lanes.count < machine.live.count
        if is_apart and machine.shortfall:
            raise Stop  # The others may be a round ahead, and would wait for these in vain.
        machine.has_strayed |= bool(loop.tags & _LOUD)
        _forget(group, loop)
        return True
    known.latest[key] = _Round(last.number + 1, machine.budget, group.lanes.count, counters)
    return False


def _is_over(machine: Machine, loop: Loop, flags: int, rounds: int, is_familiar: bool) -> bool:
    last = machine.once(_Rounds).last
    if rounds > 1 and machine.budget < machine.reserve:
        last.setdefault(loop, rounds)
    if rounds < _FEW_ROUNDS and rounds != last.get(loop):
        return False
    is_quiet, is_pipeline = not loop.tags & _LOUD, bool(loop.tags & _PIPELINE)
    # A smaller size may end it by itself, which a search for divergence has no need of.
    sizes = 0 if machine.inputs.extent == "control" and flags & DATA else flags & SIZES.all
    if flags & DATA and (is_quiet or (is_familiar and not sizes)):
        return True
    most = _DATA_ROUNDS if flags & DATA else _SIZE_ROUNDS if flags & GUESSED else _KNOWN_ROUNDS
    if not rounds % most and flags & GUESSED:
        machine.shrink(flags if is_pipeline else sizes, lambda size: size // 8)
        if is_pipeline:
            raise Stop("it cannot be told how many rounds its pipeline has")
        return True
    if rounds != last.get(loop) or is_pipeline:
        return is_quiet and not rounds % most
    if not is_quiet:
        machine.shortfall = "the later rounds of a long loop were left out"
    return True


def _skip_rounds(
    group: Group, loop: Loop, before: Mapping[int, Value], sides: list[int], bits: int
) -> None:
    """Move the counters on to a loop's last round, if nothing else would change on the way."""
    machine, lanes, regs = group.machine, group.lanes, group.regs
    if loop.tags - _SKIPPABLE or ("event" in loop.tags and lanes.count < machine.live.count):
        return
    left, right = (regs[it][0] for it in sides)
    old_left, old_right = (before.get(it, regs[it])[0] for it in sides)
    gap = lanes.pick(signed(right - left, bits))
    stride = lanes.pick(signed(old_right - old_left, bits)) - gap
    skipped = int((gap // stride).min()) - 1 if stride.all() else 0
    if skipped < 1 or not all(lanes.flags(regs[it][1]) & DATA for it in loop.carried):
        return
    for slot, width in loop.counters.items():
        value, grade = regs[slot]
        regs[slot] = wrapped(value + signed((value - before[slot][0]) * skipped, 64), width), grade
    for op, visits in machine.visits.items():
        if op.index in loop.indices and op.function is group.program.function:
            machine.skipped[op, len(visits)] = skipped
    if "event" in loop.tags:
        machine.clocks.join(lanes)  # The rounds between would have met.
    if loop.tags & _STORES:
        machine.once(SharedMemory).forget_values()


def _forget(group: Group, loop: Loop) -> None:
    """Mark registers as data, since the rounds that are left out would have written them."""
    entry = group.machine.once(EntryRegisters)[group.program]
    for slot in loop.writers:
        bits, grade = value = group.regs[slot]
        group.regs[slot] = bits, (grade & ~UNDEFINED.all if value is entry[slot] else grade) | DATA
