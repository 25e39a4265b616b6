"""Time and memory beside the front end of ptxas: `python -m benchmarks.front_end [FILES]`."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import Command, best, peak_megabytes, program, seconds

RUNS = 7


def ptxas(file: Path, kind: str = "compute") -> Command:
    """For a `compute` architecture it only parses and checks; for `sm` it also generates code."""
    target = re.search(rb"\.target\s+sm_(\w+)", file.read_bytes())
    if target is None:
        sys.exit(f"{file} has no `.target`")
    return [program("ptxas"), f"-arch={kind}_{target[1].decode()}", "-c", file, "-o", os.devnull]


def jobs(file: Path, folder: Path) -> list[Command]:
    """ptxas, errors only, and a format check that reads to the end."""
    formatted = Path(shutil.copyfile(file, folder / "formatted.ptx"))
    seconds([program("ptxfmt"), formatted])
    return [
        ptxas(file),
        [program("ptxlint"), "--severity", "error", file],
        [program("ptxfmt"), "--check", formatted],
    ]


def generated(folder: Path, name: str, kernels: int, steps: int) -> Path:
    path = folder / name
    path.write_text(inputs.module(kernels, steps))
    return path


def main(files: list[Path], folder: Path) -> None:
    files = files or [
        generated(folder, "one-kernel.ptx", 1, 50_000),
        generated(folder, "many-kernels.ptx", 200, 250),
    ]
    print(f"{'ms, and throughput / ptxas':32}{'ptxas':>7}{'errors':>13}{'format':>13}")
    starts = best(jobs(generated(folder, "small.ptx", 1, 10), folder), RUNS)
    print(
        f"{'start-up':32}{starts[0] * 1e3:7.0f}", *(f"{it * 1e3:6.0f}{'':6}" for it in starts[1:])
    )
    for file in files:
        times = best(jobs(file, folder), RUNS)
        work = [time - start for time, start in zip(times, starts, strict=True)]
        cells = [f"{times[n] * 1e3:6.0f}{work[0] / work[n]:5.1f}x" for n in (1, 2)]
        print(f"{file.name[-31:]:32}{times[0] * 1e3:7.0f}", *cells)
    largest = max(files, key=lambda file: file.stat().st_size)
    peer, *ours = map(peak_megabytes, jobs(largest, folder))
    print(
        f"{'peak MB on the largest':32}{peer:7.0f}", *(f"{it:6.0f}{it / peer:5.1f}x" for it in ours)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main([Path(name) for name in sys.argv[1:]], Path(scratch))
