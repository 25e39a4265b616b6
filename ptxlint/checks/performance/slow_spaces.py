"""Accesses to a slow state space, or that do not name theirs."""

from collections.abc import Iterator

from ptxlint.checks.performance._builds import and_others, candidates
from ptxlint.checks.rule import rule
from ptxlint.flow.memory_accesses import MemoryAccess, Variable, accesses_of
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem, Related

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


@rule("local-memory", "note", "function", bad=_TABLE.format("1"), good=_IN_REGISTERS)
def local_memory(function: Function) -> Iterator[Problem]:
    """A function keeps data in local memory, which is as slow as global memory.

    ptxas can move a variable to registers only if its address goes nowhere else.
    """
    for variable, accesses in function.once(_local_accesses).items():
        reads = [it for it in accesses if it.binding.role == "read"]
        if reads and not any(it.number.stride for it in accesses):
            message = f"this reads `{variable.name}` from local memory{and_others(len(reads))}"
            yield _about_local(reads[0], variable, message, "keep the values in registers")


@rule("dynamic-local-index", "note", "function", bad=_TABLE.format("%r1"), good=_IN_REGISTERS)
def dynamic_local_index(function: Function) -> Iterator[Problem]:
    """A local array is indexed by a value that is not a constant.

    Registers cannot be indexed, so the whole array stays in local memory.
    """
    for variable, accesses in function.once(_local_accesses).items():
        if indexed := [it for it in accesses if it.number.stride]:
            message = f"a variable index keeps `{variable.name}` in local memory"
            help = "unroll the loop, choose with `selp`, or use shared memory"
            yield _about_local(indexed[0], variable, message + and_others(len(indexed)), help)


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
    listing = function.listing
    by_space: dict[str, list[tuple[MemoryAccess, int]]] = {}
    for access in _accesses(function, ""):
        origin = access.number.origin
        if origin and origin.space and (origin.is_generic or access.is_direct):
            by_space.setdefault(origin.space, []).append((access, origin.cause))
    by_space.pop("param", None)  # Few instructions can name it.
    for space, found in by_space.items():
        access, cause = found[0]
        yield Problem(
            listing.span(access.at),
            f"this generic access always goes to `.{space}` memory{and_others(len(found))}",
            f"add `.{space}`, and use the address in that space",
            related=(Related(listing.span(cause), "the address comes from here"),),
        )


def _accesses(function: Function, *spaces: str) -> Iterator[MemoryAccess]:
    """The accesses to these state spaces by instructions that could name another."""

    def is_wanted(shape: Shape) -> bool:
        addresses = [it for it in shape.match.bindings if it.is_address and it.role]
        is_plain = shape.match.effects.isdisjoint(("async", "call"))
        return is_plain and len(addresses) == 1 and addresses[0].space in spaces

    for index in candidates(function, is_wanted):
        yield from accesses_of(function, index)


def _local_accesses(function: Function) -> dict[Variable, list[MemoryAccess]]:
    found: dict[Variable, list[MemoryAccess]] = {}
    for access in _accesses(function, "local", ""):
        origin = access.number.origin
        if origin and origin.space == "local" and access.variable:
            found.setdefault(access.variable, []).append(access)
    return found


def _about_local(access: MemoryAccess, variable: Variable, message: str, help: str) -> Problem:
    declared = Related(variable.symbol.span, "declared here")
    return Problem(access.function.listing.span(access.at), message, help, related=(declared,))
