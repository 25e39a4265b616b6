"""Where in its variable each thread's access falls."""

from itertools import pairwise

from ptxlint.analysis.accesses import Access
from ptxlint.analysis.divergence import Divergence
from ptxlint.analysis.launch import members
from ptxlint.analysis.loops import Loops
from ptxlint.analysis.threads import Threads
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE


def offsets_by_thread(function: Function, access: Access, modulus: int = 0) -> dict[int, int]:
    """The offset in each thread that is known to make an access; none if they are not known.

    With a modulus, they need only be known up to a multiple of it.
    """
    offsets = function.once(Threads).of(access.base)
    if not offsets.is_offset or offsets.step is None:
        return {}
    if offsets.step % modulus if modulus else offsets.step:
        return {}
    divergence = function.once(Divergence)
    reach = divergence.at(access.at)
    # A bounds check may be what keeps an offset inside, but it does not align one.
    is_exact = divergence.is_exact_in_full_block(access.at) if modulus else reach.is_exact
    threads = members(reach.threads) if is_exact else []
    return {thread: offsets.at(thread) + access.offset for thread in threads}


def offsets_in_any_block(function: Function, access: Access) -> dict[int, int]:
    """Those of the offsets by thread that do not come from a guess at the size of the block."""
    launch = function.once(Threads).launch
    offsets = offsets_by_thread(function, access)
    if launch.is_declared or not offsets:
        return offsets
    if launch.is_guessed:
        return {}
    # A mask or a test of the thread's number stops the offsets from growing with the block.
    outermost = max(extreme(offsets, key=offsets.__getitem__) for extreme in (min, max))
    is_capped = outermost <= launch.size // 2 and min(offsets) < WARP_SIZE
    if is_capped and launch.knows_lanes:
        return offsets
    return {0: offsets[0]} if 0 in offsets and function.is_kernel else {}


def clashing_threads(function: Function, access: Access) -> tuple[int, int, int] | None:
    """Two threads whose addresses cannot both be aligned, and the distance between them."""
    addresses = function.once(Threads).of(access.base)
    if addresses.step is None or len({it % access.alignment for it in addresses.table}) == 1:
        return None
    divergence = function.once(Divergence)
    if not divergence.is_exact_in_full_block(access.at) or not divergence.launch.knows_lanes:
        return None
    for first, second in pairwise(members(divergence.at(access.at).threads)):
        if (distance := addresses.at(second) - addresses.at(first)) % access.alignment:
            return first, second, abs(distance)
    return None


def opening_offsets(function: Function, access: Access) -> list[int]:
    """The first thread's offsets in the first two rounds of the loop around an access."""
    loops = function.once(Loops)
    test = loops.test_of(access.at)
    bases = [] if test is None else loops.opening(access.base, access.at, test)
    return [base + access.offset for base in bases]
