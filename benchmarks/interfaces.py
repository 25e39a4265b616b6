"""Each way of calling ptxlint, beside a plain run: `python -m benchmarks.interfaces`."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import program, seconds

RUNS = 3
SIZES = {"small": (1, 10), "large": (200, 250)}  # The large one has 50,000 steps, or findings.
FORMATS = ("concise", "full", "json", "github", "gitlab", "sarif", "junit")
API = "import ptxlint, sys; ptxlint.lint_path(sys.argv[1])"
HOOKS = """repos:
- repo: local
  hooks:
  - {id: ptxlint, name: ptxlint, entry: ptxlint --force-exclude, language: system, files: clean}
"""


def cases(folder: Path, kernels: int, steps: int) -> dict[str, Callable[[], float]]:
    lint = program("ptxlint")
    texts = {kind: inputs.module(kernels, steps, kind) for kind in inputs.FAULTS}
    texts["clean"] = inputs.module(kernels, steps)
    (folder / ".pre-commit-config.yaml").write_text(HOOKS)

    def on(kind: str, *command: str) -> float:
        file = folder / f"{kind}.ptx"
        file.write_text(texts[kind])
        return seconds([*command, file.name], folder=folder)

    return {
        "a clean file": partial(on, "clean", lint),
        "stdin": partial(seconds, [lint, "-"], texts["clean"].encode()),
        "Python API": partial(on, "clean", sys.executable, "-c", API),
        "--severity note": partial(on, "clean", lint, "--severity", "note"),
        "--arch, four targets": partial(on, "clean", lint, "--arch", "sm_75,sm_80,sm_90a,sm_120"),
        "pre-commit": partial(on, "clean", program("pre-commit"), "run", "--files"),
        "ptxfmt": partial(on, "clean", program("ptxfmt")),
        "ptxfmt --diff": partial(on, "clean", program("ptxfmt"), "--diff"),
        "--fix, each line": partial(on, "fixable", lint, "--fix"),
        "--diff, each line": partial(on, "fixable", lint, "--diff"),
        **{
            f"{name}, a finding a line": partial(on, "unfixable", lint, "--output-format", name)
            for name in FORMATS
        },
    }


def main(folder: Path) -> None:
    seconds([program("git"), "init", "--quiet", folder])
    columns = [
        {name: min(run() for _ in range(RUNS)) for name, run in cases(folder, *size).items()}
        for size in SIZES.values()
    ]
    print(f"{'ms, and time / a clean file':32}", *(f"{size:>13}" for size in SIZES))
    for name in columns[0]:
        cells = [f"{it[name] * 1e3:7.0f}{it[name] / it['a clean file']:5.1f}x" for it in columns]
        print(f"{name:32}", *cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
