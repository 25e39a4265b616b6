"""Dominators of a graph whose nodes are the numbers from 0."""

from functools import cached_property

Edges = list[list[int]]
NONE = -1


class DominatorTree:
    """Lengauer and Tarjan's algorithm, which stays near linear where many edges meet."""

    def __init__(self, root: int, successors: Edges, predecessors: Edges) -> None:
        self._predecessors = predecessors
        # The nodes that the root reaches; each comes after its dominators.
        self.order, search_parent = _search(root, successors)
        self.parent = _immediate_dominators(self.order, search_parent, predecessors)

    def reaches(self, node: int) -> bool:
        return self.parent[node] != NONE or node == self.order[0]

    def dominates(self, upper: int, lower: int) -> bool:
        """Whether each path from the root to `lower` meets `upper`. A node dominates itself."""
        first, end = self._spans
        return first[upper] <= first[lower] < end[upper]

    @cached_property
    def _spans(self) -> tuple[list[int], list[int]]:
        return self.lay_out([1] * len(self.parent))

    def lay_out(self, sizes: list[int]) -> tuple[list[int], list[int]]:
        """Put the nodes in a row, each followed by those that it dominates.

        Returns where each node starts, and where the last of those that it dominates ends.
        """
        totals = sizes.copy()
        for node in reversed(self.order[1:]):
            totals[self.parent[node]] += totals[node]
        first, end = [NONE] * len(sizes), [NONE] * len(sizes)
        root = self.order[0]
        first[root], end[root] = 0, sizes[root]
        for node in self.order[1:]:
            parent = self.parent[node]
            first[node] = end[parent]
            end[node] = first[node] + sizes[node]
            end[parent] += totals[node]
        return first, end

    @cached_property
    def frontiers(self) -> dict[int, list[tuple[int, int]]]:
        """For each node, edges by which paths leave what it strictly dominates.

        A node in nested loops lists only the innermost loop's back edge, and that loop's header
        lists the next one. So the size stays linear, and the iterated frontier is still complete.
        """
        frontiers: dict[int, list[tuple[int, int]]] = {}
        parent = self.parent
        headers: dict[int, int] = {}
        for join in reversed(self.order):
            for source in filter(self.reaches, self._predecessors[join]):
                node, is_back_edge = source, self.dominates(join, source)
                while node != parent[join]:
                    if node in headers and is_back_edge:
                        headers[node], node = join, headers[node]
                        continue
                    edges = frontiers.setdefault(node, [])
                    if edges and edges[-1][1] == join:
                        break
                    edges.append((source, join))
                    if is_back_edge and node != join:
                        headers[node] = join
                    node = parent[node]
        return frontiers


def _search(root: int, successors: Edges) -> tuple[list[int], list[int]]:
    """The nodes in depth-first order, and the node from which each was found."""
    order = []
    parent = [NONE] * len(successors)
    seen = [False] * len(successors)
    pending = [root]
    while pending:
        node = pending.pop()
        if not seen[node]:
            seen[node] = True
            order.append(node)
            for successor in successors[node]:
                if not seen[successor]:
                    parent[successor] = node
                    pending.append(successor)
    return order, parent


def _immediate_dominators(order: list[int], parent: list[int], predecessors: Edges) -> list[int]:
    size = len(parent)
    semi = [size] * size  # As a place in `order`; an unreached node never lowers one.
    for number, node in enumerate(order):
        semi[node] = number
    ancestor, dominator = [NONE] * size, [NONE] * size
    best = list(range(size))
    waiting: dict[int, list[int]] = {}

    def lowest_above(node: int) -> int:
        path = []
        step = node
        while ancestor[step] != NONE and ancestor[ancestor[step]] != NONE:
            path.append(step)
            step = ancestor[step]
        for step in reversed(path):
            above = ancestor[step]
            if semi[best[above]] < semi[best[step]]:
                best[step] = best[above]
            ancestor[step] = ancestor[above]
        return best[node]

    for node in reversed(order[1:]):
        above = parent[node]
        if len(predecessors[node]) == 1:
            semi[node], dominator[node] = semi[above], above
        else:
            semi[node] = min([semi[lowest_above(source)] for source in predecessors[node]])
            waiting.setdefault(order[semi[node]], []).append(node)
        ancestor[node] = above
        for other in waiting.pop(above, ()):
            lowest = lowest_above(other)
            dominator[other] = lowest if semi[lowest] < semi[other] else above
    for node in order[1:]:
        if dominator[node] != order[semi[node]]:
            dominator[node] = dominator[dominator[node]]
    return dominator
