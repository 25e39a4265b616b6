"""Accesses whose addresses waste the width of the memory."""

from collections import Counter
from collections.abc import Iterator

from ptxlint.checks.performance._builds import and_others, candidates
from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.memory_accesses import (
    MemoryAccess,
    accesses_of,
)
from ptxlint.flow.uniformity import Uniformity
from ptxlint.flow.value_graph import Values
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem, Related
from ptxlint.syntax.constants import WARP_SIZE

_BANKS, _BANK_BYTES = 32, 4
_WIDEST = 16  # The bytes of a vector access on every target.


@rule("scalar-accesses", "note", "function")
def scalar_accesses(function: Function) -> Iterator[Problem]:
    """Loads or stores of neighbouring addresses could be one vector access.

    That needs an address aligned to the whole vector, which ptxas cannot assume of a pointer.

    Example:
        ld.param.u64 %rd1, [data];
      - ld.global.f32 %f1, [%rd1];
      - ld.global.f32 %f2, [%rd1+4];
      + ld.global.v2.f32 {%f1, %f2}, [%rd1];
    """
    listing = function.listing
    vectors = [it for run in _runs(function) for it in _vectors(function, run)]
    if vectors:
        parts = min(vectors, key=lambda accesses: accesses[0].at)
        width = len(parts) * (parts[0].binding.bytes or 0)
        yield Problem(
            listing.span(parts[0].at),
            f"{len(parts)} accesses could be one `.v{len(parts)}`{and_others(len(vectors))}",
            f"join them, and make sure that the address is a multiple of {width}",
            related=tuple(
                Related(listing.span(it.at), "this is its neighbour") for it in parts[1:]
            ),
        )


@rule("bank-conflict", "note", "function")
def bank_conflict(function: Function) -> Iterator[Problem]:
    """The threads of a warp step through shared memory by a stride that puts several in one bank.

    There are 32 banks of four bytes, and a bank serves one word at a time.

    Example:
      - .shared .f32 tile[32][32];
      + .shared .f32 tile[32][33];
        mov.u32 %r1, %laneid;
        mov.u32 %r2, tile;
      - mad.lo.u32 %r3, %r1, 128, %r2;
      + mad.lo.u32 %r3, %r1, 132, %r2;
        ld.shared.f32 %f1, [%r3];
    """
    found: dict[tuple[int, int], list[int]] = {}
    uniformity = function.once(Uniformity)
    for index in candidates(function, _uses_banks):
        for access in accesses_of(function, index):
            stride = abs(uniformity.of(access.base).step or 0)
            ways = _ways(stride, access.binding.bytes or 1)
            if ways > 1 and uniformity.has_neighbours(index):
                found.setdefault((stride, ways), []).append(index)
    for (stride, ways), indices in found.items():
        yield Problem(
            function.listing.span(indices[0]),
            f"a {stride}-byte stride gives a {ways}-way bank conflict{and_others(len(indices))}",
            "pad each row by one element, or swizzle the index",
        )


def _uses_banks(shape: Shape) -> bool:
    addresses = [it for it in shape.match.bindings if it.is_address and it.bytes]
    is_plain = not shape.match.effects and all(it.role != "update" for it in addresses)
    return is_plain and any(it.space.startswith("shared") for it in addresses)


def _ways(stride: int, width: int) -> int:
    """How many threads meet in a bank. Wide accesses are served for part of a warp at a time."""
    served = range(WARP_SIZE * _BANK_BYTES // max(width, _BANK_BYTES))
    words = {lane * stride // _BANK_BYTES for lane in served}
    return max(Counter(word % _BANKS for word in words).values())


def _runs(function: Function) -> Iterator[dict[int, MemoryAccess]]:
    """Like accesses through one pointer that nothing keeps apart, by their offsets."""
    listing, flow = function.listing, function.once(ControlFlow)
    runs: dict[object, dict[int, MemoryAccess]] = {}
    last: object = None
    for index in candidates(function, _uses_memory):
        shape = listing.shapes[index]
        accesses = accesses_of(function, index) if _could_be_vector(shape) else []
        phase = (flow.block_of(index), accesses and accesses[0].binding.role)
        if phase != last:
            yield from runs.values()
            runs, last = {}, phase
        for access in accesses:
            pointer, offset = access.pointer_and_offset()
            guard = shape.statement.guard
            condition = guard and (function.once(Values).base(index, guard), guard.sign)
            base = pointer.source if pointer.operation.name == "variable" else pointer
            runs.setdefault((base, shape.statement.mnemonic, condition), {})[offset] = access
    yield from runs.values()


def _uses_memory(shape: Shape) -> bool:
    spaces = [binding.space for binding in shape.match.bindings if binding.is_address]
    is_ordered = not shape.match.effects.isdisjoint(("ordering", "call"))
    return is_ordered or any(not space.startswith("param") for space in spaces)


def _could_be_vector(shape: Shape) -> bool:
    match = shape.match
    is_atomic = any(binding.role == "update" for binding in match.bindings)
    is_scalar = not match.effects and not is_atomic and not match.holds("vec")
    return is_scalar and match.form is not None and "vec" in match.form.slots


def _vectors(function: Function, run: dict[int, MemoryAccess]) -> Iterator[list[MemoryAccess]]:
    end = min(run)
    for offset in sorted(run):
        size = run[offset].binding.bytes or _WIDEST
        for count in (4, 2) if offset >= end else ():
            width = count * size
            parts = [run[it] for it in range(offset, offset + width, size) if it in run]
            is_whole = len(parts) == count and width <= _WIDEST and offset % width == 0
            if is_whole and _may_be_aligned(function, parts[0], width):
                yield parts
                end = offset + width
                break


def _may_be_aligned(function: Function, access: MemoryAccess, width: int) -> bool:
    """Whether the address is aligned if the array that it points into is."""
    if access.variable:
        is_merged = access.space == "shared" and access.variable.alignment >= width  # By ptxas.
        stride, residue = access.number.stride, access.number.residue + access.offset
        return not is_merged and stride % width == 0 and residue % width == 0
    step = function.once(Uniformity).of(access.base).step
    return step is not None and step % width == 0
