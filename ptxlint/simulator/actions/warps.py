"""Instructions that the threads of a warp run together: `.aligned` ones, shuffles and votes."""

from collections.abc import Callable
from functools import reduce as fold
from typing import Any

import numpy as np

from ptxlint.flow.arithmetic import Bits, Operation, count_ones, source_lanes, wrapped
from ptxlint.simulator.machine import Action, Group, Machine, Step
from ptxlint.simulator.program import Op
from ptxlint.simulator.values import (
    DATA,
    GUESSED,
    UNSET,
    Array,
    Lanes,
    Value,
    ballots,
    blend,
    in_warps,
)
from ptxlint.syntax.constants import WARP_SIZE

_FULL = 2**WARP_SIZE - 1


def aligned(step: Step, op: Op) -> Step:
    """Wrap the step of an `.aligned` instruction, so that it waits for the rest of each warp."""
    is_barrier = "sync_block" in op.tags or "cluster" in op.match.name

    def run(group: Group) -> bool | None:
        machine, lanes = group.machine, group.lanes
        if not machine.splits_warp(lanes):
            return step(group)
        rest = machine.rest_of_warps(lanes.mask)
        if (awaited := rest & machine.live.mask).any():
            if machine.has_waiter(group, op):
                return machine.resume(group, op.pc)
            cut = machine.rest_of_warps(awaited) & lanes.mask
            if (whole := lanes.where(~cut)).count:
                machine.resume(group.part(whole), op.pc)
            return machine.gather(group.part(Lanes(cut)), op)
        if not is_barrier and not machine.has_found("exited-lanes"):
            report_absence(group, op, "exited-lanes", rest)
        return step(group)

    return run


def report_absence(group: Group, op: Op, kind: str, absent: Array, **facts: Any) -> None:
    """Report that `absent` threads miss an instruction. One of the same warp is named first."""
    machine, lanes = group.machine, group.lanes
    near = absent & machine.rest_of_warps(lanes.mask)
    other = int((near if near.any() else absent).argmax())
    own = lanes.ids[np.abs(lanes.ids // WARP_SIZE - other // WARP_SIZE).argmin()]
    event, cause = group.event(op, own), machine.parting(own, other)
    if kind == "skipped-barrier" and cause and len(cause.calls) < len(event.calls):
        depth = len(cause.calls)
        kind, facts = "skipped-call", {"inside": op}
        event = event._replace(op=event.calls[depth], calls=event.calls[:depth])
    machine.report(kind, event, cause, absent=other, **facts)


class Meeting:
    """The threads that run a collective together, perhaps from several copies of it."""

    def __init__(self, parties: list[tuple[Group, Op]], lanes: Lanes, members: Bits) -> None:
        self.parties = parties
        self.op = parties[0][1]
        self.machine = parties[0][0].machine
        self.lanes = lanes
        self.members = members  # For each thread, the lanes that it meets.
        self.thread = np.arange(self.machine.threads)
        self.lane = self.thread & WARP_SIZE - 1

    @property
    def leader(self) -> Bits:
        """For each thread, the lowest lane that it meets."""
        return count_ones((self.members & -self.members) - 1)

    def operand(self, name: str) -> Value:
        value = UNSET
        for group, op in self.parties:
            value = blend(group.lanes.mask, group.operand(op, name), value)
        return value

    def pooled(self, name: str) -> tuple[Bits, int]:
        """An operand, with the flags that any of the threads has for it."""
        bits, grade = self.operand(name)
        return bits, self.lanes.flags(grade)

    def give(self, name: str, value: Value) -> None:
        for group, op in self.parties:
            group.give(op, name, value)

    def table(self, bits: Bits) -> tuple[Array, Array]:
        """For each thread, a row with the value of each lane of its warp, and which are members."""
        rows = in_warps(np.broadcast_to(bits, len(self.thread)))[self.thread // WARP_SIZE]
        members = np.broadcast_to(self.members, len(self.thread))[:, None]
        return rows, members >> np.arange(WARP_SIZE) & 1 == 1


def named_lanes(group: Group, op: Op) -> Bits:
    """The member mask. If it is missing or not known, it is taken to be the active lanes."""
    mask, grade = group.operand(op, "membermask", (0, DATA))
    return ballots(group.lanes.mask) if group.lanes.flags(grade) & GUESSED else mask


class _Waiting:
    """The threads that wait at a collective. They run it again when woken, in the same round."""

    def __init__(self, _machine: Machine) -> None:
        self.mask: Array | bool = False

    def discount(self, group: Group, op: Op) -> None:
        if isinstance(self.mask, np.ndarray):
            group.machine.visits[op][-1] = group.lanes.where(~self.mask)
            self.mask &= ~group.lanes.mask


def collective(compute: Callable[[Meeting], None]) -> Action:
    def action(group: Group, op: Op) -> bool | None:
        machine, mask = group.machine, named_lanes(group, op)
        if machine.gathering and machine.has_waiter(group, op):
            machine.visits[op].pop()
            return machine.resume(group, op.pc)
        machine.once(_Waiting).discount(group, op)
        if type(mask) is int and mask == _FULL and not machine.splits_warp(group.lanes):
            members = _FULL if not machine.threads % WARP_SIZE else ballots(group.lanes.mask)
            if op.has_values or "sync_warp" in op.tags:
                compute(Meeting([(group, op)], group.lanes, members))
            return False
        return _gather(group, op, mask, compute)

    return action


def _gather(group: Group, op: Op, mask: Bits, compute: Callable[[Meeting], None]) -> bool:
    """Block until all the lanes in the member mask reach an instruction with this mnemonic."""
    machine = group.machine
    machine.spend(15)
    own = 1 << np.arange(machine.threads) % WARP_SIZE
    if (excluded := group.lanes.where(mask & own == 0)).count and not group.is_tentative:
        left_out = int(np.bitwise_or.reduce(own[excluded.ids]))
        is_chosen = group.lanes.count == excluded.count or machine.splits_warp(group.lanes)
        is_fault = op.function.is_kernel or group.stack or is_chosen
        if is_fault and machine.is_first("excluded", left_out):
            machine.report("excluded", group.event(op, excluded.first), lanes=left_out)
    machine.gather(group, op)
    name = op.shape.statement.mnemonic
    alike = {k: it for k, it in machine.gathering.items() if it[1].shape.statement.mnemonic == name}
    parties = alike.values()
    present = fold(np.logical_or, [it.lanes.mask for it, _ in parties])
    masks = sum(np.where(it.lanes.mask, named_lanes(it, at), 0) for it, at in parties) | own
    lanes = Lanes(present & (masks & ballots(machine.live.mask & ~present) == 0))
    waiting, going = machine.once(_Waiting), []
    waiting.mask = (waiting.mask | present) & ~lanes.mask
    for key, (party, at) in alike.items():
        if (ready := party.lanes.where(lanes.mask)).count:
            del machine.gathering[key]
            going.append((party.part(ready), at))
            if ready.count < party.lanes.count:
                machine.gather(party.part(party.lanes.where(~lanes.mask)), at)
    if going and "sync_warp" not in op.tags:
        _check_skipped(going[0][0], going[0][1], lanes, masks)
    if going and ("sync_warp" in op.tags or any(at.has_values for _, at in going)):
        going.sort(key=lambda party: not party[1].has_values)
        compute(Meeting(going, lanes, masks & ballots(lanes.mask)))
    for party, at in going:
        machine.resume(party, at.pc + 1)
    return True


def _check_skipped(group: Group, op: Op, lanes: Lanes, masks: Array) -> None:
    """Report lanes in the mask that branched round this instruction, worked on and then exited."""
    machine = group.machine
    for skipped, at, waiter in machine.skips:
        absent = skipped & ~machine.live.mask
        is_missed = at is op and lanes.where(masks & ballots(absent) != 0).count
        if is_missed and not machine.has_found("absent-lanes"):
            report_absence(waiter, at, "absent-lanes", absent)


def _sync(meeting: Meeting) -> None:
    lanes = meeting.lanes
    leaders = lanes.pick(meeting.thread - meeting.lane + meeting.leader)
    meeting.machine.spend(10)
    # Masks that disagree give no clear teams; the whole warp then counts as one.
    if type(meeting.members) is not int and (lanes.spread(leaders)[leaders] != leaders).any():
        firsts = lanes.leaders.ids
        leaders = firsts[np.searchsorted(firsts, lanes.ids, side="right") - 1]
    meeting.machine.clocks.join_teams(lanes, leaders)


def _shuffle(meeting: Meeting) -> None:
    (a, grade), (b, b_grade), (c, c_grade) = map(meeting.operand, "abc")
    source, is_valid = source_lanes(meeting.op.match.modifiers["mode"], meeting.lane, b, c)
    source = np.where(is_valid, source, meeting.lane)
    thread = np.minimum(meeting.thread - meeting.lane + source, len(source) - 1)
    is_absent = (meeting.members >> source & 1 == 0)[meeting.lanes.ids].any()
    bits, grade = (it[thread] if type(it) is np.ndarray else it for it in (a, grade))
    steering = b_grade | c_grade
    meeting.give("d", (bits, grade | steering | (DATA if is_absent else 0)))
    meeting.give("p", (is_valid, steering))


def _vote(meeting: Meeting) -> None:
    holds, flags = meeting.pooled("a")
    votes, members = ballots(meeting.lanes.mask & holds) & meeting.members, meeting.members
    outcomes = {
        "all": votes == members,
        "any": votes != 0,
        "uni": (votes == members) | (votes == 0),
    }
    meeting.give("d", (votes, flags))
    if mode := meeting.op.match.modifiers.get("mode"):
        meeting.give("p", (outcomes[mode], flags))


def _match(meeting: Meeting) -> None:
    bits, flags = meeting.pooled("a")
    rows, is_member = meeting.table(bits)
    own = np.broadcast_to(bits, len(rows))[:, None]
    equals = (((rows == own) & is_member) << np.arange(WARP_SIZE)).sum(axis=1)
    agree = equals == meeting.members
    meeting.give("d", (equals * agree if "all" in meeting.op.match.written else equals, flags))
    meeting.give("p", (agree, flags))


def _reduce(meeting: Meeting) -> None:
    bits, flags = meeting.pooled("src")
    modifiers, (rows, is_member) = meeting.op.match.modifiers, meeting.table(bits)
    kind = meeting.op.function.module.isa.types[modifiers.get("type", "f32")].kind
    combine = Operation(modifiers["op"], 32, 32, kind).function
    while half := rows.shape[1] // 2:  # Fold each row's upper lanes onto its lower ones.
        low, high = rows[:, :half], rows[:, half:]
        has_low, has_high = is_member[:, :half], is_member[:, half:]
        rows = np.where(has_low, np.where(has_high, combine(low, high), low), high)
        is_member = has_low | has_high
    meeting.machine.spend(100)
    meeting.give("dst", (wrapped(rows[:, 0], 32), flags))


def _elect(meeting: Meeting) -> None:
    meeting.give("d", (meeting.leader, 0))
    meeting.give("p", (meeting.lane == meeting.leader, 0))


def active_lanes(group: Group, op: Op) -> None:
    group.give(op, "d", (ballots(group.lanes.mask), 0))


sync_warp, shuffle, vote = collective(_sync), collective(_shuffle), collective(_vote)
match, reduce, elect = collective(_match), collective(_reduce), collective(_elect)
