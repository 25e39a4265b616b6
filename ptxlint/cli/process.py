"""How a command starts and ends, whatever happens in between."""

import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from ptxlint.cli.terminal import complain, reason
from ptxlint.project.settings import SettingsError

if TYPE_CHECKING:
    import click

CLEAN, FINDINGS, FAILED = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # As shells report SIGINT and SIGPIPE.

_BYTES_BETWEEN_SWEEPS = 2 * 2**20
_SECONDS_TO_SWITCH = 0.0001  # A thread that has parsed a stretch waits so long to take another.


def run(command: "click.Command") -> NoReturn:
    """Run a command whose callback returns the exit status, and end the process."""
    finish(lambda: invoke(command))


def invoke(command: "click.Command") -> int:
    import click

    try:
        status: int = command.main(
            prog_name=command.name, standalone_mode=False, windows_expand_args=False
        )
    except click.ClickException as error:
        error.show()
        return FAILED
    except click.Abort:
        raise KeyboardInterrupt from None
    except SystemExit as stop:  # click exits by itself after completing, and on a closed pipe.
        return bool(stop.code) if is_completing(str(command.name)) else PIPE_CLOSED
    return status


def is_completing(name: str) -> bool:
    """Whether a shell is asking click for completions."""
    return f"_{name.upper()}_COMPLETE" in os.environ


def finish(action: Callable[[], int]) -> NoReturn:
    """End the process with the status that `action` returns, or that suits what it raises."""
    gc.disable()  # A run makes little garbage but many objects; see `Sweeper`.
    # numpy's BLAS would start a thread for each core, which spin although we never call it.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.setswitchinterval(_SECONDS_TO_SWITCH)
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        elif stream is None:  # It was closed before we started.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    status = _status_of(action)
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # Freeing a large model object by object would be wasted time.


def _status_of(action: Callable[[], int]) -> int:
    try:
        status = action()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except SettingsError as error:
        complain(str(error))
    except Exception as error:
        complain(reason(error), getattr(error, "filename", None))
    return FAILED


class Sweeper:
    """Frees the models of finished files now and then, as automatic collection is off."""

    def __init__(self) -> None:
        self._size = 0

    def before(self, size: int) -> None:
        """Call this before each file."""
        if self._size > _BYTES_BETWEEN_SWEEPS:
            gc.collect(0)
            self._size = 0
        self._size += size
