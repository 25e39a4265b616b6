"""Shares a map with new processes, on systems where a fork is unsafe or impossible."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from threading import Thread
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_BATCHES_PER_PROCESS = 8  # Each gets its own copy of the work, which must load its tables again.


def spawned_map(
    work: Callable[[T], R], items: Sequence[T], indices: list[int], processes: int
) -> Iterator[tuple[int, R]]:
    """Each index with its item's result. It ends early if a process dies."""
    step = len(indices) // (processes * _BATCHES_PER_PROCESS) + 1
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start) as pool:
        try:
            with suppress(BrokenExecutor):
                results = pool.map(work, [items[it] for it in indices], chunksize=step)
                yield from zip(indices, results, strict=True)
        except BaseException:  # The pool would wait for all that is under way.
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise


def _start() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    Thread(target=end_with_parent, daemon=True).start()
