"""The carry flag of extended-precision arithmetic."""

from collections.abc import Iterator
from itertools import pairwise

from ptxlint.checks.rule import rule
from ptxlint.flow.formulas import cancels_itself
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related


@rule(
    "unset-carry",
    "warning",
    "function",
    bad="add.u32 %r1, %r1, %r3;\naddc.u32 %r2, %r2, %r4;",
    good="add.cc.u32 %r1, %r1, %r3;\naddc.u32 %r2, %r2, %r4;",
    triggers=["carry-in"],
    handwritten_only=True,
)
def unset_carry(function: Function) -> Iterator[Problem]:
    """An instruction adds in a carry that nothing set for it.

    Only an instruction with `.cc` sets the flag. Without one on each path the flag is undefined,
    and in the middle of a chain, the next word gets the carry of the word before last.
    """
    from ptxlint.checks.values._states import unset_reads
    from ptxlint.flow.unwritten import CARRY, State

    listing = function.listing
    writers, readers = listing.with_effect("carry-out"), listing.with_effect("carry-in")
    if unset := unset_reads(function, State(CARRY, writers, readers)):
        read = unset[0]
        name = listing.shapes[read].match.opcode
        earlier = [it for it in writers if it < read][-1:]
        yield Problem(
            listing.span(read),
            f"`{name}` reads a carry that {'is not always' if earlier else 'nothing'} set",
            "add `.cc` to the instruction that works on the word below",
            related=tuple(Related(listing.span(it), "a thread can skip this") for it in earlier),
        )
    else:
        yield from _broken_chains(function, listing.with_effect("carry-in", "carry-out", "call"))


def _broken_chains(function: Function, users: list[int]) -> Iterator[Problem]:
    from ptxlint.flow.control import ControlFlow

    listing, flow = function.listing, function.once(ControlFlow)
    for earlier, later in pairwise(users):
        before, after = listing.shapes[earlier].match, listing.shapes[later].match
        if "carry-out" in before.effects or "carry-in" not in after.effects:
            continue
        if listing.is_guarded(earlier) or flow.block_of(earlier) != flow.block_of(later):
            continue
        if "call" in before.effects:
            yield Problem(
                listing.span(later),
                f"`{after.opcode}` reads the carry after a call, which does not keep it",
                "move the call out of the chain",
                related=(Related(listing.span(earlier), "the carry is lost here"),),
            )
        # With no register to work on, an instruction only copies the flag out.
        elif all(listing.reads(it) and not cancels_itself(function, it) for it in (earlier, later)):
            yield Problem(
                listing.span(later),
                f"`{after.opcode}` reads a carry that was already added in",
                "add `.cc` to the instruction that works on the word below",
                related=(Related(listing.span(earlier), "this uses the carry, and sets none"),),
            )
