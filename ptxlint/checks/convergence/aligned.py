"""Instructions that a whole warp, or a whole warpgroup, must run together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ptxlint.analysis.listing import Listing
from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem

if TYPE_CHECKING:
    from ptxlint.analysis.divergence import Split

_EXAMPLE = """
    .shared .align 16 .b8 tile[128];
    mov.u32 %r1, %laneid;
    setp.lt.u32 %p1, %r1, 8;
    {}ldmatrix.sync.aligned.m8n8.x1.shared.b16 {{%r2}}, [tile];
"""


@rule(
    "divergent-aligned",
    "warning",
    "function",
    bad=_EXAMPLE.format("@%p1 "),
    good=_EXAMPLE.format(""),
    triggers=["aligned"],
)
def divergent_aligned(function: Function) -> Iterator[Problem]:
    """Only part of a warp runs an `.aligned` instruction, or part of a warpgroup a `wgmma`.

    The behaviour is undefined, even if the other threads have nothing to supply or have exited.
    """
    from ptxlint.checks.convergence._splits import causes

    listing = function.once(Listing)
    blamed = set()
    for index in listing.with_effect("aligned"):
        match = listing.shapes[index].match
        if "barrier" in match.effects:
            continue
        in_warp = _split_in_warp(function, index)
        split = in_warp or _split_in_team(function, index)
        if split and split.at not in blamed:
            blamed.add(split.at)
            team = "warp" if in_warp else "warpgroup"
            yield Problem(
                listing.span(index),
                f"only part of a {team} comes to `{match.name}`, which all of it must run together",
                f"make the condition the same for the whole {team}, or move this out of it",
                related=causes(function, split),
            )


def _split_in_warp(function: Function, index: int) -> "Split | None":
    from ptxlint.checks.convergence._splits import detours, stays_away

    # Threads that have exited do not hold up a barrier.
    needs_exited = "arrive" not in function.shapes[index].match.written
    for split, detour in detours(function, index):
        # The bounds check of a compiled kernel may well cut no warp.
        is_cut = split.is_exact or not function.module.is_compiled
        is_missed = stays_away(function, detour) or (is_cut and needs_exited)
        if split.is_within_warp and is_missed:
            return split
    return None


def _split_in_team(function: Function, index: int) -> "Split | None":
    from ptxlint.analysis.divergence import Divergence
    from ptxlint.analysis.formulas import Formulas

    size = function.module.session.once(Formulas).team_size(function.shapes[index])
    if size is None:
        return None
    divergence = function.once(Divergence)
    reach, everyone = divergence.at(index), divergence.launch.everyone
    if not reach.is_exact or not reach.splits:
        return None
    teams = [(2**size - 1 << first) & everyone for first in range(0, divergence.launch.size, size)]
    return reach.splits[0] if any(reach.threads & it not in (0, it) for it in teams) else None
