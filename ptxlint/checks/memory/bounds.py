"""Accesses that fall outside their variable."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ptxlint.analysis.listing import Listing
from ptxlint.checks.memory._pointers import declaration, name_of, place, traced_accesses
from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

if TYPE_CHECKING:
    from ptxlint.analysis.accesses import Access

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

    An offset that depends on the thread is checked for each thread if `.reqntid` or `.maxntid`
    gives the size of the block.
    """
    for access in function.once(traced_accesses):
        found = _last_offset(access) is not None and _stray_offset(function, access)
        if found and not _may_be_dead(function, access):
            yield _problem(function, access, *found)


@rule(
    "loop-out-of-bounds",
    "warning",
    "function",
    bad=_LOOP.format("le"),
    good=_LOOP.format("lt"),
    triggers=["branch"],
    handwritten_only=True,
)
def loop_out_of_bounds(function: Function) -> Iterator[Problem]:
    """A loop with a constant count runs past an end of the array that it steps through."""
    for access in function.once(traced_accesses):
        last = _last_offset(access)
        if last is None or not access.number.stride or _stray_offset(function, access):
            continue
        from ptxlint.analysis.loops import Loops

        loops = function.once(Loops)
        test = loops.test_of(access.at)
        if test is None:
            continue
        for count, base in enumerate(loops.series(access.base, access.at, test), 1):
            if not 0 <= base + access.offset <= last:
                problem = _problem(function, access, f"in round {count}, ", base + access.offset)
                ending = Related(function.once(Listing).span(test), "this ends the loop")
                yield problem._replace(related=(*problem.related, ending))
                break


def _may_be_dead(function: Function, access: "Access") -> bool:
    """A compiler that unrolls a loop leaves copies for rounds that never run."""
    if not function.module.is_compiled or access.space == "param":
        return False
    from ptxlint.analysis.divergence import Divergence

    reach = function.once(Divergence).at(access.at)
    return not (reach.is_certain and reach.threads)


def _last_offset(access: "Access") -> int | None:
    """The greatest offset at which the access fits."""
    size = access.variable.size if access.variable else None
    return size - access.size if size and access.size else None


def _stray_offset(function: Function, access: "Access") -> tuple[str, int] | None:
    """When the access is outside its variable, and its offset then."""
    last, number = _last_offset(access), access.number
    assert last is not None
    low, high = number.low + access.offset, number.high + access.offset
    if low > last or high < 0:
        return "at best, " if number.stride else "", low if low > last else high
    if low >= 0 and high <= last:
        return None
    if function.module.is_compiled and not function.directive("reqntid"):
        return None
    from ptxlint.checks.memory._offsets import offsets_in_any_block

    offsets = offsets_in_any_block(function, access)
    strays = ((f"in thread {it}, ", offsets[it]) for it in offsets if not 0 <= offsets[it] <= last)
    return next(strays, None)


def _problem(function: Function, access: "Access", when: str, offset: int) -> Problem:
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
