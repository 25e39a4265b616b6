"""The findings of a whole run: one for each fault in the source, less those of the baselines."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ptxlint.findings import Finding
    from ptxlint.linting.baseline import Baseline


class Results:
    """A run's findings, with the copies from templates, unrolling and targets counted as one."""

    def __init__(self) -> None:
        self._copies: dict[object, list[Finding]] = {}
        self._known: set[object] = set()
        self._excused: Counter[object] = Counter()  # How often each compiled entry has served.
        self.is_exact = True  # No baseline may hide a new repeat of a known finding.

    def add(
        self, path: str, findings: Sequence["Finding"], baseline: "Baseline | None" = None
    ) -> None:
        """Take in the findings of one text."""
        if baseline and findings:
            self.is_exact &= baseline.is_exact(path)
            self._known.update(it.copy_key for it in baseline.known(path, findings))
        for finding in findings:
            key = finding.copy_key
            if baseline and finding.frames and key not in self._copies:
                entry = baseline, finding.frames[-1].path, finding.rule, finding.source_code
                self._excused[entry] += 1
                if self._excused[entry] <= baseline.compiled_count(finding):
                    self._known.add(key)
            self._copies.setdefault(key, []).append(finding)

    def is_new(self, finding: "Finding") -> bool:
        return finding.copy_key not in self._known

    @property
    def known(self) -> int:
        return len(self._known)

    @property
    def findings(self) -> list["Finding"]:
        """Those that no baseline holds. The first copy stands for the others."""
        return [
            copies[0]._replace(copies=len(copies)) if copies[1:] else copies[0]
            for key, copies in self._copies.items()
            if key not in self._known
        ]
