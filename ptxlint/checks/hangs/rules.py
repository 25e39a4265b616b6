"""Waits that are never complete, and loops that cannot end."""

from collections.abc import Iterator

from ptxlint.checks._witnesses import simulated
from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.loops import Loops
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.value_graph import CONSTANT, ValueNode, Values
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

_KERNEL = """
    .visible .entry example(.param .u64 data) .reqntid 1
    {{
        .reg .pred %p1;
        .reg .b64 %rd1;
        .shared .align 16 .b8 tile[64];
        .shared .align 8 .b64 full;
        ld.param.u64 %rd1, [data];
        mbarrier.init.shared.b64 [full], {count};{work}
    WAIT:
        mbarrier.try_wait.parity.shared.b64 %p1, [full], 0;
        @!%p1 bra WAIT;
        ret;
    }}
"""
_ARRIVE = "\n        mbarrier.arrive.shared.b64 _, [full];"
_COPY = """
        mbarrier.arrive.expect_tx.shared.b64 _, [full], {};
        cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile],
            [%rd1], 64, [full];"""

WRONG_ARRIVAL_COUNT = simulated(
    "wrong-arrival-count",
    """A barrier or an mbarrier counts on more or fewer arrivals than it gets.

    With too few the kernel hangs. With too many, a phase ends before all its threads are done.
    """,
    bad=_KERNEL.format(count=2, work=_ARRIVE),
    good=_KERNEL.format(count=1, work=_ARRIVE),
)

WRONG_BYTE_COUNT = simulated(
    "wrong-byte-count",
    """`expect_tx` does not give the bytes that the copies of an mbarrier's phase bring.

    The phase never ends, or it ends before the data have landed. The size of a tensor copy is in
    its tensor map, so for one of those only a missing `expect_tx` is found.
    """,
    bad=_KERNEL.format(count=1, work=_COPY.format(16)),
    good=_KERNEL.format(count=1, work=_COPY.format(64)),
)

DEADLOCK = simulated(
    "deadlock",
    """A thread waits for a phase of an mbarrier on which no thread can arrive any more.

    Often the parity is wrong, or a producer and its consumer go round a different number of times.
    """,
    bad=_KERNEL.format(count=1, work=""),
    good=_KERNEL.format(count=1, work=_ARRIVE),
)


@rule("endless-loop", "warning", "function", triggers=["branch"])
def endless_loop(function: Function) -> Iterator[Problem]:
    """Nothing in a loop can change the condition of its only exit.

    Often a counter is never stepped, an unsigned one is tested for `>= 0`, or a flag that another
    thread sets is loaded only once because it is not `volatile`.

    Example:
        ld.param.u64 %rd1, [data];
        mov.u32 %r1, 0;
        AGAIN:
        st.u32 [%rd1], %r1;
      + add.u32 %r1, %r1, 1;
        setp.lt.u32 %p1, %r1, 32;
        @%p1 bra AGAIN;
    """
    listing, loops, values = function.listing, function.once(Loops), function.once(Values)
    for block, leaves_if in loops.only_exits():
        branch = function.once(ControlFlow).last(block)
        if (test := values.guard(branch)) is None:
            continue
        if _needs_negative(values, test, leaves_if):
            why = "an unsigned value is never below zero"
            help = "compare as signed, or test before the step"
        elif loops.is_invariant(test, loops.innermost[block]):
            constant = function.once(Numbers).of(test).constant
            if constant is not None and bool(constant) == leaves_if:
                continue  # It always leaves, as `do { } while (0)` does.
            why, help = "this is the same in each round", "change what it tests in the loop"
        else:
            continue
        message = "a thread that goes round this loop once never leaves it"
        cause = Related(listing.span(test.index), why)
        yield Problem(listing.span(branch), message, help, related=(cause,))


def _needs_negative(values: Values, test: ValueNode, outcome: bool) -> bool:
    """Whether a test has this outcome only for an unsigned value that is below zero."""
    while test.operation.name == "not":
        test, outcome = values.inputs(test)[0], not outcome
    if test.operation.name != ("lt" if outcome else "ge") or test.operation.is_signed:
        return False
    bound = values.inputs(test)[1]
    return bound.operation is CONSTANT and bound.source == 0
