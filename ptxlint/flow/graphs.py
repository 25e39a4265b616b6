"""Searches and dominators of directed graphs."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property
from typing import TypeVar

Node = TypeVar("Node")
Edges = list[list[int]]  # Of a graph whose nodes are the numbers from 0.
NONE = -1


def walk(
    sources: Iterable[Node], edges: Callable[[Node], Iterable[Node]], avoided: Container[Node] = ()
) -> Iterator[Node]:
    """These nodes and all that they lead to: each once, and the nearest first."""
    pending, seen = list(sources), set()
    for node in pending:
        if node not in seen and node not in avoided:
            seen.add(node)
            yield node
            pending += edges(node)


def reverse(edges: Edges) -> Edges:
    reversed_edges: Edges = [[] for _ in edges]
    for source, targets in enumerate(edges):
        for target in targets:
            reversed_edges[target].append(source)
    return reversed_edges


def lay_out(order: list[int], parent: list[int], sizes: list[int]) -> tuple[list[int], list[int]]:
    """Put a forest's nodes in a row, each followed by its descendants. `order` has parents first.

    Returns where each node starts, and where the last of its descendants ends.
    """
    totals = [*sizes, 0]  # The last place is that of NONE, the parent of each root.
    for node in reversed(order):
        totals[parent[node]] += totals[node]
    first, end = [NONE] * len(sizes), [NONE] * len(sizes) + [0]
    for node in order:
        first[node] = end[parent[node]]
        end[node] = first[node] + sizes[node]
        end[parent[node]] += totals[node]
    return first, end


class DominatorTree:
    def __init__(self, root: int, successors: Edges, predecessors: Edges) -> None:
        self._predecessors = predecessors
        # The nodes that the root reaches; each comes after its dominators.
        self.order, search_parent = _search(root, successors)
        self.parent = _immediate_dominators(self.order, search_parent, predecessors)
        self._first, self._end = lay_out(self.order, self.parent, [1] * len(successors))

    def reaches(self, node: int) -> bool:
        return self._first[node] != NONE

    def dominates(self, upper: int, lower: int) -> bool:
        """Whether each path from the root to `lower` meets `upper`. A node dominates itself."""
        return self._first[upper] <= self._first[lower] < self._end[upper]

    @cached_property
    def frontiers(self) -> Edges:
        """For each node, where paths leave what it strictly dominates.

        A node in nested loops lists only the innermost loop's header, and that header lists the
        next one. So the size stays linear, and the iterated frontier is still complete.
        """
        frontiers: Edges = [[] for _ in self.parent]
        parent = self.parent
        headers: dict[int, int] = {}
        for join in reversed(self.order):
            for node in filter(self.reaches, self._predecessors[join]):
                is_back_edge = self.dominates(join, node)
                while node != parent[join]:
                    if node in headers and is_back_edge:
                        headers[node], node = join, headers[node]
                        continue
                    if frontiers[node][-1:] == [join]:
                        break
                    frontiers[node].append(join)
                    if is_back_edge and node != join:
                        headers[node] = join
                    node = parent[node]
        return frontiers


def _search(root: int, successors: Edges) -> tuple[list[int], list[int]]:
    """The nodes in depth-first order, and the node from which each was found."""
    found: dict[int, int] = {}
    pending = [(root, NONE)]
    while pending:
        node, parent = pending.pop()
        if node not in found:
            found[node] = parent
            pending += [(it, node) for it in successors[node]]
    return list(found), [found.get(node, NONE) for node in range(len(successors))]


def _immediate_dominators(order: list[int], parent: list[int], predecessors: Edges) -> list[int]:
    """Lengauer and Tarjan's algorithm, which stays near linear where many edges meet."""
    semi = [len(parent)] * len(parent)  # The place in `order`; an unreached node comes last.
    for place, node in enumerate(order):
        semi[node] = place
    # Once a node is done, `semi` is the place of its semidominator. `lowest` is the node with the
    # least `semi` on the way up to its `ancestor`, a link that each use shortens.
    lowest, ancestor = list(range(len(parent))), [NONE] * len(parent)

    def lowest_above(node: int) -> int:
        path = [node]
        while ancestor[path[-1]] != NONE:
            path.append(ancestor[path[-1]])
        for step in reversed(path[:-2]):
            if semi[lowest[ancestor[step]]] < semi[lowest[step]]:
                lowest[step] = lowest[ancestor[step]]
            ancestor[step] = path[-1]
        return lowest[node]

    dominator = parent.copy()
    waiting: dict[int, list[int]] = {}  # By their semidominator.
    for node in reversed(order[1:]):
        above = parent[node]
        if len(predecessors[node]) == 1:
            semi[node] = semi[above]
        else:
            semi[node] = min([semi[lowest_above(it)] for it in predecessors[node]])
            waiting.setdefault(order[semi[node]], []).append(node)
        ancestor[node] = above
        for other in waiting.pop(above, ()):
            relative = lowest_above(other)
            dominator[other] = relative if semi[relative] < semi[other] else above
    for node in order[1:]:
        if dominator[node] != order[semi[node]]:  # It has the dominator of its relative.
            dominator[node] = dominator[dominator[node]]
    return dominator
