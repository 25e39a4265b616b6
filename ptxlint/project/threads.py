"""A lazy map over threads, for work that lets go of the interpreter's lock.

`concurrent.futures` takes as long to import as a megabyte takes to parse.
"""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from threading import Event, Thread
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_ahead(work: Callable[[T], R], items: Sequence[T], threads: int) -> Generator[R, None, None]:
    """`map(work, items)`; `threads - 1` others work ahead from now on. The caller helps."""
    pending = deque(range(len(items)))
    tried = [Event() for _ in items]
    results: dict[int, R] = {}

    def try_next() -> None:
        index = None
        with suppress(Exception):  # The caller meets it again, below.
            index = pending.popleft()
            results[index] = work(items[index])
        if index is not None:
            tried[index].set()

    def work_ahead() -> None:
        while pending:
            try_next()

    def in_order() -> Generator[R, None, None]:
        try:
            for index, item in enumerate(items):
                while pending and not tried[index].is_set():
                    try_next()
                tried[index].wait()
                yield results.pop(index) if index in results else work(item)
        finally:
            pending.clear()
            for helper in helpers:
                helper.join()

    helpers: list[Thread] = []
    with suppress(RuntimeError):  # The system has no thread to spare.
        for _ in range(threads - 1):
            (helper := Thread(target=work_ahead)).start()
            helpers.append(helper)
    return in_order()
