"""Advice on memory accesses, calls, launch bounds and arithmetic."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import Formulas
from ptxlint.flow.memory_accesses import MemoryAccess, Variable, accesses_of
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.ranges import Pointee
from ptxlint.flow.ssa import Definitions
from ptxlint.flow.uniformity import Uniformity
from ptxlint.flow.value_graph import Values
from ptxlint.model.module import Function, Module
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem, Related
from ptxlint.syntax.constants import WARP_SIZE

_BANKS, _BANK_BYTES = 32, 4
_WIDEST = 16  # The bytes of a vector access on every target.
_TABLE = """
    .local .align 4 .u32 table[4];
    ld.param.u32 %r1, [data];
    st.local.u32 [table+4], %r1;
    mov.u64 %rd1, table;
    mad.wide.u32 %rd2, {}, 4, %rd1;
    ld.local.u32 %r2, [%rd2];
"""
_IN_REGISTERS = """
    ld.param.u32 %r1, [data];
    setp.eq.u32 %p1, %r1, 1;
    selp.u32 %r2, %r1, 0, %p1;
"""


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
    if vectors := [it for run in _runs(function) for it in _vectors(run)]:
        first, *others = parts = min(vectors, key=lambda accesses: accesses[0].at)
        width = len(parts) * (first.binding.bytes or 0)
        message = f"{len(parts)} accesses could be one `.v{len(parts)}`"
        help = f"join them, and make sure that the address is a multiple of {width}"
        related = [Related(function.listing.span(it.at), "this is its neighbour") for it in others]
        yield _note(function, [it[0].at for it in vectors], message, help, *related)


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
    for index in _candidates(function, _uses_banks):
        for access in accesses_of(function, index):
            stride = abs(uniformity.of(access.base).step or 0)
            ways = _ways(stride, access.binding.bytes or 1)
            if ways > 1 and uniformity.has_neighbours(index):
                found.setdefault((stride, ways), []).append(index)
    for (stride, ways), indices in found.items():
        message = f"a {stride}-byte stride gives a {ways}-way bank conflict"
        yield _note(function, indices, message, "pad each row by one element, or swizzle the index")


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
    for index in _candidates(function, _uses_memory):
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


def _vectors(run: dict[int, MemoryAccess]) -> Iterator[list[MemoryAccess]]:
    end = min(run)
    for offset in sorted(run):
        size = run[offset].binding.bytes or _WIDEST
        for count in (4, 2) if offset >= end else ():
            width = count * size
            parts = [run[it] for it in range(offset, offset + width, size) if it in run]
            is_whole = len(parts) == count and width <= _WIDEST and offset % width == 0
            if is_whole and _may_be_aligned(parts[0], width):
                yield parts
                end = offset + width
                break


def _may_be_aligned(access: MemoryAccess, width: int) -> bool:
    """Whether the address is aligned if the array that it points into is."""
    if access.variable:
        is_merged = access.space == "shared" and access.variable.alignment >= width  # By ptxas.
        stride, residue = access.number.stride, access.number.residue + access.offset
        return not is_merged and stride % width == 0 and residue % width == 0
    step = access.function.once(Uniformity).of(access.base).step
    return step is not None and step % width == 0


@rule("local-memory", "note", "function", bad=_TABLE.format("1"), good=_IN_REGISTERS)
def local_memory(function: Function) -> Iterator[Problem]:
    """A function keeps data in local memory, which is as slow as global memory.

    ptxas can move a variable to registers only if its address goes nowhere else.
    """
    for variable, accesses in function.once(_local_accesses).items():
        reads = [it.at for it in accesses if it.binding.role == "read"]
        if reads and not any(it.number.stride for it in accesses):
            message = f"this reads `{variable.name}` from local memory"
            declared = Related(variable.symbol.span, "declared here")
            yield _note(function, reads, message, "keep the values in registers", declared)


@rule("dynamic-local-index", "note", "function", bad=_TABLE.format("%r1"), good=_IN_REGISTERS)
def dynamic_local_index(function: Function) -> Iterator[Problem]:
    """A local array is indexed by a value that is not a constant.

    Registers cannot be indexed, so the whole array stays in local memory.
    """
    for variable, accesses in function.once(_local_accesses).items():
        if indexed := [it.at for it in accesses if it.number.stride]:
            message = f"a variable index keeps `{variable.name}` in local memory"
            help = "unroll the loop, choose with `selp`, or use shared memory"
            declared = Related(variable.symbol.span, "declared here")
            yield _note(function, indexed, message, help, declared)


@rule("generic-access", "note", "function")
def generic_access(function: Function) -> Iterator[Problem]:
    """An access uses a generic address, though its state space is known.

    A generic access takes a 64-bit address, and finds its space as it runs.

    Example:
        .shared .u32 value;
      - cvta.shared.u64 %rd1, value;
      - st.u32 [%rd1], 0;
      + st.shared.u32 [value], 0;
    """
    by_space: dict[str, dict[int, Pointee]] = {}
    for access in _accesses(function, ""):
        origin = access.number.origin
        # Few instructions can name `.param`.
        if origin and origin.space not in ("", "param") and (origin.is_generic or access.is_direct):
            by_space.setdefault(origin.space, {})[access.at] = origin
    for space, found in by_space.items():
        message = f"this generic access always goes to `.{space}` memory"
        help = f"add `.{space}`, and use the address in that space"
        source = function.listing.span(found[min(found)].cause)
        yield _note(function, found, message, help, Related(source, "the address comes from here"))


def _accesses(function: Function, *spaces: str) -> Iterator[MemoryAccess]:
    """The accesses to these state spaces by instructions that could name another."""

    def is_wanted(shape: Shape) -> bool:
        addresses = [it for it in shape.match.bindings if it.is_address and it.role]
        is_plain = shape.match.effects.isdisjoint(("async", "call"))
        return is_plain and len(addresses) == 1 and addresses[0].space in spaces

    for index in _candidates(function, is_wanted):
        yield from accesses_of(function, index)


def _local_accesses(function: Function) -> dict[Variable, list[MemoryAccess]]:
    found: dict[Variable, list[MemoryAccess]] = {}
    for access in _accesses(function, "local", ""):
        origin = access.number.origin
        if origin and origin.space == "local" and access.variable:
            found.setdefault(access.variable, []).append(access)
    return found


@rule("call-not-inlined", "note", "function", triggers=["call"])
def call_not_inlined(function: Function) -> Iterator[Problem]:
    """A function that the file defines is called, not inlined.

    ptxas may still inline it. If it does not, the call takes registers and a stack frame, and
    nothing is scheduled across it.

    Example:
      - .func pause()
      - {
      -     nanosleep.u32 100;
      -     ret;
      - }
        .visible .entry example()
        {
          - call pause;
          + nanosleep.u32 100;
            ret;
        }
    """
    listing, external = function.listing, function.module.once(_external_names)
    calls: dict[str, list[int]] = {}
    for index in _candidates(function, lambda shape: "call" in shape.match.effects):
        name = listing.callee(index)
        symbol = function.symbol(name, placed=False)
        if symbol and symbol.facts.kind == "func" and name not in external:
            calls.setdefault(name, []).append(index)
    calls.pop(function.name, None)  # Recursion cannot be inlined.
    for name, indices in calls.items():
        help = "if it is on a hot path, inline it; in CUDA, mark it `__forceinline__`"
        yield _note(function, indices, f"this call of `{name}` was not inlined", help)


@rule("missing-launch-bounds", "note", "function")
def missing_launch_bounds(function: Function) -> Iterator[Problem]:
    """A kernel has none of `.maxntid`, `.reqntid` and `.maxnreg`.

    ptxas must then guess how many registers a thread may have. A large block can fail to launch.

    Example:
      - .visible .entry example()
      + .visible .entry example() .maxntid 256
        {
            ret;
        }
    """
    is_bounded = any(map(function.directive, ("maxntid", "reqntid", "maxnreg")))
    if function.header and function.is_kernel and not is_bounded and not _is_debug_build(function):
        yield Problem(
            function.header.name.span,
            "this kernel does not say how large its blocks are",
            "add `.maxntid` or `.reqntid`; in CUDA, `__launch_bounds__`",
        )


def _external_names(module: Module) -> set[str]:
    return {it.name.text for it in module.headers if it.linkage and it.linkage.text == "extern"}


@rule("double-precision", "note", "function", triggers=["cvt"])
def double_precision(function: Function) -> Iterator[Problem]:
    """A function whose data are `.f32` widens them, computes in `.f64`, and narrows the result.

    Most GPUs run `.f64` 32 or 64 times slower. In CUDA, a literal without `f` is the usual cause.

    Example:
        ld.param.f32 %f1, [data];
      - cvt.f64.f32 %fd1, %f1;
      - mul.f64 %fd2, %fd1, 0.1;
      - cvt.rn.f32.f64 %f2, %fd2;
      + mul.f32 %f2, %f1, 0.1;
    """
    listing, shapes = function.listing, function.listing.distinct_shapes
    if any(map(_moves_doubles, shapes)) or ["f32", "f64"] not in map(_types, shapes):
        return
    readers = function.once(Definitions).readers
    found = {
        user: widening
        for widening in _candidates(function, lambda shape: _types(shape) == ["f64", "f32"])
        for name in listing.writes(widening)
        for user in readers.get(name, ())
        if set(_types(listing.shapes[user])) == {"f64"}
    }
    if found:
        help = "use `.f32`, unless the precision is needed; in CUDA, write `0.5f` for `0.5`"
        cause = Related(listing.span(found[min(found)]), "this widens the value")
        yield _note(function, found, "this computes in `.f64` on `.f32` data", help, cause)


@rule("integer-division", "note", "function", triggers=["div", "rem"])
def integer_division(function: Function) -> Iterator[Problem]:
    """An integer is divided by a value that is not a constant.

    There is no such hardware instruction: ptxas writes a long sequence, and a longer one for
    64 bits. It turns a division by a constant into a multiplication.

    Example:
        ld.param.u32 %r1, [data];
        mov.u32 %r2, %tid.x;
      - div.u32 %r3, %r2, %r1;
      + div.u32 %r3, %r2, 24;
    """
    formulas, numbers = function.module.session.once(Formulas), function.once(Numbers)
    divisions = _candidates(function, lambda shape: formulas.main(shape) in ("divide", "remainder"))
    if slow := [index for index in divisions if numbers.constant(index, "b") is None]:
        help = "divide by a constant, shift by a power of two, or pass in a precomputed multiplier"
        yield _note(function, slow, "integer division by a variable is slow", help)


def _types(shape: Shape) -> list[str]:
    """Those of its operands, the result first."""
    return [binding.type for binding in shape.match.bindings]


def _moves_doubles(shape: Shape) -> bool:
    """Whether it loads or stores them, other than from a table of constants."""
    spaces = {binding.space for binding in shape.match.bindings if binding.is_address}
    return bool(spaces - {"const"}) and "f64" in shape.match.written


def _is_debug_build(function: Function) -> bool:
    return "debug" in function.module.platform.options


def _candidates(function: Function, test: Callable[[Shape], object]) -> list[int]:
    """The instructions whose shape passes a test; none in a debug build, which is slow anyway."""
    return [] if _is_debug_build(function) else function.listing.where(test)


def _note(
    function: Function, indices: Collection[int], message: str, help: str, *related: Related
) -> Problem:
    """One note, at the first of these instructions, that stands for them all."""
    message += f" (and {len(indices) - 1} more in this function)" if len(indices) > 1 else ""
    return Problem(function.listing.span(min(indices)), message, help, related=related)
