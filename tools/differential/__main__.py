"""The command line of the differential test."""

import os
import random
import sys
from functools import partial

import click

from ptxlint.api import Linter
from ptxlint.isa.catalog import Isa
from ptxlint.isa.forms import Form
from ptxlint.project.settings import Settings
from tools.differential.assembler import Assembler, Verdict, assign_targets
from tools.differential.comparison import agreement, compare, report
from tools.differential.generator import Generator
from tools.differential.statements import Case, build_module


@click.command()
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
def main(seed: int | None, count: int, only: str | None, jobs: int, share: float) -> None:
    """Compare ptxlint with ptxas on statements generated from the tables.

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
    assemblers = assign_targets(isa.targets, current, old)
    seed = random.randrange(10**6) if seed is None else seed
    click.echo(f"Seed {seed}, ptxas {current.release}, {len(forms)} forms.")

    versions = {target: assembler.versions(target) for target, assembler in assemblers.items()}
    generator = Generator(isa, versions, seed)
    cases = generator.cases(forms, count)
    for form in generator.barren:
        click.echo(f"not tested, for want of a statement that keeps its rules: {form.syntax}")
    outcomes = compare(
        cases, assemblers, partial(first_error, Linter(Settings(severity="error"))), jobs
    )
    for line in report(outcomes):
        click.echo(line)
    sys.exit(agreement(outcomes) < share)


def _select_forms(isa: Isa, only: str | None) -> list[Form]:
    forms = [form for opcode in isa.opcodes() for form in isa.forms(opcode)]
    if only is None:
        return forms
    wanted = set(only.split(","))
    if unknown := wanted - {name for form in forms for name in (form.opcode, form.table)}:
        raise click.UsageError(f"no table for {', '.join(sorted(unknown))}")
    return [form for form in forms if form.opcode in wanted or form.table in wanted]


def first_error(linter: Linter, case: Case) -> Verdict:
    findings = linter.lint_string(build_module([case]).text)
    return next((it.message for it in findings if it.severity == "error"), None)


if __name__ == "__main__":
    main()
