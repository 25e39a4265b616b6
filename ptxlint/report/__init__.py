"""The output formats. Each file here is one, with a `render(report)` that yields its text."""

import os
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from ptxlint.project.git import RepositoryPaths

if TYPE_CHECKING:
    from ptxlint.findings import Finding

FORMATS = sorted(
    name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] not in "._"
)
# People read these, so they fold repeats, and print nothing for a clean run.
_FOR_PEOPLE = ("full", "concise", "github")
_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "frame": "1;34", "strong": "1"}


class Report:
    """`paths` are the files that were checked, and `failures` why some could not be.

    `explain` gives the text of a rule, whose first paragraph is the summary.
    """

    def __init__(
        self,
        findings: Sequence["Finding"],
        paths: Sequence[str] = (),
        failures: Sequence[tuple[str, str]] = (),
        explain: Callable[[str], str] = str,
        tool: str = "ptxlint",
    ) -> None:
        self.findings, self.paths, self.failures = findings, paths, failures
        self.explain, self.tool = explain, tool
        self.in_repository = RepositoryPaths()
        self._color = False
        self.warnings: list[str] = []  # What a format had to leave out.

    def render(self, output_format: str, color: bool = False) -> Iterator[str]:
        self._color = color
        if output_format != "json":  # That one gives both places.
            self.findings = [it.in_source() for it in self.findings]
        if output_format in _FOR_PEOPLE:
            if not self.findings:
                return
            from ptxlint.folding import folded

            self.findings = folded(self.findings)
        yield from import_module(f"{__name__}.{output_format}").render(self)

    def style(self, role: str, text: str) -> str:
        return f"\x1b[{_STYLES[role]}m{text}\x1b[0m" if self._color else text

    def fingerprinted(self) -> Iterator[tuple["Finding", str]]:
        """Each finding with a digest of its own, which stays when the lines around it move."""
        from hashlib import sha256

        seen: dict[tuple[str, str, str], int] = {}
        for finding in self.findings:
            key = self.in_repository[finding.path], finding.rule, finding.code
            count = seen[key] = seen.get(key, 0) + 1
            yield finding, sha256(ascii((*key, count)).encode()).hexdigest()[:32]
