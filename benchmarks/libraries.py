"""Many files at once, beside ptxas on all cores: `python -m benchmarks.libraries FOLDERS`.

`cuobjdump -xptx all LIBRARY` fills a folder with the PTX of a library.
"""

import sys
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.front_end import ptxas
from benchmarks.measure import best, program, seconds
from ptxlint.project.workers import usable_cores

RUNS = 3


def measure(folder: Path) -> None:
    files = sorted(folder.glob("*.ptx"))
    commands = list(map(ptxas, files))
    with ThreadPoolExecutor(usable_cores()) as pool:
        peer = min(timeit.repeat(lambda: list(pool.map(seconds, commands)), number=1, repeat=RUNS))
    jobs = [program("ptxlint"), "--severity", "error"], [program("ptxfmt"), "--check"]
    times = best([[*job, *files] for job in jobs], RUNS)
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    cells = [f"{it:7.2f}{peer / it:5.1f}x" for it in times]
    print(f"{folder.name:32}{len(files):6}{megabytes:6.0f}{peer:7.2f}", *cells)


if __name__ == "__main__":
    print(f"{'s, and speed / ptxas':32} files    MB  ptxas{'errors':>14}{'format':>14}")
    for name in sys.argv[1:]:
        measure(Path(name))
