"""Shuffles that move nothing."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.arithmetic import source_lanes
from ptxlint.model.module import Function
from ptxlint.problems import Problem
from ptxlint.syntax.constants import WARP_SIZE


@rule(
    "useless-shuffle",
    "warning",
    "function",
    bad="shfl.sync.down.b32 %r2, %r1, 16, 32, 0xffffffff;",
    good="shfl.sync.down.b32 %r2, %r1, 16, 31, 0xffffffff;",
    triggers=["shfl"],
    handwritten_only=True,
    in_fragments=True,
)
def useless_shuffle(function: Function) -> Iterator[Problem]:
    """A shuffle's bound is so tight that the lanes keep their own values.

    Operand `c` is not CUDA's `width`. Its low five bits are the last lane that may be read, or for
    `.up` the first; so a whole warp takes 31, or for `.up` 0.
    """
    from ptxlint.flow.numbers import Numbers

    listing, numbers = function.listing, function.once(Numbers)
    for index in listing.where(lambda shape: shape.match.opcode == "shfl"):
        mode = listing.shapes[index].match.modifiers["mode"]
        distance, bound = numbers.constant(index, "b"), numbers.constant(index, "c")
        if bound is None or distance is None or not distance % WARP_SIZE or mode == "idx":
            continue
        lanes = [it for it in range(WARP_SIZE) if source_lanes(mode, it, distance, bound)[1]]
        if len(lanes) <= (mode == "bfly"):  # With a bound of 0, one lane still reads lane 0.
            yield Problem(
                listing.span(index, listing.operand(index, "c")),
                f"with this bound, no lane of the `shfl.{mode}` takes another's value",
                f"for a whole warp, write {0 if mode == 'up' else 31}",
            )
