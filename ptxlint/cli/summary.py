"""The last lines of a run of `ptxlint`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ptxlint.inputs.discovery import File
from ptxlint.messages.wording import counted
from ptxlint.problems import SEVERITIES

if TYPE_CHECKING:
    from ptxlint.cli.lint_job import Outcome
    from ptxlint.findings import Finding


class Summary:
    def __init__(self, options: Mapping[str, Any], unread: int) -> None:
        self._options = options
        self._files = self._modules = 0
        self._has_bundles = False  # Some file is a binary, or has several modules.
        self.linked = 0
        self._asm_checked = self._asm_skipped = 0
        self._unread, self._unfinished = unread, 0  # Files, and functions.
        self._gaps: list[str] = []
        self.failed = self.fixed = self.in_baseline = 0
        self.is_baseline_exact = True
        self.hints: set[str] = set()

    def add(self, file: File, outcome: "Outcome") -> None:
        modules = outcome.modules
        if any(it.is_unread for it in modules):
            self._unread += 1
            self._gaps.append(f"{file.path}: not read: it is binary data")
            return
        self._files += bool(modules)
        self._modules += 0 if file.host_suffix else len(modules)
        self._has_bundles |= file.is_binary or len(modules) > 1
        self.fixed += outcome.fixed
        if file.is_binary and (self._options["fix"] or self._options["diff"]):
            self.hints.add("Nothing is fixed in a binary; mend its source, and build it again.")
        for it in modules:
            self._asm_checked += it.asm_checked
            self._asm_skipped += it.asm_skipped
            self._unfinished += it.unfinished
            for path, line, column, why in it.gaps:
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
            yield from self._fixable(findings)
            yield from sorted(self.hints)
        elif self._files and not self.fixed:
            yield self._clean()
        if self.in_baseline:
            yield f"The baseline holds {counted(self.in_baseline, 'known finding')}."
        if not self.is_baseline_exact:
            yield (
                "The baseline is from an older ptxlint, and may hide new repeats of a known "
                "finding; write it again with --write-baseline to make it exact."
            )
        yield from self._coverage()

    def _coverage(self) -> Iterator[str]:
        if self._options["link"]:
            left = self._modules - self.linked
            others = f", and left out {left} built without -rdc=true" if left else ""
            yield f"Linked {counted(self.linked, 'module')}{others}."
        elif self._has_bundles:
            yield f"Checked {counted(self._modules, 'module')}."
        if self._asm_checked or self._asm_skipped:
            skipped = f"; skipped {self._asm_skipped}" if self._asm_skipped else ""
            yield f"Checked {counted(self._asm_checked, 'asm statement')}{skipped}."
        if self._unfinished:
            yield f"An analysis gave up on {counted(self._unfinished, 'function')}."
        if self._unread or (self.failed and self._files):
            yield f"{counted(self._unread + self.failed, 'file')} could not be checked."
        if (self._gaps or self._unread) and not self._options["verbose"]:
            yield "--verbose names what was not checked, and says why."

    def _found(self, findings: Sequence["Finding"]) -> str:
        counts = Counter(finding.severity for finding in findings)
        *others, last = [counted(counts[it], it) for it in SEVERITIES if counts[it]]
        kinds = f"{', '.join(others)} and {last}" if others else last
        files = counted(len({finding.in_source().path for finding in findings}), "file")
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

    def _clean(self) -> str:
        files = counted(self._files, "other file" if self.failed or self._unread else "file")
        if not (self._modules or self._asm_checked or self._asm_skipped):
            return f"No PTX was found in {files}."
        part = "what was checked of " if self._asm_skipped or self._unfinished else ""
        return f"No {'new ' if self.in_baseline else ''}findings in {part}{files}."
