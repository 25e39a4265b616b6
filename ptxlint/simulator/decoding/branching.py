"""Steps that decide which threads run what: guards, branches, loops and assertions."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from ptxlint.flow.arithmetic import Bits, signed
from ptxlint.simulator.actions.mbarriers import MBarriers
from ptxlint.simulator.entry import EntryRegisters
from ptxlint.simulator.inputs import SMALLEST
from ptxlint.simulator.machine import Machine, Split
from ptxlint.simulator.ops import Argument, Op
from ptxlint.simulator.state import Event, Group, Guess, Step, Stop
from ptxlint.simulator.values import DATA, GUESSED, SIZES, UNDEFINED, Grade, Lanes, blend
from ptxlint.syntax.constants import WARP_SIZE

# An assumed size shrinks until its loop has at most this many rounds, and over half as many.
# A ring of stages must be gone round, so each mbarrier adds one, up to the depth of a long ring.
_ROUNDS, _LONGEST_RING = 6, 24
# A loop is left by force after so many rounds: if data steer it; if sizes do; if it only computes.
_DATA_ROUNDS, _SIZE_ROUNDS, _KNOWN_ROUNDS = 8, 48, 40


class LoopFacts(NamedTuple):
    written: list[int]  # The slots of the registers that it writes.
    is_quiet: bool  # It only computes.
    is_pipeline: bool  # It starts or awaits work that other threads' rounds must keep in step with.


class Loop(NamedTuple):
    """A loop, as seen from a branch that can leave it."""

    leaves_if: bool
    facts: Callable[[], LoopFacts]


class Branch:
    """Its targets are steps. `join` is where its threads meet again, if it splits them."""

    def __init__(self, op: Op, targets: list[int], otherwise: int, join: int) -> None:
        self.op = op
        self.targets = targets  # More than one for `brx.idx`.
        self.otherwise = otherwise
        self.join = join
        self.has_work = True  # More than the kernel's end follows the join.
        self.is_gate = True  # It decides whether a barrier or the like is run.
        self.aborts_if: bool | None = None
        self.loop: Loop | None = None
        self.is_inverted = False  # It is a guard: threads go to the target if that fails.


class _Progress(NamedTuple):
    """A loop's comparison, as its last round left it."""

    gap: int  # Between the counter and its bound.
    stride: int
    budget: int  # What the run had left.
    cost: float  # That of its cheapest round, since other threads' work may fall into one.


class Rounds:
    """What a run knows of its loops, by instruction and first thread."""

    def __init__(self, _machine: Machine) -> None:
        self.counts: dict[tuple[Op, int], int] = {}
        self.last: dict[Op, int] = {}  # The round after which all leave a loop that is too long.
        self.progress: dict[tuple[int, int], _Progress] = {}
        self.assertion = 0  # The flags of the last assertion's condition.


def _steer(group: Group, op: Op, grade: Grade) -> int:
    machine = group.machine
    flags = machine.use(group, op, grade)
    if sizes := flags & SIZES.all:
        machine.steering |= sizes
        machine.steered[op] = machine.steered.get(op, 0) | sizes
    machine.has_guessed |= bool(flags & DATA)
    return flags


def guarded(step: Step, guard: Argument, results: list[int], op: Op | None) -> Step:
    """For a step that cannot wait. `op` is given if it does more than compute."""

    def run(group: Group) -> None:
        holds, grade = group.read(guard)
        is_data = bool(op and _steer(group, op, grade) & DATA)
        regs, lanes = group.regs, group.lanes
        chosen = lanes.where(holds) if type(holds) is np.ndarray else lanes if holds else None
        before = [regs[it] for it in results]
        if chosen and chosen.count:
            was_tentative = group.is_tentative
            group.is_tentative |= is_data and type(holds) is np.ndarray
            group.lanes = chosen if chosen.count < lanes.count else lanes
            group.is_guarded = True
            step(group)
            group.lanes, group.is_tentative, group.is_guarded = lanes, was_tentative, False
        for slot, old in zip(results, before, strict=True):
            is_partial = chosen and 0 < chosen.count < lanes.count
            bits, flags = blend(holds, regs[slot], old) if is_partial else regs[slot]
            if is_partial or type(grade) is not int or grade:
                regs[slot] = bits, flags | grade

    return run


def watching_rounds(step: Step, number: int, sources: list[Argument], bits: int) -> Step:
    """For a comparison that ends a loop. Two rounds tell how many there will be."""

    def run(group: Group) -> None:
        (left, left_grade), (right, right_grade) = map(group.read, sources)
        machine, lanes = group.machine, group.lanes
        if flags := lanes.flags(left_grade | right_grade) & SIZES.all:
            progress, key = machine.once(Rounds).progress, (number, lanes.first)
            gap = signed(lanes.of_first(right) - lanes.of_first(left), bits)
            last = progress.get(key)
            stride = last.gap - gap if last else 0
            cost = min(last.cost, last.budget - machine.budget + 1) if last else inf
            progress[key] = _Progress(gap, stride, machine.budget, cost)
            if last and stride:
                machine.counting |= flags * (stride == last.stride and gap // stride >= 0)
                wanted = _ROUNDS + min(len(machine.once(MBarriers)), _LONGEST_RING)
                wanted = min(wanted, max(int(machine.reserve / 2 / cost), SMALLEST))
                if (excess := -(-(gap // stride + 1) // wanted)) > 1:
                    machine.shrink(flags, lambda size: size >> (excess - 1).bit_length())
        step(group)

    return run


def branch_step(branch: Branch) -> Step:
    op = branch.op

    def run(group: Group) -> bool:
        holds, grade = group.read(op.guard) if op.guard else (True, 0)
        choice: Bits = 0
        if len(branch.targets) > 1:
            choice, choice_grade = group.operand(op, "index")
            choice, grade = choice % len(branch.targets), grade | choice_grade
        flags = _steer(group, op, grade) if type(grade) is not int or grade else 0
        if branch.aborts_if is not None:
            group.machine.once(Rounds).assertion = flags
            holds = not branch.aborts_if if flags & DATA else holds
        if branch.loop and _leaves_by_force(group, op, branch.loop, flags, holds):
            holds = branch.loop.leaves_if
        if type(holds) is np.ndarray or type(choice) is np.ndarray:
            return _diverge(group, branch, np.where(holds ^ branch.is_inverted, choice, -1), flags)
        if flags & DATA and branch.is_gate and not branch.loop:
            group.machine.clocks.join(group.lanes)  # The other way may have had a barrier.
        is_taken = bool(holds) != branch.is_inverted
        return group.machine.resume(group, branch.targets[choice] if is_taken else branch.otherwise)

    return run


def _diverge(group: Group, branch: Branch, choices: Bits, flags: int) -> bool:
    machine, lanes, end = group.machine, group.lanes, (*group.path, branch.join)
    if branch.is_gate and (branch.has_work or branch.loop):
        machine.uneven |= flags & (SIZES.all | DATA)
    if flags & DATA and not group.guess:
        group.guess, group.is_tentative = Guess(end, group.regs.copy(), group.words.copy()), True
    ways = lanes.by_value(choices)
    if len(ways) > 1:
        calls = tuple([frame.call for frame in group.stack])
        machine.splits.append(Split(branch.op, choices, lanes, calls))
        _check_promise(group, branch.op, ways[0][1])
        if branch.has_work or (branch.loop and branch.is_gate):
            machine.expect(end, lanes, branch.has_work)
    machine.spend(3 * len(ways))
    for choice, part in ways:
        machine.resume(
            group.part(part), branch.targets[choice] if choice >= 0 else branch.otherwise
        )
    return True


def _check_promise(group: Group, op: Op, one_way: Lanes) -> None:
    machine = group.machine
    if "uni" in op.match.written and "converges" in op.tags and not group.is_tentative:
        others = (machine.rest_of_warps(one_way.mask) & group.lanes.mask).nonzero()[0]
        if len(others):
            own = one_way.ids[one_way.ids // WARP_SIZE == others[0] // WARP_SIZE][0]
            machine.report("uneven-branch", machine.event(group, op, own), absent=int(others[0]))


def _leaves_by_force(group: Group, op: Op, loop: Loop, flags: int, holds: Bits) -> bool:
    """Count a round, and say whether the loop has gone on for long enough."""
    machine, key = group.machine, (op, group.lanes.first)
    counts, last_rounds = machine.once(Rounds).counts, machine.once(Rounds).last
    machine.loop_tests.add(op)
    machine.last_loop_test = Event(op, 0, 1)
    is_leaving = bool(group.lanes.of_first(holds)) == loop.leaves_if
    counts[key] = rounds = 0 if is_leaving else counts.get(key, 0) + 1
    if rounds > 1 and machine.budget < machine.reserve:
        last_rounds.setdefault(op, rounds)
    most = _DATA_ROUNDS if flags & DATA else _SIZE_ROUNDS if flags & GUESSED else _KNOWN_ROUNDS
    is_due = rounds and not rounds % most
    if not is_due and rounds != last_rounds.get(op):
        return False
    slots, is_quiet, is_pipeline = loop.facts()
    if is_due and flags & GUESSED:
        machine.shrink(flags, lambda size: size // 8)
        if is_pipeline:
            raise Stop("it cannot be told how many rounds its pipeline has")
    elif not is_quiet:
        if is_pipeline or rounds != last_rounds.get(op):
            return False
        machine.shortfall = "the later rounds of a long loop were left out"
    counts[key] = 0
    machine.has_strayed |= not is_quiet
    _forget(group, slots)
    return True


def _forget(group: Group, slots: list[int]) -> None:
    """Mark registers as data, since the rounds that were skipped would have written them."""
    for slot in slots:
        bits, grade = value = group.regs[slot]
        is_untouched = value is group.machine.once(EntryRegisters)[group.program][slot]
        group.regs[slot] = bits, (grade & ~UNDEFINED.all if is_untouched else grade) | DATA


def abort(group: Group) -> bool:
    """A trap or a failed assertion. If a size that we chose is to blame, choose another."""
    machine = group.machine
    flags = machine.once(Rounds).assertion
    machine.shrink(flags, lambda size: 1 << (size - 1).bit_length() - 1 if size > 1 else size)
    if flags & GUESSED or group.is_tentative:
        raise Stop("no sizes were found that meet its assertions")
    machine.is_rejected = True
    raise Stop("it traps")
