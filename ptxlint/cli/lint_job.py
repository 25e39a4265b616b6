"""Checks and fixes one file of a run."""

from bisect import bisect
from collections.abc import Mapping
from typing import Any

from ptxlint.cli.batch import Batch
from ptxlint.cli.terminal import reason
from ptxlint.inputs.discovery import File
from ptxlint.linting.checker import Checked, Checker, Checkers
from ptxlint.linting.host_text import Binary
from ptxlint.model.reader import Outlined
from ptxlint.problems import UNFINISHED_ANALYSIS


class Outcome:
    def __init__(self, path: str, checked: Checked) -> None:
        self.findings = checked.findings(path)
        self.source_hint = checked.source_hint(self.findings)
        self.sources: list[str] = []  # What it was compiled from, if a baseline is to be written.
        self.asm_checked, self.asm_skipped = checked.asm_checked, checked.asm_skipped
        self.is_binary = isinstance(checked.source, Binary)
        self.gaps = [(*checked.source.position(it.span.start), it.message) for it in checked.gaps]
        self.unfinished = _unfinished_functions(checked)
        self.fixed = 0
        self.output = b""  # A diff, or what standard input becomes.
        self.failure: str | None = None


def _unfinished_functions(checked: Checked) -> int:
    """Each counts once, however many analyses gave up on it. So does an asm statement."""
    places = {it.span.start for it in checked.gaps if it.rule == UNFINISHED_ANALYSIS}
    if module := checked.module:
        places = {bisect(module.functions, at, key=lambda it: it.span.start) for at in places}
    return len(places)


class Job:
    """What is done with each file, perhaps in another process.

    `outline` is that of the only file, if it is already on its way.
    """

    def __init__(self, options: Mapping[str, Any], inputs: Batch, outline: Outlined | None) -> None:
        self.checkers = Checkers()
        self._outline = outline
        self._diff_folder = inputs.diff_folder() if options["diff"] else None
        self._fixes: bool = options["fix"] or options["diff"]
        self._unsafe: bool = options["unsafe_fixes"]
        self._writes_baseline = bool(options["write_baseline"])
        self._has_several = len(inputs.files) > 1
        self._workers = inputs.workers
        self.prints = inputs.stdin is not None and self._fixes and not options["diff"]

    def __call__(self, file: File, data: bytes) -> Outcome:
        checker = self.checkers.for_file(file.path, file.settings)
        checked = checker.check(checker.source(data), self._outline, self._workers)
        if self._fixes and (checked.problems or self.prints):
            outcome = self._fix(file.path, data, checker, checked)
        else:
            outcome = Outcome(file.path, checked)
        outcome.sources = checked.source_files() if self._writes_baseline else []
        if checked.module and self._has_several:
            checked.module.discard()  # The next file reuses its memory.
        return outcome

    def _fix(self, path: str, data: bytes, checker: Checker, before: Checked) -> Outcome:
        from ptxlint.linting.fixes import fix, fixed_bytes
        from ptxlint.project.diffs import unified_diff
        from ptxlint.project.writing import write_safely

        after, count = fix(checker, before, self._unsafe)
        new = fixed_bytes(data, before, after) if count else data
        outcome = Outcome(path, after)
        outcome.fixed = count
        if self._diff_folder:
            outcome.output = unified_diff(path, data, new, self._diff_folder)
        elif self.prints:
            outcome.output = new
        elif count:
            try:
                write_safely(path, new, was=data)
            except OSError as error:
                outcome = Outcome(path, before)
                outcome.failure = f"the fixes could not be written: {reason(error)}"
        return outcome
