"""A run of `ptxlint` in numbers: its last lines, and `--statistics`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ptxlint.cli.batch import Batch
from ptxlint.linting.results import Outcomes, Results
from ptxlint.messages.wording import counted, series
from ptxlint.problems import SEVERITIES
from ptxlint.report import Report

if TYPE_CHECKING:
    from ptxlint.findings import Finding


class Statistics(Report):
    """How often each rule fires, in place of the findings."""

    def render(self, output_format: str, color: bool = False) -> Iterator[str]:
        from ptxlint.report.json import array

        counts = Counter((it.rule, it.severity) for it in self.findings)
        fixable = Counter(it.rule for it in self.findings if it.fix and it.fix.safe)
        rows = [
            {"rule": rule, "severity": severity, "count": count, "fixable": fixable[rule]}
            for (rule, severity), count in sorted(counts.items(), key=lambda it: (-it[1], it[0]))
        ]
        if output_format == "json":
            yield from array(rows)
            return
        for row in rows:
            note = f"  ({row['fixable']} fixable)" if row["fixable"] else ""
            yield f"{row['count']:>6}  {row['severity']:7}  {row['rule']}{note}\n"


class Summary:
    def __init__(self, batch: Batch, outcomes: Outcomes, results: Results) -> None:
        self._options, self._results = batch.options, results
        self._files = {file: each for file, each in outcomes.items() if not each[0].is_unread}
        self._parts = [it for each in self._files.values() for it in each]
        self._modules = sum(len(each) for file, each in self._files.items() if not file.host_suffix)
        self._asm_checked = sum(it.asm_checked for it in self._parts)
        self._asm_skipped = sum(it.asm_skipped for it in self._parts)
        self._unfinished = sum(it.unfinished for it in self._parts)
        self.fixed = sum(it.fixed for it in self._parts)
        unread = [file.path for file in outcomes if file not in self._files]
        self._unread = len(batch.unread) + len(unread)
        self._failed = batch.unfound + len(batch.files) - len(outcomes)
        self._gaps = [f"{path}: not read: it is binary data" for path in unread]
        for path, line, column, why in (gap for it in self._parts for gap in it.gaps):
            self._gaps.append(f"{path}:{line}:{column}: not checked: {why}")

    def lines(self, findings: Sequence["Finding"]) -> Iterator[str]:
        if self._options["verbose"]:
            yield from self._gaps
        if self._options["quiet"]:
            return
        if self.fixed:
            verb = "Would fix" if self._options["diff"] else "Fixed"
            yield f"{verb} {counted(self.fixed, 'finding')}."
        if findings:
            yield self._found(findings)
            yield from self._advice(findings)
        elif self._files and not self.fixed:
            yield self._clean()
        if self._results.known:
            yield f"The baseline holds {counted(len(self._results.known), 'known finding')}."
        if not self._results.is_exact:
            yield (
                "The baseline is from an older ptxlint, and may hide new repeats of a known "
                "finding; write it again with --write-baseline to make it exact."
            )
        yield from self._coverage()

    def _found(self, findings: Sequence["Finding"]) -> str:
        counts = Counter(finding.severity for finding in findings)
        kinds = series((counted(counts[it], it) for it in SEVERITIES if counts[it]), "and")
        files = counted(len({finding.in_source().path for finding in findings}), "file")
        verb = "That would leave" if self._options["diff"] else "That leaves"
        return f"{verb if self.fixed else 'Found'} {kinds} in {files}."

    def _advice(self, findings: Sequence["Finding"]) -> Iterator[str]:
        safe = Counter(finding.fix.safe for finding in findings if finding.fix)
        is_fixing = self._options["fix"] or self._options["diff"]
        if safe[True] and not is_fixing:
            yield f"{safe[True]} can be fixed with --fix."
        if safe[False] and not (is_fixing and self._options["unsafe_fixes"]):
            yield f"{safe[False]} can be fixed by a guess, with --fix --unsafe-fixes."
        if is_fixing and any(file.is_binary for file in self._files):
            yield "Nothing is fixed in a binary; mend its source, and build it again."
        new = (it for it in self._parts if any(map(self._results.is_new, it.findings)))
        yield from sorted({it.source_hint for it in new if it.source_hint})

    def _clean(self) -> str:
        files = counted(len(self._files), "other file" if self._failed or self._unread else "file")
        if not (self._modules or self._asm_checked or self._asm_skipped):
            return f"No PTX was found in {files}."
        part = "what was checked of " if self._asm_skipped or self._unfinished else ""
        return f"No {'new ' if self._results.known else ''}findings in {part}{files}."

    def _coverage(self) -> Iterator[str]:
        if self._options["link"]:
            linked = sum(bool(it.unit) for it in self._parts)
            left = self._modules - linked
            others = f", and left out {left} built without -rdc=true" if left else ""
            yield f"Linked {counted(linked, 'module')}{others}."
        elif any(file.is_binary or len(each) > 1 for file, each in self._files.items()):
            yield f"Checked {counted(self._modules, 'module')}."
        if self._asm_checked or self._asm_skipped:
            skipped = f"; skipped {self._asm_skipped}" if self._asm_skipped else ""
            yield f"Checked {counted(self._asm_checked, 'asm statement')}{skipped}."
        if self._unfinished:
            yield f"An analysis gave up on {counted(self._unfinished, 'function')}."
        if self._unread or (self._failed and self._files):
            yield f"{counted(self._unread + self._failed, 'file')} could not be checked."
        if (self._gaps or self._unread) and not self._options["verbose"]:
            yield "--verbose names what was not checked, and says why."
