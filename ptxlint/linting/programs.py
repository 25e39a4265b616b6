"""`--link`: the modules of a run as one program, or as one for each target of its binaries."""

from collections.abc import Iterator, Sequence

from ptxlint.checks.legality.linking import Interface, link_problems
from ptxlint.findings import Finding
from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import Checked, Checkers
from ptxlint.linting.engine import in_order
from ptxlint.model.module import Module
from ptxlint.model.reading.top_level import read_module
from ptxlint.problems import Problem
from ptxlint.project.settings import Settings


class Unit:
    """A module that is to be linked. It keeps its text, and not its model, which is far larger.

    `findings` are those of the module alone, to which linking adds.
    """

    def __init__(self, text: ModuleText, module: Module, findings: list[Finding]) -> None:
        self.text, self.findings = text, findings
        self.interface = Interface(module, text.lines)


def unit_of(text: ModuleText, checked: Checked, findings: list[Finding]) -> Unit | None:
    """`None` for what nvlink never sees: a host file, or code that was built without `-rdc`."""
    if not checked.module or (text.entry and not text.entry.is_relocatable):
        return None
    return Unit(text, checked.module, findings)


def add_link_findings(
    checkers: Checkers, units: Sequence[tuple[Unit, Settings]], is_whole: bool = True
) -> None:
    """If not `is_whole`, some modules of the program could not be read."""
    problems: dict[int, dict[object, Problem]] = {}
    for program in _programs([unit.text for unit, _ in units]):
        for at, it in link_problems([units[index][0].interface for index in program], is_whole):
            problems.setdefault(program[at], {}).setdefault((it.rule, it.span), it)
    for index, found in problems.items():
        unit, settings = units[index]
        checker, text = checkers.for_module(unit.text, settings), unit.text
        module = read_module(checker.session, checker.source(text.data), checker.build)
        checked = checker.conclude(module.source, in_order(found.values()), module)
        findings = checked.findings(text)
        unit.findings += [it for it in findings if checked.rules[it.rule].subject == "program"]
        unit.findings.sort(key=lambda it: (it.path, it.line, it.column))


def _programs(texts: list[ModuleText]) -> Iterator[list[int]]:
    """A fatbin gives a program its PTX for that target or, if it has none, its last PTX."""
    choices = [[it.target for it in text.fatbin if it.kind == "ptx"] for text in texts]
    for target in sorted({it for targets in choices for it in targets}) or [""]:
        yield [
            index
            for index, (text, targets) in enumerate(zip(texts, choices, strict=True))
            if not text.entry or text.entry.target == (target if target in targets else targets[-1])
        ]
