"""Steps that decide which threads run what: guards, branches, loops and assertions."""

import numpy as np

from ptxlint.flow.arithmetic import Bits
from ptxlint.simulator.decoding.loops import Loop
from ptxlint.simulator.decoding.rounds import leaves_by_force
from ptxlint.simulator.machine import Group, Guess, Step
from ptxlint.simulator.program import Argument, Op
from ptxlint.simulator.record import Split, Stop
from ptxlint.simulator.values import DATA, GUESSED, SIZES, Grade, Lanes, Words, blend
from ptxlint.syntax.constants import WARP_SIZE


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
        self.loop: Loop | None = None  # The loop that it can leave.
        self.leaves_if = True
        self.is_inverted = False  # It is a guard: threads go to the target if that fails.


def _steer(group: Group, op: Op, grade: Grade) -> int:
    machine, flags = group.machine, group.use(op, grade)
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


def branch_step(branch: Branch) -> Step:
    op = branch.op

    def run(group: Group) -> bool:
        holds, grade = group.read(op.guard) if op.guard else (True, 0)
        choice: Bits = 0
        if len(branch.targets) > 1:
            choice, choice_grade = group.operand(op, "index")
            choice, grade = choice % len(branch.targets), grade | choice_grade
        if branch.aborts_if is not None:
            group.machine.assertion = flags = group.use(op, grade)
            if _passes(group, flags, fails=holds == branch.aborts_if):
                holds, grade = not branch.aborts_if, flags & DATA
        flags = _steer(group, op, grade) if type(grade) is not int or grade else 0
        if branch.loop:
            stays = bool(group.lanes.of_first(holds)) != branch.leaves_if
            if leaves_by_force(group, op, branch.loop, flags, stays):
                holds = branch.leaves_if
        if type(holds) is np.ndarray or type(choice) is np.ndarray:
            return _diverge(group, branch, np.where(holds ^ branch.is_inverted, choice, -1), flags)
        if flags & DATA and branch.is_gate and not branch.loop:
            group.machine.clocks.join(group.lanes)  # The other way may have had a barrier.
        is_taken = bool(holds) != branch.is_inverted
        return group.machine.resume(group, branch.targets[choice] if is_taken else branch.otherwise)

    return run


def _passes(group: Group, flags: int, fails: Bits) -> bool:
    """Whether an assertion holds, or is taken to since some other input would make it hold.

    That is so of data. It is also so of a size that nothing but assertions reads, as the length in
    `assert(index < length)` often is: any value of it would give the same run.
    """
    machine = group.machine
    if flags & DATA or not group.lanes.where(fails).count:
        return True
    if spare := flags & SIZES.all & ~machine.used_sizes:
        machine.waivers.add(spare)
    return bool(spare)


def _diverge(group: Group, branch: Branch, choices: Bits, flags: int) -> bool:
    machine, lanes, end = group.machine, group.lanes, (*group.path, branch.join)
    if branch.is_gate and (branch.has_work or branch.loop):
        machine.uneven |= flags & (SIZES.all | DATA)
    if flags & DATA and not group.guess:
        group.guess, group.is_tentative = Guess(end, group.regs.copy(), Words(group.words)), True
    ways = lanes.by_value(choices)
    if len(ways) > 1:
        machine.splits.append(Split(branch.op, choices, lanes, group.calls))
        _check_promise(group, branch.op, ways[0][1])
        if branch.has_work or (branch.loop and branch.is_gate):
            machine.expect(end, lanes, branch.has_work)
    machine.spend(3 * len(ways))
    for choice, part in ways:
        target = branch.targets[choice] if choice >= 0 else branch.otherwise
        machine.resume(group.part(part), target)
    return True


def _check_promise(group: Group, op: Op, one_way: Lanes) -> None:
    machine = group.machine
    if "uni" in op.match.written and "converges" in op.tags and not group.is_tentative:
        others = (machine.rest_of_warps(one_way.mask) & group.lanes.mask).nonzero()[0]
        if len(others):
            own = one_way.ids[one_way.ids // WARP_SIZE == others[0] // WARP_SIZE][0]
            machine.report("uneven-branch", group.event(op, own), absent=int(others[0]))


def abort(group: Group) -> bool:
    """A trap or a failed assertion. If a size that we chose is to blame, choose another."""
    machine = group.machine
    flags = machine.assertion
    machine.shrink(flags, lambda size: 1 << (size - 1).bit_length() - 1 if size > 1 else size)
    if flags & GUESSED or group.is_tentative:
        raise Stop("no sizes were found that meet its assertions")
    machine.is_rejected = True
    raise Stop("it traps")
