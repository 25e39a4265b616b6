"""Registers that are read before they are written."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.listing import Listing, written_name
from ptxlint.model.instructions import registers_of
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related, Span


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

    listing = function.once(Listing)
    for (name, writers, *_), always, _ in function.once(exposed_registers):
        if not always:
            continue
        shown = written_name(name)
        if writers:
            message = f"`{shown}` is read before it is written"
            cause = Related(listing.span(writers[0]), "this write does not come before the read")
        else:
            symbol = function.symbol(name)
            assert symbol is not None
            message = f"`{shown}` is read, but nothing writes it"
            cause = Related(symbol.span, "declared here, with no value")
        help = f"give `{shown}` a value first, or read the register that was meant"
        yield Problem(_place(listing, always[0], name), message, help, related=(cause,))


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
        return
    from ptxlint.simulator.trials.undefined import first_uses

    listing = function.once(Listing)
    for name, use in first_uses(function, list(doubtful)).items():
        state, _, reads = doubtful[name]
        shown, first, read = (
            written_name(name),
            state.writers[0],
            _feeding(function, reads, use.op.index),
        )
        skipped = next((it for it in state.writers if it < read and listing.is_guarded(it)), None)
        if skipped is not None:
            message = f"`{shown}` is read even where the guard of its write is false"
            cause = Related(listing.span(skipped), "this writes only if its guard holds")
        elif first >= read:
            message = f"`{shown}` is not yet written when this first runs"
            cause = Related(listing.span(first), "this write comes too late for the first round")
        else:
            message = f"`{shown}` is not written on every path to this read"
            cause = Related(listing.span(first), "a thread can go round this write")
        help = f"give `{shown}` a default value beforehand"
        yield Problem(_place(listing, read, name), message, help, related=(cause,))


def _feeding(function: Function, reads: list[int], use: int) -> int:
    """The first of these reads whose value can come to an instruction."""
    from ptxlint.flow.ssa import Definitions

    listing, writers = function.once(Listing), function.once(Definitions).writers
    pending, seen = [use], {use}
    for index in pending:
        pending += (
            fresh := {it for name in listing.reads(index) for it in writers.get(name, ())} - seen
        )
        seen |= fresh
    return next((it for it in reads if it in seen), reads[0])


def _place(listing: Listing, index: int, register: str) -> Span:
    leaves, words = registers_of(listing.shapes[index])[0], listing.words[index]
    return listing.span(index, next(leaf for leaf in leaves if words[leaf.word] == register))
