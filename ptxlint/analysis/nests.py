"""Which loops a block is in. A loop is named by the block at its head."""

from collections.abc import Iterator

from ptxlint.analysis.control import ControlFlow
from ptxlint.model.module import Function

_DEEPEST = 32  # Loops further out than this are not seen.


class Nests:
    def __init__(self, function: Function) -> None:
        self._flow = flow = function.once(ControlFlow)
        self.latches: dict[int, list[int]] = {}  # For each loop, the blocks that go round again.
        self._parents: dict[int, int] = {}  # The nearest loop around a block, other than its own.
        self._outermost: dict[int, int] = {}
        for head in reversed(flow.dominators.order):
            if latches := [it for it in flow.predecessors[head] if flow.is_back_edge(it, head)]:
                self.latches[head] = latches
                self._gather(head)

    def around(self, block: int) -> Iterator[int]:
        """The loops that hold a block, from the inside out."""
        loop = block if block in self.latches else self._parents.get(block)
        for _ in range(_DEEPEST):
            if loop is None:
                return
            yield loop
            loop = self._parents.get(loop)

    def left(self, block: int, successor: int) -> int | None:
        """The innermost loop around a block, if the way to that successor leaves it."""
        loop = next(self.around(block), None)
        return None if loop is None or loop in self.around(successor) else loop

    def is_test(self, block: int) -> bool:
        """Whether a block decides if its loop goes on."""
        return any(self.left(block, it) is not None for it in self._flow.successors[block])

    def _gather(self, head: int) -> None:
        pending = self.latches[head].copy()
        while pending:
            block = self._top(pending.pop())
            if block != head and block in self._flow.reachable:
                self._parents[block] = self._outermost[block] = head
                pending += self._flow.predecessors[block]

    def _top(self, block: int) -> int:
        """The outermost loop found so far around a block, or the block itself."""
        path = []
        while block in self._outermost:
            path.append(block)
            block = self._outermost[block]
        self._outermost.update(dict.fromkeys(path, block))
        return block
