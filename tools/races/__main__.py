"""Builds random kernels, labels each by its trace, and compares ptxlint's warnings."""

import json
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click

from tools.races.kernels import Writer

_INCLUDE = f"-I{Path(__file__).parent.resolve()}"


def races(folder: Path, block: tuple[int, int, int], rounds: int) -> bool:
    """Whether the source in `k.cu` races when it is launched so."""
    subprocess.run(["g++", "-w", _INCLUDE, "-xc++", "k.cu", "-o", "trace"], cwd=folder, check=True)
    return int(subprocess.check_output([folder / "trace", *map(str, [*block, rounds])])) == 1


def _build(root: Path, seed: int) -> bool:
    """Write a kernel with its PTX and its launch to the folder `seed`, and say whether it races."""
    writer, folder = Writer(seed), root / str(seed)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "k.cu").write_text(writer.source())
    (folder / "ptxlint.toml").write_text(
        f'[[launch]]\nkernel = "kernel"\nblock = {list(writer.block)}\n'
        f"args = {{ 2 = {writer.rounds} }}\n"
    )
    level = "-G" if seed % 5 == 0 else "-O3"
    command = ["nvcc", "-w", _INCLUDE, level, "-ptx", "-arch=sm_90", "k.cu"]
    subprocess.run(command, cwd=folder, check=True)
    return races(folder, writer.block, writer.rounds)


def _flagged(root: Path, seeds: range, options: list[str]) -> set[int]:
    command = [sys.executable, "-m", "ptxlint", "--output-format", "json", *options]
    files = [f"{seed}/k.ptx" for seed in seeds]
    run = subprocess.run([*command, *files], cwd=root, capture_output=True, text=True, check=False)
    if run.returncode > 1:
        raise click.ClickException(run.stderr)
    findings = json.loads(run.stdout)
    return {int(Path(it["path"]).parent.name) for it in findings if it["severity"] != "note"}


@click.command()
@click.option("--seed", type=click.IntRange(0), help="That of the first kernel; others count up.")
@click.option("--cases", "count", type=click.IntRange(1), default=500, show_default=True)
@click.option("--jobs", type=click.IntRange(1), default=1, help="Compilers to run at a time.")
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the files in this folder.")
def main(seed: int | None, count: int, jobs: int, keep: Path | None) -> None:
    """Exit with 1 if ptxlint, given the launch, disagrees with the trace of any kernel."""
    first = random.randrange(10**9) if seed is None else seed
    seeds = range(first, first + count)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        root = (keep or Path(scratch)).resolve()
        labels = pool.map(partial(_build, root), seeds)
        racy = {it for it, label in zip(seeds, labels, strict=True) if label}
        told, blind = _flagged(root, seeds, []), _flagged(root, seeds, ["--isolated"])
    click.echo(f"seed {first}: {len(racy)} of {count} kernels race")
    for title, flagged in [("with the launch", told), ("without", blind)]:
        click.echo(f"{title}: {len(flagged & racy)} found, {len(flagged - racy)} others flagged")
        click.echo(f"  missed {sorted(racy - flagged)}\n  others {sorted(flagged - racy)}")
    sys.exit(told != racy)


if __name__ == "__main__":
    main()
