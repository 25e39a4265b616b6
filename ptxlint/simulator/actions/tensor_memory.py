"""Tensor memory and the `tcgen05` instructions. A cell is one column of 16 lanes."""

from typing import NamedTuple

import numpy as np

from ptxlint.simulator.actions.accesses import locate, use_shared
from ptxlint.simulator.actions.matrices import CHUNK, give_fragment, known_tiles, read_tiles
from ptxlint.simulator.actions.warpgroups import WARPGROUP, hold
from ptxlint.simulator.machine import Group, Machine
from ptxlint.simulator.memory.conflicts import report_conflict
from ptxlint.simulator.memory.footprints import Footprints
from ptxlint.simulator.memory.shadow import Access, Pointer, Shadow
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Event
from ptxlint.simulator.survey import TraitTable
from ptxlint.simulator.values import DATA, SIZES, Lanes
from ptxlint.syntax.constants import WARP_SIZE

# Lanes are tracked in bands of 16. A warp reaches the two bands of one quarter.
_COLUMNS, _BANDS, _QUARTERS = 512, 8, 4
_SWIZZLES = {0: CHUNK, 2: 128, 4: 64, 6: 32}  # By the top three bits of a descriptor.
_ELEMENT_BITS = {"kind::f16": 16, "kind::tf32": 32}  # The other kinds take a byte or less.


class TensorMemory:
    def __init__(self, machine: Machine) -> None:
        self.shadow = Shadow(machine, _COLUMNS * _BANDS)
        self.owners: list[Event | None] = [None] * _COLUMNS  # The allocation of each column.
        self.releases: list[Event | None] = [None] * _COLUMNS  # What has freed it since.
        self.partial_releases: dict[Event | None, Event] = {}  # For each allocation, its last.


class _Area(NamedTuple):
    """The part of tensor memory that starts at an operand's address."""

    operand: str
    columns: int
    is_half: bool = False  # It takes only the band of each quarter that its address names.


def _use(group: Group, op: Op, area: _Area, lanes: Lanes, role: str, agent: str) -> None:
    """Each of these threads has its agent use an area: in its warp's quarter, or in all four."""
    name, count, is_half = area
    is_by_warp = agent in ("tensor-load", "tensor-store")
    machine = group.machine
    addresses, grade = group.operand(op, name)
    flags, memory = group.use(op, grade), machine.once(TensorMemory)
    if flags & SIZES.all:
        # An address that the caller gives is no allocation, so only one warpgroup's is trusted.
        lanes = lanes.where(np.arange(machine.threads) < WARPGROUP)
    if flags & DATA or not lanes.count:
        return
    machine.placing |= flags & SIZES.all
    addresses = lanes.pick(addresses)
    columns = ((addresses & 0xFFFF)[:, None] + np.arange(count)) % _COLUMNS
    quarters = [lanes.ids[:, None] // WARP_SIZE % _QUARTERS] if is_by_warp else range(_QUARTERS)
    halves = [addresses[:, None] >> 20 & 1] if is_half else [0, 1]
    cells = np.hstack([columns + (2 * it + half) * _COLUMNS for it in quarters for half in halves])
    freed = [it for it in columns[0].tolist() if memory.releases[it]]
    if freed and not machine.has_found("freed"):
        event = group.event(op, lanes.first)
        machine.report("freed", event, memory.releases[freed[0]], column=freed[0])
    threads, footprints = lanes.ids.repeat(cells.shape[1]), machine.program.once(Footprints)
    footprint, base = footprints.of(threads, cells.ravel(), 1, 0)
    access = Access(Pointer(group, op, role, flags, agent), footprint, base)
    if (conflict := memory.shadow.record(access, has_proxies=False)) and not freed:
        place = {"column": conflict.cell % _COLUMNS}
        report_conflict(machine, memory.shadow, access, conflict, place)


def _span(op: Op) -> int:
    table = op.function.module.session.once(TraitTable).table["columns"]
    return next((int(table[it]) for it in op.match.written if it in table), 1)


def move_columns(group: Group, op: Op) -> None:
    """`tcgen05.ld` and `tcgen05.st`."""
    count = _span(op) * int(op.match.modifiers["num"][1:])
    count *= 1 if op.match.written.isdisjoint(("pack::16b", "unpack::16b")) else 2
    is_half = any(it.startswith("16x") for it in op.match.written)
    area, role = _Area("taddr", count, is_half), op.bindings["taddr"].role
    _use(group, op, area, group.lanes.leaders, role, op.entry["agent"])
    if written := op.function.listing.writes(op.index):
        hold(group, op, written, [])
    give_fragment(group, op, np.arange(group.machine.threads) * 1031)


def run_tensor_core(group: Group, op: Op) -> None:
    """`tcgen05.mma`, `.cp` and `.shift`, which one thread issues for the block."""
    lanes = group.lanes
    if "idesc" not in op.operands:
        _use(group, op, _Area("taddr", _span(op)), lanes, "write", "tensor-core")
        _read_operand(group, op, "s_desc", 4, CHUNK, 8, True)
        return
    bits, grade = group.operand(op, "idesc")
    description = 0 if lanes.flags(grade) & DATA else lanes.of_first(bits)
    blocks = 2 if "cta_group::2" in op.match.written else 1
    m, n = max((description >> 24 & 31) * 16 // blocks, 8), max((description >> 17 & 63) * 8, 8)
    m = m if "block_scale" not in op.match.written else 128
    # With under 128 rows in a pair of blocks or with `.ws`, the columns fold into spare lanes.
    is_folded = m < 128 and (blocks == 2 or "ws" in op.match.written)
    columns, is_half = max(n * m // 128, 1) if is_folded else n, m < 128 and not is_folded
    _use(group, op, _Area("d_tmem", columns, is_half), lanes, "write", "tensor-core")
    if "a_tmem" in op.operands:
        _use(group, op, _Area("a_tmem", 8, is_half), lanes, "read", "tensor-core")
    element = _ELEMENT_BITS.get(op.match.modifiers.get("kind", ""), 8)
    _read_operand(group, op, "a_desc", m, 32, element, not description >> 15 & 1)
    _read_operand(group, op, "b_desc", max(n // blocks, 8), 32, element, not description >> 16 & 1)


def _read_operand(
    group: Group, op: Op, name: str, rows: int, row_bytes: int, bits: int, is_k_major: bool
) -> None:
    if name not in op.operands:
        return
    descriptors, grade = group.operand(op, name)
    tiles, tile_chunks = [], group.machine.program.once(known_tiles)
    for descriptor, lanes in group.lanes.by_value(descriptors):
        swizzle = _SWIZZLES.get(descriptor >> 61 & 7)
        # Of a layout that is not modelled, only the first bytes are sure.
        is_plain = swizzle and not descriptor >> 52 & 1
        chunks = tile_chunks(descriptor, swizzle or CHUNK, range(rows), row_bytes, bits, is_k_major)
        tiles.append((lanes.first, chunks if is_plain else chunks[:1]))
    read_tiles(group, op, tiles, group.use(op, grade))


def allocate_columns(group: Group, op: Op) -> None:
    """Each warp that runs it gets columns of its own."""
    machine = group.machine
    memory, (counts, grade) = machine.once(TensorMemory), group.operand(op, "nCols")
    leaders, starts = group.lanes.leaders, np.zeros(machine.threads, np.int64)
    for thread, count in leaders.items(counts):
        count, event = min(max(count, 1), _COLUMNS), group.event(op, thread)
        places = range(0, _COLUMNS - count + 1, count)
        free = (it for it in places if not any(memory.owners[it : it + count]))
        starts[thread] = start = next(free, 0)
        memory.owners[start : start + count] = [event] * count
        memory.releases[start : start + count] = [None] * count
    machine.has_strayed |= bool(group.lanes.flags(grade) & (DATA | SIZES.all))
    use_shared(locate(group, op, "dst", "warp"), 4, [(starts, 0)], leaders)


def free_columns(group: Group, op: Op) -> None:
    machine = group.machine
    memory, leaders = machine.once(TensorMemory), group.lanes.leaders
    (addresses, grade), (counts, _) = group.operand(op, "taddr"), group.operand(op, "nCols")
    machine.has_strayed |= bool(leaders.flags(grade) & DATA)
    for thread, lanes in leaders.by_value(np.arange(machine.threads)):
        start, count = lanes.of_first(addresses) % _COLUMNS, min(lanes.of_first(counts), _COLUMNS)
        _use(group, op, _Area("taddr", max(count, 1)), lanes, "write", "warp")
        event = group.event(op, thread)
        for column in range(start, min(start + count, _COLUMNS)) if not machine.has_strayed else ():
            memory.releases[column] = memory.partial_releases[memory.owners[column]] = event
            memory.owners[column] = None


def check_allocations(machine: Machine) -> None:
    """At the end: columns that were never freed."""
    memory = machine.once(TensorMemory)
    kept = [it for it in memory.owners if it]
    if not kept or machine.last_exit is None:
        return
    first = kept[0]
    if repeated := [it for it in kept if it.op is first.op and it.round > 1]:
        machine.report("piles-up", repeated[0])
    elif part := memory.partial_releases.get(first):
        machine.report("frees-part", part, first, left=kept.count(first))
    else:
        machine.report("leaked", Event(machine.last_exit, first.thread, 1), first)
