"""Registers, carries and results that are read before they are written."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import cancels_itself
from ptxlint.flow.graphs import walk
from ptxlint.flow.ssa import Definitions
from ptxlint.flow.unwritten import CARRY, State, exposed_registers, exposure, result_state
from ptxlint.messages.wording import all_names
from ptxlint.model.listing import Listing
from ptxlint.model.module import Function
from ptxlint.model.scopes import written_name
from ptxlint.model.shapes import registers_of
from ptxlint.problems import UNFINISHED_ANALYSIS, Problem, Related, Span

_SINGULAR = {"are": "is", "they": "it", "them": "it", "their": "its"}
_PLURAL = {it: it for it in _SINGULAR}


class _Unset(NamedTuple):
    read: int  # The instruction.
    how: str  # The end of the message.
    register: str
    cause: Related


@rule("undefined-read", "warning", "function", handwritten_only=True)
def undefined_read(function: Function) -> Iterator[Problem]:
    """A register is read, and no path to that instruction writes it.

    Registers do not start at zero: ptxas uses whatever is at hand, or drops the computation.

    Example:
        ld.param.u64 %rd1, [data];
      + mov.u32 %r1, 0;
        st.u32 [%rd1], %r1;
    """
    listing, unset = function.listing, []
    for (name, writers, _), always, _ in function.once(exposed_registers):
        if always and writers:
            cause = Related(listing.span(writers[0]), "this write does not come before the read")
            unset.append(_Unset(always[0], "read before {they} {are} written", name, cause))
        elif always and (symbol := function.symbol(name)):
            cause = Related(symbol.span, "declared here, with no value")
            unset.append(_Unset(always[0], "read, but nothing writes {them}", name, cause))
    help = "give {} a value first, or read the register that was meant"
    return _problems(listing, unset, help)


@rule("maybe-undefined-read", "warning", "function", handwritten_only=True)
def maybe_undefined_read(function: Function) -> Iterator[Problem]:
    """A register is read where a branch or a guard may have skipped each write of it.

    It is reported only if some input takes a thread that way, and the value then reaches memory,
    a call or a decision. A write under `@%p` and a read under the same condition are fine.

    Example:
        ld.param.u64 %rd1, [data];
        setp.ne.u64 %p1, %rd1, 0;
      + mov.u32 %r1, 0;
        @%p1 ld.u32 %r1, [%rd1];
        st.u32 [%rd1+4], %r1;
    """
    doubtful = {it.state.name: it for it in function.once(exposed_registers) if not it.always}
    if not doubtful:
        return
    from ptxlint.simulator.trials.undefined import first_uses

    listing, unset = function.listing, []
    uses, is_complete = first_uses(function, list(doubtful))
    if function.header and not is_complete:
        message = f"`{function.name}` has too many registers that may be unset to check them all"
        yield Problem(function.header.name.span, message, rule=UNFINISHED_ANALYSIS)
    for name, use in uses.items():
        state, _, reads = doubtful[name]
        first, read = state.writers[0], _feeding(function, reads, use.op.index)
        skipped = next((it for it in state.writers if it < read and listing.is_guarded(it)), None)
        if skipped is not None:
            how = "read even where the guard of {their} write is false"
            cause = Related(listing.span(skipped), "this writes only if its guard holds")
        elif first >= read:
            how = "not yet written when this first runs"
            cause = Related(listing.span(first), "this write comes too late for the first round")
        else:
            how = "not written on every path to this read"
            cause = Related(listing.span(first), "a thread can go round this write")
        unset.append(_Unset(read, how, name, cause))
    yield from _problems(listing, unset, "give {} a default value beforehand")


@rule("unset-carry", "warning", "function", triggers=["carry-in"], handwritten_only=True)
def unset_carry(function: Function) -> Iterator[Problem]:
    """An instruction adds in a carry that nothing set for it.

    Only an instruction with `.cc` sets the flag. Without one on each path the flag is undefined,
    and in the middle of a chain, the next word gets the carry of the word before last.

    Example:
      - add.u32 %r1, %r1, %r3;
      + add.cc.u32 %r1, %r1, %r3;
        addc.u32 %r2, %r2, %r4;
    """
    listing = function.listing
    writers, readers = listing.with_effect("carry-out"), listing.with_effect("carry-in")
    if unset := _unset_reads(function, State(CARRY, writers, readers)):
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


@rule("unset-result", "warning", "function", handwritten_only=True)
def unset_result(function: Function) -> Iterator[Problem]:
    """A function can return without having written its result, so its caller gets any value.

    Example:
        .func (.param .b32 result) zero()
        {
          + st.param.b32 [result], 0;
            ret;
        }
    """
    if not function.header or not function.header.results:
        return
    listing = function.listing
    returns = [*listing.with_effect("return"), len(listing.shapes)]
    closing_brace = Span(function.span.end - 1, function.span.end)
    for name in [it.name for result in function.header.results for it in result.declarators]:
        for read in _unset_reads(function, result_state(function, name.text, returns)):
            yield Problem(
                listing.span(read) if read != returns[-1] else closing_brace,
                f"`{function.name}` can return here without having set `{name.text}`",
                f"write `{name.text}` on each path that returns",
                related=(Related(name.span, "the result is declared here"),),
            )


def _problems(listing: Listing, unset: list[_Unset], help: str) -> Iterator[Problem]:
    """One for all the registers that an instruction reads wrongly in the same way."""
    alike: dict[tuple[int, str], dict[str, Related]] = {}
    for read, how, name, cause in unset:
        alike.setdefault((read, how), {})[name] = cause
    for (read, how), causes in alike.items():
        words = listing.words[read]
        leaves = [it for it in registers_of(listing.shapes[read])[0] if words[it.word] in causes]
        names = all_names(written_name(words[it.word]) for it in leaves)
        message = f"{{}} {{are}} {how}".format(names, **(_PLURAL if len(causes) > 1 else _SINGULAR))
        cause = causes[words[leaves[0].word]]
        yield Problem(listing.span(read, leaves[0]), message, help.format(names), related=(cause,))


def _feeding(function: Function, reads: list[int], use: int) -> int:
    """The first of these reads whose value can come to an instruction."""
    listing, writers = function.listing, function.once(Definitions).writers
    seen = set(walk([use], lambda at: chain(*[writers.get(it, ()) for it in listing.reads(at)])))
    return next((it for it in reads if it in seen), reads[0])


def _unset_reads(function: Function, state: State) -> list[int]:
    """The readers that a thread can reach before any writer."""
    exposed = exposure(function, state)
    if exposed is None or exposed.always:
        return exposed.always if exposed else []
    from ptxlint.simulator.trials.undefined import first_uses

    if not (use := first_uses(function, [state.name])[0].get(state.name)):
        return []
    return [use.op.index if use.op.index in state.readers else state.readers[-1]]


def _broken_chains(function: Function, users: list[int]) -> Iterator[Problem]:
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
