"""The blocks with which a kernel may plausibly be launched, the likeliest first."""

from itertools import product
from math import isqrt, prod

from ptxlint.model.launches import MOST_THREADS, Dimensions
from ptxlint.model.module import Function
from ptxlint.simulator.actions.warpgroups import WARPGROUP
from ptxlint.simulator.program import Program
from ptxlint.simulator.trials.indexing import indexing
from ptxlint.syntax.constants import WARP_SIZE

_USUAL = (256, 128, 64, 512, 1024, 32)
_WIDTHS = (32, 16, 8, 64, 4, 128)


def declared_block(function: Function, directive: str) -> Dimensions | None:
    found = function.directive(directive)
    x, y, z = [*[int(it.value) for it in found.arguments], 1, 1][:3] if found else (0, 0, 0)
    return (x, y, z) if 0 < x * y * z <= MOST_THREADS else None


def plausible_blocks(program: Program) -> list[Dimensions]:
    """The blocks to try, in order. A `.maxntid` under 1024 is the size, unless `%ntid` is read."""
    most = declared_block(program.function, "maxntid")
    names, hints = program.specials, program.function.once(indexing)
    axes = {name[-1] for name in names if name.startswith("%tid.")}
    lengths, constants = _array_lengths(program), _constants(program)
    sizes = _sizes(program, lengths, constants)
    if most:
        # A bound of 1024 is often given only to cap the registers.
        is_flexible = prod(most) == MOST_THREADS or any(it.startswith("%ntid") for it in names)
        sizes = [prod(most), *[it for it in sizes if it < prod(most) and is_flexible]]
    blocks = [most] if most and most[0] < prod(most) else []
    rows = [(it, 1, 1) for it in sizes]
    shaped = _shapes(sizes, lengths, constants, "z" in axes) if axes - {"x"} else []
    if hints.warp_axes == {"%tid.y"}:
        shaped.insert(0, (1, sizes[0], 1))
    tiles = [(x, y, 1) for x in hints.block_widths for y in hints.block_heights]
    blocks += [it for it in tiles[:1] if prod(it) in sizes and not prod(it) % WARP_SIZE]
    # Whoever numbers the threads as `32 * %tid.y + %tid.x` has rows of 32 in mind.
    widths = [it for it in hints.row_widths if it > 1]
    likely = sizes[:1] if most else [it for it in _USUAL if it in sizes and it > WARP_SIZE]
    blocks += [(x, it // x, 1) for it in likely for x in widths[:2] if not it % x]
    shaped = [it for it in shaped if prod(it) <= (prod(most) if most else MOST_THREADS)]
    shaped.sort(key=lambda it: most is not None and prod(it) < prod(most))
    # Library code numbers the threads by all three axes, whatever the block's shape.
    if "z" in axes:
        blocks += [*rows[:3], *shaped[:2], *rows[3:], *shaped]
    else:
        # A kernel that finds its place in an image by `%ntid` may run in one row or one column.
        lines = [rows[0], (1, sizes[0], 1)] if "%ntid.y" in names else []
        # One row comes last in any case: a template may use `%tid.y`, and be built for one row.
        blocks += [*shaped[:2], *lines, *shaped[2:], rows[0]] if shaped else rows
    return list(dict.fromkeys(blocks))


def least_threads(program: Program) -> int:
    """A warp, or a warpgroup if some instruction needs a whole one."""
    return WARP_SIZE if program.tags.isdisjoint(("wgmma", "set_register_count")) else WARPGROUP


def _sizes(program: Program, lengths: list[int], constants: set[int]) -> list[int]:
    """The usual sizes, and those that the kernel's arrays and constants suggest."""
    hints = program.function.once(indexing)
    has_warps, strides, least = hints.counts_warps, hints.block_widths, least_threads(program)
    fitting = [it for it in [*lengths, *strides] if not it % WARP_SIZE]
    rounded = {it for c in constants for it in (c, c + 1, c + WARP_SIZE) if not it % WARP_SIZE}
    halos = [it for it in sorted(constants) if any(0 < size - it <= 16 for size in lengths)]
    warps = 2 * WARP_SIZE if hints.needs_several_warps else WARP_SIZE
    likeliest = [it for it in fitting if warps <= it <= _USUAL[0]][:1]
    sizes = [*likeliest, _USUAL[0], max(least, warps), *_USUAL, *fitting]
    sizes += [*[it * WARP_SIZE for it in lengths], *sorted(rounded), *lengths, *strides, *halos]
    sizes += [it + 1 for it in hints.picked_threads]  # It may pick the last thread.
    sizes = [it for it in dict.fromkeys(sizes) if least <= it <= MOST_THREADS]
    # Whoever tests `%tid.x < 256` has a larger block in mind.
    sizes.insert(0, next(it for it in sizes if it > hints.largest_bound))
    is_alone = not any(it.startswith(("%tid", "%lane")) for it in program.specials)
    if is_alone and "converges" not in program.tags:
        return [1, *sizes]
    # Less than a warp is plausible only where the arrays, or the blocks' shares, are that small.
    small = [it for stride in strides for it in (stride, stride // 2) if 0 < it < WARP_SIZE]
    if 1 < max(lengths, default=0) <= WARP_SIZE and not has_warps:
        small += [min(max(lengths), 16), max(lengths)]
    # One thread may work on each row of a square tile.
    if not has_warps:
        small += [it for it in (16, 8) if {it * it, it * (it + 1), (it + 1) ** 2} & set(lengths)]
    return [*sizes[:3], *small[:1], *sizes[3:], *small[1:]]


def _shapes(
    sizes: list[int], lengths: list[int], constants: set[int], has_depth: bool
) -> list[Dimensions]:
    """Blocks of several rows. The pitch of a tile, less any padding, suggests their width."""
    rows = {c // size for c in constants for size in (1, 4, 8) if not c % size}
    pitches = {row - pad for row in rows for pad in (0, 1, 2)}
    widths = [*_WIDTHS, *sorted(it for it in pitches if 2 < it <= 64)]
    shapes = [(it, it, 1) for it in _WIDTHS if {it * it, it * (it + 1)} & set(lengths)][:1]
    likeliest = [(32, 8, 1), (16, 16, 1), (8, 8, 1), (32, 4, 1)]
    shapes += [it for it in likeliest if prod(it) in sizes]
    usual = [it for it in dict.fromkeys(sizes) if it in _USUAL or it == sizes[0]]
    shapes += [(x, size // x, 1) for size in usual for x in _WIDTHS if x < size and not size % x]
    shapes += [(x, size // x, 1) for size in lengths for x in widths if x < size and not size % x]
    shapes += [(it, it, 1) for it in widths if it <= isqrt(MOST_THREADS)]
    shapes += [(x, size // x, 1) for x in (2, 1) for size in usual]
    boxes = [it for it in product((8, 4, 16, 32), (8, 4), (8, 4, 2)) if prod(it) in usual]
    return [*shapes[:2], *boxes, *shapes[2:]] if has_depth else shapes


def _array_lengths(program: Program) -> list[int]:
    """How many elements the shared arrays have, by the widths in which they may be accessed."""
    accesses = [op for op in program.shared_ops if "addr" not in op.bindings]
    widths = {it.bytes for op in accesses for it in op.addresses if it.bytes}
    sizes = sorted({it.size for it in program.shared_variables if it.size}, reverse=True)
    return [size // width for size in sizes for width in sorted(widths) if not size % width]


def _constants(program: Program) -> set[int]:
    keys = [key for it in program.reached for key in it.registers.slots]
    return {key[0] for key in keys if isinstance(key, tuple) and 0 < key[0] <= 8 * MOST_THREADS}
