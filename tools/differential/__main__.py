"""The command line of the differential test."""

import os
import random
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from ptxlint.api import Linter
from ptxlint.isa.catalog import Isa
from ptxlint.isa.tables.forms import Form
from ptxlint.problems import InputError
from ptxlint.project.settings import Settings
from tools.differential.assembler import Assembler, Verdict, assign_targets
from tools.differential.comparison import Outcome, agreement, compare, compare_files, report
from tools.differential.files import Mutator, read_originals
from tools.differential.generator import Generator
from tools.differential.statements import build_module


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--seed", type=int, help="Repeat a run. By default a fresh seed is drawn.")
@click.option("--cases", "count", type=click.IntRange(1), default=100_000, show_default=True)
@click.option("--only", metavar="OPCODES", help="Opcodes or tables, as in `ld,st,tcgen05.mma`.")
@click.option("--jobs", type=click.IntRange(1), default=1, help="Runs of ptxas at a time.")
@click.option(
    "--share",
    type=click.FloatRange(0, 1),
    default=0.998,
    show_default=True,
    help="Exit with 1 if fewer of the verdicts agree.",
)
def main(
    files: Sequence[Path], seed: int | None, count: int, only: str | None, jobs: int, share: float
) -> None:
    """Compare ptxlint with ptxas on statements from the tables, or on mutations of FILES.

    The variable PTXAS names ptxas, if it is not on PATH. PTXAS_OLD may name an older one, for the
    targets that the first has dropped.
    """
    isa = Isa()
    forms = _select_forms(isa, only)
    try:
        current = Assembler(os.environ.get("PTXAS") or "ptxas", isa.targets)
        old = Assembler(path, isa.targets) if (path := os.environ.get("PTXAS_OLD")) else None
    except OSError as error:
        raise click.UsageError(f"cannot run ptxas; check PTXAS and PTXAS_OLD: {error}") from error
    seed = random.randrange(10**6) if seed is None else seed
    click.echo(f"Seed {seed}, ptxas {current.release}.")
    lint = partial(first_error, Linter(Settings(severity="error")))
    if files:
        outcomes = _mutate_files(files, current, lint, seed, count, jobs)
    else:
        assemblers = assign_targets(isa.targets, current, old)
        versions = {target: assembler.versions(target) for target, assembler in assemblers.items()}
        generator = Generator(isa, versions, seed)
        cases = generator.cases(forms, count)
        for form in generator.barren:
            click.echo(f"not tested, for want of a statement that keeps its rules: {form.syntax}")
        outcomes = compare(cases, assemblers, lambda it: lint(build_module([it]).text), jobs)
    for line in report(outcomes):
        click.echo(line)
    sys.exit(agreement(outcomes) < share)


def _mutate_files(
    files: Sequence[Path],
    assembler: Assembler,
    lint: Callable[[str], Verdict],
    seed: int,
    count: int,
    jobs: int,
) -> list[Outcome]:
    originals = [it for it in read_originals(files) if assembler.judge_file(it.text) is None]
    if not originals:
        raise click.UsageError("ptxas accepts none of the files that are small enough to mutate")
    click.echo(f"{len(originals)} files are small enough, and ptxas accepts them.")
    return compare_files(list(Mutator(originals, seed).mutants(count)), assembler, lint, jobs)


def _select_forms(isa: Isa, only: str | None) -> list[Form]:
    forms = [form for opcode in isa.opcodes() for form in isa.forms(opcode)]
    if only is None:
        return forms
    wanted = set(only.split(","))
    if unknown := wanted - {name for form in forms for name in (form.opcode, form.table)}:
        raise click.UsageError(f"no table for {', '.join(sorted(unknown))}")
    return [form for form in forms if form.opcode in wanted or form.table in wanted]


def first_error(linter: Linter, text: str) -> Verdict:
    try:
        findings = linter.lint_string(text.encode("latin-1"))
    except InputError as error:
        return str(error)
    return next((it.message for it in findings if it.severity == "error"), None)


if __name__ == "__main__":
    main()
