"""Accesses that fall outside their variable."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ptxlint.checks._witnesses import witnessed
from ptxlint.checks.memory._accesses_of_interest import (
    declaration,
    name_of,
    other_than,
    place,
    traced_accesses,
)
from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem

if TYPE_CHECKING:
    from ptxlint.flow.memory_accesses import MemoryAccess

_FIXED = """
    .shared .u32 values[32];
    ld.shared.u32 %r1, [values+{}];
"""
_LOOP = """
    .local .u32 values[8];
    mov.u64 %rd1, values;
    mov.u32 %r1, 0;
    CLEAR:
    mad.wide.u32 %rd2, %r1, 4, %rd1;
    st.local.u32 [%rd2], 0;
    add.u32 %r1, %r1, 1;
    setp.{}.u32 %p1, %r1, 8;
    @%p1 bra CLEAR;
"""


@rule(
    "out-of-bounds",
    "warning",
    "function",
    bad=_FIXED.format(128),
    good=_FIXED.format(124),
    in_fragments=True,
)
def out_of_bounds(function: Function) -> Iterator[Problem]:
    """An access falls outside its array or parameter.

    An offset that is outside whatever the input is found in any function. One that depends on the
    thread is found by running the kernel.
    """
    strays = function.once(_strays)
    yield from (_problem(function, *it) for it in strays)
    yield from other_than({it.variable for it, *_ in strays}, witnessed(function, "out-of-bounds"))


@rule(
    "loop-out-of-bounds",
    "warning",
    "function",
    bad=_LOOP.format("le"),
    good=_LOOP.format("lt"),
)
def loop_out_of_bounds(function: Function) -> list[Problem]:
    """A loop runs past an end of the shared or local array that it steps through."""
    found = witnessed(function, "loop-out-of-bounds")
    return other_than({it.variable for it, *_ in function.once(_strays)}, found) if found else []


def _strays(function: Function) -> list[tuple["MemoryAccess", str, int]]:
    """The accesses that are always outside.

    Unrolling leaves copies that never run. So one that only some threads may run counts only if
    it is its variable's first access, and no other is surely outside.
    """
    strays, doubtful, seen = [], [], set()
    for access in function.once(traced_accesses):
        if _last_offset(access) is not None and (found := _stray_offset(access)):
            from ptxlint.flow.control import ControlFlow

            if access.space == "param" or function.once(ControlFlow).is_certain(access.at):
                strays.append((access, *found))
            elif access.variable not in seen:
                doubtful.append((access, *found))
        seen.add(access.variable)
    blamed = {it.variable for it, *_ in strays}
    return strays + [it for it in doubtful if it[0].variable not in blamed]


def _last_offset(access: "MemoryAccess") -> int | None:
    """The greatest offset at which the access fits."""
    size = access.variable.size if access.variable else None
    return size - access.size if size and access.size else None


def _stray_offset(access: "MemoryAccess") -> tuple[str, int] | None:
    """When the access is outside its variable, and its offset then."""
    last, number = _last_offset(access), access.number
    assert last is not None
    low, high = number.low + access.offset, number.high + access.offset
    if low > last or high < 0:
        return "at best, " if number.stride else "", low if low > last else high
    return None


def _problem(function: Function, access: "MemoryAccess", when: str, offset: int) -> Problem:
    variable, width, name = access.variable, access.size, name_of(access)
    last = _last_offset(access)
    assert variable is not None and last is not None
    side = "before the start" if offset < 0 else "past the end"
    return Problem(
        place(function, access),
        f"{when}this {width}-byte access at offset {offset} goes {side} of `{name}`",
        f"offsets count bytes, from 0 to {last} here" if last >= 0 else "use a narrower access",
        related=declaration(variable, f"`{name}` has {variable.size} bytes"),
    )
