"""Barriers that only some threads of a block come to."""

from ptxlint.checks._witnesses import simulated

_CALLER = """
    .version 8.7
    .target sm_90
    .address_size 64

    .func meet()
    {{
        bar.sync 0;
        ret;
    }}

    .visible .entry example()
    {{
        .reg .pred %p1;
        .reg .b32 %r1;
        mov.u32 %r1, %tid.x;
        setp.eq.u32 %p1, %r1, 0;
        {}call meet;
        nanosleep.u32 %r1;
        ret;
    }}
"""

DIVERGENT_BARRIER = simulated(
    "divergent-barrier",
    """Some threads of a block skip a barrier, and go on with the work that follows it.

    They do not wait, and the others may hang. Threads that exit beforehand are fine, and so are
    whole warps that a thread count leaves out, or that meet the same barrier elsewhere.
    """,
    bad="""
        .shared .u32 first;
        mov.u32 %r1, %tid.x;
        setp.ne.u32 %p1, %r1, 0;
        @%p1 bra READ;
        st.shared.u32 [first], 1;
        bar.sync 0;
        READ:
        ld.shared.u32 %r2, [first];
    """,
    good="""
        .shared .u32 first;
        mov.u32 %r1, %tid.x;
        setp.ne.u32 %p1, %r1, 0;
        @%p1 bra READ;
        st.shared.u32 [first], 1;
        READ:
        bar.sync 0;
        ld.shared.u32 %r2, [first];
    """,
)

DIVERGENT_CALL = simulated(
    "divergent-call",
    """Only some threads call a function that always waits at a barrier of the whole block.""",
    bad=_CALLER.format("@%p1 "),
    good=_CALLER.format(""),
)
