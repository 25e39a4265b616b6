"""The rules of the asynchronous protocols. What each demands is in `rules/protocols.toml`."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

_COPY = """
    .shared .align 4 .b32 slot;
    ld.param.u64 %rd1, [data];
    cp.async.ca.shared.global [slot], [%rd1], 4;
    cp.async.commit_group;{}
    ld.shared.u32 %r1, [slot];
"""
_BULK = """
    .shared .align 16 .b8 tile[16];
    ld.param.u64 %rd1, [data];
    st.shared.v4.u32 [tile], {{1, 2, 3, 4}};{}
    cp.async.bulk.global.shared::cta.bulk_group [%rd1], [tile], 16;
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;
"""
_WGMMA = """
    ld.param.u64 %rd1, [data];
    ld.v2.b32 {{%r1, %r2}}, [%rd1];{}
    wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {{%r1, %r2}}, %rd1, %rd1, 1, 1, 1, 0, 0;
    wgmma.commit_group.sync.aligned;{}
    st.v2.b32 [%rd1], {{%r1, %r2}};
"""
_FENCE = "\n    wgmma.fence.sync.aligned;"
_WAIT = "\n    wgmma.wait_group.sync.aligned 0;"
_MBARRIER = """
    .shared .align 8 .b64 ready;{}
    mbarrier.arrive.shared.b64 _, [ready];
"""
_INIT = """
    elect.sync _|%p1, 0xffffffff;
    @%p1 mbarrier.init.shared.b64 [ready], 32;
    bar.sync 0;"""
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
_REGISTERS = """
    .version 8.7
    .target sm_90a
    .address_size 64

    .visible .entry example(){}
    {{
        setmaxnreg.{}.sync.aligned.u32 40;
        ret;
    }}
"""


def _breaches(function: Function, name: str) -> Iterator[Problem]:
    from ptxlint.checks.protocols._breaches import breaches

    return breaches(function, name)


@rule(
    "unawaited-copy",
    "warning",
    "function",
    bad=_COPY.format(""),
    good=_COPY.format("\n    cp.async.wait_group 0;"),
    triggers=["cp"],
)
def unawaited_copy(function: Function) -> Iterator[Problem]:
    """Shared memory is used while an asynchronous copy to or from it may be in flight.

    A barrier does not complete a copy. `wait_group N` completes the groups that were committed,
    except for the latest N. A bulk copy into shared memory is complete when its mbarrier says so.
    """
    return _breaches(function, "unawaited-copy")


@rule(
    "missing-proxy-fence",
    "warning",
    "function",
    bad=_BULK.format(""),
    good=_BULK.format("\n    fence.proxy.async;"),
    triggers=["async"],
)
def missing_proxy_fence(function: Function) -> Iterator[Problem]:
    """A bulk copy or a tensor core reads shared memory that was written with no proxy fence since.

    They read through the async proxy. A barrier orders ordinary accesses only, so they may get
    the old bytes.
    """
    return _breaches(function, "missing-proxy-fence")


@rule(
    "missing-wgmma-fence",
    "warning",
    "function",
    bad=_WGMMA.format("", _WAIT),
    good=_WGMMA.format(_FENCE, _WAIT),
    triggers=["wgmma"],
)
def missing_wgmma_fence(function: Function) -> Iterator[Problem]:
    """A `wgmma.mma_async` has no `wgmma.fence` before it.

    The first one needs a fence, and so does each whose accumulator or fragment of A another
    instruction has used since. A chain on one accumulator needs only one.
    """
    return _breaches(function, "missing-wgmma-fence")


@rule(
    "unawaited-wgmma",
    "warning",
    "function",
    bad=_WGMMA.format(_FENCE, ""),
    good=_WGMMA.format(_FENCE, _WAIT),
    triggers=["wgmma"],
)
def unawaited_wgmma(function: Function) -> Iterator[Problem]:
    """The registers of a `wgmma.mma_async` are used before a wait completes it.

    The result is undefined. At best ptxas adds a wait of its own, and the pipeline stalls. Its
    tiles in shared memory must stay as they are until the wait, too.
    """
    return _breaches(function, "unawaited-wgmma")


@rule(
    "uninitialized-mbarrier",
    "warning",
    "function",
    bad=_MBARRIER.format(""),
    good=_MBARRIER.format(_INIT),
    triggers=["mbarrier", "async"],
)
def uninitialized_mbarrier(function: Function) -> Iterator[Problem]:
    """An mbarrier is used before `mbarrier.init`, or after `mbarrier.inval`.

    Other threads than the one that initializes it must pass a barrier first. With garbage for a
    count, a wait hangs or ends too soon.
    """
    return _breaches(function, "uninitialized-mbarrier")


@rule(
    "unawaited-tensor-memory",
    "warning",
    "function",
    bad=_TENSOR.format(_LOAD + _DEALLOC),
    good=_TENSOR.format(_LOAD + _LOAD_WAIT + _DEALLOC),
    triggers=["tcgen05"],
)
def unawaited_tensor_memory(function: Function) -> Iterator[Problem]:
    """Columns of tensor memory are used while an earlier `tcgen05` operation on them is in flight.

    The registers that `tcgen05.ld` writes may be read at once. Only the memory needs the wait.
    """
    return _breaches(function, "unawaited-tensor-memory")


@rule(
    "leaked-tensor-memory",
    "warning",
    "function",
    bad=_TENSOR.format(""),
    good=_TENSOR.format(_DEALLOC),
    triggers=["tcgen05"],
)
def leaked_tensor_memory(function: Function) -> Iterator[Problem]:
    """A kernel can end without `tcgen05.dealloc` of what it allocated.

    The end of a block does not free tensor memory.
    """
    return _breaches(function, "leaked-tensor-memory")


@rule(
    "freed-tensor-memory",
    "warning",
    "function",
    bad=_TENSOR.format(_DEALLOC + _LOAD + _LOAD_WAIT),
    good=_TENSOR.format(_LOAD + _LOAD_WAIT + _DEALLOC),
    triggers=["tcgen05"],
)
def freed_tensor_memory(function: Function) -> Iterator[Problem]:
    """Columns of tensor memory are used, or freed again, after `tcgen05.dealloc`.

    By then they may belong to another block.
    """
    return _breaches(function, "freed-tensor-memory")


@rule(
    "setmaxnreg-direction",
    "warning",
    "function",
    bad=_REGISTERS.format(" .maxnreg 128", "inc"),
    good=_REGISTERS.format(" .maxnreg 128", "dec"),
    triggers=["setmaxnreg"],
)
def setmaxnreg_direction(function: Function) -> Iterator[Problem]:
    """`setmaxnreg.inc` asks for fewer registers than the warp has, or `.dec` for more.

    The operand is the new count, not a difference.
    """
    return _breaches(function, "setmaxnreg-direction")


@rule(
    "setmaxnreg-ignored",
    "warning",
    "function",
    bad=_REGISTERS.format("", "dec"),
    good=_REGISTERS.format(" .maxnreg 128", "dec"),
    triggers=["setmaxnreg"],
)
def setmaxnreg_ignored(function: Function) -> Iterator[Problem]:
    """ptxas drops `setmaxnreg` from a kernel whose register count at the start is not fixed.

    `.maxnreg` fixes it, and so does `.minnctapersm` together with `.maxntid` or `.reqntid`. If the
    build passes `--maxrregcount`, ignore this rule.
    """
    from ptxlint.analysis.events import Events
    from ptxlint.analysis.listing import Listing

    has = function.directive
    is_fixed = has("maxnreg") or (has("minnctapersm") and (has("maxntid") or has("reqntid")))
    if function.header and function.is_kernel and not is_fixed:
        yield Problem(
            function.once(Listing).span(min(function.once(Events).of("setmaxnreg"))),
            "ptxas ignores `setmaxnreg`, since the register count at the start is not known",
            "give the kernel `.maxnreg`, or `.minnctapersm` and `.maxntid`",
            related=(Related(function.header.name.span, "no directive fixes the count"),),
        )
