"""A plain fork, since importing `multiprocessing` takes as long as checking a large file."""

import gc
import os
from collections.abc import Callable
from contextlib import suppress


class Fork:
    """Calls `work` in a copy of this process, which then ends whatever `work` raises.

    If what started us ignores SIGCHLD, so do we, and the system may have reaped the copy.
    """

    def __init__(self, work: Callable[[], object]) -> None:
        self._pid = os.fork()
        if self._pid == 0:
            try:
                gc.freeze()  # A collection would touch, and so copy, all that is inherited.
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
