"""`wgmma`, the registers that asynchronous instructions hold, and `setmaxnreg`."""

from math import prod
from typing import NamedTuple

import numpy as np

from ptxlint.flow.formulas import is_copy
from ptxlint.simulator.actions.matrices import (
    CHUNK,
    dimensions,
    give_fragment,
    known_tiles,
    read_tiles,
)
from ptxlint.simulator.machine import Group, Machine, Step
from ptxlint.simulator.memory.conflicts import shortfall_of_wait
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Event
from ptxlint.simulator.survey import held_registers
from ptxlint.simulator.values import Array, Lanes
from ptxlint.syntax.constants import WARP_SIZE

WARPGROUP = 4 * WARP_SIZE
_SWIZZLES = (CHUNK, 128, 64, 32)  # By the top two bits of a descriptor.
_ROW_BYTES = 32  # Along K, whatever the type.
_REGISTER_FILE, _REGISTER_STEP = 65536, 8


class Holding(NamedTuple):
    """An instruction that is in flight, and the registers that it updates or only reads."""

    op: Op
    time: int
    lanes: Lanes
    updated: set[str]
    read: set[str]


class Registers:
    def __init__(self, machine: Machine) -> None:
        self.holdings: dict[tuple[Op, int], Holding] = {}
        self.has_fenced = np.zeros(machine.threads, bool)
        # The uses of registers since the last `wgmma.fence`: by which instruction and threads.
        self.unfenced: dict[Op, tuple[set[str], Array]] = {}
        self.counts = np.full(machine.threads, _first_count(machine))  # 0 if it is not known.
        self.setters: list[tuple[Op, Lanes]] = []

    def note_use(self, op: Op, names: set[str], mask: Array) -> None:
        _, earlier = self.unfenced.get(op, (names, mask))
        self.unfenced[op] = names, mask if earlier is mask else earlier | mask


def hold(group: Group, op: Op, updated: list[str], read: list[str]) -> None:
    machine = group.machine
    holding = Holding(op, machine.clocks.now, group.lanes, set(updated), set(read))
    machine.once(Registers).holdings[op, group.lanes.first] = holding


def watching_registers(step: Step, op: Op) -> Step:
    """Wrap a step, to check that no pending `wgmma` or `tcgen05.ld` holds its registers."""
    listing = op.function.listing
    reads, writes = listing.reads(op.index), listing.writes(op.index)
    names, is_move = {*reads, *writes}, is_copy(op.function, op.index)

    def run(group: Group) -> bool | None:
        registers = group.machine.once(Registers)
        if not is_move:
            registers.note_use(op, names, group.lanes.mask)
        for key, holding in list(registers.holdings.items()):
            if is_move and reads[0] in holding.updated:
                holding.updated.update(writes)
            elif is_move:
                holding.updated.difference_update(writes)
            elif used := (names & holding.updated) or holding.read.intersection(writes):
                _use_held(group, op, key, used)
        return step(group)

    return run


def _use_held(group: Group, op: Op, key: tuple[Op, int], names: set[str]) -> None:
    machine, clocks = group.machine, group.machine.clocks
    holdings = machine.once(Registers).holdings
    owner, time, lanes, *_ = holdings[key]
    agents = clocks.agents[owner.entry["agent"]]
    pending = lanes.where(clocks.done[agents] < time)
    early = pending.where(group.lanes.mask)
    if early.count and "wgmma" in owner.tags and not machine.has_found("held-register"):
        facts = shortfall_of_wait(machine, "wgmma", time, early.first)
        event, other = group.event(op, early.first), Event(owner, early.first, 1)
        machine.report("held-register", event, other, registers=names, agent="wgmma", **facts)
    # To use the result of a `tcgen05.ld` is to wait for it.
    clocks.done[agents[early.ids]] = time
    if early.count == pending.count:
        del holdings[key]


def fence_registers(group: Group, op: Op) -> None:
    registers, mask = group.machine.once(Registers), group.lanes.mask
    registers.has_fenced |= mask
    left = {id(it): it & ~mask for _, it in registers.unfenced.values()}
    left = {key: it for key, it in left.items() if it.any()}
    uses = registers.unfenced.items()
    registers.unfenced = {at: (names, left[id(it)]) for at, (names, it) in uses if id(it) in left}


def multiply_in_warpgroup(group: Group, op: Op) -> None:
    machine, listing = group.machine, op.function.listing
    machine.clocks.tick()
    names, updated = held_registers(listing, op.index), listing.writes(op.index)
    _check_fence(group, op, set(names))
    hold(group, op, updated, names[len(updated) :])
    bits = op.function.module.isa.types[op.match.modifiers.get("atype", "b1")].bits
    leaders = group.lanes.leaders
    for name in sorted(op.operands.keys() & {"a_desc", "b_desc"}):
        descriptors, grade = group.operand(op, name)
        is_k_major = not group.operand(op, f"imm_trans_{name[0]}", (0, 0))[0]
        row_bytes = _ROW_BYTES * (2 if "sp" in op.match.written and name == "b_desc" else 1)
        tiles, chunks_of = [], machine.program.once(known_tiles)
        for thread, descriptor in leaders.items(descriptors):
            # Each warp reads 16 rows of A, and all of B.
            first = thread % WARPGROUP // 2
            rows = range(first, first + 16) if name == "a_desc" else range(dimensions(op)["n"])
            swizzle = _SWIZZLES[descriptor >> 62 & 3]
            chunks = chunks_of(descriptor, swizzle, rows, row_bytes, bits, is_k_major)
            tiles.append((thread, chunks))
        read_tiles(group, op, tiles, group.use(op, grade))
    give_fragment(group, op, np.arange(machine.threads) * 1031)


def _check_fence(group: Group, op: Op, names: set[str]) -> None:
    machine, lanes = group.machine, group.lanes
    registers = machine.once(Registers)
    if machine.has_found("first-wgmma-fence") or machine.has_found("later-wgmma-fence"):
        return
    if (unfenced := lanes.where(~registers.has_fenced)).count and not machine.has_strayed:
        machine.report("first-wgmma-fence", group.event(op, unfenced.first))
        return
    for user, (used, mask) in registers.unfenced.items():
        # A chain of one shape on one accumulator keeps its order by itself.
        is_chained = "wgmma" in user.tags and dimensions(user) == dimensions(op)
        if not is_chained and (shared := used & names) and (threads := lanes.where(mask)).count:
            event, other = group.event(op, threads.first), Event(user, threads.first, 1)
            machine.report("later-wgmma-fence", event, other, registers=shared)
            return
    registers.note_use(op, set(op.function.listing.writes(op.index)), lanes.mask)


def set_register_count(group: Group, op: Op) -> None:
    machine, lanes = group.machine, group.lanes
    registers, wanted = machine.once(Registers), group.operand(op, "count")[0]
    counts = registers.counts
    is_wrong = counts > wanted if "inc" in op.match.written else (counts > 0) & (counts < wanted)
    if (thread := lanes.where(is_wrong).first) >= 0:
        setters = [Event(at, thread, 1) for at, it in registers.setters if it.mask[thread]]
        event, other = group.event(op, thread), setters[-1] if setters else None
        machine.report("wrong-direction", event, other, before=int(counts[thread]), after=wanted)
    counts[lanes.ids] = wanted
    registers.setters.append((op, lanes))


def _first_count(machine: Machine) -> int:
    """What `.maxnreg` says, unless the block is too large for each thread to have that many.

    Without it, ptxas takes what the launch bounds allow, up to the most that the kernel asks for.
    """
    function = machine.program.function

    def number(name: str) -> int:
        directive = function.directive(name)
        return prod([int(it.value) for it in directive.arguments]) if directive else 0

    threads, blocks = max(number("reqntid"), number("maxntid")), number("minnctapersm")
    if given := number("maxnreg"):
        fits = given * threads * max(blocks, 1) <= _REGISTER_FILE
        return given + -given % _REGISTER_STEP if fits else 0
    if not (threads and blocks and "set_register_count" in machine.tags):
        return 0
    resident = (threads + -threads % WARP_SIZE) * blocks
    allowed = _REGISTER_FILE // (resident + -resident % WARPGROUP)
    listing = function.listing
    setters = listing.where(lambda shape: shape.match.opcode == "setmaxnreg")
    asked = [listing.integer(it, listing.shapes[it].statement.operands[0]) for it in setters]
    return min(allowed - allowed % _REGISTER_STEP, max(asked, default=0))
