"""Loops that cannot end."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

_LOOP = """
    ld.param.u64 %rd1, [data];
    mov.u32 %r1, 0;
    AGAIN:
    st.u32 [%rd1], %r1;{}
    setp.lt.u32 %p1, %r1, 32;
    @%p1 bra AGAIN;
"""


@rule(
    "endless-loop",
    "warning",
    "function",
    bad=_LOOP.format(""),
    good=_LOOP.format("\n    add.u32 %r1, %r1, 1;"),
    triggers=["branch"],
)
def endless_loop(function: Function) -> Iterator[Problem]:
    """Nothing in a loop can change the condition of its only exit.

    Often a counter is never stepped, an unsigned one is tested for `>= 0`, or a flag that another
    thread sets is loaded only once because it is not `volatile`.
    """
    from ptxlint.flow.invariants import fixed_exits

    listing = function.listing
    for branch, test, is_unsigned in fixed_exits(function):
        why = (
            "an unsigned value is never below zero"
            if is_unsigned
            else "this is the same in each round"
        )
        yield Problem(
            listing.span(branch),
            "a thread that goes round this loop once never leaves it",
            "compare as signed, or test before the step"
            if is_unsigned
            else "change what it tests in the loop",
            related=(Related(listing.span(test), why),),
        )
