"""Barriers that only some threads of a block come to."""

from collections.abc import Iterator

from ptxlint.analysis.listing import Listing
from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

_CALLER = """
    .version 8.7
    .target sm_90
    .address_size 64

    .func meet()
    {{
        bar.sync 0;
        ret;
    }}

    .visible .entry example()
    {{
        .reg .pred %p1;
        .reg .b32 %r1;
        mov.u32 %r1, %tid.x;
        setp.eq.u32 %p1, %r1, 0;
        {}call meet;
        nanosleep.u32 %r1;
        ret;
    }}
"""


@rule(
    "divergent-barrier",
    "warning",
    "function",
    bad="""
        .shared .u32 first;
        mov.u32 %r1, %tid.x;
        setp.ne.u32 %p1, %r1, 0;
        @%p1 bra READ;
        st.shared.u32 [first], 1;
        bar.sync 0;
        READ:
        ld.shared.u32 %r2, [first];
    """,
    good="""
        .shared .u32 first;
        mov.u32 %r1, %tid.x;
        setp.ne.u32 %p1, %r1, 0;
        @%p1 bra READ;
        st.shared.u32 [first], 1;
        READ:
        bar.sync 0;
        ld.shared.u32 %r2, [first];
    """,
    triggers=["barrier"],
)
def divergent_barrier(function: Function) -> Iterator[Problem]:
    """Some threads of a block skip a barrier, and go on with the work that follows it.

    They do not wait, and the others may hang. Threads that exit beforehand are fine, and so are
    whole warps that a thread count leaves out, or that meet the same barrier elsewhere.
    """
    from ptxlint.checks.convergence._barriers import split_before_barrier
    from ptxlint.checks.convergence._splits import causes

    listing = function.once(Listing)
    blamed = set()
    for index in listing.with_effect("barrier"):
        split = split_before_barrier(function, index)
        if split and split.at not in blamed:
            blamed.add(split.at)
            who = "threads of a warp" if split.is_within_warp else "warps of the block"
            yield Problem(
                listing.span(index),
                f"only some {who} come to this barrier",
                "move the barrier to where all threads pass, and guard only the work around it",
                related=causes(function, split),
            )


@rule(
    "divergent-call",
    "warning",
    "function",
    bad=_CALLER.format("@%p1 "),
    good=_CALLER.format(""),
    triggers=["call"],
    handwritten_only=True,
)
def divergent_call(function: Function) -> Iterator[Problem]:
    """Only some threads call a function that always waits at a barrier of the whole block."""
    listing, functions = function.once(Listing), function.module.functions_by_name
    for index in listing.with_effect("call"):
        callee = functions.get(listing.callee(index))
        barrier = callee.once(_certain_barrier) if callee else None
        if callee is None or barrier is None:
            continue
        from ptxlint.checks.convergence._splits import causes, detours, has_counterpart

        def waits(other: int) -> bool:
            return not listing.shapes[other].match.effects.isdisjoint(("barrier", "call"))

        for split, detour in detours(function, index):
            if detour.rejoins and not has_counterpart(function, index, split, detour, waits):
                inside = Related(callee.once(Listing).span(barrier), "it waits for them all here")
                yield Problem(
                    listing.span(index),
                    f"only some threads call `{callee.name}`, which holds a barrier",
                    "let all threads make the call, or move the barrier out of the function",
                    related=(*causes(function, split), inside),
                )
                break


def _certain_barrier(function: Function) -> int | None:
    """A barrier with no thread count that each path through a function meets."""
    if "barrier" not in function.triggers or function.has_problems:
        return None
    from ptxlint.analysis.control import ControlFlow

    listing, flow = function.once(Listing), function.once(ControlFlow)
    for index in listing.with_effect("barrier"):
        is_certain = flow.post_dominators.dominates(flow.block_of(index), 0)
        if is_certain and not listing.is_guarded(index) and not listing.operand(index, "b"):
            return index
    return None
