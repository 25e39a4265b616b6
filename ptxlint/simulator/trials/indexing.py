"""How a kernel computes with `%tid`, which hints at the block that its author had in mind."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from ptxlint.flow.arithmetic import COMPARISONS
from ptxlint.flow.formulas import Formulas, computing
from ptxlint.flow.ssa import Definitions
from ptxlint.flow.uniformity import Uniformity
from ptxlint.flow.value_graph import CONSTANT, SPECIAL, ValueNode, Values
from ptxlint.model.launches import MOST_THREADS
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

# The operations, with their constants, that give a thread's warp and its lane.
_WARP = {"and": -32, "shift_right": 5, "divide": 32}
_LANE = {"and": 31, "remainder": 32}
_LONGEST_THREAD_NUMBER = 32  # In operations and operands.


class Indexing(NamedTuple):
    block_widths: list[int]  # Each `n` of a `%ctaid.x * n + %tid.x`.
    block_heights: list[int]  # The same for `y`.
    row_widths: list[int]  # Each `n` of a `%tid.y * n + %tid.x`.
    picked_threads: list[int]  # Each `n` of a `%tid.x == n`.
    largest_bound: int  # The most threads, in whole warps, that a `%tid.x < n` picks out.
    warp_axes: set[str]  # The parts of `%tid` from which it works out a warp or a lane.
    counts_warps: bool  # It uses a thread's warp or lane, so its block has whole warps.
    needs_several_warps: bool


def indexing(function: Function) -> Indexing:
    bounds = [it + 1 & -WARP_SIZE for it in _limits(function, COMPARISONS[2:])]
    triggers, widths = function.listing.triggers, _strides(function, "x", "%ctaid.x")
    warp, lane = _axes_in(function, _WARP), _axes_in(function, _LANE)
    has_warp, has_lane = bool(warp) or "%warpid" in triggers, bool(lane) or "%laneid" in triggers
    # Library code asks for the lane in a block of one warp too, so more warps take a second sign.
    is_wide = "%ntid" in triggers or max(widths, default=0) > WARP_SIZE
    return Indexing(
        block_widths=widths,
        block_heights=_strides(function, "y", "%ctaid.y"),
        row_widths=_strides(function, "x", "%tid.y"),
        picked_threads=_limits(function, COMPARISONS[:2]),
        largest_bound=max([it for it in bounds if it < MOST_THREADS], default=0),
        warp_axes=warp or lane,
        counts_warps=has_warp or has_lane,
        needs_several_warps=has_warp or (has_lane and is_wide),
    )


def _thread_users(function: Function) -> dict[str, list[tuple[int, ValueNode]]]:
    """For `x`, each instruction that reads a plain copy of `%tid.x`, with its other argument."""
    listing, values = function.listing, function.once(Values)
    readers = function.once(Definitions).readers
    users: dict[str, list[tuple[int, ValueNode]]] = {axis: [] for axis in "xyz"}
    for index in listing.where(lambda shape: "%tid" in shape.triggers):
        for axis in [it for it in users if f"%tid.{it}" in listing.words[index]]:
            found = [it for name in listing.writes(index) for it in readers.get(name, ())]
            for user in filter(listing.writes, dict.fromkeys(found)):
                arguments = values.inputs(values.result(user))
                others = [it for it in arguments if _copied(values, it) != f"%tid.{axis}"]
                users[axis] += [(user, others[0])] if len(others) == 1 else []
    return users


def _copied(values: Values, value: ValueNode) -> object:
    """The constant or the special register that a value is."""
    return values.inputs(value)[0].source if value.operation.name == "copy" else value.source


def _strides(function: Function, axis: str, counter: str) -> list[int]:
    """Each `n` of a `counter * n + %tid.x` that the function computes, for the axis `x`."""
    values, strides = function.once(Values), []
    for index, scaled in function.once(_thread_users)[axis]:
        if values.result(index).operation.name not in ("add", "or"):
            continue
        if scaled.operation.name in ("multiply", "shift_left"):
            factor, scale = (_copied(values, it) for it in values.inputs(scaled))
            if factor == counter and isinstance(scale, int):
                strides.append(scale if scaled.operation.name == "multiply" else 1 << scale % 32)
        elif _copied(values, scaled) == counter:
            strides.append(1)
    return strides


def _limits(function: Function, comparisons: Container[str]) -> list[int]:
    """The constants with which `%tid.x` is compared."""
    values = function.once(Values)
    return [
        limit.source
        for index, limit in function.once(_thread_users)["x"]
        if isinstance(limit.source, int) and values.result(index).operation.name in comparisons
    ]


def _axes_in(function: Function, operations: Mapping[str, int]) -> set[str]:
    """The parts of `%tid` to which it first applies one of these operations."""
    listing, formulas = function.listing, function.module.session.once(Formulas)
    for index in computing(function, *operations):
        constant = listing.operand(index, "b")
        wanted = operations[formulas.main(listing.shapes[index])]
        if constant and constant.kind == "integer" and listing.integer(index, constant) == wanted:
            value = function.once(Values).named(index, "a")
            if value and (axes := _thread_axes(function, value)):
                return axes
    return set()


def _thread_axes(function: Function, value: ValueNode) -> set[str]:
    """The parts of `%tid` that a value is made of, if it has no input or loop counter in it."""
    values, pending = function.once(Values), [value]
    for it in pending:
        is_plain = it.operation.is_arithmetic or it.operation in (CONSTANT, SPECIAL)
        if not is_plain or len(pending) > _LONGEST_THREAD_NUMBER:
            return set()
        pending += values.inputs(it)
    is_rising = (function.once(Uniformity).of(value).step or 1) > 0
    return {str(it.source) for it in pending if is_rising and it.source in ("%tid.x", "%tid.y")}
