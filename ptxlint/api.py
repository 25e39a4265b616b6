"""Linting and fixing from Python."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import AnyStr

from ptxlint.checks._witnesses import simulated_functions
from ptxlint.findings import Finding
from ptxlint.inputs.discovery import PTX_SUFFIXES, Discovery, File
from ptxlint.inputs.hosts import HOST_SUFFIXES
from ptxlint.inputs.modules import spliced
from ptxlint.linting.checker import Checked, Checker, Checkers
from ptxlint.linting.fixes import fixed_modules
from ptxlint.linting.programs import add_link_findings
from ptxlint.linting.results import Outcome, Results
from ptxlint.problems import InputError
from ptxlint.project.finder import SettingsFinder
from ptxlint.project.settings import Settings
from ptxlint.report import FORMATS, Report

StrPath = str | os.PathLike[str]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A check makes many objects and little garbage, so collecting during one only costs time."""
    if not gc.isenabled():  # Whoever turned it off, perhaps another thread, turns it on again.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Findings(list[Finding]):
    """The findings of a call, in order, and what was checked to get them."""

    def __init__(self) -> None:
        self.files: list[str] = []  # Those that hold PTX.
        self.functions: list[str] = []  # Those with a body, by their names in the PTX.
        self.simulated: list[str] = []  # Those of them that were run, to find races and hangs.
        self.asm_statements = 0
        self.rules: set[str] = set()  # Those that ran on the whole of at least one file.
        self.gaps: list[str] = []  # Each place that was not checked, and why.
        self._unmoved: list[str] = []  # The files whose findings, if any, are shown in them.

    def render(self, output_format: str = "full", *, color: bool = False) -> str:
        """As the command prints them."""
        if output_format not in FORMATS:
            raise ValueError(f"`output_format` must be one of {', '.join(FORMATS)}")
        return "".join(Report(self, self._unmoved).render(output_format, color))

    def _count(self, outcome: Outcome, checker: Checker, checked: Checked) -> None:
        if module := checked.module:
            self.functions += [it.name for it in module.functions]
            self.simulated += module.once(simulated_functions)
        if module or checked.asm_checked:
            if outcome.path not in self.files[-1:]:
                self.files.append(outcome.path)
            self.rules |= checker.rules_that_ran(checked)
        self.asm_statements += checked.asm_checked
        self.gaps += [f"{path}:{line}: {why}" for path, line, _, why in outcome.gaps]
        if outcome.unit:
            self.rules.update(it.name for it in checked.rules.values() if it.subject == "program")


class Linter:
    """Keeps its tables between calls, so use one for many files, and one for each thread.

    Without `settings`, a string gets the defaults and a file gets the settings nearest to it.
    Methods raise `InputError` for input that is not text or is past a limit, and `SettingsError`.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._finder = SettingsFinder(fixed=settings)
        self._checkers = Checkers()

    def lint_string(self, text: str | bytes, path: StrPath = "<string>") -> Findings:
        """`path` names the text in its findings, and its suffix tells the language."""
        file = File(os.fspath(path), self._settings, len(text))
        return self._lint([file], lambda _: _encoded(text))

    def lint_path(self, path: StrPath) -> Findings:
        """A file, a binary, or what the command finds in a folder. Raises `OSError` too."""
        discovery = Discovery(self._finder, PTX_SUFFIXES + HOST_SUFFIXES, binaries=True)
        files = discovery.search([os.fspath(path)])
        if discovery.errors:
            raise discovery.errors[0][1]
        return self._lint(files, File.read)

    @_collector_paused()
    def fix_string(
        self, text: AnyStr, path: StrPath = "<string>", *, unsafe: bool = False
    ) -> AnyStr:
        """The text as `--fix` leaves it, or with `unsafe` as `--unsafe-fixes` does."""
        data = _encoded(text)
        texts = File(os.fspath(path), self._settings, len(data)).modules(data)
        fixed = fixed_modules(self._checkers, self._settings, texts, unsafe)
        data = spliced(data, texts, (it.data for it, _, _ in fixed))
        return data.decode("utf-8", "surrogateescape") if isinstance(text, str) else data

    def _lint(self, files: list[File], read: Callable[[File], bytes]) -> Findings:
        findings = Findings()
        outcomes: dict[File, list[Outcome]] = {file: [] for file in files}
        for file, each in outcomes.items():
            try:
                for text in file.modules(read(file)):
                    checker = self._checkers.for_module(text, file.settings)
                    with _collector_paused():
                        checked = checker.check(checker.source(text.data))
                        each.append(Outcome(text, checked, file.settings.link))
                    findings._count(each[-1], checker, checked)
            except InputError as error:
                raise InputError(f"{file.path}: {error}") from None
        add_link_findings(self._checkers, outcomes)
        results = Results.of(self._checkers, outcomes)
        findings += results.findings
        findings._unmoved = results.unmoved(findings.files)
        return findings


def _encoded(text: str | bytes) -> bytes:
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def lint_string(
    text: str | bytes, path: StrPath = "<string>", settings: Settings | None = None
) -> Findings:
    """The findings of one text, in order. See `Linter`."""
    return Linter(settings).lint_string(text, path)


def lint_path(path: StrPath, settings: Settings | None = None) -> Findings:
    """The findings of a file or a folder, in order. See `Linter`."""
    return Linter(settings).lint_path(path)
