"""The member masks of `shfl.sync`, `vote.sync` and the like."""

from ptxlint.checks._witnesses import simulated

_HALF_WARP = """
    mov.u32 %r1, %laneid;
    setp.ge.u32 %p1, %r1, 16;
    @%p1 bra JOIN;
    shfl.sync.bfly.b32 %r1, %r1, 8, 31, {};
    JOIN:
    bar.sync 0;
"""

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
    """,
    bad=_HALF_WARP.format("0xffffffff"),
    good=_HALF_WARP.format("0x0000ffff"),
)
