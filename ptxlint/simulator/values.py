"""What a register holds in a run: its bits, and a grade that says how far they can be trusted.

Bits are one `int` for all threads, or an array with an element for each. A grade is a set of flags,
and a result has those of its operands. A value with no flag in `GUESSED` is known.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptxlint.flow.arithmetic import Bits, signed, wrapped
from ptxlint.syntax.constants import WARP_SIZE

Array = NDArray[Any]
Grade = Any  # An `int`, or an array where only some threads hold an undefined value.
Value = tuple[Bits, Grade]


class Flags:
    """A range of flags that are handed out to whatever asks. Past its end, they are shared."""

    def __init__(self, first: int, count: int) -> None:
        self.first, self.count = first, count
        self.all = (1 << count) - 1 << first

    def nth(self, number: int) -> int:
        return 1 << self.first + number % self.count

    def among(self, grade: int) -> list[int]:
        return [it for it in map(self.nth, range(self.count)) if grade & it]


DATA = 1  # It comes from a thread's own input, or from an operation that is not modelled.
ASSUMED = 2  # We chose it, and any other choice would be as good: a pointer, the size of the grid.
PRIVATE = 4  # It is an address in local memory or of a parameter.
SIZES = Flags(3, 20)  # It comes from a parameter whose value we chose; a flag for each.
UNDEFINED = Flags(23, 20)  # Nothing wrote it; a flag for each read or register that is watched.
VARIABLES = Flags(43, 20)  # It is an address in this shared variable.
GUESSED = DATA | ASSUMED | SIZES.all

UNSET: Value = (False, DATA)  # `False` serves as a predicate and as a number.
ZERO: Value = (0, 0)


class Lanes:
    """A set of the block's threads."""

    def __init__(self, mask: Array) -> None:
        self.mask = mask
        self.ids = mask.nonzero()[0]
        self.count = len(self.ids)
        self.first = int(self.ids[0]) if self.count else -1
        self.is_all = self.count == len(mask)
        self.splits_warp: bool | None = False if self.is_all else None  # None until it is asked.

    def pick(self, bits: Bits) -> Array:
        """An element for each of these threads."""
        if type(bits) is not np.ndarray:
            return np.full(self.count, bits)
        return bits if self.is_all else bits[self.ids]

    def items(self, bits: Bits) -> Iterator[tuple[int, int]]:
        """Each of these threads, with what it holds."""
        return zip(self.ids.tolist(), self.pick(bits).tolist(), strict=True)

    def of_first(self, bits: Bits) -> int:
        return int(bits[self.first] if type(bits) is np.ndarray else bits)

    def flags(self, grade: Grade) -> int:
        """The flags that any of these threads has."""
        return grade if type(grade) is int else int(np.bitwise_or.reduce(grade[self.ids]))

    def spread(self, elements: Array) -> Array:
        """The reverse of `pick`. Other threads get zero."""
        if self.is_all:
            return elements
        bits = np.zeros(len(self.mask), elements.dtype)
        bits[self.ids] = elements
        return bits

    def where(self, holds: Bits) -> "Lanes":
        return self if holds is True else Lanes(self.mask & holds)

    def by_value(self, bits: Bits) -> list[tuple[int, "Lanes"]]:
        """These threads, sorted by what they hold."""
        if not self.count:
            return []
        first = self.of_first(bits)
        if type(bits) is not np.ndarray or not np.count_nonzero(self.pick(bits) != first):
            return [(first, self)]
        return [(it, self.where(bits == it)) for it in sorted(set(self.pick(bits).tolist()))]

    @cached_property
    def leaders(self) -> "Lanes":
        """The first of these threads in each warp."""
        warps = self.ids // WARP_SIZE
        mask = np.zeros_like(self.mask)
        mask[self.ids[np.append(True, warps[1:] != warps[:-1])]] = True
        return Lanes(mask)


class Words(dict[int, Value]):
    """Local memory, by the address of each four bytes."""

    def read(self, address: int, width: int) -> Value:
        bits, grade = word = self.get(address & -4, UNSET)
        if width == 8:
            high, high_grade = self.get(address + 4, UNSET)
            return bits | signed(high << 32, 64), grade | high_grade
        if width < 4:
            return wrapped(bits >> 8 * (address & 3), 8 * width), grade
        return word if width == 4 else UNSET

    def write(self, address: int, width: int, value: Value) -> None:
        bits, grade = value
        if width < 4:
            old, old_grade = self.get(address & -4, ZERO)
            mask = (1 << 8 * width) - 1 << 8 * (address & 3)
            self[address & -4] = old & ~mask | bits << 8 * (address & 3) & mask, old_grade | grade
        for offset in range(0, width & -4, 4):
            self[address + offset] = UNSET if width > 8 else (bits >> 8 * offset & 2**32 - 1, grade)

    def forget(self, addresses: range) -> None:
        fewer, more = (self, addresses) if len(self) < len(addresses) else (addresses, self)
        for address in [it for it in fewer if it in more]:
            del self[address]


def in_warps(mask: Array) -> Array:
    """A mask with a row for each warp. A last warp that is not full is padded."""
    if spare := -len(mask) % WARP_SIZE:
        mask = np.append(mask, np.zeros(spare, mask.dtype))
    return mask.reshape(-1, WARP_SIZE)


def ballots(mask: Array) -> Array:
    """For each thread, the lanes of its warp that are in a mask, as the bits of a number."""
    words = np.packbits(in_warps(mask), axis=1, bitorder="little").view("<u4")
    return words.astype(np.int64).repeat(WARP_SIZE)[: len(mask)]


def blend(mask: Array, chosen: Value, other: Value) -> Value:
    """One value in the threads of a mask, and another in the rest."""
    if other is UNSET or chosen is UNSET:
        return chosen if other is UNSET else other
    bits, other_bits = chosen[0], other[0]
    is_array = type(bits) is np.ndarray or type(other_bits) is np.ndarray
    if bits is not other_bits and (is_array or bits != other_bits):
        bits = np.where(mask, bits, other_bits)
    return bits, blend_grades(mask, chosen[1], other[1])


def blend_grades(mask: Bits, chosen: Grade, other: Grade) -> Grade:
    """The grade of a blend. Only the undefined flags are kept per thread; the others are merged."""
    if type(mask) is not np.ndarray:
        return chosen if mask else other
    both = chosen | other
    if type(both) is int and not (chosen ^ other) & UNDEFINED.all:
        return both
    grades = np.where(mask, chosen, other)
    flags = int(np.bitwise_or.reduce(grades))
    return grades if flags & UNDEFINED.all else flags
