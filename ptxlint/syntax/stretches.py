"""Outlines a large text in stretches, on several cores."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

from tree_sitter import Node, Tree

from ptxlint.problems import Span
from ptxlint.syntax.parser import outline_stretch

STRETCH_BYTES = 250_000
_SEARCH_REACH = 5000
# Only a guess at where a run may be cut: the parse of what stands before has the last word.
# Debug data is not cut: it has no `;`, so what follows it can change what it is.
_LINE_OF_RUN = re.compile(rb"\n[ \t]*[a-z][^\n;]*;\r?\n")


def outline_trees(data: bytes, threads: int) -> Iterator[Tree]:
    """The outline in parts, between which a run may be cut. The work starts now."""
    stretches = [Span(*it) for it in pairwise([0, *_cuts(data), len(data)])]
    pool = ThreadPoolExecutor(threads)  # tree-sitter lets go of the interpreter's lock.
    return _confirmed(data, stretches, pool.map(partial(outline_stretch, data), stretches), pool)


def _confirmed(
    data: bytes, stretches: list[Span], trees: Iterator[Tree], pool: ThreadPoolExecutor
) -> Iterator[Tree]:
    with pool:
        for (start, end), tree in zip(stretches, trees, strict=True):
            if end < len(data) and not _ends_with_run(tree.root_node, end):
                yield outline_stretch(data, Span(start, len(data)))
                return
            yield tree


def _cuts(data: bytes) -> list[int]:
    places = range(STRETCH_BYTES, len(data) - STRETCH_BYTES // 2, STRETCH_BYTES)
    lines = (_LINE_OF_RUN.search(data, it, it + _SEARCH_REACH) for it in places)
    return sorted({line.end() for line in lines if line} - {len(data)})


def _ends_with_run(root: Node, end: int) -> bool:
    """If not, the cut may be inside a comment or a statement."""
    last = root.child(root.child_count - 1) if root.child_count else None
    return last is not None and last.type == "run" and last.end_byte == end
