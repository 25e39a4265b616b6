"""Loop invariants: exits whose condition cannot change."""

from collections.abc import Iterator
from typing import NamedTuple

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import PURE
from ptxlint.flow.loops import Loops
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.ssa import Merge
from ptxlint.flow.value_graph import CONSTANT, SPECIAL, ValueNode, Values
from ptxlint.model.module import Function


class FixedExit(NamedTuple):
    branch: int
    test: int  # The instruction that gives its condition.
    is_unsigned: bool  # It asks whether an unsigned value is below zero.


def fixed_exits(function: Function) -> Iterator[FixedExit]:
    """The exits of single-exit loops whose condition is loop-invariant, so the loop cannot end."""
    flow, loops = function.once(ControlFlow), function.once(Loops)
    exits: dict[int, list[int]] = {}
    for block, header in loops.innermost.items():
        for way in flow.successors[block]:
            if not loops.contains(header, way):
                exits.setdefault(header, []).append(block)
                outer = loops.parent(header)
                while (
                    outer is not None
                    and not loops.contains(outer, way)
                    and len(exits.get(outer, ())) < 2
                ):
                    exits[outer] = [
                        block,
                        block,
                    ]  # It leaves that loop too, and is not followed there.
                    outer = loops.parent(outer)
    for header, (block, *others) in exits.items():
        condition = (
            None if others or block > flow.exit else function.once(Values).guard(flow.last(block))
        )
        if condition is None:
            continue
        leaves_if = loops.way_out(block) == flow.successors[block][0]
        if _is_never(function, condition, leaves_if):
            yield FixedExit(flow.last(block), condition.index, True)
        elif _is_invariant(function, condition, header) and _may_stay(
            function, condition, leaves_if
        ):
            yield FixedExit(flow.last(block), condition.index, False)


def _is_never(function: Function, condition: ValueNode, outcome: bool) -> bool:
    values = function.once(Values)
    while condition.operation.name == "not":
        condition, outcome = values.inputs(condition)[0], not outcome
    operation = condition.operation
    if operation.name != ("lt" if outcome else "ge") or operation.is_signed:
        return False
    bound = values.inputs(condition)[1]
    return bound.operation is CONSTANT and bound.source == 0


def _may_stay(function: Function, condition: ValueNode, leaves_if: bool) -> bool:
    """False for a condition that always exits, as `do { } while (0)` compiles to."""
    constant = function.once(Numbers).of(condition).constant
    return constant is None or bool(constant) != leaves_if


def _is_invariant(function: Function, condition: ValueNode, header: int) -> bool:
    flow, loops, values = function.once(ControlFlow), function.once(Loops), function.once(Values)
    pending, seen = [condition], {condition}
    for value in pending:
        source, operation = value.source, value.operation
        block = source.block if isinstance(source, Merge) else flow.block_of(value.index)
        if operation is CONSTANT or not loops.contains(header, block):
            continue
        if operation is SPECIAL:
            if function.module.isa.common.specials[str(source).partition(".")[0]].volatile:
                return False
        elif not (operation.is_arithmetic or operation is PURE):
            return False
        pending += (inputs := [it for it in values.inputs(value) if it not in seen])
        seen.update(inputs)
    return True
