"""Which cells each thread of an access uses. Most accesses repeat another's pattern elsewhere."""

from typing import NamedTuple

import numpy as np

from ptxlint.flow.arithmetic import Bits
from ptxlint.simulator.values import Array

_MOST_KEPT = 2000


class Overlap(NamedTuple):
    """The cells that a read and a write have in common, with the two threads of each."""

    cells: Array
    readers: Array
    writers: Array
    is_own: bool  # Each is written by the thread that read it.


class Footprint:
    """Each thread uses `width` bytes from its offset, counted from the first thread's start."""

    def __init__(self, threads: Array, offsets: Array, width: int, shift: int) -> None:
        self.threads = threads
        self.column = threads[:, None]
        self.low, self.high = int(offsets.min()), int(offsets.max()) + width
        self.bits = int(np.bitwise_or.reduce(offsets))  # Those that any offset has.
        self.cells = (offsets >> shift)[:, None] + np.arange(max(width >> shift, 1))
        self.first, self.last = self.low >> shift, self.high - 1 >> shift  # Of those.
        # For a write: what it overwrites of a read's footprint, at some distance.
        self.overlaps: dict[tuple[Footprint, int], Overlap | None] = {}


class Footprints(dict[tuple[bytes, bytes, int, int], Footprint]):
    """Those of all the runs of a program."""

    def __init__(self, _program: object) -> None:
        pass

    def of(self, threads: Array, starts: Bits, width: int, shift: int) -> tuple[Footprint, int]:
        """A footprint, and the address that it counts from. A cell has `1 << shift` bytes."""
        is_array = type(starts) is np.ndarray
        base = int(starts[0] if is_array else starts)
        offsets = starts - base if is_array else np.zeros(len(threads), np.int64)
        key = threads.tobytes(), offsets.tobytes(), width, shift
        if (found := self.get(key)) is None:
            if len(self) > _MOST_KEPT:
                self.clear()
            found = self[key] = Footprint(threads, offsets, width, shift)
        return found, base
