"""Each thread's values in the first or second round of a loop, where they are still exact."""

from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.definitions import Merge
from ptxlint.analysis.divergence import Divergence, Reach
from ptxlint.analysis.spreads import UNKNOWN, Spread
from ptxlint.analysis.threads import Threads
from ptxlint.analysis.values import VARIABLE, Value
from ptxlint.model.module import Function


class Offsets(Threads):
    """Every variable is at address 0, so that swizzles and descriptors can be followed.

    With a `loop`, the values are those of its first round, or of the round after `previous`.
    """

    def __init__(
        self, function: Function, loop: int | None = None, previous: "Offsets | None" = None
    ) -> None:
        super().__init__(function)
        self._flow = function.once(ControlFlow)
        self._loop = loop
        self._previous = previous

    def needs(self, node: Value) -> list[Value]:
        if not self._is_carried(node):
            return super().needs(node)
        return [] if self._previous else self._incoming(node, is_back=False)

    def derive(
        self, node: Value, facts: list[Spread | None], earlier: Spread | None
    ) -> Spread | None:
        if node.operation is VARIABLE:
            return Spread([0], 0)
        if not self._is_carried(node):
            return super().derive(node, facts, earlier)
        if self._previous:
            facts = [self._previous.of(it) for it in self._incoming(node, is_back=True)]
        return facts[0] if facts and facts.count(facts[0]) == len(facts) else UNKNOWN

    def _is_carried(self, value: Value) -> bool:
        return isinstance(value.source, Merge) and value.source.block == self._loop

    def _incoming(self, merge: Value, is_back: bool) -> list[Value]:
        flow, loop = self._flow, self._loop
        assert loop is not None
        ways = self._values.ways_in(merge)
        return [it for block, it in ways if flow.is_back_edge(block, loop) == is_back]


class Round(Divergence):
    """`at(index)` is the `Reach` of an instruction in the round whose values are `offsets`."""

    def __init__(self, function: Function, loop: int, previous: "Round | None") -> None:
        super().__init__(function)
        self.offsets: Offsets = Offsets(function, loop, previous.offsets if previous else None)
        self._threads = self.offsets
        self._present = previous.going_round(loop) if previous else self.launch.everyone

    def at(self, index: int) -> Reach:
        reach = super().at(index)
        return reach._replace(threads=reach.threads & self._present)

    def going_round(self, loop: int) -> int:
        """The threads that may come back to the head of the loop."""
        flow, threads = self._flow, 0
        for block in flow.predecessors[loop]:
            if flow.is_back_edge(block, loop):
                reach = self.of(block)
                is_choice = len(flow.successors[block]) > 1
                going = self._past(flow.last(block), loop, reach) if is_choice else reach
                threads |= going.threads
        return threads
