"""Natural loops and their nesting. A loop is known by its header block."""

from ptxlint.flow.control import ControlFlow
from ptxlint.model.module import Function


class Loops:
    """A cycle with several entries, which no structured code gives, is not seen as a loop."""

    def __init__(self, function: Function) -> None:
        self._flow = flow = function.once(ControlFlow)
        self.innermost: dict[int, int] = {}  # For each block in a loop.
        self._members: dict[int, list[int]] = {}  # Its own blocks, and its inner loops' headers.
        self._absorbed: dict[int, int] = {}  # Union-find: the loops that are found so far.
        if any(it <= block for block, targets in enumerate(flow.successors) for it in targets):
            for header in reversed(flow.dominators.order):
                self._collect(header)
        # Loops are numbered so that those inside a loop follow it directly.
        order = [it for top in self._members if top not in self._absorbed for it in self._nest(top)]
        self._parents = {it: loop for loop in order for it in self._members[loop]}
        self._number = {header: number for number, header in enumerate(order)}
        self._end = {header: number + 1 for number, header in enumerate(order)}
        for header in reversed(order):
            inner = [self._end.get(it, 0) for it in self._members[header]]
            self._end[header] = max([self._end[header], *inner])

    def contains(self, header: int, block: int) -> bool:
        number = self._number.get(self.innermost.get(block, -1), -1)
        return self._number[header] <= number < self._end[header]

    def parent(self, header: int) -> int | None:
        return self._parents.get(header)

    def blocks(self, header: int) -> list[int]:
        return [header, *[it for loop in self._nest(header) for it in self._members[loop]]]

    def way_out(self, block: int) -> int | None:
        """The successor by which a block may leave its innermost loop."""
        header = self.innermost.get(block)
        if header is None:
            return None
        ways = (it for it in self._flow.successors[block] if it not in self._flow.doomed)
        return next((it for it in ways if not self.contains(header, it)), None)

    def _nest(self, header: int) -> list[int]:
        found, pending = [], [header]
        while pending:
            found.append(loop := pending.pop())
            pending += [it for it in self._members[loop] if it in self._members]
        return found

    def _collect(self, header: int) -> None:
        predecessors, dominators = self._flow.predecessors, self._flow.dominators
        pending = [it for it in predecessors[header] if dominators.dominates(header, it)]
        if pending:
            self.innermost[header], self._members[header] = header, []
        while pending:
            block = self._outermost(pending.pop())
            if block != header and dominators.reaches(block):
                self._absorbed[block] = header
                self.innermost.setdefault(block, header)
                self._members[header].append(block)
                pending += predecessors[block]

    def _outermost(self, block: int) -> int:
        path = []
        while block in self._absorbed:
            path.append(block)
            block = self._absorbed[block]
        self._absorbed.update(dict.fromkeys(path, block))
        return block
