"""Spreads work over the cores: the files of a run, and the functions of a file.

Maps nest, and share one budget of cores. So a core that finds no file left to start goes on to
help with the functions of a file that another core is still checking.
"""

import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from ptxlint.project.forks import IdleCores

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 60  # Windows cannot wait for many more at once.
# What it takes to repay the start of one more process, which must match its own shapes.
BYTES_PER_WORKER = 400_000
SECONDS_PER_WORKER = 0.05


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_fork() -> bool:
    """Not where it is unsafe, nor if the program has chosen another start method."""
    multiprocessing = sys.modules.get("multiprocessing")
    chosen = multiprocessing and multiprocessing.get_start_method(allow_none=True)
    return sys.platform == "linux" and chosen in (None, "fork")


class Workers:
    """Up to `count` processes at work at a time; `None` is one for each core."""

    def __init__(self, count: int | None) -> None:
        self.count = min(count or usable_cores(), MOST_WORKERS)
        self._idle: IdleCores | None = None  # It is set while a map is shared with forks.

    def for_size(self, size: int) -> int:
        """How many processes are sure to pay for this many bytes of PTX, and are free."""
        return 1 if self._idle else max(1, min(self.count, size // BYTES_PER_WORKER))

    def map(
        self,
        work: Callable[[T], R],
        items: Sequence[T],
        processes: int,
        weights: Sequence[int] = (),
        *,
        if_killed: Callable[[], R] | None = None,
        on_done: Callable[[T], object] = id,
    ) -> Iterator[R]:
        """`map(work, items)`, on `processes` at first, and on more if it turns out to take long.

        Results are pickled, and an item whose worker dies is done again. With `if_killed`, items
        are whole files: if several processes start, this one only waits, so that a file which
        exhausts the memory ends no more than its worker. `if_killed()` is then its result.
        Only such maps use other processes where there is no `fork`; they pickle `work` too.
        """
        started, done = monotonic(), 0

        def wanted() -> int:
            return min(self.count, processes + int((monotonic() - started) / SECONDS_PER_WORKER))

        may_share = can_fork() or (if_killed and processes > 1)
        while done < len(items) and not (may_share and wanted() > 1 and done + 1 < len(items)):
            yield work(items[done])
            on_done(items[done])
            done += 1
        if done == len(items):
            return
        waits = if_killed is not None and processes > 1
        results: dict[int, R] = {}
        left = {index: weights[index] if weights else 1 for index in range(done, len(items))}
        with closing(self._share(work, items, left, wanted, waits)) as arriving:
            for index, results[index] in arriving:
                on_done(items[index])
                while done in results:
                    yield results.pop(done)
                    done += 1
        for index in range(done, len(items)):
            if index in results:
                yield results[index]
            elif if_killed and waits:
                again = dict(self._share(work, items, {index: 1}, lambda: 1, waits))
                yield again[index] if again else if_killed()
            else:
                yield work(items[index])

    def _share(
        self,
        work: Callable[[T], R],
        items: Sequence[T],
        weights: dict[int, int],
        wanted: Callable[[], int],
        waits: bool,
    ) -> Generator[tuple[int, R], None, None]:
        """The items that `weights` names, each as its index and its result, as they finish."""
        if not can_fork():
            from ptxlint.project.spawns import spawned_map

            yield from spawned_map(work, items, list(weights), wanted())
            return
        from ptxlint.project.forks import ForkedMap, IdleCores

        outer = self._idle
        self._idle = idle = outer or IdleCores(self.count if waits else self.count - 1)
        forks = ForkedMap(lambda index: work(items[index]), weights, idle, self.count)
        try:
            yield from forks.results(wanted, waits)
        finally:
            forks.close()
            self._idle = outer
            if not outer:
                idle.close()
