"""Uniformity: how a value differs between threads that are neighbours along `%tid.x`."""

from typing import NamedTuple

from ptxlint.flow.arithmetic import COMPARISONS
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import CONVERSIONS, UNKNOWN
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.solver import Solver
from ptxlint.flow.value_graph import CONSTANT, GUARDED, INITIAL, MERGE, SPECIAL, ValueNode, Values
from ptxlint.model.module import Function


class Stride(NamedTuple):
    step: int | None  # What the next thread's value is greater by; None if that is not fixed.


UNIFORM, VARYING = Stride(0), Stride(None)
_COUNTING = ("%tid.x", "%laneid")
_KEEPING = ("copy", "convert", "low24", *CONVERSIONS)


class Uniformity(Solver[ValueNode, Stride]):
    def __init__(self, function: Function) -> None:
        super().__init__(VARYING)
        self._function = function
        self._values = function.once(Values)

    def needs(self, node: ValueNode) -> list[ValueNode]:
        inputs = [] if node.operation is UNKNOWN else self._values.inputs(node)
        return [it for it in inputs if it.operation is not INITIAL]

    def derive(
        self, node: ValueNode, facts: list[Stride | None], earlier: Stride | None
    ) -> Stride | None:
        operation, known = node.operation, {it for it in facts if it}
        if operation is SPECIAL:
            return self._special(str(node.source))
        if operation is MERGE:
            return VARYING if len(known) > 1 else next(iter(known), None)
        if operation is UNKNOWN or VARYING in known or len(facts) < len(self._values.inputs(node)):
            return VARYING
        if None in facts:
            return None
        if known <= {UNIFORM}:
            return UNIFORM
        steps = [it.step or 0 for it in facts if it]
        if operation.name in _KEEPING:
            return facts[0]
        if operation.name in ("add", "subtract"):
            return Stride(steps[0] + steps[1] * (1 if operation.name == "add" else -1))
        if operation.name == "multiply" or (operation.name == "shift_left" and not steps[1]):
            scale = self._values.inputs(node)[0 if steps[1] else 1]
            factor = self._function.once(Numbers).of(scale).constant
            if factor is not None:
                return Stride(
                    sum(steps) * (factor if operation.name == "multiply" else 2 ** (factor & 63))
                )
        return VARYING

    def has_neighbours(self, index: int) -> bool:
        """Whether adjacent threads both run an instruction, bounds checks aside."""
        flow = self._function.once(ControlFlow)
        guards = map(self._values.guard, [index, *flow.deciders([flow.block_of(index)])])
        pending = [it for it in guards if it]
        for test in pending:
            if self.of(test) == UNIFORM:
                continue
            sides = self._values.inputs(test)
            if test.operation.name in ("not", "and", "or"):
                pending += [it for it in sides if it not in pending]
            elif test.operation.name not in COMPARISONS[2:] or not all(map(self._is_bound, sides)):
                return False
        return True

    def source_of_difference(self, value: ValueNode) -> ValueNode | None:
        """The special register or the atomic from which a difference between threads comes."""
        pending, seen = [value], {value}
        for node in pending:
            is_special = node.operation is SPECIAL and self._differs(str(node.source))
            if is_special or node.operation is UNKNOWN:
                return node
            pending += (inputs := [it for it in self._values.inputs(node) if it not in seen])
            seen.update(inputs)
        return None

    def _is_bound(self, side: ValueNode) -> bool:
        return side.operation not in (CONSTANT, GUARDED) and self.of(side) != VARYING

    def _differs(self, name: str) -> bool:
        return self._function.module.isa.common.specials[name.partition(".")[0]].same_in == "thread"

    def _special(self, name: str) -> Stride:
        if name in _COUNTING:
            return Stride(1)
        return VARYING if self._differs(name) and not name.startswith("%tid.") else UNIFORM
