"""How a command starts and ends, whatever happens in between."""

import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from ptxlint.cli.terminal import complain, reason

CLEAN, FINDINGS, FAILED = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # As shells report SIGINT and SIGPIPE.

_SECONDS_TO_SWITCH = 0.0001  # A thread that has parsed a stretch waits so long to take another.


class Options(dict[str, Any]):
    """The values on a command line. An option that it lacks is `None`."""

    def __missing__(self, name: str) -> None:
        return None


def finish(action: Callable[[], int]) -> NoReturn:
    """End the process with the status that `action` returns, or that suits what it raises."""
    gc.disable()  # A run makes little garbage but many objects; `batch` collects between files.
    # numpy's BLAS would start a thread for each core, which spin although we never call it.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.setswitchinterval(_SECONDS_TO_SWITCH)
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        elif stream is None:  # It was closed before we started.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    try:
        status = action()
        sys.stdout.flush()
    except KeyboardInterrupt:
        complain("interrupted")
        status = INTERRUPTED
    except BrokenPipeError:
        status = PIPE_CLOSED
    except Exception as error:
        complain(reason(error), getattr(error, "filename", None))
        status = FAILED
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # Freeing a large model object by object would be wasted time.
