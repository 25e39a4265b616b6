"""A run of `ptxlint` over files: check, fix, report, and choose the exit status."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ptxlint.cli.inputs import Inputs
from ptxlint.cli.lint_options import flags
from ptxlint.cli.process import CLEAN, FAILED, FINDINGS
from ptxlint.cli.summary import Summary
from ptxlint.cli.terminal import reason, say, write_code, write_report
from ptxlint.inline import CUDA_SUFFIXES, HOST_SUFFIXES
from ptxlint.linting.checker import Checked, Checker, Checkers, host_suffix
from ptxlint.project.discovery import PTX_SUFFIXES, File
from ptxlint.report import Report
from ptxlint.wording import counted

if TYPE_CHECKING:
    from ptxlint.findings import Finding

_SEARCH_SPEEDUP = 50  # Most host files only get a byte search.


class _Outcome:
    def __init__(self, path: str, checked: Checked) -> None:
        self.findings = checked.findings(path)
        self.asm_checked, self.asm_skipped = checked.asm_checked, checked.asm_skipped
        self.fixed = 0
        self.output = b""  # A diff, or what standard input becomes.
        self.failure: str | None = None


class _Job:
    """What is done with each file, perhaps in another process."""

    def __init__(self, options: Mapping[str, Any], inputs: Inputs) -> None:
        self.checkers = Checkers()
        self._diffs: bool = options["diff"]
        self._fixes: bool = options["fix"] or self._diffs
        self._unsafe: bool = options["unsafe_fixes"]
        self._has_several = len(inputs.files) > 1
        # Several files keep the workers busy by themselves.
        self._jobs: int | None = 1 if self._has_several else options["jobs"]
        self.prints = inputs.stdin is not None and self._fixes and not self._diffs

    def __call__(self, file: File, data: bytes) -> _Outcome:
        checker = self.checkers.for_file(file.path, file.settings)
        checked = checker.check(checker.source(data), jobs=self._jobs)
        if self._fixes and (checked.problems or self.prints):
            outcome = self._fix(file.path, data, checker, checked)
        else:
            outcome = _Outcome(file.path, checked)
        if checked.module and self._has_several:
            checked.module.discard()  # The next file reuses its memory.
        return outcome

    def _fix(self, path: str, data: bytes, checker: Checker, before: Checked) -> _Outcome:
        from ptxlint.linting.fixes import fix, fixed_bytes
        from ptxlint.system.diffs import unified_diff
        from ptxlint.system.writing import write_safely

        after, count = fix(checker, before, self._unsafe)
        new = fixed_bytes(data, before, after)
        outcome = _Outcome(path, after)
        outcome.fixed = count
        if self._diffs:
            outcome.output = unified_diff(path, data, new)
        elif self.prints:
            outcome.output = new
        elif count:
            try:
                write_safely(path, new)
            except OSError as error:
                outcome = _Outcome(path, before)
                outcome.failure = f"the fixes could not be written: {reason(error)}"
        return outcome


class LintRun:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._inputs = Inputs(options, flags(options), PTX_SUFFIXES + HOST_SUFFIXES)
        self._job = _Job(options, self._inputs)
        self._summary = Summary(options)

    def run(self) -> int:
        inputs, options = self._inputs, self._options
        # Wrong settings stop the run before any file is changed.
        for settings in dict.fromkeys(file.settings for file in inputs.files):
            self._job.checkers.for_file("", settings)
        if options["write_baseline"]:
            return self._write_baseline(options["write_baseline"])
        findings = self._new_findings()
        if not options["diff"] or options["output_file"]:
            self._report(findings)
        inputs.show_failures()
        if not options["quiet"]:
            for line in self._summary.lines(findings, has_failed=bool(inputs.failures)):
                say(line)
        if inputs.failures:
            return FAILED
        is_dirty = findings or (options["diff"] and self._summary.fixed)
        return FINDINGS if is_dirty and not options["exit_zero"] else CLEAN

    def _check(self) -> list[tuple[File, _Outcome]]:
        inputs, summary = self._inputs, self._summary
        results = inputs.map(self._job, _weight)
        for file, outcome in results:
            summary.files += 1
            summary.ptx_files += host_suffix(file.path) is None
            summary.asm_checked += outcome.asm_checked
            summary.asm_skipped += outcome.asm_skipped
            summary.fixed += outcome.fixed
            if outcome.failure:
                inputs.failures.append((file.path, outcome.failure))
            if outcome.output:
                write_code(outcome.output)
        if self._job.prints and inputs.stdin and not results:
            write_code(inputs.stdin)  # An editor replaces its buffer with whatever we print.
        return results

    def _new_findings(self) -> list["Finding"]:
        baselines = {}
        if paths := {it.settings.baseline for it in self._inputs.files if it.settings.baseline}:
            from ptxlint.linting.baseline import Baseline

            baselines = {path: Baseline(path) for path in sorted(paths)}
        findings: list[Finding] = []
        for file, outcome in self._check():
            new = outcome.findings
            if new and file.settings.baseline:
                new = baselines[file.settings.baseline].new(file.path, new)
            self._summary.in_baseline += len(outcome.findings) - len(new)
            findings += new
        return findings

    def _write_baseline(self, path: str) -> int:
        from ptxlint.linting.baseline import Baseline

        baseline = Baseline(path, missing_ok=True)
        checked = {file.path: outcome.findings for file, outcome in self._check()}
        self._inputs.show_failures()
        if checked:
            baseline.write(checked)
            if not self._options["quiet"]:
                say(f"Wrote {counted(sum(map(len, checked.values())), 'finding')} to {path}.")
        return FAILED if self._inputs.failures else CLEAN

    def _report(self, findings: list["Finding"]) -> None:
        options, inputs = self._options, self._inputs
        paths = [file.path for file in inputs.files]
        report = Report(findings, paths, inputs.failures, self._explanations(findings))
        if options["statistics"]:
            from ptxlint.cli.statistics import Statistics

            report = Statistics(findings)
        stream = sys.stderr if self._job.prints else sys.stdout
        write_report(report, options["output_format"] or "full", options["output_file"], stream)

    def _explanations(self, findings: list["Finding"]) -> dict[str, str]:
        if not findings:
            return {}
        from ptxlint.reference import explanation

        find = self._job.checkers.registry.find
        return {name: explanation(find(name)) for name in {it.rule for it in findings}}


def _weight(file: File) -> int:
    suffix = host_suffix(file.path)
    return file.size if suffix is None or suffix in CUDA_SUFFIXES else file.size // _SEARCH_SPEEDUP
