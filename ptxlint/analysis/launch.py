"""The block of threads for which per-thread values are worked out."""

from functools import cached_property
from math import prod

from ptxlint.analysis.listing import Listing
from ptxlint.analysis.values import Values
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE
from ptxlint.syntax.nodes import Operand

_MOST_THREADS = 1024
# With no directive, a common block that has as many dimensions as the code asks about.
_TYPICAL = {"x": (256, 1, 1), "y": (32, 8, 1), "z": (32, 4, 2)}
_LARGE_BOUNDS = range(255, _MOST_THREADS - 1)
_LANE_MASKS = {
    "%lanemask_eq": (1, 0),
    "%lanemask_lt": (1, -1),
    "%lanemask_le": (2, -1),
    "%lanemask_gt": (-2, 0),
    "%lanemask_ge": (-1, 0),
}


class Launch:
    """Threads are numbered as the hardware packs them into warps. A set of them is a bit mask."""

    def __init__(self, function: Function) -> None:
        required, most = _extents(function, "reqntid"), _extents(function, "maxntid")
        axis = _last_axis(function)
        if most and axis != "x" and most[0] == prod(most):
            most = None  # `.maxntid` bounds only the product of the extents.
        self.extents = required or most or _typical(function, axis)
        self.is_required = required is not None  # Otherwise it is one plausible launch.
        self.is_declared = bool(required or most)
        # Values that are worked out from `%ntid` may not hold in the real launch.
        self.is_guessed = not required and any(it.name == "%ntid" for it in _operands(function))
        self.size = prod(self.extents)
        self.knows_lanes = self.is_declared or self.extents[0] == self.size
        self.everyone = (1 << self.size) - 1

    @cached_property
    def warps(self) -> list[int]:
        return [
            (2**WARP_SIZE - 1 << first) & self.everyone for first in range(0, self.size, WARP_SIZE)
        ]

    def shorter_row(self, numbers: list[int]) -> int | None:
        """The 16 of `16 * %tid.y + %tid.x`: a sign that rows are shorter than guessed."""
        if self.knows_lanes or len(numbers) < self.size or numbers[1] == numbers[0]:
            return None
        length = (numbers[self.extents[0]] - numbers[0]) // (numbers[1] - numbers[0])
        return length if 1 < length < self.extents[0] else None

    def special(self, name: str) -> list[int] | None:
        """What a special register holds in each thread, or in all, if the launch decides it."""
        register, _, axis = name.partition(".")
        if register in ("%tid", "%ntid") and axis in ("x", "y", "z"):
            position = "xyz".index(axis)
            extent, inner = self.extents[position], prod(self.extents[:position])
            if register == "%ntid":
                return [extent]
            return sorted([*range(extent)] * inner) * (self.size // extent // inner)
        if register == "%laneid":
            return ([*range(WARP_SIZE)] * len(self.warps))[: self.size]
        if register in _LANE_MASKS:
            bit, offset = _LANE_MASKS[register]
            return [(bit << thread % WARP_SIZE) + offset for thread in range(self.size)]
        return None


def members(threads: int) -> list[int]:
    return [thread for thread, bit in enumerate(reversed(f"{threads:b}")) if bit == "1"]


def _extents(function: Function, name: str) -> tuple[int, ...] | None:
    directive = function.directive(name)
    extents = [int(argument.value) for argument in directive.arguments] if directive else [0]
    return (*extents, 1, 1, 1)[:3] if 0 < prod(extents) <= _MOST_THREADS else None


def _typical(function: Function, axis: str) -> tuple[int, ...]:
    """An author who tests `%tid.x < 256` has a larger block in mind."""
    if axis != "x" or function.module.is_compiled:
        return _TYPICAL[axis]
    listing, values = function.once(Listing), function.once(Values)
    for index in listing.playing("compares"):
        bound = listing.operand(index, "b")
        is_large = bound and listing.integer(index, bound) in _LARGE_BOUNDS
        tested = values.named(index, "a") if is_large else None
        is_copy = tested and tested.operation.name == "copy"
        if tested and is_copy and values.inputs(tested)[0].source == "%tid.x":
            return (_MOST_THREADS, 1, 1)
    return _TYPICAL[axis]


def _last_axis(function: Function) -> str:
    axes = {it.suffix for it in _operands(function) if it.name == "%tid"}
    return max(axes & _TYPICAL.keys(), default="x")


def _operands(function: Function) -> list[Operand]:
    return [it for shape in function.distinct_shapes for it in shape.statement.operands]
