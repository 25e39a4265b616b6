"""All default rules beside a full compile by ptxas: `python -m benchmarks.all_rules FILES`."""

import sys
from pathlib import Path

from benchmarks.front_end import ptxas
from benchmarks.measure import best, program

RUNS = 2

if __name__ == "__main__":
    print(f"{'s, and speed / ptxas':32}{'ptxas':>7}{'all rules':>14}")
    for file in map(Path, sys.argv[1:]):
        peer, ours = best([ptxas(file, "sm"), [program("ptxlint"), file]], RUNS)
        print(f"{file.name[-31:]:32}{peer:7.1f}{ours:8.2f}{peer / ours:5.1f}x")
