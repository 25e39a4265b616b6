"""The output formats. Each file here is one, with a `render(report)` that yields its text."""

import os
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ptxlint.findings import Finding

FORMATS = sorted(
    name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] not in "._"
)
# People read these, so they fold repeats, and print nothing for a clean run.
_FOR_PEOPLE = ("full", "concise", "github")


class Report:
    """`paths` are all the files that were checked, and `failures` why some could not be.

    `explanations` has the text of each rule that occurs; its first paragraph is the summary.
    """

    def __init__(
        self,
        findings: Sequence["Finding"],
        paths: Sequence[str] = (),
        failures: Sequence[tuple[str, str]] = (),
        explanations: Mapping[str, str] | None = None,
        *,
        tool: str = "ptxlint",
        color: bool = False,
    ) -> None:
        self.findings = findings
        self.paths = paths
        self.failures = failures
        self.explanations = explanations or {}
        self.tool = tool
        self.color = color
        self.warnings: list[str] = []  # What a format had to leave out.

    def render(self, output_format: str) -> Iterator[str]:
        if output_format != "json":  # That one gives both places.
            moved = {it.path for it in self.findings if it.frames}
            self.paths = [it for it in self.paths if it not in moved]
            self.findings = [it.in_source() for it in self.findings]
        if output_format in _FOR_PEOPLE:
            if not self.findings:
                return
            from ptxlint.folding import folded

            self.findings = folded(self.findings)
        yield from import_module(f"{__name__}.{output_format}").render(self)
