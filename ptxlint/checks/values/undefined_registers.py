"""Registers that are read before they are written."""

from collections.abc import Iterator
from typing import NamedTuple

from ptxlint.checks.rule import rule
from ptxlint.messages.wording import all_names
from ptxlint.model.listing import Listing
from ptxlint.model.module import Function
from ptxlint.model.scopes import written_name
from ptxlint.model.shapes import registers_of
from ptxlint.problems import Problem, Related

_SINGULAR = {"are": "is", "they": "it", "them": "it", "their": "its"}
_PLURAL = {it: it for it in _SINGULAR}


class _Unset(NamedTuple):
    read: int  # The instruction.
    how: str  # The end of the message.
    register: str
    cause: Related


@rule(
    "undefined-read",
    "warning",
    "function",
    bad="""
        ld.param.u64 %rd1, [data];
        st.u32 [%rd1], %r1;
    """,
    good="""
        ld.param.u64 %rd1, [data];
        mov.u32 %r1, 0;
        st.u32 [%rd1], %r1;
    """,
    handwritten_only=True,
)
def undefined_read(function: Function) -> Iterator[Problem]:
    """A register is read, and no path to that instruction writes it.

    Registers do not start at zero: ptxas uses whatever is at hand, or drops the computation.
    """
    from ptxlint.flow.unwritten import exposed_registers

    listing, unset = function.listing, []
    for (name, writers, *_), always, _ in function.once(exposed_registers):
        if always and writers:
            cause = Related(listing.span(writers[0]), "this write does not come before the read")
            unset.append(_Unset(always[0], "read before {they} {are} written", name, cause))
        elif always and (symbol := function.symbol(name)):
            cause = Related(symbol.span, "declared here, with no value")
            unset.append(_Unset(always[0], "read, but nothing writes {them}", name, cause))
    help = "give {} a value first, or read the register that was meant"
    return _problems(listing, unset, help)


@rule(
    "maybe-undefined-read",
    "warning",
    "function",
    bad="""
        ld.param.u64 %rd1, [data];
        setp.ne.u64 %p1, %rd1, 0;
        @%p1 ld.u32 %r1, [%rd1];
        st.u32 [%rd1+4], %r1;
    """,
    good="""
        ld.param.u64 %rd1, [data];
        setp.ne.u64 %p1, %rd1, 0;
        mov.u32 %r1, 0;
        @%p1 ld.u32 %r1, [%rd1];
        st.u32 [%rd1+4], %r1;
    """,
    handwritten_only=True,
)
def maybe_undefined_read(function: Function) -> Iterator[Problem]:
    """A register is read where a branch or a guard may have skipped each write of it.

    It is reported only if some input takes a thread that way, and the value then reaches memory,
    a call or a decision. A write under `@%p` and a read under the same condition are fine.
    """
    from ptxlint.flow.unwritten import exposed_registers

    doubtful = {it.state.name: it for it in function.once(exposed_registers) if not it.always}
    if not doubtful:
        return iter(())
    from ptxlint.simulator.trials.undefined import first_uses

    listing, unset = function.listing, []
    for name, use in first_uses(function, list(doubtful)).items():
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
    return _problems(listing, unset, "give {} a default value beforehand")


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
    from ptxlint.flow.ssa import Definitions

    listing, writers = function.listing, function.once(Definitions).writers
    pending, seen = [use], {use}
    for index in pending:
        pending += (
            fresh := {it for name in listing.reads(index) for it in writers.get(name, ())} - seen
        )
        seen |= fresh
    return next((it for it in reads if it in seen), reads[0])
