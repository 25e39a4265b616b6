"""The processes behind `workers.ordered_map`: forked on Linux, and spawned elsewhere."""

import os
import pickle
import select
import signal
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol

from ptxlint.problems import WorkerError
from ptxlint.project.fork import Fork, end_with_parent
from ptxlint.project.workers import can_fork

Work = Callable[[Any], Any]


class _Connection(Protocol):
    def send(self, obj: Any, /) -> None: ...
    def recv(self) -> Any: ...
    def close(self) -> None: ...


def _serve(connection: _Connection, work: Work, items: Sequence[Any]) -> None:
    """Answer each index with its result, until the parent hangs up."""
    # The parent answers Ctrl-C by terminating us; unwinding then removes a half-written file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while (index := connection.recv()) is not None:
            connection.send(work(items[index]))


class _Pipes:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = os.fdopen(incoming, "rb")
        self._outgoing = os.fdopen(outgoing, "wb")

    def fileno(self) -> int:
        return self._incoming.fileno()

    def send(self, message: object) -> None:
        self._outgoing.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self._outgoing.flush()

    def recv(self) -> Any:
        return pickle.load(self._incoming)

    def close(self) -> None:
        self._incoming.close()
        with suppress(OSError):
            self._outgoing.close()


class _Forked:
    def __init__(self, work: Work, items: Sequence[Any]) -> None:
        (task_in, task_out), (result_in, result_out) = os.pipe(), os.pipe()
        ours, theirs = _Pipes(result_in, task_out), _Pipes(task_in, result_out)

        def serve() -> None:
            ours.close()
            _serve(theirs, work, items)

        self._fork = Fork(serve)
        theirs.close()
        self.connection: _Connection = ours

    @staticmethod
    def ready(connections: list[Any]) -> list[Any]:
        poll = select.poll()
        by_number = {connection.fileno(): connection for connection in connections}
        for number in by_number:
            poll.register(number, select.POLLIN)
        return [by_number[number] for number, _ in poll.poll()]

    def terminate(self) -> None:
        self._fork.send(signal.SIGTERM)

    def join(self) -> int | None:
        return self._fork.join()


class _Spawned:
    def __init__(self, work: Work, items: Sequence[Any]) -> None:
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        self._process = context.Process(target=self._run, args=(theirs, work, items))
        self._process.start()
        theirs.close()
        self.connection: _Connection = ours

    @staticmethod
    def _run(connection: _Connection, work: Work, items: Sequence[Any]) -> None:
        from multiprocessing import parent_process

        if parent := parent_process():
            end_with_parent(parent.is_alive)
        _serve(connection, work, items)

    @staticmethod
    def ready(connections: list[Any]) -> list[Any]:
        from multiprocessing.connection import wait

        return wait(connections)

    def terminate(self) -> None:
        self._process.terminate()

    def join(self) -> int | None:
        self._process.join()
        return self._process.exitcode


class Pool:
    def __init__(self, work: Work, items: Sequence[Any]) -> None:
        self._work, self._items = work, items
        self._kind = _Forked if can_fork() else _Spawned
        self._workers: dict[_Connection, _Forked | _Spawned] = {}
        self._busy: dict[_Connection, tuple[int, deque[int]]] = {}  # Its item and its own queue.
        self._queues: list[deque[int]] = []

    def run(self, queues: list[list[int]], keep: Callable[[int, Any], None]) -> None:
        """Call `keep` with each index and its result, or the `WorkerError` in its place.

        Each queue has a worker, which goes on to the longest other one when its own is empty.
        """
        self._queues = [deque(queue) for queue in queues]
        try:
            for queue in self._queues:
                self._start(queue)
            while self._busy:
                for connection in self._kind.ready(list(self._busy)):
                    index, queue = self._busy.pop(connection)
                    keep(index, self._collect(connection, queue))
        finally:
            self._stop()

    def _start(self, queue: deque[int]) -> None:
        if any(self._queues):
            worker = self._kind(self._work, self._items)
            self._workers[worker.connection] = worker
            self._assign(worker.connection, queue)

    def _assign(self, connection: _Connection, queue: deque[int]) -> None:
        index = None
        if source := queue or max(self._queues, key=len):
            index = source.popleft()
            self._busy[connection] = index, queue
        with suppress(OSError):  # Its death shows when its answer is read.
            connection.send(index)

    def _collect(self, connection: _Connection, queue: deque[int]) -> Any:
        try:
            result = connection.recv()
        except (EOFError, OSError, pickle.UnpicklingError):
            connection.close()
            status = self._workers.pop(connection).join()
            self._start(queue)
            return WorkerError(_cause_of_death(status))
        self._assign(connection, queue)
        return result

    def _stop(self) -> None:
        for connection, worker in self._workers.items():
            if connection in self._busy:
                worker.terminate()
            connection.close()
        for worker in self._workers.values():
            worker.join()


def _cause_of_death(status: int | None) -> str:
    if status is not None and status < 0:
        return f"its worker process was killed by signal {-status}, perhaps for lack of memory"
    return "its worker process ended before it was done"
