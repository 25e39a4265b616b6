"""`--link`: the modules of a run as one program, or as one for each target of its binaries."""

from collections.abc import Iterator

from ptxlint.checks.legality.linking import link_problems
from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import Checkers
from ptxlint.linting.engine import in_order
from ptxlint.linting.results import Outcomes
from ptxlint.model.reading.top_level import read_module
from ptxlint.problems import Problem


def add_link_findings(checkers: Checkers, outcomes: Outcomes, is_whole: bool = True) -> None:
    """If not `is_whole`, some modules of the program could not be read."""
    units = [(*it.unit, file, it) for file, each in outcomes.items() for it in each if it.unit]
    problems: dict[int, dict[object, Problem]] = {}
    for program in _programs([text for text, *_ in units]):
        for at, it in link_problems([units[index][1] for index in program], is_whole):
            problems.setdefault(program[at], {}).setdefault((it.rule, it.span), it)
    for index, found in problems.items():
        text, _, file, outcome = units[index]
        checker = checkers.for_module(text, file.settings)
        module = read_module(checker.session, checker.source(text.data), checker.build)
        checked = checker.conclude(module.source, in_order(found.values()), module)
        findings = checked.findings(text)
        outcome.findings += [it for it in findings if checked.rules[it.rule].subject == "program"]
        outcome.findings.sort(key=lambda it: (it.path, it.line, it.column))


def _programs(texts: list[ModuleText]) -> Iterator[list[int]]:
    """A fatbin gives a program its PTX for that target or, if it has none, its last PTX."""
    choices = [[it.target for it in text.fatbin if it.kind == "ptx"] for text in texts]
    for target in sorted({it for targets in choices for it in targets}) or [""]:
        yield [
            index
            for index, (text, targets) in enumerate(zip(texts, choices, strict=True))
            if not text.entry or text.entry.target == (target if target in targets else targets[-1])
        ]
