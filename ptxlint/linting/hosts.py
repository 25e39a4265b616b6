"""Checks the asm statements of a host file."""

from importlib import import_module
from typing import NamedTuple

from ptxlint.engine import Engine, in_order, run
from ptxlint.inline.builds import build_problems
from ptxlint.inline.fragment import Fragment, HostFile
from ptxlint.inline.grammars import Grammar, GrammarName
from ptxlint.inline.guards import Guard
from ptxlint.inline.placeholders import Expansion
from ptxlint.inline.reach import Builds, Reach
from ptxlint.inline.recognition import is_ptx
from ptxlint.inline.rewording import in_host_terms
from ptxlint.inline.statement import Extraction
from ptxlint.model.module import Build, Module
from ptxlint.model.shapes import Session
from ptxlint.problems import Problem, Span
from ptxlint.resources import load_table
from ptxlint.syntax.source import Source, too_deep

# By suffix: the grammar, and the module that extracts with it.
_READERS: dict[str, tuple[GrammarName, str]] = {
    ".py": ("python", "triton"),
    ".rs": ("rust", "rust"),
}
_C_READER: tuple[GrammarName, str] = ("cuda", "cuda.reader")
_ABOUT_WHOLE_FILES = ("missing-header", "empty-file")
# From this target on, nvcc gives `"f"` and `"d"` operands untyped registers.
_UNTYPED_FLOATS = 100


class HostResult(NamedTuple):
    problems: list[Problem]
    checked: int
    skipped: int  # Statements whose template cannot be known.
    statements: list[Span]
    comments: list[Span]


class HostChecker:
    def __init__(self, session: Session, engine: Engine, build: Build) -> None:
        self._session = session
        rules = {name: it for name, it in engine.rules.items() if name not in _ABOUT_WHOLE_FILES}
        self._engine = Engine(rules, handwritten=True)
        self._builds = Builds(session.isa.targets, build)
        self._table = load_table("asm.toml")
        self._rules = [it for it in engine.rules.values() if it.subject == "asm" and it.check]
        self._grammars: dict[GrammarName, Grammar] = {}

    def check(self, source: Source, suffix: str) -> HostResult:
        """Raises `InputError` if the file cannot be checked."""
        file = HostFile(self._session, source, suffix, self._table)
        try:
            return self._check(file, self.extract(source, suffix))
        except RecursionError:
            raise too_deep() from None
        finally:
            file.discard()

    def _check(self, file: HostFile, extraction: Extraction) -> HostResult:
        reaches: dict[Guard | None, Reach] = {}
        for asm in extraction.statements:
            if asm.guard not in reaches:
                reaches[asm.guard] = Reach(self._builds, asm.guard)
            if reaches[asm.guard].is_dead or not is_ptx(file, asm):
                continue
            expansion = Expansion(asm) if asm.is_known else None
            if expansion and expansion.is_known:
                file.fragments.append(Fragment(file, asm, expansion, reaches[asm.guard]))
            else:
                file.skipped += 1
        problems = [it for fragment in file.fragments for it in self._problems(fragment)]
        return HostResult(
            in_order(it for it in problems if it.rule in self._engine.rules),
            len(file.fragments),
            file.skipped,
            [asm.span for asm in extraction.statements],
            extraction.comments,
        )

    def extract(self, source: Source, suffix: str) -> Extraction:
        """The statements and comments of a file, unchecked."""
        name, reader = _READERS.get(suffix, _C_READER)
        if name not in self._grammars:
            self._grammars[name] = Grammar(name)
        extract = import_module(f"ptxlint.inline.{reader}").extract
        extraction: Extraction = extract(self._grammars[name], source.text)
        return extraction

    def _problems(self, fragment: Fragment) -> list[Problem]:
        problems = [] if fragment.is_garbled else self._ptx_problems(fragment)
        module = fragment.module
        fragment.is_sound = not (
            fragment.is_garbled or module.problems or module.functions[0].has_problems
        )
        for rule in self._rules:
            problems += run(rule, fragment)
        # A pointer that is bound with `"r"` is one fault, not also a narrow address.
        if all(problem.rule != "constraint-mismatch" for problem in problems):
            problems += build_problems(fragment)
        return problems

    def _ptx_problems(self, fragment: Fragment) -> list[Problem]:
        problems = self._run_engine(fragment, fragment.module)
        has_floats = any(it.constraint.letter in ("f", "d") for it in fragment.asm.operands)
        if has_floats and any(it.rule == "operand-type" for it in problems):
            fragment.module = fragment.read(floats_are_bits=True)
            lasting = {it.span for it in self._run_engine(fragment, fragment.module)}
            if not _has_typed_floats(fragment):
                problems = [
                    it if it.span in lasting else it._replace(rule="float-constraint")
                    for it in problems
                ]
        relevant = [it for it in problems if _is_of_concern(it, fragment.reach)]
        return [in_host_terms(fragment, it) for it in relevant]

    def _run_engine(self, fragment: Fragment, module: Module) -> list[Problem]:
        problems = self._engine.check(module)
        if guessed := [at + fragment.openers for at in fragment.expansion.guessed]:
            # Only an error elsewhere is sure not to follow from a number that stands in.
            problems = [
                it
                for it in problems
                if self._engine.rules[it.rule].severity == "error"
                and not any(it.span.start <= at < it.span.end for at in guessed)
            ]
        return problems


def _is_of_concern(problem: Problem, reach: Reach) -> bool:
    """A form that newer targets lack is in order under a guard that may keep them out."""
    return problem.rule != "deprecated-form" or reach.builds.required[-1].target in reach.certain


def _has_typed_floats(fragment: Fragment) -> bool:
    """Whether some compilation surely gives `"f"` an `.f32` register."""
    if fragment.asm.language != "cuda":
        return False
    reach = fragment.reach
    return any(
        target.number < _UNTYPED_FLOATS
        and not any(reach.lacking(it, target) for it in fragment.function.instructions)
        for target in reach.certain
    )
