"""The warnings of the group `protocols`, and the near misses that must stay silent."""

import re

import pytest
from expectations import cases, check, kernel, warnings

# The cases spell these long instructions by a short name.
SHORT = {
    "TILE": ".shared .align 128 .b8 tile[1024]; mov.u32 %r2, tile; mad.lo.u32 %r3, %r0, 4, %r2;",
    "COPY": "cp.async.ca.shared.global",
    "BULK_OUT": "cp.async.bulk.global.shared::cta.bulk_group",
    "BULK_IN": "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes",
    "MMA_A": "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f0, %f1, %f2, %f3}, "
    "{%r10, %r11, %r12, %r13}, %rd1, 1, 1, 1, 0",
    "MMA_B": "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f4, %f5, %f6, %f7}, "
    "%rd1, %rd1, 1, 1, 1, 0, 0",
    "FENCE": "wgmma.fence.sync.aligned",
    "COMMIT": "wgmma.commit_group.sync.aligned",
    "WAIT": "wgmma.wait_group.sync.aligned",
    "ALLOC": "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32",
    "DEALLOC": "tcgen05.dealloc.cta_group::1.sync.aligned.b32",
    "TENSOR_LD": "tcgen05.ld.sync.aligned.32x32b.x2.b32",
    "TENSOR_ST": "tcgen05.st.sync.aligned.32x32b.x2.b32",
}


def spelled_out(text):
    text = re.sub(r"\b[A-Z_]+\b", lambda word: SHORT.get(word[0], word[0]), text)
    return text.replace("sm_90a", "sm_100a") if "tcgen05" in text else text


@pytest.mark.parametrize("text", cases("protocols"))
def test_case(text):
    check(spelled_out(text), "protocols")


@pytest.mark.parametrize(
    ("between", "advice"),
    [
        ("cp.async.wait_group 0;", "put `cp.async.commit_group` before the wait"),
        ("cp.async.commit_group; cp.async.wait_group 1;", "the wait's count must be 0"),
        ("cp.async.commit_group; " * 2 + "cp.async.wait_group 2;", "must be 1 or less"),
    ],
)
def test_the_help_says_why_a_wait_is_not_enough(between, advice):
    body = f"TILE COPY [%r3], [%rd0], 4; {between} ld.shared.u32 %r4, [%r3];"
    [finding] = warnings(spelled_out(kernel(body)), "protocols")
    assert advice in finding.help


def test_a_fault_is_found_behind_thousands_of_loops():
    loops = "".join(f"L{n}: add.u32 %r5, %r5, 1; @%p1 bra L{n};\n" for n in range(3000))
    body = f"TILE COPY [%r3], [%rd0], 4; setp.eq.u32 %p1, %r1, 0; {loops} ld.shared.u32 %r4, [%r3];"
    found = warnings(spelled_out(kernel(body)), "protocols")
    assert [it.rule for it in found] == ["unawaited-copy"]


def test_all_the_registers_of_an_unawaited_accumulator_are_named():
    body = "FENCE; MMA_B; COMMIT; st.global.v4.f32 [%rd0], {%f4, %f5, %f6, %f7};"
    [finding] = warnings(spelled_out(kernel(body)), "protocols")
    assert "uses `%f4`, `%f5`, `%f6` and `%f7`, which" in finding.message
