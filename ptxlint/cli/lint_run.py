"""A run of `ptxlint` over files: check and fix them, report, and choose the exit status."""

import sys
from collections.abc import Iterable
from functools import partial

from tree_sitter import Tree

from ptxlint.cli.batch import Batch, Done, HeldFile
from ptxlint.cli.summary import Statistics, Summary
from ptxlint.cli.terminal import reason, say, write_report
from ptxlint.inputs.discovery import File
from ptxlint.inputs.modules import ModuleText, spliced
from ptxlint.linting.checker import Checked, Checkers
from ptxlint.linting.results import Outcome, Outcomes, Results, findings_in
from ptxlint.messages.wording import counted
from ptxlint.project.settings import Settings
from ptxlint.report import Report


class LintRun:
    """`outline` is that of the only file, if it is already on its way."""

    def __init__(self, batch: Batch, outline: Iterable[Tree]) -> None:
        self._batch, self._options, self._outline = batch, batch.options, outline
        self._checkers = Checkers()
        self._whole_size = sum(file.size for file in batch.files)
        is_piped = batch.stdin is not None and not batch.options["diff"]
        self._prints = is_piped and batch.options["fix"]  # The fixed text.

    def run(self) -> int:
        batch, options = self._batch, self._options
        # Wrong settings stop the run before any file is changed.
        for settings in dict.fromkeys(file.settings for file in batch.files):
            self._checkers.for_file("", settings)
            if not options["write_baseline"]:
                self._checkers.baseline(settings)
        if options["write_baseline"]:
            return self._write_baseline(options["write_baseline"])
        outcomes = self._check_all()
        results = Results.of(self._checkers, outcomes)
        findings = results.findings
        if not options["diff"] or options["output_file"]:
            paths = results.unmoved(it.path for each in outcomes.values() for it in each)
            kind = Statistics if options["statistics"] else Report
            report = kind(findings, paths, batch.failures, self._explanation)
            write_report(report, options, sys.stderr if self._prints else sys.stdout)
        batch.show_failures()
        summary = Summary(batch, outcomes, results)
        for line in summary.lines(findings):
            say(line)
        is_dirty = bool(findings or (options["diff"] and summary.fixed))
        return batch.status(is_dirty and not options["exit_zero"])

    def _write_baseline(self, path: str) -> int:
        from ptxlint.linting.baseline import Baseline

        baseline, outcomes = Baseline(path, missing_ok=True), self._check_all()
        self._batch.show_failures()
        if outcomes or not self._batch.failures:
            checked = {file.path: findings_in(each) for file, each in outcomes.items()}
            sources = {path for each in outcomes.values() for it in each for path in it.sources}
            count = counted(baseline.write(checked, sources), "finding")
            self._batch.remark(f"Wrote {count} to {path}.")
        return self._batch.status(has_findings=False)

    def _explanation(self, rule: str) -> str:
        from ptxlint.checks.reference import explanation

        return explanation(self._checkers.registry.find(rule))

    def _check_all(self) -> Outcomes:
        fixes = self._options["fix"] or self._options["diff"]
        outcomes = self._batch.map(self._fix if fixes else self._check, self._prints)
        if self._options["link"]:
            from ptxlint.linting.programs import add_link_findings

            add_link_findings(self._checkers, outcomes, is_whole=not self._batch.failures)
        return outcomes

    def _check(self, file: File) -> Done[Outcome]:
        return self._batch.map_modules(partial(self._check_module, file.settings), file)

    def _check_module(self, settings: Settings, text: ModuleText) -> Outcome:
        checker = self._checkers.for_module(text, settings)
        checked = checker.check(checker.source(text.data), self._outline, self._batch.workers)
        return self._conclude(settings, text, checked)

    def _conclude(
        self, settings: Settings, text: ModuleText, checked: Checked, fixed: int = 0
    ) -> Outcome:
        outcome = Outcome(text, checked, settings.link, fixed)
        if self._options["write_baseline"]:
            outcome.sources = checked.source_files()
        if checked.module and len(text.data) != self._whole_size:
            checked.module.discard()  # The next one reuses its memory.
        return outcome

    def _fix(self, file: File) -> Done[Outcome]:
        from ptxlint.linting.fixes import fixed_modules

        if file.is_binary:
            return self._check(file)
        data, unsafe = file.read(), self._options["unsafe_fixes"]
        texts, outcomes, contents = file.modules(data), [], []
        for text, checked, count in fixed_modules(
            self._checkers, file.settings, texts, unsafe, self._outline, self._batch.workers
        ):
            outcomes.append(self._conclude(file.settings, text, checked, count))
            contents.append(text.data)
        try:
            return Done(outcomes, self._batch.save(file, data, spliced(data, texts, contents)))
        except OSError as error:
            self._outline = ()  # It is used up.
            done = self._check(HeldFile(file.path, file.settings, data))
            done.failures.append((file.path, f"the fixes could not be written: {reason(error)}"))
            return done
