"""Linting and fixing from Python."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import AnyStr

from ptxlint.findings import Finding
from ptxlint.inputs.discovery import PTX_SUFFIXES, Discovery
from ptxlint.inputs.files import read_file
from ptxlint.inputs.hosts import HOST_SUFFIXES
from ptxlint.linting.baseline import Baselines
from ptxlint.linting.checker import Checkers
from ptxlint.linting.fixes import fix, fixed_bytes
from ptxlint.problems import InputError
from ptxlint.project.finder import SettingsFinder
from ptxlint.project.settings import Settings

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


class Linter:
    """Keeps its tables between calls, so use one for many files, and one for each thread.

    Without `settings`, a string gets the defaults and a file gets the settings nearest to it.
    Methods raise `InputError` for input that is not text or is past a limit, and `SettingsError`.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._finder = SettingsFinder(fixed=settings)
        self._checkers = Checkers()
        self._baselines = Baselines()

    def lint_string(self, text: str | bytes, path: StrPath = "<string>") -> list[Finding]:
        """`path` names the text in its findings, and its suffix tells the language."""
        return self._lint(_encoded(text), os.fspath(path), self._settings)

    def lint_path(self, path: StrPath) -> list[Finding]:
        """A file, or all that the command would find in a folder. Raises `OSError` too."""
        discovery = Discovery(self._finder, PTX_SUFFIXES + HOST_SUFFIXES)
        files = discovery.search([os.fspath(path)])
        if discovery.errors:
            raise discovery.errors[0][1]
        findings = []
        for file in files:
            try:
                findings += self._lint(read_file(file.path), file.path, file.settings)
            except InputError as error:
                raise InputError(f"{file.path}: {error}") from None
        return findings

    @_collector_paused()
    def fix_string(
        self, text: AnyStr, path: StrPath = "<string>", *, unsafe: bool = False
    ) -> AnyStr:
        """The text as `--fix` leaves it, or with `unsafe` as `--unsafe-fixes` does."""
        checker = self._checkers.for_file(os.fspath(path), self._settings)
        data = _encoded(text)
        before = checker.check(checker.source(data))
        after, count = fix(checker, before, unsafe)
        data = fixed_bytes(data, before, after) if count else data
        return data.decode("utf-8", "surrogateescape") if isinstance(text, str) else data

    @_collector_paused()
    def _lint(self, data: bytes, path: str, settings: Settings) -> list[Finding]:
        checker = self._checkers.for_file(path, settings)
        findings = checker.check(checker.source(data)).findings(path)
        if settings.baseline:
            return self._baselines[settings.baseline].new(path, findings)
        return findings


def _encoded(text: str | bytes) -> bytes:
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def lint_string(
    text: str | bytes, path: StrPath = "<string>", settings: Settings | None = None
) -> list[Finding]:
    """The findings of one text, in order. See `Linter`."""
    return Linter(settings).lint_string(text, path)


def lint_path(path: StrPath, settings: Settings | None = None) -> list[Finding]:
    """The findings of a file or a folder, in order. See `Linter`."""
    return Linter(settings).lint_path(path)
