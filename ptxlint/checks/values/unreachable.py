"""Instructions that no thread can run."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.control import JUMPS, ControlFlow
from ptxlint.flow.graphs import walk
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related


@rule("unreachable-code", "warning", "function", handwritten_only=True)
def unreachable_code(function: Function) -> Iterator[Problem]:
    """No path leads to these instructions. Often a branch has lost its guard or its label.

    A spare `ret`, `exit`, `trap` or branch does no work, and is left alone.

    Example:
        setp.eq.u32 %p1, %r1, 0;
      - bra DONE;
      + @%p1 bra DONE;
        add.u32 %r1, %r1, 1;
        DONE:
    """
    listing, flow = function.listing, function.once(ControlFlow)
    covered = set(flow.dominators.order)
    for block in range(flow.exit - 1):
        indices = () if block in covered else flow.indices(block)
        work = [it for it in indices if listing.shapes[it].match.effects.isdisjoint(JUMPS)]
        if work:
            covered.update(walk([block], flow.successors.__getitem__, covered))
            first = flow.starts[block]
            name = listing.shapes[first - 1].match.opcode
            yield Problem(
                listing.span(work[0]),
                "no path leads to this instruction",
                f"guard the `{name}` before it, branch to it, or remove it",
                related=(Related(listing.span(first - 1), "no thread goes on from here"),),
            )
