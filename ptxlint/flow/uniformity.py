"""Uniformity: how a value differs between threads that are neighbours along `%tid.x`."""

from typing import NamedTuple

from ptxlint.flow.arithmetic import COMPARISONS
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import CONVERSIONS, UNKNOWN
from ptxlint.flow.graphs import walk
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.solver import Solver
from ptxlint.flow.value_graph import CONSTANT, GUARDED, INITIAL, MERGE, SPECIAL, ValueNode


class Stride(NamedTuple):
    step: int | None  # What the next thread's value is greater by; None if that is not fixed.


UNIFORM, VARYING = Stride(0), Stride(None)
_COUNTING = ("%tid.x", "%laneid")
_KEEPING = ("copy", "convert", "low24", *CONVERSIONS)


class Uniformity(Solver[Stride]):
    unknown = VARYING

    def needs(self, node: ValueNode) -> list[ValueNode]:
        inputs = [] if node.operation is UNKNOWN else self._values.inputs(node)
        return [it for it in inputs if it.operation is not INITIAL]

    def derive(self, node: ValueNode, facts: list[Stride | None]) -> Stride | None:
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
                is_shift = operation.name == "shift_left"
                return Stride(sum(steps) << (factor & 63) if is_shift else sum(steps) * factor)
        return VARYING

    def has_neighbours(self, index: int) -> bool:
        """Whether adjacent threads both run an instruction, bounds checks aside."""
        flow = self._function.once(ControlFlow)
        guards = map(self._values.guard, [index, *flow.deciders([flow.block_of(index)])])
        tests = walk(filter(None, guards), self._parts)
        return all(self._parts(it) or self.of(it) == UNIFORM or self._is_bound(it) for it in tests)

    def source_of_difference(self, value: ValueNode) -> ValueNode | None:
        """The special register or the atomic from which a difference between threads comes."""
        for node in walk([value], self._values.inputs):
            is_special = node.operation is SPECIAL and self._differs(str(node.source))
            if is_special or node.operation is UNKNOWN:
                return node
        return None

    def _parts(self, test: ValueNode) -> list[ValueNode]:
        """The conditions that make up one on which threads may differ."""
        is_compound = test.operation.name in ("not", "and", "or") and self.of(test) != UNIFORM
        return self._values.inputs(test) if is_compound else []

    def _is_bound(self, test: ValueNode) -> bool:
        return test.operation.name in COMPARISONS[2:] and all(
            side.operation not in (CONSTANT, GUARDED) and self.of(side) != VARYING
            for side in self._values.inputs(test)
        )

    def _differs(self, name: str) -> bool:
        return self._function.module.isa.common.specials[name.partition(".")[0]].same_in == "thread"

    def _special(self, name: str) -> Stride:
        if name in _COUNTING:
            return Stride(1)
        return VARYING if self._differs(name) and not name.startswith("%tid.") else UNIFORM
