"""Barriers and mbarriers that are never complete."""

from ptxlint.checks._witnesses import simulated

_KERNEL = """
    .version 8.7
    .target sm_90
    .address_size 64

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
