"""Shares a map with copies of this process, which inherit all that it has read and imported.

`concurrent.futures` would add more than a quarter to the time of a large file: its process pool
is slow to import and to start, and cannot lend an idle core to a map inside a worker.
"""

import fcntl
import gc
import os
import pickle
import select
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import BinaryIO, Generic, NoReturn, TypeVar

R = TypeVar("R")

_MOST_BATCHES = 256  # The number of each is one byte in a pipe.
_PIPE_BYTES = 2**20  # For the results that a fork makes while the caller works on one batch.
_SECONDS_BETWEEN_LOOKS = 0.1


class IdleCores:
    """A pipe that holds a byte for each core that nobody uses, like the job server of `make`."""

    def __init__(self, count: int) -> None:
        self._reading, self._writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        os.write(self._writing, bytes(count))

    def take(self) -> bool:
        with suppress(BlockingIOError):
            return bool(os.read(self._reading, 1))
        return False

    def give_back(self) -> None:
        os.write(self._writing, b"\0")

    def close(self) -> None:
        os.close(self._reading)
        os.close(self._writing)


def batched(weights: Mapping[int, int]) -> list[list[int]]:
    """Group neighbouring keys by weight, so that no two heavy ones share a batch."""
    batches: dict[int, list[int]] = {}
    before, total = 0, sum(weights.values()) + len(weights)
    for key, weight in weights.items():
        batches.setdefault(before * _MOST_BATCHES // total, []).append(key)
        before += weight + 1
    return list(batches.values())


def deal(weights: Sequence[int], hands: int) -> list[list[int]]:
    """Split the indices of the weights into a queue of equal weight for each process.

    Neighbours stay together, since they tend to need the same tables and shapes. The lightest of a
    queue come last, so that all processes finish together.
    """
    queues: list[list[int]] = [[] for _ in range(hands)]
    before, total = 0, sum(weights) + 1
    for index, weight in enumerate(weights):
        queues[(before + weight // 2) * hands // total].append(index)
        before += weight
    return [sorted(queue, key=weights.__getitem__, reverse=True) for queue in queues]


class ForkedMap(Generic[R]):
    """Calls `work` with each key of `weights`. Processes take batches of them from shared pipes."""

    def __init__(
        self, work: Callable[[int], R], weights: Mapping[int, int], idle: IdleCores, cores: int
    ) -> None:
        self._work, self._idle = work, idle
        self._batches = batched(weights)
        self._queues: list[int] = []
        for queue in deal([sum(weights[it] for it in batch) for batch in self._batches], cores):
            reading, writing = os.pipe()
            os.write(writing, bytes(queue))
            os.close(writing)
            self._queues.append(reading)
        self._forks: dict[int, tuple[int, BinaryIO]] = {}  # By the pipe that brings its results.
        self._poll = select.poll()

    def results(self, wanted: Callable[[], int], waits: bool) -> Iterator[tuple[int, R]]:
        """Each key with its result, as they finish. Those of a fork that dies or raises are lost.

        `wanted()` is the number of processes to use by now. With `waits`, this one does no work.
        """
        while True:
            batch = None if waits else self._take(0)
            while len(self._forks) + (not waits) < wanted() and self._start_fork(waits):
                pass
            if batch:
                yield from self._do(batch)
            elif not self._forks:
                return
            # Take all that has come, since a fork whose pipe is full stands still.
            ready = self._poll.poll(0 if batch else None)
            while ready:
                for pipe, _ in ready:
                    yield from self._receive(pipe)
                ready = self._poll.poll(0)

    def _take(self, own: int) -> list[int] | None:
        """A batch from a process's own queue or, once that is empty, from another's."""
        for queue in self._queues[own:] + self._queues[:own]:
            if number := os.read(queue, 1):
                return self._batches[number[0]]
        return None

    def _do(self, batch: list[int]) -> list[tuple[int, R]]:
        return [(index, self._work(index)) for index in batch]

    def _start_fork(self, waits: bool) -> bool:
        if not self._idle.take():
            return False
        own, parent = len(self._forks) + (not waits), os.getpid()
        if not (batch := self._take(own)):
            self._idle.give_back()
            return False
        reading, writing = os.pipe()
        with suppress(OSError):  # The system may allow less.
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        try:
            if not (pid := os.fork()):
                os.close(reading)
                self._serve(parent, own, batch, writing)
        except OSError:  # The system has no process to spare.
            os.close(reading)
            if waits:
                raise
            return False  # Like a dead fork's, its batch is done last, by the caller.
        finally:
            os.close(writing)
        self._forks[reading] = pid, open(reading, "rb")  # noqa: SIM115
        self._poll.register(reading, select.POLLIN)
        return True

    def _serve(self, parent: int, own: int, batch: list[int] | None, pipe: int) -> NoReturn:
        try:
            gc.freeze()  # A collection would touch, and so copy, all that is inherited.
            _end_with(parent)
            with open(pipe, "wb") as results:
                while batch:
                    pickle.dump(self._do(batch), results, pickle.HIGHEST_PROTOCOL)
                    results.flush()
                    batch = self._take(own)
                self._idle.give_back()
        finally:
            os._exit(bool(batch))

    def _receive(self, pipe: int) -> list[tuple[int, R]]:
        try:
            return list(pickle.load(self._forks[pipe][1]))
        except (EOFError, pickle.UnpicklingError):
            if self._join(pipe):  # It died, so another may start in its place.
                self._idle.give_back()
            return []

    def _join(self, pipe: int) -> int:
        """The fork's wait status. If SIGCHLD is ignored, the system has already reaped it."""
        pid, results = self._forks.pop(pipe)
        self._poll.unregister(pipe)
        results.close()
        with suppress(ChildProcessError):
            return os.waitpid(pid, 0)[1]
        return 0

    def close(self) -> None:
        for pipe, (pid, _) in list(self._forks.items()):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
            self._join(pipe)
        for queue in self._queues:
            os.close(queue)


def _end_with(parent: int) -> None:
    """Have this fork unwind, and so remove a half-written file, when its parent stops or dies."""

    def look(*_: object) -> None:
        if os.getppid() != parent:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C with SIGTERM.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_LOOKS)
