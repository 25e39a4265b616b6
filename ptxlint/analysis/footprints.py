"""The bytes that each thread of a block accesses, and where two accesses meet."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from ptxlint.analysis.divergence import Reach
from ptxlint.analysis.launch import members
from ptxlint.analysis.spreads import Spread

ROW = 16  # The least that a bulk copy moves or a descriptor names, and the unit of its address.
_WORD = 4


class Footprint:
    """Where each thread makes an access. `offsets` mean something only if the spread is exact."""

    def __init__(self, spread: Spread, shift: int, width: int, reach: Reach) -> None:
        self.spread = spread
        self.width = width
        self.reach = reach
        self._shift = shift

    @cached_property
    def offsets(self) -> dict[int, int]:
        """In the variable, for each thread that may make the access."""
        table, shift = self.spread.table, self._shift
        return {it: table[it % len(table)] + shift for it in members(self.reach.threads)}

    @cached_property
    def placed(self) -> list[tuple[int, int]]:
        """Each offset with its thread, the lowest first."""
        return sorted(zip(self.offsets.values(), self.offsets, strict=True))

    @cached_property
    def words(self) -> set[int]:
        """The numbers of the four-byte words that it touches."""
        starts = {offset // _WORD for offset in self.offsets.values()}
        return {start + it for it in range(-(-self.width // _WORD)) for start in starts}


def meetings(first: Footprint, second: Footprint) -> Iterator[tuple[int, list[int]]]:
    """Each thread of the second access, with the threads of the first that share a byte with it."""
    if max(first.width, second.width) <= ROW and first.words.isdisjoint(second.words):
        return
    placed = first.placed
    for thread, offset in second.offsets.items():
        low = bisect_left(placed, (offset - first.width + 1,))
        if others := placed[low : bisect_left(placed, (offset + second.width,), low)]:
            yield thread, [other for _, other in others]
