"""The findings of a whole run: those of its modules, less the baselines'."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from ptxlint.inputs.discovery import File
from ptxlint.inputs.hosts import Binary
from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import Checked, Checkers
from ptxlint.problems import UNFINISHED_ANALYSIS

if TYPE_CHECKING:
    from ptxlint.findings import Finding
    from ptxlint.linting.baseline import Baseline


class Outcome:
    """What a run keeps of the check of one module, or of a host file. It can be pickled."""

    def __init__(self, text: ModuleText, checked: Checked, links: bool, fixed: int = 0) -> None:
        module, lines = checked.module, text.lines
        self.path, self.fixed = text.path, fixed
        self.findings = checked.findings(text)
        self.source_hint = checked.source_hint(self.findings)
        self.sources: list[str] = []  # What it was compiled from, if a baseline is to be written.
        self.asm_checked, self.asm_skipped = checked.asm_checked, checked.asm_skipped
        self.is_unread = isinstance(checked.source, Binary)
        places = ((*checked.source.position(it.span.start), it.message) for it in checked.gaps)
        self.gaps = [(*lines[line], column, message) for line, column, message in places]
        # A function counts once, however many analyses gave up on it. So does an asm statement.
        starts = {it.span.start for it in checked.gaps if it.rule == UNFINISHED_ANALYSIS}
        if module:
            starts = {bisect(module.functions, at, key=lambda it: it.span.start) for at in starts}
        self.unfinished = len(starts)
        # Linking keeps the text, as the model is far larger. nvlink sees only code built for it.
        self.unit = None
        if links and module and (not text.entry or text.entry.is_relocatable):
            from ptxlint.checks.legality.linking import Interface

            self.unit = text, Interface(module, lines)


Outcomes = Mapping[File, Sequence[Outcome]]


def findings_in(outcomes: Iterable[Outcome]) -> list["Finding"]:
    return [finding for it in outcomes for finding in it.findings]


class Results:
    """A run's findings, with the copies from templates, unrolling and targets counted as one."""

    def __init__(self) -> None:
        self._copies: dict[object, list[Finding]] = {}
        self.known: set[object] = set()  # The keys of those that a baseline holds.
        self._excused: Counter[object] = Counter()  # How often each compiled entry has served.
        self.is_exact = True  # No baseline may hide a new repeat of a known finding.

    @classmethod
    def of(cls, checkers: Checkers, outcomes: Outcomes) -> Self:
        results = cls()
        for file, each in outcomes.items():
            results.add(file.path, findings_in(each), checkers.baseline(file.settings))
        return results

    def add(self, path: str, findings: Sequence["Finding"], baseline: "Baseline | None") -> None:
        """Take in the findings of one file."""
        if baseline and findings:
            self.is_exact &= baseline.is_exact(path)
            self.known.update(it.copy_key for it in baseline.known(path, findings))
        for finding in findings:
            key = finding.copy_key
            if baseline and finding.frames and key not in self._copies:
                entry = baseline, finding.frames[-1].path, finding.rule, finding.source_code
                self._excused[entry] += 1
                if self._excused[entry] <= baseline.compiled_count(finding):
                    self.known.add(key)
            self._copies.setdefault(key, []).append(finding)

    def is_new(self, finding: "Finding") -> bool:
        return finding.copy_key not in self.known

    @property
    def findings(self) -> list["Finding"]:
        """Those that no baseline holds. The first copy stands for the others."""
        return [
            copies[0]._replace(copies=len(copies)) if copies[1:] else copies[0]
            for key, copies in self._copies.items()
            if key not in self.known
        ]

    def unmoved(self, paths: Iterable[str]) -> list[str]:
        """Without the modules that did not pass, though their findings are shown in the source."""
        new = (copies for key, copies in self._copies.items() if key not in self.known)
        moved = {it.path for copies in new for it in copies if it.frames}
        return [it for it in paths if it not in moved]
