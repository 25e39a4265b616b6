"""A fixed point over the graph of values, worked out only for those that a question depends on."""

from abc import ABC, abstractmethod
from heapq import heappop, heappush
from typing import Generic, TypeVar

from ptxlint.flow.value_graph import ValueNode, Values
from ptxlint.model.module import Function

Fact = TypeVar("Fact")
# A node whose fact changes more often than this gets the unknown fact, so the cost is linear.
_MOST_CHANGES = 8


class Solver(ABC, Generic[Fact]):
    unknown: Fact

    def __init__(self, function: Function) -> None:
        self._function = function
        self._values = function.once(Values)
        self._facts: dict[ValueNode, Fact | None] = {}

    @abstractmethod
    def needs(self, node: ValueNode) -> list[ValueNode]:
        """The nodes whose facts decide this one's."""

    @abstractmethod
    def derive(self, node: ValueNode, facts: list[Fact | None]) -> Fact | None:
        """A node's fact from those that it needs. In a cycle, None means "nothing yet"."""

    def of(self, node: ValueNode) -> Fact:
        if node not in self._facts:
            self._solve(node)
        return self._facts[node] or self.unknown

    def _solve(self, root: ValueNode) -> None:
        facts = self._facts
        finished: list[tuple[ValueNode, list[ValueNode]]] = []
        unsettled = []
        pending: list[tuple[ValueNode, list[ValueNode] | None]] = [(root, None)]
        while pending:
            node, needed = pending.pop()
            if needed is None:
                if node in facts:
                    continue
                facts[node] = None
                needed = self.needs(node)
                if missing := [(it, None) for it in needed if it not in facts]:
                    pending.append((node, needed))
                    pending += missing
                    continue
            known = [facts[it] for it in needed]
            if None in known:
                unsettled.append(len(finished))
            facts[node] = self.derive(node, known)
            finished.append((node, needed))
        if unsettled:
            self._settle(finished, unsettled)

    def _settle(self, nodes: list[tuple[ValueNode, list[ValueNode]]], queue: list[int]) -> None:
        """Go round the cycles, the earliest first, until nothing changes."""
        facts = self._facts
        users: dict[ValueNode, list[int]] = {}
        for number, (_, needed) in enumerate(nodes):
            for it in needed:
                users.setdefault(it, []).append(number)
        queued = set(queue)
        changes = [0] * len(nodes)
        while queue:
            number = heappop(queue)
            queued.remove(number)
            node, needed = nodes[number]
            fact: Fact | None = self.unknown
            if changes[number] < _MOST_CHANGES:
                fact = self.derive(node, [facts[it] for it in needed])
            if fact != facts[node]:
                facts[node] = fact
                changes[number] += 1
                for user in users.get(node, ()):
                    if user not in queued:
                        queued.add(user)
                        heappush(queue, user)
        for node, _ in nodes:
            facts[node] = facts[node] or self.unknown
