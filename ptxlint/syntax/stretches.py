"""Outlines a large text in stretches, on several cores.

tree-sitter releases the interpreter's lock while it parses, so threads are enough. They are plain
ones, since importing `concurrent.futures` would add 5% to the time of a large file.
"""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from threading import Thread

from tree_sitter import Node, Tree

from ptxlint.problems import Span
from ptxlint.syntax.parser import outline_tree

STRETCH_BYTES = 250_000
_SEARCH_REACH = 5000
# Only a guess at where a run may be cut: the parse of what stands before has the last word.
# Debug data is not cut: it has no `;`, so what follows it can change what it is.
_LINE_OF_RUN = re.compile(rb"\n[ \t]*[a-z][^\n;]*;\r?\n")


class StretchedOutline:
    """The trees of a text's outline, in order. A run of instructions may be cut between two.

    All cores but the caller's start now. The caller joins in when it asks for a tree that is not
    ready.
    """

    def __init__(self, data: bytes, cores: int) -> None:
        self._data = data
        self._stretches = [Span(*it) for it in pairwise([0, *_cuts(data), len(data)])]
        self._waiting = deque(self._stretches)
        self._trees: dict[Span, Tree] = {}
        self._threads = [Thread(target=self._parse_until) for _ in range(cores - 1)]
        for thread in self._threads:
            thread.start()

    def __iter__(self) -> Iterator[Tree]:
        for stretch in self._stretches:
            self._parse_until(stretch)
            if stretch not in self._trees:
                self._stop()
            tree = self._trees[stretch]
            if stretch.end < len(self._data) and not _ends_with_run(tree.root_node, stretch.end):
                yield outline_tree(self._data, Span(stretch.start, len(self._data)))
                break
            yield tree
        self._stop()

    def _parse_until(self, wanted: Span | None = None) -> None:
        with suppress(IndexError):  # No stretch is left.
            while wanted not in self._trees:
                stretch = self._waiting.popleft()
                self._trees[stretch] = outline_tree(self._data, stretch)

    def _stop(self) -> None:
        self._waiting.clear()
        for thread in self._threads:
            thread.join()


def _cuts(data: bytes) -> list[int]:
    places = range(STRETCH_BYTES, len(data) - STRETCH_BYTES // 2, STRETCH_BYTES)
    lines = (_LINE_OF_RUN.search(data, it, it + _SEARCH_REACH) for it in places)
    return sorted({line.end() for line in lines if line} - {len(data)})


def _ends_with_run(root: Node, end: int) -> bool:
    """If not, the cut may be inside a comment or a statement."""
    last = root.child(root.child_count - 1) if root.child_count else None
    return last is not None and last.type == "run" and last.end_byte == end
