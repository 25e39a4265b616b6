"""The warnings of the group `hangs`, and the near misses that must stay silent."""

import re

import pytest
from expectations import cases, check

# The cases spell these by a short name. One thread initializes the mbarrier `full`.
SHORT = {
    "INIT": ".shared .b64 full; setp.eq.u32 %p1, %r0, 0; @%p1 mbarrier.init.shared.b64 [full],",
    "ARRIVE": "mbarrier.arrive.shared.b64 _, [full]",
    "EXPECT": "mbarrier.arrive.expect_tx.shared.b64 _, [full],",
    "TILE": ".shared .align 16 .b8 tile[128];",
    "BULK_IN": "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes",
}
WAIT = r"{ AGAIN: mbarrier.try_wait.parity.shared.b64 %p9, [full], \1; @!%p9 bra AGAIN; }"


@pytest.mark.parametrize("text", cases("hangs"))
def test_case(text):
    text = re.sub(r"\b[A-Z_]+\b", lambda word: SHORT.get(word[0], word[0]), text)
    check(re.sub(r"WAIT\((.*?)\)", WAIT, text), "hangs")
