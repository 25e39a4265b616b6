"""A run of `ptxlint` over files: check them, report, and choose the exit status."""

import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ptxlint.cli.batch import Batch
from ptxlint.cli.lint_options import flags
from ptxlint.cli.process import CLEAN, FAILED, FINDINGS
from ptxlint.cli.summary import Summary
from ptxlint.cli.terminal import say, write_code, write_report
from ptxlint.inputs.discovery import PTX_SUFFIXES, File
from ptxlint.inputs.hosts import CUDA_SUFFIXES, HOST_SUFFIXES
from ptxlint.inputs.modules import is_one_module
from ptxlint.linting.results import Results
from ptxlint.messages.wording import counted
from ptxlint.problems import InputError
from ptxlint.report import Report
from ptxlint.syntax.source import Source

if TYPE_CHECKING:
    from tree_sitter import Tree

    from ptxlint.cli.lint_job import Outcome
    from ptxlint.findings import Finding

_SEARCH_SPEEDUP = 50  # Most host files only get a byte search.


class LintRun:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._inputs = Batch(options, flags(options), PTX_SUFFIXES + HOST_SUFFIXES, binaries=True)
        outline = _start_outline(self._inputs)
        from ptxlint.cli.lint_job import Job  # Imported while another core parses.

        self._job = Job(options, self._inputs, outline)
        self._paths: dict[str, None] = {}  # Those of the checked files and modules, in order.
        self._summary = Summary(options, len(self._inputs.unread))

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
        for line in self._summary.lines(findings):
            say(line)
        if inputs.failures:
            return FAILED
        is_dirty = findings or (options["diff"] and self._summary.fixed)
        return FINDINGS if is_dirty and not options["exit_zero"] else CLEAN

    def _check(self) -> list[tuple[File, "Outcome"]]:
        inputs, summary = self._inputs, self._summary
        results = inputs.map(self._job, _weight)
        summary.failed = len(inputs.failures)  # A file whose fixes fail below was still checked.
        for file, outcome in results:
            summary.add(file, outcome)
            inputs.failures += outcome.failures
            self._paths.update(dict.fromkeys(it.path for it in outcome.modules))
            if outcome.output:
                write_code(outcome.output)
        if self._job.prints and inputs.stdin and not results:
            write_code(inputs.stdin)  # An editor replaces its buffer with whatever we print.
        if self._options["link"]:
            self._link(results)
        return results

    def _link(self, results: list[tuple[File, "Outcome"]]) -> None:
        from ptxlint.linting.programs import add_link_findings

        units = [
            (it.unit, file.settings) for file, each in results for it in each.modules if it.unit
        ]
        add_link_findings(self._job.checkers, units, is_whole=not self._inputs.failures)
        self._summary.linked = len(units)

    def _new_findings(self) -> list["Finding"]:
        baselines = {}
        if paths := {it.settings.baseline for it in self._inputs.files if it.settings.baseline}:
            from ptxlint.linting.baseline import Baseline

            baselines = {path: Baseline(path) for path in sorted(paths)}
        results, outcomes = Results(), self._check()
        for file, outcome in outcomes:
            results.add(file.path, outcome.findings, baselines.get(file.settings.baseline or ""))
        summary = self._summary
        summary.in_baseline, summary.is_baseline_exact = results.known, results.is_exact
        for module in (it for _, outcome in outcomes for it in outcome.modules):
            if module.source_hint and any(map(results.is_new, module.findings)):
                summary.hints.add(module.source_hint)
        return results.findings

    def _write_baseline(self, path: str) -> int:
        from ptxlint.linting.baseline import Baseline

        baseline = Baseline(path, missing_ok=True)
        outcomes = self._check()
        checked = {file.path: outcome.findings for file, outcome in outcomes}
        self._inputs.show_failures()
        if checked or not self._inputs.failures:
            modules = (it for _, outcome in outcomes for it in outcome.modules)
            count = baseline.write(checked, {it for module in modules for it in module.sources})
            if not self._options["quiet"]:
                say(f"Wrote {counted(count, 'finding')} to {path}.")
        return FAILED if self._inputs.failures else CLEAN

    def _report(self, findings: list["Finding"]) -> None:
        options, inputs = self._options, self._inputs
        report = Report(findings, list(self._paths), inputs.failures, self._explanations(findings))
        if options["statistics"]:
            from ptxlint.cli.statistics import Statistics

            report = Statistics(findings)
        stream = sys.stderr if self._job.prints else sys.stdout
        write_report(report, options["output_format"] or "full", options["output_file"], stream)

    def _explanations(self, findings: list["Finding"]) -> dict[str, str]:
        if not findings:
            return {}
        from ptxlint.checks.reference import explanation

        find = self._job.checkers.registry.find
        return {name: explanation(find(name)) for name in {it.rule for it in findings}}


def _start_outline(inputs: Batch) -> "Iterable[Tree] | None":
    """Set other cores to parse the only file, if it is large PTX."""
    if len(inputs.files) != 1 or inputs.files[0].host_suffix or inputs.files[0].is_binary:
        return None
    cores = inputs.workers.for_size(inputs.files[0].size)
    if cores < 2:
        return None
    from ptxlint.syntax.stretches import StretchedOutline

    try:
        data = Source(inputs.only_content()).data
        return StretchedOutline(data, cores) if is_one_module(data) else None
    except (OSError, InputError):
        return None  # The run reports it, as for any file.


def _weight(file: File) -> int:
    suffix = file.host_suffix
    return file.size if suffix is None or suffix in CUDA_SUFFIXES else file.size // _SEARCH_SPEEDUP
