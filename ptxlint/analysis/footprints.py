"""Where in its variable each thread's access falls."""

from ptxlint.analysis.accesses import Access
from ptxlint.analysis.divergence import Divergence
from ptxlint.analysis.launch import members
from ptxlint.analysis.loops import Loops
from ptxlint.analysis.threads import Threads
from ptxlint.model.module import Function


def offsets_by_thread(function: Function, access: Access, modulus: int = 0) -> dict[int, int]:
    """The offset in each thread that is known to make an access; none if they are not known.

    With a modulus, they need only be known up to a multiple of it.
    """
    offsets = function.once(Threads).of(access.base)
    if not offsets.is_offset or offsets.step is None:
        return {}
    if offsets.step % modulus if modulus else offsets.step:
        return {}
    reach = function.once(Divergence).at(access.at)
    threads = members(reach.threads) if reach.is_exact else []
    return {thread: offsets.at(thread) + access.offset for thread in threads}


def opening_offsets(function: Function, access: Access) -> list[int]:
    """The first thread's offsets in the first two rounds of the loop around an access."""
    loops = function.once(Loops)
    test = loops.test_of(access.at)
    bases = [] if test is None else loops.opening(access.base, access.at, test)
    return [base + access.offset for base in bases]
