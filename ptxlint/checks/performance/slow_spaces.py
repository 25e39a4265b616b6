"""Accesses to a slow state space, or that do not name theirs."""

from collections.abc import Iterator

from ptxlint.checks.performance._builds import and_others, candidates
from ptxlint.checks.rule import rule
from ptxlint.flow.memory_accesses import Accesses, MemoryAccess
from ptxlint.model.module import Function
from ptxlint.model.scopes import written_name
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
    for name, accesses in function.once(_local_accesses).items():
        reads = [it for it in accesses if it.binding.role == "read"]
        if reads and not any(it.number.stride for it in accesses):
            message = f"this reads `{written_name(name)}` from local memory{and_others(len(reads))}"
            yield _about_local(function, reads[0], message, "keep the values in registers")


@rule("dynamic-local-index", "note", "function", bad=_TABLE.format("%r1"), good=_IN_REGISTERS)
def dynamic_local_index(function: Function) -> Iterator[Problem]:
    """A local array is indexed by a value that is not a constant.

    Registers cannot be indexed, so the whole array stays in local memory.
    """
    for name, accesses in function.once(_local_accesses).items():
        if indexed := [it for it in accesses if it.number.stride]:
            message = f"a variable index keeps `{written_name(name)}` in local memory"
            help = "unroll the loop, choose with `selp`, or use shared memory"
            yield _about_local(function, indexed[0], message + and_others(len(indexed)), help)


@rule(
    "generic-access",
    "note",
    "function",
    bad="""
        .shared .u32 value;
        cvta.shared.u64 %rd1, value;
        st.u32 [%rd1], 0;
    """,
    good="""
        .shared .u32 value;
        st.shared.u32 [value], 0;
    """,
)
def generic_access(function: Function) -> Iterator[Problem]:
    """An access uses a generic address, though its state space is known.

    A generic access takes a 64-bit address, and finds its space as it runs.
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
        return len(addresses) == 1 and addresses[0].space in spaces and _is_plain(shape)

    for index in candidates(function, is_wanted):
        yield from function.once(Accesses).of(index)


def _is_plain(shape: Shape) -> bool:
    return shape.match.effects.isdisjoint(("async", "call"))


def _local_accesses(function: Function) -> dict[str, list[MemoryAccess]]:
    found: dict[str, list[MemoryAccess]] = {}
    for access in _accesses(function, "local", ""):
        origin = access.number.origin
        if origin and origin.space == "local" and access.variable:
            found.setdefault(origin.variable, []).append(access)
    return found


def _about_local(function: Function, access: MemoryAccess, message: str, help: str) -> Problem:
    assert access.variable is not None
    declared = Related(access.variable.symbol.span, "declared here")
    return Problem(function.listing.span(access.at), message, help, related=(declared,))
