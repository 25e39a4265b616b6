"""The rules of the asynchronous protocols."""

from collections.abc import Iterator

from ptxlint.checks._witnesses import simulated
from ptxlint.checks.rule import rule
from ptxlint.flow.ssa import Definitions
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

_FEW_REGISTERS = 24  # The least that `setmaxnreg` can ask for.
_WGMMA = """
    ld.param.u64 %rd1, [data];
    ld.v2.b32 {{%r1, %r2}}, [%rd1];{}
    wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {{%r1, %r2}}, %rd1, %rd1, 1, 1, 1, 0, 0;
    wgmma.commit_group.sync.aligned;{}
    st.v2.b32 [%rd1], {{%r1, %r2}};
"""
_FENCE = "\n    wgmma.fence.sync.aligned;"
_WAIT = "\n    wgmma.wait_group.sync.aligned 0;"
_TENSOR = """
    .version 8.7
    .target sm_100a
    .address_size 64

    .visible .entry example()
    {{
        .reg .b32 %r<3>;
        .shared .align 4 .b32 slot;
        tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [slot], 32;
        ld.shared.b32 %r1, [slot];{}
        ret;
    }}
"""
_LOAD = "\n        tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r2}, [%r1];"
_LOAD_WAIT = "\n        tcgen05.wait::ld.sync.aligned;"
_DEALLOC = "\n        tcgen05.dealloc.cta_group::1.sync.aligned.b32 %r1, 32;"

UNAWAITED_COPY = simulated(
    "unawaited-copy",
    """Shared memory is used while an asynchronous copy to or from it may be in flight.

    A barrier does not complete a copy. `wait_group N` completes the groups that were committed,
    except for the latest N. A bulk copy into shared memory is complete when its mbarrier says so.

    Example:
        .shared .align 4 .b32 slot;
        ld.param.u64 %rd1, [data];
        cp.async.ca.shared.global [slot], [%rd1], 4;
        cp.async.commit_group;
      + cp.async.wait_group 0;
        ld.shared.u32 %r1, [slot];
    """,
)

MISSING_PROXY_FENCE = simulated(
    "missing-proxy-fence",
    """A bulk copy or a tensor core reads shared memory that was written with no proxy fence since.

    They read through the async proxy. A barrier orders ordinary accesses only, so they may get
    the old bytes.

    Example:
        .shared .align 16 .b8 tile[16];
        ld.param.u64 %rd1, [data];
        st.shared.v4.u32 [tile], {1, 2, 3, 4};
      + fence.proxy.async;
        cp.async.bulk.global.shared::cta.bulk_group [%rd1], [tile], 16;
        cp.async.bulk.commit_group;
        cp.async.bulk.wait_group 0;
    """,
)

MISSING_WGMMA_FENCE = simulated(
    "missing-wgmma-fence",
    """A `wgmma.mma_async` has no `wgmma.fence` before it.

    The first one needs a fence, and so does each whose accumulator or fragment of A another
    instruction has used since. A chain on one accumulator needs only one.
    """,
    bad=_WGMMA.format("", _WAIT),
    good=_WGMMA.format(_FENCE, _WAIT),
)

UNAWAITED_WGMMA = simulated(
    "unawaited-wgmma",
    """The registers of a `wgmma.mma_async` are used before a wait completes it.

    The result is undefined. At best ptxas adds a wait of its own, and the pipeline stalls. Its
    tiles in shared memory must stay as they are until the wait, too.
    """,
    bad=_WGMMA.format(_FENCE, ""),
    good=_WGMMA.format(_FENCE, _WAIT),
)

UNINITIALIZED_MBARRIER = simulated(
    "uninitialized-mbarrier",
    """An mbarrier is used before `mbarrier.init`, or after `mbarrier.inval`.

    Other threads than the one that initializes it must pass a barrier first. With garbage for a
    count, a wait hangs or ends too soon.

    Example:
        .shared .align 8 .b64 ready;
      + elect.sync _|%p1, 0xffffffff;
      + @%p1 mbarrier.init.shared.b64 [ready], 32;
      + bar.sync 0;
        mbarrier.arrive.shared.b64 _, [ready];
    """,
)

UNAWAITED_TENSOR_MEMORY = simulated(
    "unawaited-tensor-memory",
    """Columns of tensor memory are used while an earlier `tcgen05` operation on them is in flight.

    The registers that `tcgen05.ld` writes may be read at once. Only the memory needs the wait.
    """,
    bad=_TENSOR.format(_LOAD + _DEALLOC),
    good=_TENSOR.format(_LOAD + _LOAD_WAIT + _DEALLOC),
)

LEAKED_TENSOR_MEMORY = simulated(
    "leaked-tensor-memory",
    """A kernel can end without `tcgen05.dealloc` of what it allocated.

    The end of a block does not free tensor memory.
    """,
    bad=_TENSOR.format(""),
    good=_TENSOR.format(_DEALLOC),
)

FREED_TENSOR_MEMORY = simulated(
    "freed-tensor-memory",
    """Columns of tensor memory are used, or freed again, after `tcgen05.dealloc`.

    By then they may belong to another block.
    """,
    bad=_TENSOR.format(_DEALLOC + _LOAD + _LOAD_WAIT),
    good=_TENSOR.format(_LOAD + _LOAD_WAIT + _DEALLOC),
)

SETMAXNREG_DIRECTION = simulated(
    "setmaxnreg-direction",
    """`setmaxnreg.inc` asks for fewer registers than the warp has, or `.dec` for more.

    The operand is the new count, not a difference.

    Example:
        .visible .entry example() .maxnreg 128
        {
          - setmaxnreg.inc.sync.aligned.u32 40;
          + setmaxnreg.dec.sync.aligned.u32 40;
            ret;
        }
    """,
)


@rule("setmaxnreg-ignored", "warning", "function", triggers=["setmaxnreg"])
def setmaxnreg_ignored(function: Function) -> Iterator[Problem]:
    """ptxas drops `setmaxnreg` from a kernel whose register count at the start is not fixed.

    `.maxnreg` fixes it, and so does `.minnctapersm` together with `.maxntid` or `.reqntid`. With a
    bound on the threads alone it depends on register allocation, so only a kernel that plainly
    needs few registers is reported. If the build passes `--maxrregcount`, ignore this rule.

    Example:
      - .visible .entry example()
      + .visible .entry example() .maxnreg 128
        {
            setmaxnreg.dec.sync.aligned.u32 40;
            ret;
        }
    """
    has, listing = function.directive, function.listing
    needs_few = len(function.once(Definitions).writers) < _FEW_REGISTERS
    may_be_fixed = (has("maxntid") or has("reqntid")) and (has("minnctapersm") or not needs_few)
    if function.header and function.is_kernel and not (has("maxnreg") or may_be_fixed):
        yield Problem(
            listing.span(listing.where(lambda shape: shape.match.opcode == "setmaxnreg")[0]),
            "ptxas ignores `setmaxnreg`, since the register count at the start is not known",
            "give the kernel `.maxnreg`, or `.minnctapersm` and `.maxntid`",
            related=(Related(function.header.name.span, "no directive fixes the count"),),
        )
