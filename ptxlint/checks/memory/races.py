"""Shared memory that threads pass to each other without a barrier."""

from ptxlint.checks._witnesses import simulated

SHARED_RACE = simulated(
    "shared-race",
    """Two threads use one byte of shared memory, one of them writes it, and nothing orders the two.

    A read may get the old value or the new one. From sm_70 on, that holds within a warp too.
    Atomics, `.volatile` and ordered accesses, and stores of one and the same value do not race.

    Example:
        .shared .u32 values[256];
        mov.u32 %r1, %tid.x;
        mov.u32 %r2, values;
        mad.lo.u32 %r3, %r1, 4, %r2;
        st.shared.u32 [%r3], %r1;
      + bar.sync 0;
        xor.b32 %r4, %r1, 32;
        mad.lo.u32 %r5, %r4, 4, %r2;
        ld.shared.u32 %r6, [%r5];
    """,
)


UNINITIALIZED_SHARED = simulated(
    "uninitialized-shared",
    """A thread reads shared memory that nothing has written, and uses the value.

    Shared memory holds what the last block left there. A value that is read and then dropped is
    not reported; one that reaches global memory, an address or a branch is.

    Example:
        .shared .u32 total;
        ld.param.u64 %rd1, [data];
      + st.shared.u32 [total], 0;
        ld.shared.u32 %r1, [total];
        st.u32 [%rd1], %r1;
    """,
)
