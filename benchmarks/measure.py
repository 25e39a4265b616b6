"""Wall time and memory of commands."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

Command = Sequence[str | Path]


def program(name: str) -> str:
    """A program on PATH. The variable PTXAS names ptxas."""
    found = shutil.which(os.environ.get("PTXAS", name) if name == "ptxas" else name)
    return found or sys.exit(f"{name} is not on PATH")


def seconds(command: Command, stdin: bytes = b"", folder: Path | None = None) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        command, input=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=folder
    )
    elapsed = time.perf_counter() - start
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
    return elapsed


def best(commands: Sequence[Command], runs: int) -> list[float]:
    """The least time of each command, run in turns so that noise hits all alike."""
    rounds = [[seconds(command) for command in commands] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def peak_megabytes(command: Command) -> float:
    """The most memory that a command and its children hold at once (Linux only).

    It sums proportional set sizes, so a page that forked workers share counts once.
    """
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(OSError, StopIteration):  # A process may end between two reads.
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            peak = max(peak, sum(map(_kilobytes, [str(process.pid), *children])))
    return peak / 1024


def _kilobytes(pid: str) -> int:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
