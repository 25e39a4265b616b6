"""Definitions and uses: static single assignment, worked out one register at a time."""

from bisect import bisect_right
from functools import cached_property

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.parameters import parameter_names
from ptxlint.model.module import Function
from ptxlint.model.shapes import registers_of


class Merge:
    """A phi node: paths with different definitions meet at the start of this block."""

    __slots__ = ("block",)

    def __init__(self, block: int) -> None:
        self.block = block


# The index of an instruction that writes, perhaps under a guard; None for the function's start.
Definition = int | Merge | None


class Definitions:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.listing
        self._histories: dict[str, History] = {}

    @cached_property
    def writers(self) -> dict[str, list[int]]:
        """For each register, the instructions that write it, in order."""
        return self._users(side=1)

    @cached_property
    def readers(self) -> dict[str, list[int]]:
        """For each register, the instructions that read it, once for each time that they do."""
        return self._users(side=0)

    def is_input(self, register: str) -> bool:
        """Whether it holds a value at the start, as a `.reg` parameter does."""
        return register in self._inputs

    @cached_property
    def _inputs(self) -> set[str]:
        return set(parameter_names(self._function))

    def history(self, register: str) -> "History":
        """A register's reaching definitions, valid at the instructions that read or write it."""
        if register not in self._histories:
            flow, writers = self._function.once(ControlFlow), self.writers.get(register, [])
            first = writers[0] if writers and not self._listing.is_guarded(writers[0]) else None
            users = [*writers[1:], *self.readers.get(register, ())]
            if first is not None and all(it != first and flow.dominates(first, it) for it in users):
                history = History(flow, self._layout, writers, flow.block_of(first))
            else:
                history = self.history_of(writers)
            self._histories[register] = history
        return self._histories[register]

    def history_of(self, writers: list[int]) -> "History":
        """The history of any state, such as the carry flag, that these instructions set."""
        return History(self._function.once(ControlFlow), self._layout, writers, None)

    @cached_property
    def _layout(self) -> tuple[list[int], list[int]]:
        flow = self._function.once(ControlFlow)
        # The extra place stands for the end of the block.
        sizes = [len(flow.indices(block)) + 1 for block in range(len(flow.successors))]
        return flow.dominators.lay_out(sizes)

    def _users(self, side: int) -> dict[str, list[int]]:
        places = {
            shape: [leaf.word for leaf in registers_of(shape)[side]]
            for shape in self._function.listing.distinct_shapes
        }
        users: dict[str, list[int]] = {}
        rows = zip(map(places.__getitem__, self._listing.shapes), self._listing.words, strict=True)
        for index, (wanted, words) in enumerate(rows):
            for place in wanted:
                users.setdefault(words[place], []).append(index)
        return users


class History:
    """Which definition of one register holds at each place. Each question is a binary search.

    The blocks are laid out so that a definition dominates one stretch of places.
    """

    __slots__ = ("_changes", "_definitions", "_first", "_flow")

    def __init__(
        self,
        flow: ControlFlow,
        layout: tuple[list[int], list[int]],
        writers: list[int],
        home: int | None,
    ) -> None:
        """`home` is a block whose write comes before every use, so no merge outside it matters."""
        self._flow = flow
        self._first, end = layout
        written = [(flow.block_of(index), index) for index in writers]
        written = [(block, index) for block, index in written if self._first[block] >= 0]
        merges = [Merge(block) for block in _joins(flow, {block for block, _ in written}, home)]
        stretches: list[tuple[int, int, Definition]] = [
            (self._place(block, index) + 1, end[block], index) for block, index in written
        ]
        stretches += [(self._first[it.block], end[it.block], it) for it in merges]
        self._changes, self._definitions = _innermost(stretches)

    def before(self, index: int) -> Definition:
        """The definition that an instruction sees; None too if nothing reaches the instruction."""
        block = self._flow.block_of(index)
        if self._first[block] < 0:
            return None
        return self._definitions[bisect_right(self._changes, self._place(block, index))]

    def after(self, block: int) -> Definition:
        if self._first[block] < 0:
            return None
        end = self._first[block] + len(self._flow.indices(block))
        return self._definitions[bisect_right(self._changes, end)]

    def sources(self, merge: Merge) -> list[int]:
        """The blocks from which a thread can come to a merge."""
        return [it for it in self._flow.predecessors[merge.block] if self._first[it] >= 0]

    def incoming(self, merge: Merge) -> list[Definition]:
        """The definitions that meet: that of the function's start, if any, and of each source."""
        found = list(map(self.after, self.sources(merge)))
        return found if merge.block else [None, *found]

    def _place(self, block: int, index: int) -> int:
        return self._first[block] + index - self._flow.starts[block]


def _joins(flow: ControlFlow, blocks: set[int], home: int | None) -> list[int]:
    """The iterated dominance frontier."""
    frontiers = flow.dominators.frontiers
    joins: dict[int, None] = {}
    pending = list(blocks)
    while pending:
        for _, join in frontiers.get(pending.pop(), ()):
            is_inside = home is None or (join != home and flow.dominators.dominates(home, join))
            if is_inside and join not in joins:
                joins[join] = None
                pending.append(join)
    return list(joins)


def _innermost(stretches: list[tuple[int, int, Definition]]) -> tuple[list[int], list[Definition]]:
    """The places where the innermost of nested stretches changes, and what holds around them."""
    changes: list[int] = []
    definitions: list[Definition] = [None]
    around: list[tuple[int, Definition]] = []
    stretches.sort(key=lambda stretch: stretch[0])
    beyond = max([end for _, end, _ in stretches], default=0)
    for start, end, definition in [*stretches, (beyond, beyond, None)]:
        while around and around[-1][0] <= start:
            changes.append(around.pop()[0])
            definitions.append(around[-1][1] if around else None)
        around.append((end, definition))
        changes.append(start)
        definitions.append(definition)
    return changes, definitions
