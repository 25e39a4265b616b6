"""An ordered map over several processes."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from ptxlint.problems import WorkerError

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 60  # Windows cannot wait for many more at once.
BYTES_PER_WORKER = 150_000  # Less PTX than this is checked sooner than a worker is ready.
# Each process matches its own shapes, which a smaller share does not repay.
_BYTES_PER_CORE = 400_000


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_fork() -> bool:
    """Not where it is unsafe, nor if the program has chosen another start method."""
    multiprocessing = sys.modules.get("multiprocessing")
    chosen = multiprocessing and multiprocessing.get_start_method(allow_none=True)
    return sys.platform == "linux" and chosen in (None, "fork")


def workers_for(size: int, jobs: int | None = None) -> int:
    """How many processes to use on `size` bytes: `jobs` if it is given, else as many as pay."""
    return jobs or max(1, min(usable_cores(), size // BYTES_PER_WORKER))


def cores_for(size: int, jobs: int | None) -> int:
    """How many cores one file of this size gets."""
    return max(1, min(workers_for(size, jobs), size // _BYTES_PER_CORE, MOST_WORKERS))


def deal(weights: Sequence[int], hands: int) -> list[list[int]]:
    """The indices of items, as a queue for each process to start on.

    Neighbours stay together, since they tend to need the same tables and shapes. The lightest of
    a queue come last, so that all processes finish together.
    """
    queues: list[list[int]] = [[] for _ in range(hands)]
    before, total = 0, sum(weights) + 1
    for index, weight in enumerate(weights):
        queues[(before + weight // 2) * hands // total].append(index)
        before += weight
    return [sorted(queue, key=weights.__getitem__, reverse=True) for queue in queues]


def ordered_map(
    work: Callable[[T], R],
    items: Sequence[T],
    workers: int,
    *,
    weight: Callable[[T], int],
    on_done: Callable[[T], object],
) -> list[R | WorkerError]:
    """`[work(item) for item in items]`, on up to `workers` processes. `work` must not raise.

    Forked workers inherit `work` and `items`; spawned ones get them pickled, once. If a worker
    dies, a `WorkerError` stands in for its item's result, and the other items go on.
    """
    workers = min(workers, len(items), MOST_WORKERS)
    results: dict[int, R | WorkerError] = {}

    def keep(index: int, result: R | WorkerError) -> None:
        results[index] = result
        on_done(items[index])

    if workers > 1:
        from ptxlint.project.pool import Pool

        Pool(work, items).run(deal(list(map(weight, items)), workers), keep)
    else:
        for index, item in enumerate(items):
            keep(index, work(item))
    return [results[index] for index in range(len(items))]
