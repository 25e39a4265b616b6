"""A lazy map over threads, for work that lets go of the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from threading import Thread
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class _Task(Thread, Generic[T, R]):
    """Importing `concurrent.futures` takes as long as parsing a megabyte."""

    def __init__(self, work: Callable[[T], R], item: T) -> None:
        super().__init__()
        self._work, self._item = work, item
        self._results: list[R] = []
        self._error: Exception | None = None
        self.start()

    def run(self) -> None:
        try:
            self._results.append(self._work(self._item))
        except Exception as error:
            self._error = error

    def result(self) -> R:
        self.join()
        if self._error:
            raise self._error
        return self._results[0]


def map_ahead(work: Callable[[T], R], items: Sequence[T], threads: int) -> Generator[R, None, None]:
    """`map(work, items)`, with the next `threads` results on their way while one is used."""
    tasks = deque(_Task(work, item) for item in items[:threads])
    try:
        for item in items[threads:]:
            result = tasks.popleft().result()
            tasks.append(_Task(work, item))
            yield result
        while tasks:
            yield tasks.popleft().result()
    finally:
        for task in tasks:
            task.join()
