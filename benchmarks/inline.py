"""Lint folders of host code, and set the time against five runs of nvcc on an empty file.

pip install --no-deps --target cutlass nvidia-cutlass
pip install --no-deps --target cccl nvidia-cuda-cccl
python -m benchmarks.inline cutlass cccl
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measure import Command, best, program

LEAST_CHECKED = 0.9
NVCC_RUNS = 5
RUNS = 3


def measure(folder: str, nvcc: Command) -> bool:
    """Print the figures for one folder; returns whether they meet the targets."""
    command = [program("ptxlint"), "--isolated", "--no-respect-gitignore", folder]
    report = subprocess.run([*command, "--output-format", "json"], capture_output=True, text=True)
    summary = subprocess.run(command, capture_output=True, text=True).stderr
    checked, skipped = _count(summary, "Checked"), _count(summary, "skipped")
    if not checked:
        sys.exit(f"no asm statement was checked in {folder}:\n{summary}")
    share = checked / (checked + skipped)
    ours, theirs = best([command, nvcc], RUNS)
    print(f"{folder}: {checked} checked, {skipped} skipped ({share:.1%} checked)")
    print(f"  {ours:.2f} s; nvcc {NVCC_RUNS} times: {NVCC_RUNS * theirs:.2f} s")
    findings = json.loads(report.stdout)
    for (severity, rule), times in Counter((it["severity"], it["rule"]) for it in findings).items():
        print(f"  {times:4} {severity}[{rule}]")
    return share >= LEAST_CHECKED and ours < NVCC_RUNS * theirs


def _count(summary: str, verb: str) -> int:
    found = re.search(rf"{verb} (\d+)", summary)
    return int(found[1]) if found else 0


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        empty = Path(scratch, "empty.cu")
        empty.touch()
        nvcc: Command = [program("nvcc"), "-c", empty, "-o", empty.with_suffix(".o")]
        verdicts = [measure(folder, nvcc) for folder in sys.argv[1:]]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
