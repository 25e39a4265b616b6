"""Barriers, warp-wide instructions and `.uni` branches at which threads are not together."""

from ptxlint.checks._witnesses import simulated

DIVERGENT_BARRIER = simulated(
    "divergent-barrier",
    """Some threads of a block skip a barrier, and go on with the work that follows it.

    They do not wait, and the others may hang. Threads that exit beforehand are fine, and so are
    whole warps that a thread count leaves out, or that meet the same barrier elsewhere.

    Example:
        .shared .u32 first;
        mov.u32 %r1, %tid.x;
        setp.ne.u32 %p1, %r1, 0;
        @%p1 bra READ;
        st.shared.u32 [first], 1;
      - bar.sync 0;
        READ:
      + bar.sync 0;
        ld.shared.u32 %r2, [first];
    """,
)

DIVERGENT_CALL = simulated(
    "divergent-call",
    """Only some threads call a function that always waits at a barrier of the whole block.

    Example:
        .func meet()
        {
            bar.sync 0;
            ret;
        }

        .visible .entry example()
        {
            .reg .pred %p1;
            .reg .b32 %r1;
            mov.u32 %r1, %tid.x;
            setp.eq.u32 %p1, %r1, 0;
          - @%p1 call meet;
          + call meet;
            nanosleep.u32 %r1;
            ret;
        }
    """,
)


DIVERGENT_ALIGNED = simulated(
    "divergent-aligned",
    """Only part of a warp runs an `.aligned` instruction, or part of a warpgroup a `wgmma`.

    The behaviour is undefined, even if the other threads have nothing to supply or have exited.

    Example:
        .shared .align 16 .b8 tile[128];
        mov.u32 %r1, %laneid;
        setp.lt.u32 %p1, %r1, 8;
      - @%p1 ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r2}, [tile];
      + ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r2}, [tile];
    """,
)


DIVERGENT_UNIFORM_BRANCH = simulated(
    "divergent-uniform-branch",
    """The threads of a warp go different ways at a branch that is marked `.uni`.

    ptxas takes the mark as a promise, and the behaviour is undefined.

    Example:
        mov.u32 %r1, %laneid;
        setp.eq.u32 %p1, %r1, 0;
      - @%p1 bra.uni DONE;
      + @%p1 bra DONE;
        nanosleep.u32 100;
        DONE:
    """,
)


MASK_EXCLUDES_CALLER = simulated(
    "mask-excludes-caller",
    """A thread runs a warp-wide instruction whose member mask leaves that thread out.

    The behaviour is undefined. A kernel for blocks of less than a warp says so with `.reqntid` or
    `.maxntid`.
    """,
    bad="shfl.sync.idx.b32 %r2, %r1, 0, 31, 0xffff;",
    good="shfl.sync.idx.b32 %r2, %r1, 0, 31, 0xffffffff;",
)

MASK_NAMES_ABSENT = simulated(
    "mask-names-absent",
    """A member mask names threads that skip the instruction and go on.

    The others wait for them, so the warp hangs or gets undefined values. Threads that exit instead
    are fine, and so are those that run the same instruction on their own path.

    Example:
        mov.u32 %r1, %laneid;
        setp.ge.u32 %p1, %r1, 16;
        @%p1 bra JOIN;
      - shfl.sync.bfly.b32 %r1, %r1, 8, 31, 0xffffffff;
      + shfl.sync.bfly.b32 %r1, %r1, 8, 31, 0x0000ffff;
        JOIN:
        bar.sync 0;
    """,
)
