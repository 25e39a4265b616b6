"""What the warnings add to the check of a file: `python -m benchmarks.kernels FILES`.

Each file is checked twice in this process, for errors alone and with all default rules.
"""

import sys
from statistics import median
from time import process_time

from ptxlint import Linter, Settings


def milliseconds(linter: Linter, path: str) -> float:
    start = process_time()
    linter.lint_path(path)
    return (process_time() - start) * 1000


def main(paths: list[str]) -> None:
    errors, everything = Linter(Settings(severity="error")), Linter()
    everything.lint_path(paths[0])  # Imports are paid once for a run, and not for each file.
    added = {it: milliseconds(everything, it) - milliseconds(errors, it) for it in paths}
    slowest = max(added, key=added.__getitem__)
    print(f"{len(added)} files: median {median(added.values()):.0f} ms")
    print(f"slowest: {added[slowest]:.0f} ms, {slowest}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
