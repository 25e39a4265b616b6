"""The member masks of `shfl.sync`, `vote.sync` and the like."""

from collections.abc import Iterator

from ptxlint.analysis.listing import Listing
from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem

_HALF_WARP = """
    mov.u32 %r1, %laneid;
    setp.ge.u32 %p1, %r1, 16;
    @%p1 bra JOIN;
    shfl.sync.bfly.b32 %r1, %r1, 8, 31, {};
    JOIN:
    bar.sync 0;
"""


@rule(
    "mask-excludes-caller",
    "warning",
    "function",
    bad="shfl.sync.idx.b32 %r2, %r1, 0, 31, 0xffff;",
    good="shfl.sync.idx.b32 %r2, %r1, 0, 31, 0xffffffff;",
    triggers=["collective"],
)
def mask_excludes_caller(function: Function) -> Iterator[Problem]:
    """A thread runs a warp-wide instruction whose member mask leaves that thread out.

    The behaviour is undefined. A kernel for blocks of less than a warp says so with `.reqntid` or
    `.maxntid`.
    """
    from ptxlint.checks.convergence._masks import excluded_lanes
    from ptxlint.checks.convergence._splits import lanes_in_words

    listing = function.once(Listing)
    for index in listing.with_effect("collective"):
        if lanes := excluded_lanes(function, index):
            name = listing.shapes[index].match.name
            yield Problem(
                listing.span(index, listing.operand(index, "membermask")),
                f"this mask leaves out threads that run the `{name}`: {lanes_in_words(lanes)}",
                "name each lane that comes here, or branch round it in the others",
            )


@rule(
    "mask-names-absent",
    "warning",
    "function",
    bad=_HALF_WARP.format("0xffffffff"),
    good=_HALF_WARP.format("0x0000ffff"),
    triggers=["collective"],
)
def mask_names_absent(function: Function) -> Iterator[Problem]:
    """A member mask names threads that skip the instruction and go on.

    The others wait for them, so the warp hangs or gets undefined values. Threads that exit instead
    are fine, and so are those that run the same instruction on their own path.
    """
    from ptxlint.checks.convergence._masks import split_within_mask
    from ptxlint.checks.convergence._splits import causes

    listing = function.once(Listing)
    blamed = set()
    for index in listing.with_effect("collective"):
        split = split_within_mask(function, index)
        if split and split.at not in blamed:
            blamed.add(split.at)
            yield Problem(
                listing.span(index, listing.operand(index, "membermask")),
                f"this mask names threads that skip the `{listing.shapes[index].match.name}`",
                "let all lanes come here, or take the mask from a ballot of the condition",
                related=causes(function, split),
            )
