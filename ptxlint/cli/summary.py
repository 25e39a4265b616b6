"""The last lines of a run of `ptxlint`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ptxlint.problems import SEVERITIES
from ptxlint.wording import counted

if TYPE_CHECKING:
    from ptxlint.findings import Finding


class Summary:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self.files = self.ptx_files = 0
        self.asm_checked = self.asm_skipped = 0
        self.fixed = self.in_baseline = 0
        self.is_baseline_exact = True

    def lines(self, findings: Sequence["Finding"], *, has_failed: bool) -> Iterator[str]:
        if self.fixed:
            verb = "Would fix" if self._options["diff"] else "Fixed"
            yield f"{verb} {counted(self.fixed, 'finding')}."
        if findings:
            yield self._found(findings)
            yield from self._fixable(findings)
        elif self.files and not self.fixed:
            yield self._clean(has_failed)
        if self.in_baseline:
            yield f"The baseline holds {counted(self.in_baseline, 'known finding')}."
        if not self.is_baseline_exact:
            yield (
                "The baseline is from an older ptxlint, and may hide new repeats of a known "
                "finding; write it again with --write-baseline to make it exact."
            )
        if self.asm_checked or self.asm_skipped:
            checked = counted(self.asm_checked, "asm statement")
            skipped = f"; skipped {self.asm_skipped} whose text is not known before compiling"
            yield f"Checked {checked}{skipped if self.asm_skipped else ''}."

    def _found(self, findings: Sequence["Finding"]) -> str:
        counts = Counter(finding.severity for finding in findings)
        *others, last = [counted(counts[it], it) for it in SEVERITIES if counts[it]]
        kinds = f"{', '.join(others)} and {last}" if others else last
        files = counted(len({finding.path for finding in findings}), "file")
        if self.fixed:
            return (
                f"That {'would leave' if self._options['diff'] else 'leaves'} {kinds} in {files}."
            )
        return f"Found {kinds} in {files}."

    def _fixable(self, findings: Sequence["Finding"]) -> Iterator[str]:
        safe = Counter(finding.fix.safe for finding in findings if finding.fix)
        is_fixing = self._options["fix"] or self._options["diff"]
        if safe[True] and not is_fixing:
            yield f"{safe[True]} can be fixed with --fix."
        if safe[False] and not (is_fixing and self._options["unsafe_fixes"]):
            yield f"{safe[False]} can be fixed by a guess, with --fix --unsafe-fixes."

    def _clean(self, has_failed: bool) -> str:
        files = counted(self.files, "other file" if has_failed else "file")
        if not (self.ptx_files or self.asm_checked or self.asm_skipped):
            return f"No PTX was found in {files}."
        return f"No {'new ' if self.in_baseline else ''}findings in {files}."
