"""A plain fork, since importing `multiprocessing` takes as long as checking a large file."""

import gc
import os
from _thread import start_new_thread
from collections.abc import Callable
from contextlib import suppress
from time import sleep

_SIGTERM = 15  # `signal` is slow to import.
_SECONDS_BETWEEN_LOOKS = 0.1


def end_with_parent(is_parent_alive: Callable[[], bool]) -> None:
    """Call this in a worker. A parent that is killed cannot stop it, so it stops itself."""

    def watch() -> None:
        while is_parent_alive():
            sleep(_SECONDS_BETWEEN_LOOKS)
        os.kill(os.getpid(), _SIGTERM)

    with suppress(RuntimeError):  # The system has no thread to spare.
        start_new_thread(watch, ())


class Fork:
    """Calls `work` in a copy of this process, which then ends whatever `work` raises.

    If what started us ignores SIGCHLD, so do we, and the system may have reaped the copy.
    """

    def __init__(self, work: Callable[[], object]) -> None:
        parent = os.getpid()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                gc.freeze()  # A collection would touch, and so copy, all that is inherited.
                end_with_parent(lambda: os.getppid() == parent)
                work()
            finally:
                os._exit(0)

    def send(self, signal: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal)

    def join(self) -> int | None:
        with suppress(ChildProcessError):
            return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return None
