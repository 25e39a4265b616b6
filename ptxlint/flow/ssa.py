"""Definitions and uses: static single assignment, worked out one register at a time."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.graphs import NONE, lay_out, walk
from ptxlint.model.module import Function
from ptxlint.model.shapes import registers_of


class Merge(NamedTuple):
    """A phi node: paths with different definitions meet at the start of this block."""

    block: int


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

    def history(self, register: str) -> "History":
        """A register's reaching definitions, valid at the instructions that read or write it."""
        if register not in self._histories:
            flow, writers = self._function.once(ControlFlow), self.writers.get(register, [])
            users, home = [*writers[1:], *self.readers.get(register, ())], None
            if writers and not escaping(self._function, writers[0], users):
                home = flow.block_of(writers[0])
            self._histories[register] = History(self._function, writers, home)
        return self._histories[register]

    def _users(self, side: int) -> dict[str, list[int]]:
        places = {
            shape: [leaf.word for leaf in registers_of(shape)[side]]
            for shape in self._listing.distinct_shapes
        }
        users: dict[str, list[int]] = {}
        rows = zip(map(places.__getitem__, self._listing.shapes), self._listing.words, strict=True)
        for index, (wanted, words) in enumerate(rows):
            for place in wanted:
                users.setdefault(words[place], []).append(index)
        return users


def escaping(function: Function, writer: int, users: list[int]) -> list[int]:
    """The users that a thread may come to without having run `writer`."""
    if function.listing.is_guarded(writer):
        return users
    flow = function.once(ControlFlow)
    return [it for it in users if it == writer or not flow.dominates(writer, it)]


class History:
    """Which definition of a register, or of other state, holds at each place.

    The blocks are laid out so that a definition dominates one stretch of places, and so each
    question is a binary search.
    """

    def __init__(self, function: Function, writers: list[int], home: int | None = None) -> None:
        """`home` is a block whose write comes before every use, so no merge outside it matters."""
        self._listing = function.listing
        self._flow = flow = function.once(ControlFlow)
        self._first, end = function.once(_places)
        written = [(flow.block_of(index), index) for index in writers]
        written = [(block, index) for block, index in written if self._first[block] != NONE]
        stretches: list[tuple[int, int, Definition]] = [
            (self._place(block, index) + 1, end[block], index) for block, index in written
        ]
        joins = _joins(flow, {block for block, _ in written}, home)
        stretches += [(self._first[block], end[block], Merge(block)) for block in joins]
        self._changes, self._definitions = _innermost(stretches)

    def before(self, index: int) -> Definition:
        """The definition that an instruction sees; None too if nothing reaches the instruction."""
        block = self._flow.block_of(index)
        return self._at(self._place(block, index)) if self._first[block] != NONE else None

    def sources(self, definition: Definition) -> list[Definition]:
        """Those that may show through it: all that meet in a merge, or that a guard may leave."""
        flow, first = self._flow, self._first
        if isinstance(definition, Merge):
            blocks = [it for it in flow.predecessors[definition.block] if first[it] != NONE]
            found = [self._at(first[it] + len(flow.indices(it))) for it in blocks]
            return found if definition.block else [None, *found]
        if definition is not None and self._listing.is_guarded(definition):
            return [self.before(definition)]
        return []

    def _place(self, block: int, index: int) -> int:
        return self._first[block] + index - self._flow.starts[block]

    def _at(self, place: int) -> Definition:
        return self._definitions[bisect_right(self._changes, place)]


def _places(function: Function) -> tuple[list[int], list[int]]:
    flow = function.once(ControlFlow)
    # The extra place stands for the end of the block.
    sizes = [len(flow.indices(block)) + 1 for block in range(len(flow.successors))]
    return lay_out(flow.dominators.order, flow.dominators.parent, sizes)


def _joins(flow: ControlFlow, blocks: set[int], home: int | None) -> list[int]:
    """The iterated dominance frontier."""
    tree = flow.dominators

    def frontier(block: int) -> list[int]:
        joins = tree.frontiers[block]
        return [it for it in joins if home is None or (it != home and tree.dominates(home, it))]

    return list(walk([join for block in blocks for join in frontier(block)], frontier))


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
