"""Where the tiles of matrix instructions lie in shared memory."""

from collections.abc import Callable
from functools import cache, reduce

import numpy as np

from ptxlint.flow.arithmetic import Bits, scrambled, signed
from ptxlint.simulator.actions.accesses import locate, use_shared
from ptxlint.simulator.machine import Group
from ptxlint.simulator.memory.shadow import Pointer
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.program import Op
from ptxlint.simulator.survey import TraitTable
from ptxlint.simulator.values import DATA, GUESSED, Array, Value
from ptxlint.syntax.constants import WARP_SIZE

CHUNK = 16  # A row of `ldmatrix`, and the unit of a descriptor's layout, in bytes.
_CORE = 8  # The rows of a core matrix.


def dimensions(op: Op) -> dict[str, int]:
    """`m`, `n` and `k` of an instruction's shape."""
    shape = next(it for it in op.match.written if it[0] == "m" and it[1].isdigit())
    sizes = shape[1:].replace("n", " ").replace("k", " ").split()
    return dict(zip("mnk", map(int, sizes), strict=False))


def _fragment(group: Group, op: Op) -> Value:
    """One number that stands for all that a thread gives to a matrix store."""
    parts = [group.read(it)[0] for it in op.operands["r"]]
    return reduce(lambda total, it: signed(total + it, 64), parts), DATA


def give_fragment(group: Group, op: Op, seed: Bits = 0) -> None:
    """Set the registers of a matrix. Warps that load the same tile get the same values."""
    if op.results:
        lanes = np.arange(group.machine.threads) % WARP_SIZE + seed
        fragments = scrambled(lanes + np.arange(len(op.results))[:, None]) & 0xFFFF_FFFF
        for slot, fragment in zip(op.results, fragments, strict=True):
            group.regs[slot] = fragment, DATA


def move_rows(group: Group, op: Op) -> None:
    """`ldmatrix` and `stmatrix`: each of the first lanes gives the address of one row."""
    rows = int(op.match.modifiers["num"][1:]) * (16 if "m16n16" in op.match.written else _CORE)
    lanes = group.lanes
    if rows < WARP_SIZE:
        lanes = lanes.where(np.arange(group.machine.threads) % WARP_SIZE < rows)
    is_store = op.bindings["p"].role == "write"
    values = [_fragment(group, op)] * 2 if is_store and op.has_values else None
    everyone, group.lanes = group.lanes, lanes  # The others' addresses may be undefined.
    if lanes.count:
        use_shared(locate(group, op, "p", "warp"), CHUNK, values)
    group.lanes = everyone
    give_fragment(group, op, group.operand(op, "p")[0])


def move_tile(group: Group, op: Op) -> None:
    """`wmma.load` and `wmma.store`: a warp moves lines that lie a stride apart."""
    machine, modifiers = group.machine, op.match.modifiers
    give_fragment(group, op, group.operand(op, "p")[0])
    pointer = locate(group, op, "p", "warp")
    if pointer.space != "shared":
        return
    axes = op.function.module.session.once(TraitTable).table["fragments"][op.match.name[-1]]
    lines, length = (dimensions(op)[it] for it in axes[:: 1 if "row" in op.match.written else -1])
    bits = op.function.module.isa.types[modifiers.get("type", "b1")].bits
    (stride, grade), leaders = group.operand(op, "stride", (length, 0)), group.lanes.leaders
    offsets = leaders.pick(stride)[:, None] * bits // 8 * np.arange(lines)
    starts, width = (leaders.pick(pointer.address)[:, None] + offsets).ravel(), length * bits // 8
    pointer = pointer._replace(flags=pointer.flags | leaders.flags(grade) & GUESSED)
    has_values = pointer.role == "write" and op.has_values
    values = [_fragment(group, op)] * max(width // 8, 1) if has_values else None
    machine.once(SharedMemory).access(pointer, leaders.ids.repeat(lines), starts, width, values)


def tile_chunks(
    descriptor: int, swizzle: int, rows: range, row_bytes: int, bits: int, is_k_major: bool
) -> Array:
    """The address of each 16 bytes of the tile that a matrix descriptor names.

    `rows` run along M or N, and each has `row_bytes` along K. `swizzle` is the width in bytes of
    the swizzled pattern, and 16 for none.
    """
    start, leading, stride = ((descriptor >> it & 0x3FFF) * CHUNK for it in (0, 16, 32))
    if is_k_major:
        row, chunk = np.array(rows)[:, None], np.arange(row_bytes // CHUNK)
        along_k = chunk * (leading if swizzle == CHUNK else CHUNK)
        offsets = row // _CORE * stride + row % _CORE * swizzle + along_k
    else:
        per_chunk, per_pattern = CHUNK * 8 // bits, swizzle // CHUNK
        chunk = np.arange(rows.start // per_chunk, -(-rows.stop // per_chunk))[:, None]
        k = np.arange(row_bytes * 8 // bits)
        across, down = (stride, leading) if swizzle == CHUNK else (leading, stride)
        offsets = chunk // per_pattern * across + chunk % per_pattern * CHUNK
        offsets = offsets + k % _CORE * swizzle + k // _CORE * down
    addresses = start + offsets.ravel()
    swizzled: Array = addresses ^ (addresses >> 7 & swizzle // CHUNK - 1) << 4
    return swizzled


def known_tiles(_program: object) -> Callable[..., Array]:
    return cache(tile_chunks)


def read_tiles(group: Group, op: Op, tiles: list[tuple[int, Array]], flags: int) -> None:
    """Each of these threads has its agent read these chunks, for which their first cells stand."""
    if not tiles or flags & DATA:
        return
    threads = np.concatenate([np.full(len(chunks), thread) for thread, chunks in tiles])
    starts = np.concatenate([chunks for _, chunks in tiles])
    machine, pointer = group.machine, Pointer(group, op, "read", flags, op.entry["agent"])
    machine.once(SharedMemory).access(pointer, threads, starts, machine.program.narrowest)
