"""What a command writes: reports on standard output, and messages on standard error."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import Any, Self, TextIO

from ptxlint.messages.wording import printable
from ptxlint.problems import InputError
from ptxlint.project.settings import SettingsError
from ptxlint.report import Report


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def say(message: str) -> None:
    """A line on standard error, after all that has gone to standard output."""
    sys.stdout.flush()
    print(printable(message), file=sys.stderr)


def complain(message: str, path: str | None = None) -> None:
    with suppress(OSError):
        sys.stdout.flush()
    place = f"{path}: " if path else ""
    with suppress(OSError):
        print(printable(f"error: {place}{message}"), file=sys.stderr)


def reason(error: Exception) -> str:
    """Why a file could not be handled, in one line."""
    if isinstance(error, InputError | SettingsError):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if os.environ.get("PTXLINT_TRACEBACK"):
        import traceback

        traceback.print_exception(error)
    return (
        f"internal error ({type(error).__name__}: {error}); please report it, "
        "with what PTXLINT_TRACEBACK=1 prints"
    )


def write_report(report: Report, options: Mapping[str, Any], stream: TextIO) -> None:
    """To the output file, whose folder is made if need be, or else to the stream."""
    output_format, path = options["output_format"] or "full", options["output_file"]
    if path in (None, "-"):
        stream.writelines(report.render(output_format, _wants_color(stream)))
        stream.flush()
    else:
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        try:
            with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
                file.writelines(report.render(output_format))
        except OSError as error:
            error.filename = path  # A failed write names no file.
            raise
    for warning in report.warnings:
        say(f"warning: {warning}")


def _wants_color(stream: TextIO) -> bool:
    is_forced, is_refused = os.environ.get("FORCE_COLOR"), os.environ.get("NO_COLOR")
    return bool(is_forced or (_is_terminal(stream) and not is_refused))


def write_code(data: bytes) -> None:
    """A diff or a file on standard output: byte for byte, except that a terminal gets text."""
    sys.stdout.flush()
    if sys.stdout.isatty():
        lines = data.decode("utf-8", "replace").replace("\r\n", "\n").split("\n")
        sys.stdout.write("\n".join(printable(line.expandtabs()) for line in lines))
    else:
        rest = memoryview(data)
        while rest:  # With PYTHONUNBUFFERED, a write may take only a part.
            rest = rest[sys.stdout.buffer.write(rest) :]


class Progress:
    """A bar on a terminal's standard error, which shows only once a run has proved long."""

    DELAY, INTERVAL, WIDTH = 0.5, 0.1, 30

    def __init__(self, count: int, size: int, noun: str, *, quiet: bool = False) -> None:
        self._count, self._size, self._noun = count, max(size, 1), noun
        self._done = self._size_done = 0
        self._is_wanted = not quiet and _is_terminal(sys.stderr)
        self._due = monotonic() + self.DELAY
        self._shown = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            self._draw(" " * len(self._shown) + "\r")

    def advance(self, size: int) -> None:
        """Count one finished item."""
        self._done += 1
        self._size_done += size
        if self._is_wanted and monotonic() >= self._due and self._done < self._count:
            self._due = monotonic() + self.INTERVAL
            bar = "#" * (self.WIDTH * self._size_done // self._size)
            self._draw(f"[{bar:-<{self.WIDTH}}] {self._done}/{self._count} {self._noun}")

    def _draw(self, text: str) -> None:
        self._shown = text
        print(f"\r{text}", end="", file=sys.stderr, flush=True)
