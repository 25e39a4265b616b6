"""Compares the check of several modules with nvlink, on small random programs.

python -m tools.differential.linking --cases 2000
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random, randrange

import click

from ptxlint.checks.legality.linking import Interface, link_problems, unchecked_prototype
from ptxlint.inputs.modules import Line, LineMap
from ptxlint.model.module import Build
from ptxlint.model.reading.top_level import read_module
from ptxlint.model.shapes import Session
from ptxlint.syntax.source import Source
from tools.differential.assembler import NO_VERDICT, Verdict
from tools.differential.comparison import Outcome, agreement, report
from tools.differential.files import Mutant

_HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
_PARAMETERS = (".b32 a", ".u32 a", ".f32 a", ".b64 a", ".align 4 .b8 a[4]", ".align 8 .b8 a[4]", "")
_VARIABLES = (".u32 {}", ".f32 {}", ".u64 {}", ".align 16 .u32 {}[2]", ".b8 {}[4]")
_SPACES = (".global", ".global", ".const", ".shared", ".global .attribute(.managed)")
_NAMES = ("f", "g", "h", "v", "w")


class Programs:
    """Each name has one home and one form, and now and then a module gets either wrong."""

    def __init__(self, seed: int) -> None:
        self._rng = Random(seed)

    def next(self) -> list[str]:
        rng = self._rng
        count = rng.choice((2, 2, 3))
        plans = {name: (rng.randrange(count), self._form(name)) for name in _NAMES}
        return [self._module(number, plans) for number in range(count)]

    def _slips(self) -> bool:
        return self._rng.random() < 0.07

    def _form(self, name: str) -> tuple[str, str]:
        if name in "fgh":
            return ".func", self._rng.choice(_PARAMETERS)
        return self._rng.choice(_SPACES), self._rng.choice(_VARIABLES)

    def _module(self, number: int, plans: dict[str, tuple[int, tuple[str, str]]]) -> str:
        rng, lines = self._rng, []
        uses = [""]  # Code that refers to one of the names that are declared so far.
        for name, (home, (space, form)) in rng.sample(list(plans.items()), len(plans)):
            if self._slips():
                space, form = self._form(name if rng.random() < 0.8 else rng.choice(_NAMES))
            linkage = rng.choice((".visible", ".weak")) if home == number else ".extern"
            if self._slips():
                linkage = rng.choice((".visible", ".weak", ".extern", ".common", ""))
            if linkage == ".common" and space != ".global":
                linkage = ".weak"
            if linkage == ".extern" and rng.random() < 0.3:
                continue
            if space == ".func":
                end = ";" if linkage == ".extern" else f" {{ {rng.choice(uses)} ret; }}"
                lines.append(f"{linkage} .func {name}({form and '.param ' + form}){end}")
                argument = f".param {form}; call {name}, (a);" if form else f"call {name};"
                uses += [f"{{ {argument} }}"] * 3
                if rng.random() < 0.1:
                    lines.append(f".global .u64 to_{name} = {name};")
            else:
                is_unsized = linkage == ".extern" and rng.random() < 0.2
                declarator = f".b8 {name}[]" if is_unsized else form.format(name)
                lines.append(f"{linkage} {space} {declarator};")
            uses.append(f"{{ .reg .u64 a; mov.u64 a, {name}; st.volatile.global.u64 [a], a; }}")
        if rng.random() < 0.7:
            kernel = f"k{0 if self._slips() else number}"
            lines.append(f".visible .entry {kernel}() {{ {rng.choice(uses)} }}")
        return _HEADER + "\n".join(lines) + "\n"


def find_tools() -> tuple[str, str] | None:
    """ptxas, and the nvlink of the same toolkit."""
    ptxas = shutil.which(os.environ.get("PTXAS") or "ptxas")
    nvlink = ptxas and shutil.which("nvlink", path=os.path.dirname(ptxas))
    return (ptxas, nvlink) if ptxas and nvlink else None


def nvlink_verdict(modules: Sequence[str], ptxas: str, nvlink: str) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
            command = [program, "-arch=sm_90", *arguments]
            return subprocess.run(command, cwd=folder, capture_output=True, text=True)

        for number, text in enumerate(modules):
            Path(folder, f"{number}.ptx").write_text(text)
            if run(ptxas, "-c", f"{number}.ptx", "-o", f"{number}.o").returncode:
                return NO_VERDICT
        result = run(nvlink, *(f"{number}.o" for number in range(len(modules))), "-o", "program")
    return (result.stderr.partition("\n")[0] or NO_VERDICT) if result.returncode else None


def our_verdict(modules: Sequence[str], session: Session) -> Verdict:
    sources = {f"{n}.ptx": Source(text.encode()) for n, text in enumerate(modules)}
    program = [
        Interface(read_module(session, source, Build()), LineMap(source.data, Line(path, 1)))
        for path, source in sources.items()
    ]
    errors = (it for it in link_problems(program) if it[1].rule != unchecked_prototype.name)
    return next((f"{number}.ptx: {problem.message}" for number, problem in errors), None)


@click.command(help=__doc__)
@click.option("--seed", type=int, default=lambda: randrange(10**6), help="Fresh by default.")
@click.option("--cases", "count", type=click.IntRange(1), default=2000, show_default=True)
@click.option("--share", default=0.998, help="Exit with 1 if fewer of the verdicts agree.")
def main(seed: int, count: int, share: float) -> None:
    if not (tools := find_tools()):
        raise click.UsageError("this needs ptxas, on PATH or in PTXAS, with nvlink beside it")
    click.echo(f"Seed {seed}.")
    programs, session, outcomes = Programs(seed), Session(), []
    for number in range(count):
        modules = programs.next()
        text = "".join(modules).replace(_HEADER, "\n")
        case = Mutant("program", str(number), text, text)
        outcomes.append(
            Outcome(case, nvlink_verdict(modules, *tools), our_verdict(modules, session))
        )
    click.echo("\n".join(report(outcomes)).replace("ptxas", "nvlink"))
    sys.exit(agreement(outcomes) < share)


if __name__ == "__main__":
    main()
