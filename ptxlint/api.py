"""Linting a string or a file."""

from ptxlint.checks.registry import Registry
from ptxlint.engine import Engine
from ptxlint.findings import Finding
from ptxlint.locating import Locator
from ptxlint.model.module import Build
from ptxlint.model.reader import read_module
from ptxlint.model.shapes import Session
from ptxlint.syntax.source import Source


class Linter:
    def __init__(self) -> None:
        self._session = Session()
        self._engine = Engine(Registry().all())

    def lint_string(self, text: str | bytes, path: str = "<string>") -> list[Finding]:
        source = Source(text.encode() if isinstance(text, str) else text)
        problems = self._engine.check(read_module(self._session, source, Build(("_optix_*",))))
        return [
            Locator(path, source).finding(it, self._engine.rules[it.rule].severity)
            for it in problems
        ]


def lint_string(text: str | bytes, path: str = "<string>") -> list[Finding]:
    return Linter().lint_string(text, path)
