"""The control-flow graph: a function's basic blocks and the edges between them."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from ptxlint.flow.graphs import DominatorTree, Edges, reverse, walk
from ptxlint.model.module import Function, Module

ENDINGS = ("return", "exit", "trap")
JUMPS = (*ENDINGS, "branch")


class ControlFlow:
    """Blocks are numbered in the order of the text. Those from `exit - 1` on have no instructions.

    Threads that run past the last instruction come to `exit - 1`, and all end in `exit`. After it
    stands a block for each `.branchtargets` list, so that many jumps through one long list need
    few edges. A guarded instruction ends a block only if it jumps or ends the thread.
    """

    def __init__(self, function: Function) -> None:
        self._listing = listing = function.listing
        size = len(listing.shapes)
        self._tables = {
            name: [function.labels.get(it, size + 1) for it in labels]
            for name, labels in function.body.branch_targets.items()
        }
        self.aborts = {*listing.with_effect("trap"), *_final_calls(function)}
        # Where each jump goes when its guard holds; the start of `exit` if it leaves.
        self.jumps = {index: [size + 1] for index in (*listing.with_effect(*ENDINGS), *self.aborts)}
        starts = {0, size, size + 1}.union(*self._tables.values())
        for index in listing.with_effect("branch"):
            # A fragment may jump to a label that it does not hold.
            name = listing.words[index][listing.shapes[index].statement.operands[-1].word]
            target = function.labels.get(name, size + 1)
            if target != index + 1:  # Debug builds are full of branches to the next instruction.
                self.jumps[index] = self._tables.get(name) or [target]
                starts.add(target)
        self.starts = sorted(starts.union([index + 1 for index in self.jumps]))
        self.exit = len(self.starts) - 1
        # After a guarded jump, the last successor is where control goes if the guard fails.
        self.successors = self._link()
        self.predecessors = reverse(self.successors)

    def block_of(self, index: int) -> int:
        return bisect_right(self.starts, index) - 1

    def indices(self, block: int) -> range:
        """The instructions of a block."""
        return range(*self.starts[block : block + 2]) if block < self.exit - 1 else range(0)

    def last(self, block: int) -> int:
        return self.starts[block + 1] - 1

    @cached_property
    def dominators(self) -> DominatorTree:
        return DominatorTree(0, self.successors, self.predecessors)

    @cached_property
    def doomed(self) -> set[int]:
        """The blocks from which every path aborts, as after a failed assertion."""
        aborts = [it for it in self.aborts if not self._listing.is_guarded(it)]
        pending = list(map(self.block_of, aborts))
        doomed = set(pending)
        while pending:
            for block in self.predecessors[pending.pop()]:
                if block not in doomed and doomed.issuperset(self.successors[block]):
                    doomed.add(block)
                    pending.append(block)
        return doomed

    @cached_property
    def post_dominators(self) -> DominatorTree:
        """The post-dominator tree, without failed assertions.

        An endless loop exits at its last block.
        """
        forward = self.successors.copy()
        for block in {it for doomed in self.doomed for it in self.predecessors[doomed]}:
            forward[block] = [it for it in forward[block] if it not in self.doomed]
        for index in self.aborts:
            forward[self.block_of(index)] = forward[self.block_of(index)][1:]
        backward = reverse(forward)
        leaving = set(walk([self.exit], backward.__getitem__))
        for block in reversed(range(self.exit)):
            if block not in leaving:
                forward[block] = [*forward[block], self.exit]
                backward[self.exit].append(block)
                leaving.update(walk([block], backward.__getitem__, leaving))
        return DominatorTree(self.exit, backward, forward)

    def dominates(self, earlier: int, later: int) -> bool:
        """Whether each path to the instruction `later` meets the instruction `earlier`."""
        upper, lower = self.block_of(earlier), self.block_of(later)
        return earlier <= later if upper == lower else self.dominators.dominates(upper, lower)

    def is_certain(self, index: int) -> bool:
        """Whether each thread that enters the function runs an instruction."""
        is_passed = self.post_dominators.dominates(self.block_of(index), 0)
        return is_passed and not self._listing.is_guarded(index)

    def deciders(self, blocks: Iterable[int], seen: set[int] | None = None) -> list[int]:
        """The branches on which these blocks are control dependent, directly or not.

        `seen` holds the blocks that earlier calls have covered, and is added to.
        """
        frontiers, seen = self.post_dominators.frontiers, set() if seen is None else seen

        def direct(block: int) -> list[int]:
            return self.predecessors[block] if block > self.exit else frontiers[block]

        found = list(walk([it for block in blocks for it in direct(block)], direct, seen))
        seen.update(found)
        return [self.last(it) for it in found if it < self.exit and self.last(it) in self.jumps]

    def _link(self) -> Edges:
        numbers = {start: block for block, start in enumerate(self.starts)}
        hubs = {id(it): block for block, it in enumerate(self._tables.values(), self.exit + 1)}
        successors: Edges = [[block + 1] for block in range(self.exit)]
        for index, targets in self.jumps.items():
            following, taken = numbers[index + 1], hubs.get(id(targets)) or numbers[targets[0]]
            successors[following - 1] = [taken, following][: 1 + self._listing.is_guarded(index)]
        tables = [[numbers[it] for it in table] for table in self._tables.values()]
        return [*successors, [], *tables]


def _final_calls(function: Function) -> list[int]:
    listing, calls = function.listing, function.listing.with_effect("call")
    return [it for it in calls if listing.callee(it) in function.module.once(_never_returning)]


def _never_returning(module: Module) -> set[str]:
    marked = [it for it in module.headers if any(d.name.text == "noreturn" for d in it.directives)]
    return {"__assertfail", *[header.name.text for header in marked]}
