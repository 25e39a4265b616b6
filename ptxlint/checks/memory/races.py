"""Shared memory that threads pass to each other without a barrier."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem

_SWAP = """
    .shared .u32 values[256];
    mov.u32 %r1, %tid.x;
    mov.u32 %r2, values;
    mad.lo.u32 %r3, %r1, 4, %r2;
    st.shared.u32 [%r3], %r1;{}
    xor.b32 %r4, %r1, 32;
    mad.lo.u32 %r5, %r4, 4, %r2;
    ld.shared.u32 %r6, [%r5];
"""


@rule(
    "shared-race",
    "warning",
    "function",
    bad=_SWAP.format(""),
    good=_SWAP.format("\n    bar.sync 0;"),
)
def shared_race(function: Function) -> Iterator[Problem]:
    """A thread reads shared memory that another has written, with no barrier between.

    It may get the old value. From sm_70 on, that holds within a warp too. A write that can
    overtake another warp's read is a race as well. Accesses that are `.volatile` or have a memory
    order are taken to be meant so.
    """
    if any(map(_names_shared_variable, function.distinct_shapes)):
        from ptxlint.checks.protocols._breaches import breaches

        yield from breaches(function, "shared-race")


def _names_shared_variable(shape: Shape) -> bool:
    attempt = shape.match.attempt
    symbols = attempt.context.symbols.values() if attempt else ()
    return any(symbol.facts.space == "shared" for symbol in symbols)
