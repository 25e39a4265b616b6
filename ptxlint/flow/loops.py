"""Natural loops and their nesting. A loop is known by its header block."""

from collections.abc import Iterator

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import PURE
from ptxlint.flow.graphs import NONE, lay_out, walk
from ptxlint.flow.value_graph import CONSTANT, SPECIAL, ValueNode, Values
from ptxlint.model.module import Function


class Loops:
    """A cycle with several entries, which no structured code gives, is not seen as a loop."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._flow = flow = function.once(ControlFlow)
        self.innermost: dict[int, int] = {}  # For each block in a loop.
        self._members: dict[int, list[int]] = {}  # Its own blocks, and its inner loops' headers.
        self._absorbed: dict[int, int] = {}  # Union-find: the loops that are found so far.
        self._parent = [NONE] * len(flow.successors)  # The loop that a block is a member of.
        self._exits = list(map(len, flow.successors))  # The edges out of a block, or of its loop.
        goes_back = any(it <= block for block, ways in enumerate(flow.successors) for it in ways)
        order = flow.dominators.order if goes_back else []
        for header in reversed(order):
            self._collect(header)
        self._first, self._end = lay_out(order, self._parent, [1] * len(self._parent))

    def contains(self, header: int, block: int) -> bool:
        return self._first[header] <= self._first[block] < self._end[header]

    def blocks(self, header: int) -> list[int]:
        return list(walk([header], lambda it: self._members.get(it, ())))

    def way_out(self, block: int) -> int | None:
        """The successor by which a block may leave its innermost loop."""
        header = self.innermost.get(block)
        if header is None:
            return None
        ways = (it for it in self._flow.successors[block] if it not in self._flow.doomed)
        return next((it for it in ways if not self.contains(header, it)), None)

    def only_exits(self) -> Iterator[tuple[int, bool]]:
        """Each block whose branch is the one way out of its loop, and if it leaves when taken."""
        for block, header in self.innermost.items():
            if self._exits[header] == 1 and block < self._flow.exit:
                leaves = [not self.contains(header, it) for it in self._flow.successors[block]]
                if any(leaves):
                    yield block, leaves[0]

    def is_invariant(self, value: ValueNode, header: int) -> bool:
        """Whether a value is the same in each round of a loop."""
        values, specials = self._function.once(Values), self._function.module.isa.common.specials

        def inside(nodes: list[ValueNode]) -> list[ValueNode]:
            variables = [it for it in nodes if it.operation is not CONSTANT]
            return [it for it in variables if self.contains(header, values.block_of(it))]

        def follows_inputs(node: ValueNode) -> bool:
            if node.operation is SPECIAL:
                return not specials[str(node.source).partition(".")[0]].volatile
            return node.operation.is_arithmetic or node.operation is PURE

        return all(map(follows_inputs, walk(inside([value]), lambda it: inside(values.inputs(it)))))

    def _collect(self, header: int) -> None:
        """Follow the back edges of a header backwards, taking each inner loop as one block."""
        predecessors, dominators = self._flow.predecessors, self._flow.dominators
        pending = [it for it in predecessors[header] if dominators.dominates(header, it)]
        if pending:
            self.innermost[header], self._members[header] = header, []
        while pending:
            block = self._outermost(pending.pop())
            self._exits[header] -= 1  # This edge stays inside.
            if block != header:
                self._absorbed[block] = self._parent[block] = header
                self.innermost.setdefault(block, header)
                self._members[header].append(block)
                self._exits[header] += self._exits[block]
                sources = filter(dominators.reaches, predecessors[block])
                pending += [it for it in sources if not dominators.dominates(block, it)]

    def _outermost(self, block: int) -> int:
        path = []
        while block in self._absorbed:
            path.append(block)
            block = self._absorbed[block]
        self._absorbed.update(dict.fromkeys(path, block))
        return block
