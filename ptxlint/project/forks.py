"""Shares the parts of one job with forks, which inherit all that is known of it."""

import os
from _pickle import UnpicklingError, dump, load  # `pickle` takes three times as long to import.
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Generic, TypeVar

from ptxlint.project.fork import Fork
from ptxlint.project.workers import deal

T = TypeVar("T")
R = TypeVar("R")

_MOST_TICKETS = 256  # Each is a byte, and they all fit in a pipe.
_SIGKILL = 9


class _Tickets:
    """A queue of items for each process. One that has emptied its own goes on to the others'."""

    def __init__(self, weights: list[int], queues: int, stack: ExitStack) -> None:
        every, step = range(len(weights)), len(weights) // _MOST_TICKETS + 1
        self._indices = [every[start : start + step] for start in every[::step]]
        totals = [sum(weights[it.start : it.stop]) for it in self._indices]
        self._pipes: list[int] = []
        for queue in deal(totals, queues):
            reading, writing = os.pipe()
            stack.callback(os.close, reading)
            os.write(writing, bytes(queue))
            os.close(writing)
            self._pipes.append(reading)

    def take(self, queue: int) -> Iterator[int]:
        for pipe in self._pipes[queue:] + self._pipes[:queue]:
            while ticket := os.read(pipe, 1):
                yield from self._indices[ticket[0]]


class _Helper(Generic[R]):
    def __init__(self, do_share: Callable[[], dict[int, R]], stack: ExitStack) -> None:
        reading, writing = os.pipe()
        self._results = stack.enter_context(open(reading, "rb"))  # noqa: SIM115

        def deliver() -> None:
            self._results.close()
            with pipe:
                dump(do_share(), pipe, protocol=-1)

        with open(writing, "wb") as pipe:
            fork = Fork(deliver)
        stack.callback(fork.join)
        stack.callback(fork.send, _SIGKILL)  # Callbacks run from the last.

    def results(self) -> dict[int, R]:
        with suppress(EOFError, UnpicklingError):
            return dict(load(self._results))
        return {}


def shared_map(
    work: Callable[[T], R], items: Sequence[T], processes: int, weights: list[int] | None = None
) -> Generator[R, None, None]:
    """`map(work, items)`, by this process and `processes - 1` forks.

    Neighbouring items mostly go to one process. What a fork does not deliver is done here, so
    `work` must have no effect but its result, which is pickled.
    """
    with ExitStack() as stack:
        tickets = _Tickets(weights or [1] * len(items), processes, stack)

        def share(queue: int) -> Callable[[], dict[int, R]]:
            return lambda: {index: work(items[index]) for index in tickets.take(queue)}

        helpers: list[_Helper[R]] = []
        with suppress(OSError):  # The system has no process to spare.
            for queue in range(1, processes):
                helpers.append(_Helper(share(queue), stack))
        results: dict[int, R] = {}
        done = 0
        for index in tickets.take(0):
            results[index] = work(items[index])
            while done in results:
                yield results.pop(done)
                done += 1
        for helper in helpers:
            results |= helper.results()
        for index in range(done, len(items)):
            yield results.pop(index) if index in results else work(items[index])
