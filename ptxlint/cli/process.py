"""How a command starts and ends, whatever happens in between."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

import click

from ptxlint.cli.terminal import complain, reason
from ptxlint.settings import SettingsError

CLEAN, FINDINGS, FAILED = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # As shells report SIGINT and SIGPIPE.

_BYTES_BETWEEN_SWEEPS = 2 * 2**20


def run(command: click.Command) -> NoReturn:
    """Run a command whose callback returns the exit status, and end the process."""
    gc.disable()  # Collections take a third of a run and find little; see `Sweeper`.
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        elif stream is None:  # It was closed before we started.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    status = _status_of(command)
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # Freeing a large model object by object would be wasted time.


def _status_of(command: click.Command) -> int:
    try:
        status: int = command.main(prog_name=command.name, standalone_mode=False)
        sys.stdout.flush()
        return status
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except SystemExit as stop:  # click answers a closed pipe itself, with status 1.
        return PIPE_CLOSED if isinstance(stop.__context__, BrokenPipeError) else bool(stop.code)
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
