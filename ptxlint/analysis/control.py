"""Control flow: a function's blocks and the ways between them."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from ptxlint.analysis.dominance import DominatorTree, Edges
from ptxlint.analysis.listing import Listing
from ptxlint.model.module import Function, Module

ENDINGS = ("return", "exit", "trap")
JUMPS = (*ENDINGS, "branch")


class ControlFlow:
    """Blocks are numbered in the order of the text. The last two have no instructions:
    threads that run past the last instruction come to the first, and all end in `exit`.

    A guarded instruction ends a block only if it jumps or ends the thread.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = listing = function.once(Listing)
        size = len(listing.shapes)
        # Where each jump goes when its guard holds; the start of `exit` if it leaves.
        self.jumps = {index: [size + 1] for index in self._endings()}
        for index in listing.with_effect("branch"):
            # Debug builds are full of branches to the next instruction.
            if (targets := self._targets(index)) != [index + 1]:
                self.jumps[index] = targets
        starts = {0, size, size + 1, *[index + 1 for index in self.jumps]}.union(
            *self.jumps.values()
        )
        self.starts = sorted(starts)
        self.exit = len(self.starts) - 1
        # After a guarded jump, the last successor is where control goes if the guard fails.
        self.successors = self._link()
        self.predecessors = _reverse(self.successors)

    def block_of(self, index: int) -> int:
        return bisect_right(self.starts, index) - 1

    def indices(self, block: int) -> range:
        """The instructions of a block."""
        start = self.starts[block]
        return range(start, self.starts[block + 1] if block < self.exit - 1 else start)

    def last(self, block: int) -> int:
        return self.starts[block + 1] - 1

    @cached_property
    def reachable(self) -> set[int]:
        return closure([0], self.successors)

    @cached_property
    def dominators(self) -> DominatorTree:
        return DominatorTree(0, self.successors, self.predecessors)

    @cached_property
    def post_dominators(self) -> DominatorTree:
        """An endless loop counts as leaving the function from its last block."""
        forward, backward = self.successors.copy(), self.predecessors.copy()
        backward[self.exit] = backward[self.exit].copy()
        leaving = closure([self.exit], backward)
        for block in reversed(range(self.exit)):
            if block not in leaving:
                forward[block] = [*forward[block], self.exit]
                backward[self.exit].append(block)
                closure([block], backward, leaving)
        return DominatorTree(self.exit, backward, forward)

    def dominates(self, earlier: int, later: int) -> bool:
        """Whether each path to the instruction `later` meets the instruction `earlier`."""
        upper, lower = self.block_of(earlier), self.block_of(later)
        return earlier <= later if upper == lower else self.dominators.dominates(upper, lower)

    def is_back_edge(self, source: int, target: int) -> bool:
        """Whether the way from one block to another goes round a loop."""
        return self.dominators.dominates(target, source)

    def controllers(self, block: int) -> list[tuple[int, int]]:
        """The decisions that lead straight to a block, as (successor taken, branching block)."""
        return self.post_dominators.frontiers.get(block, [])

    def _endings(self) -> list[int]:
        function, listing = self._function, self._listing
        endings = listing.with_effect(*ENDINGS)
        if "call" in function.triggers and (final := function.module.once(_never_returning)):
            calls = listing.with_effect("call")
            endings += [index for index in calls if not final.isdisjoint(listing.words[index])]
        return endings

    def _targets(self, index: int) -> list[int]:
        function, listing = self._function, self._listing
        name = listing.words[index][listing.shapes[index].statement.operands[-1].word]
        if name in function.labels:
            return [function.labels[name]]
        outside = len(listing.shapes) + 1  # A fragment may jump to a label that it does not hold.
        names = function.body.branch_targets.get(name) or [name]
        return [function.labels.get(it, outside) for it in names]

    def _link(self) -> Edges:
        numbers = {start: block for block, start in enumerate(self.starts)}
        successors: Edges = [[block + 1] for block in range(self.exit)]
        for index, targets in self.jumps.items():
            following = numbers[index + 1]
            blocks = [numbers[target] for target in targets]
            if self._listing.is_guarded(index):
                blocks.append(following)
            successors[following - 1] = blocks
        return [*successors, []]


def closure(sources: Iterable[int], edges: Edges, seen: set[int] | None = None) -> set[int]:
    """These nodes and all that they lead to. The search adds to `seen`, and stops at it."""
    pending = list(sources)
    seen = set() if seen is None else seen
    seen.update(pending)
    while pending:
        for node in edges[pending.pop()]:
            if node not in seen:
                seen.add(node)
                pending.append(node)
    return seen


def _reverse(edges: Edges) -> Edges:
    reverse: Edges = [[] for _ in edges]
    for source, targets in enumerate(edges):
        for target in targets:
            reverse[target].append(source)
    return reverse


def _never_returning(module: Module) -> set[str]:
    return {
        header.name.text
        for header in module.headers
        if any(directive.name.text == "noreturn" for directive in header.directives)
    }
