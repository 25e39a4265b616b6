"""Checks the asm statements of a host file."""

import re
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import NamedTuple

from ptxlint.checks.inline.targets import build_problems
from ptxlint.inputs.hosts import READERS
from ptxlint.inputs.hosts.asm import Asm, Extraction
from ptxlint.inputs.hosts.fragments.fragment import Fragment, HostFile, with_plain_fix
from ptxlint.inputs.hosts.fragments.triage import Survey, gap
from ptxlint.inputs.hosts.guards import Builds, Reach
from ptxlint.inputs.hosts.strings import Strings, is_module
from ptxlint.inputs.hosts.text import MappedText
from ptxlint.inputs.hosts.variants import agreed
from ptxlint.linting.engine import Engine, in_order, run
from ptxlint.model.module import Build
from ptxlint.model.reading.top_level import read_module
from ptxlint.model.shapes import Session
from ptxlint.problems import GAP_RULES, Problem, Span
from ptxlint.syntax.source import Source, too_deep
from ptxlint.syntax.trivia import comments

_ABOUT_WHOLE_FILES = ("missing-header", "empty-file")
# From this target on, nvcc gives `"f"` and `"d"` operands untyped registers.
_UNTYPED_FLOATS = 100


class HostResult(NamedTuple):
    problems: list[Problem]  # With a gap for each skipped statement.
    checked: int
    skipped: int
    statements: list[Span]
    comments: list[Span]


class HostChecker:
    def __init__(self, session: Session, engine: Engine, build: Build) -> None:
        self._session, self._build, self._module_engine = session, build, engine
        rules = {name: it for name, it in engine.rules.items() if name not in _ABOUT_WHOLE_FILES}
        self._engine = Engine(rules, handwritten=True)
        self._errors = {name for name, it in rules.items() if it.severity == "error"}
        self._builds = Builds(session.isa.targets, build)
        self._rules = [it for it in engine.rules.values() if it.subject == "asm" and it.check]

    def check(self, source: Source, suffix: str) -> HostResult:
        """Raises `InputError` if the file cannot be checked."""
        try:
            extraction = self.extract(source, suffix)
            results = [self._check(HostFile(self._session, source, suffix), extraction)]
            strings = Strings(source)
            results += [self._check_string(it, strings) for it in extraction.strings]
        except RecursionError:
            raise too_deep() from None
        rules = {*self._engine.rules, *GAP_RULES}
        problems = {it for result in results for it in result.problems if it.rule in rules}
        return HostResult(
            in_order(problems),
            sum(it.checked for it in results),
            sum(it.skipped for it in results),
            _outermost([span for it in results for span in it.statements]),
            sorted(span for it in results for span in it.comments),
        )

    def extract(self, source: Source, suffix: str) -> Extraction:
        """The statements and comments of a file, unchecked."""
        reader = import_module(f"ptxlint.inputs.hosts.{READERS.get(suffix, 'cuda.asm_statements')}")
        extraction: Extraction = reader.extract(source.text, suffix)
        return extraction

    def _check(self, file: HostFile, extraction: Extraction) -> HostResult:
        survey = Survey(file, self._builds, extraction.statements)
        found = {it: self._problems(it) for it in file.fragments}
        for before, after in pairwise(file.fragments):
            _share_semicolon(found, before, after)
        problems, skipped = list(survey.gaps), len(survey.gaps)
        for variants in survey.statements:
            fragments = map(survey.fragments.get, variants)
            lists = [found[it] if it else [] for it in fragments]
            problems += agreed(variants, lists) if len(variants) > 1 else lists[0]
        file.discard()
        checked = len(survey.statements) - skipped
        spans = [*(asm.span for asm in extraction.statements), *extraction.literals]
        return HostResult(problems, checked, skipped, spans, extraction.comments)

    def _check_string(self, string: MappedText, strings: Strings) -> HostResult:
        """Check the code in a string as a file of its own."""
        text, reason = string.text, strings.why_not_whole(string)
        source = Source(f"{text}\n".encode("latin-1"))
        if not is_module(text):
            extraction = self.extract(source, ".h")
            for asm in extraction.statements:
                unfinished = strings.why_unfinished(text[slice(*asm.span)])
                asm.skipped_because = reason or unfinished or asm.skipped_because
            file = HostFile(self._session, source, ".h")
            file.is_for_gpu |= bool(reason) and strings.is_about_gpus  # It counts the pieces.
            file.line_of = partial(strings.line_of, string)
            result = self._check(file, extraction)
        elif reason:
            header = Span(0, len(".version")).shifted(text.index(".version"))
            result = HostResult([gap(header, reason)], 0, 1, [], [])
        else:
            module = read_module(self._session, source, self._build)
            module.line_of = partial(strings.line_of, string)
            result = HostResult(self._module_engine.check(module), 1, 0, [], list(comments(text)))
            module.discard()
        problems = [with_plain_fix(strings.host, it.moved(string.origin)) for it in result.problems]
        return result._replace(
            problems=problems,
            statements=list(map(string.origin, result.statements)),
            comments=list(map(string.origin, result.comments)),
        )

    def _problems(self, fragment: Fragment) -> list[Problem]:
        problems = [] if fragment.is_garbled else self._ptx_problems(fragment)
        module = fragment.module
        is_broken = fragment.is_garbled or module.problems or module.functions[0].has_problems
        fragment.is_sound = fragment.filling.is_exact and not is_broken
        for rule in self._rules:
            problems += run(rule, fragment)
        # A pointer that is bound with `"r"` is one fault, not also a narrow address.
        if all(problem.rule != "constraint-mismatch" for problem in problems):
            problems += build_problems(fragment)
        return [_with_fitting_fix(fragment.asm, it) for it in problems]

    def _ptx_problems(self, fragment: Fragment) -> list[Problem]:
        problems = self._run_engine(fragment)
        has_floats = any(it.constraint.letter in ("f", "d") for it in fragment.asm.operands)
        if has_floats and any(it.rule == "operand-type" for it in problems):
            fragment.module = fragment.read(floats_are_bits=True)
            lasting = {it.span for it in self._run_engine(fragment)}
            if not _has_typed_floats(fragment):
                problems = [
                    it if it.span in lasting else it._replace(rule="float-constraint")
                    for it in problems
                ]
        relevant = [it for it in problems if _is_of_concern(it, fragment.reach)]
        return [fragment.in_host_terms(it) for it in relevant]

    def _run_engine(self, fragment: Fragment) -> list[Problem]:
        problems = self._engine.check(fragment.module)
        if fragment.filling.is_guess:
            # Only an error elsewhere is sure not to follow from what stands in for a hole.
            errors = [it for it in problems if it.rule in self._errors]
            return [it for it in errors if fragment.filling.trusts(it, fragment.openers)]
        return problems


def _with_fitting_fix(asm: Asm, problem: Problem) -> Problem:
    """The problem, without its fix if that would touch text that the statement has reserved."""
    for (start, end), text in problem.fix.edits if problem.fix else ():
        patterns = (it for span, it in asm.reserved if span.start <= end and start <= span.end)
        if any(re.search(it, text) for it in patterns):
            return problem._replace(fix=None)
    return problem


def _share_semicolon(
    found: dict[Fragment, list[Problem]], before: Fragment, after: Fragment
) -> None:
    """A statement that starts with `;` ends the last instruction of the one before it."""
    if after.code.lstrip().startswith(";") and not before.code.rstrip().endswith(";"):
        ends = [it for it in found[before] if it.rule == "missing-semicolon"][-1:]
        found[before] = [it for it in found[before] if it not in ends]
        at = after.code.index(";")
        stray = after.expansion.ptx.origin(Span(at, at + 1))
        found[after] = [it for it in found[after] if not (ends and it.span == stray)]


def _outermost(spans: list[Span]) -> list[Span]:
    """These spans in order, without those that lie inside another."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda it: (it.start, -it.end)):
        kept += [span] if not kept or kept[-1].end <= span.start else []
    return kept


def _is_of_concern(problem: Problem, reach: Reach) -> bool:
    """A form that newer targets lack is in order under a guard that may keep them out."""
    return problem.rule != "deprecated-form" or reach.builds.required[-1].target in reach.certain


def _has_typed_floats(fragment: Fragment) -> bool:
    """Whether some compilation surely gives `"f"` an `.f32` register."""
    reach = fragment.reach
    return fragment.asm.dialect == "nvcc" and any(
        target.number < _UNTYPED_FLOATS
        and not any(reach.lacking(it, target) for it in fragment.function.listing)
        for target in reach.certain
    )
