"""Deletes one barrier, fence or wait at a time, and counts how often a warning shows it.

python -m tools.deletions FILE...
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from ptxlint.analysis.listing import Listing
from ptxlint.checks.registry import Registry
from ptxlint.engine import Engine
from ptxlint.model.module import Build, Function, Module
from ptxlint.model.reader import read_module
from ptxlint.model.shapes import Session, Shape
from ptxlint.syntax.source import Source

_GROUPS = ("protocols", "memory", "convergence")


class Experiment:
    def __init__(self) -> None:
        self._session = Session()
        registry = Registry()
        self._engine = Engine({it.name: it for name in _GROUPS for it in registry.in_group(name)})

    def trials(self, data: bytes) -> Iterator[tuple[str, int, bool]]:
        """For each deletion: the instruction's name, its line, and whether it was caught."""
        module = self._read(data)
        text = module.source.text
        preamble = _without(text, module.functions)
        for function in module.functions:
            listing = function.once(Listing)
            known = self._warnings(function)
            for index in listing.where(_is_synchronization):
                start, end = listing.span(index)
                # The other functions play no part, and a large file is slow to read again.
                mutant = (
                    preamble + text[function.span.start : start] + text[end : function.span.end]
                )
                changed = self._read(mutant.encode("latin-1")).functions[-1]
                is_caught = bool(self._warnings(changed) - known)
                yield listing.shapes[index].match.name, module.line_of(start), is_caught

    def _read(self, data: bytes) -> Module:
        return read_module(self._session, Source(data), Build())

    def _warnings(self, function: Function) -> Counter[str]:
        return Counter(problem.rule for problem in self._engine.check_function(function))


def _without(text: str, functions: list[Function]) -> str:
    """The text with each function reduced to its declaration, and each kernel removed."""
    pieces, position = [], 0
    for function in functions:
        pieces.append(text[position : function.span.start])
        if function.header and not function.is_kernel:
            pieces.append(text[slice(*function.header.span)] + ";")
        position = function.span.end
    return "".join(pieces) + "\n"


def _is_synchronization(shape: Shape) -> bool:
    """One with a result cannot be deleted without breaking the code that reads it."""
    match = shape.match
    has_result = any(it.role == "write" and not it.is_address for it in match.bindings)
    uses_memory = any(it.is_address and it.role for it in match.bindings)
    return "ordering" in match.effects and not has_result and not uses_memory


@click.command(help="Delete each barrier, fence, commit and wait of FILES in turn.")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--missed", is_flag=True, help="List the deletions that give no warning.")
def main(files: tuple[Path, ...], missed: bool) -> None:
    experiment = Experiment()
    tried: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for file in files:
        for name, line, is_caught in experiment.trials(file.read_bytes()):
            tried[name] += 1
            caught[name] += is_caught
            if missed and not is_caught:
                click.echo(f"{file}:{line}: {name}")
    for name in sorted(tried):
        click.echo(f"{name:32}{caught[name]:5} of {tried[name]}")
    click.echo(f"{'all':32}{caught.total():5} of {tried.total()}")


if __name__ == "__main__":
    main()
