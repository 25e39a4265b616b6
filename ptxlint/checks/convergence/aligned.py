"""Instructions that a whole warp, or a whole warpgroup, must run together."""

from ptxlint.checks._witnesses import simulated

_EXAMPLE = """
    .shared .align 16 .b8 tile[128];
    mov.u32 %r1, %laneid;
    setp.lt.u32 %p1, %r1, 8;
    {}ldmatrix.sync.aligned.m8n8.x1.shared.b16 {{%r2}}, [tile];
"""

DIVERGENT_ALIGNED = simulated(
    "divergent-aligned",
    """Only part of a warp runs an `.aligned` instruction, or part of a warpgroup a `wgmma`.

    The behaviour is undefined, even if the other threads have nothing to supply or have exited.
    """,
    bad=_EXAMPLE.format("@%p1 "),
    good=_EXAMPLE.format(""),
)

_BRANCH = """
    mov.u32 %r1, %laneid;
    setp.eq.u32 %p1, %r1, 0;
    @%p1 bra{} DONE;
    nanosleep.u32 100;
    DONE:
"""

DIVERGENT_UNIFORM_BRANCH = simulated(
    "divergent-uniform-branch",
    """The threads of a warp go different ways at a branch that is marked `.uni`.

    ptxas takes the mark as a promise, and the behaviour is undefined.
    """,
    bad=_BRANCH.format(".uni"),
    good=_BRANCH.format(""),
)
