"""Checks and fixes one file of a run."""

from bisect import bisect
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from ptxlint.cli.batch import KILLED, Batch
from ptxlint.cli.process import Sweeper
from ptxlint.cli.terminal import Progress, reason
from ptxlint.inputs.discovery import File
from ptxlint.inputs.hosts import Binary
from ptxlint.inputs.modules import ModuleText, spliced
from ptxlint.linting.checker import Checked, Checkers
from ptxlint.model.reading.top_level import Outlined
from ptxlint.problems import UNFINISHED_ANALYSIS

if TYPE_CHECKING:
    from ptxlint.findings import Finding
    from ptxlint.linting.programs import Unit


class ModuleOutcome:
    """What a run keeps of the check of one module, or of a host file. It can be pickled."""

    def __init__(self, text: ModuleText, checked: Checked) -> None:
        self.path = text.path
        self.findings = checked.findings(text)
        self.source_hint = checked.source_hint(self.findings)
        self.sources: list[str] = []  # What it was compiled from, if a baseline is to be written.
        self.unit: Unit | None = None  # If it is to be linked.
        self.asm_checked, self.asm_skipped = checked.asm_checked, checked.asm_skipped
        self.is_unread = isinstance(checked.source, Binary)
        self.gaps = checked.placed_gaps(text)
        self.unfinished = _unfinished_functions(checked)


class Outcome:
    """The same for a whole file. Each of `failures` is a path and a reason."""

    def __init__(self) -> None:
        self.modules: list[ModuleOutcome] = []
        self.failures: list[tuple[str, str]] = []
        self.fixed = 0
        self.output = b""  # A diff, or what standard input becomes.

    @property
    def findings(self) -> list["Finding"]:
        return [it for module in self.modules for it in module.findings]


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
        self._is_quiet = options["quiet"] or self._has_several  # The batch then shows progress.
        self._workers = inputs.workers
        self._sweeper = Sweeper()
        self.prints = inputs.stdin is not None and self._fixes and not options["diff"]

    def __call__(self, file: File, data: bytes) -> Outcome:
        texts = file.modules(data, self._workers.for_size(file.size))
        if self._fixes and not file.is_binary:
            return self._fix(file, data, texts)
        return self._check_all(file, texts)

    def _check_all(self, file: File, texts: list[ModuleText]) -> Outcome:
        outcome = Outcome()
        if len(texts) == 1:
            outcome.modules = [self._check(file, texts[0], is_alone=not self._has_several)]
            return outcome
        sizes = [len(it.data) for it in texts]
        with Progress(len(texts), sum(sizes), "modules", quiet=self._is_quiet) as progress:
            results = self._workers.map(
                partial(self._check_guarded, file),
                texts,
                self._workers.for_size(sum(sizes)),
                sizes,
                # The modules of the only file are shared out as whole files would be.
                if_killed=None if self._has_several else lambda: KILLED,
                on_done=lambda it: progress.advance(len(it.data)),
            )
            for text, result in zip(texts, results, strict=True):
                if isinstance(result, ModuleOutcome):
                    outcome.modules.append(result)
                else:
                    where = "" if file.is_binary else f"the module at {text.first_line}: "
                    outcome.failures.append((text.path, where + result))
        return outcome

    def _check_guarded(self, file: File, text: ModuleText) -> ModuleOutcome | str:
        """A module that cannot be checked gives the reason, and hides no other's findings."""
        self._sweeper.before(len(text.data))
        try:
            return self._check(file, text, is_alone=False)
        except Exception as error:
            return reason(error)

    def _check(self, file: File, text: ModuleText, is_alone: bool) -> ModuleOutcome:
        checker = self.checkers.for_module(text, file.settings)
        checked = checker.check(checker.source(text.data), self._outline, self._workers)
        return self._conclude(file, text, checked, is_alone)

    def _conclude(
        self, file: File, text: ModuleText, checked: Checked, is_alone: bool
    ) -> ModuleOutcome:
        outcome = ModuleOutcome(text, checked)
        if self._writes_baseline:
            outcome.sources = checked.source_files()
        if file.settings.link:
            from ptxlint.linting.programs import unit_of

            outcome.unit = unit_of(text, checked, outcome.findings)
        if checked.module and not is_alone:
            checked.module.discard()  # The next one reuses its memory.
        return outcome

    def _fix(self, file: File, data: bytes, texts: list[ModuleText]) -> Outcome:
        from ptxlint.linting.fixes import fixed_modules

        outcome, contents = Outcome(), []
        is_alone = len(texts) == 1 and not self._has_several
        for text, checked, count in fixed_modules(
            self.checkers, file.settings, texts, self._unsafe, self._outline, self._workers
        ):
            outcome.modules.append(self._conclude(file, text, checked, is_alone))
            outcome.fixed += count
            contents.append(text.data)
        new = spliced(data, texts, contents)
        if self.prints:
            outcome.output = new
        elif outcome.fixed and self._diff_folder:
            from ptxlint.project.diffs import unified_diff

            outcome.output = unified_diff(file.path, data, new, self._diff_folder)
        elif outcome.fixed:
            from ptxlint.project.writing import write_safely

            try:
                write_safely(file.path, new, was=data)
            except OSError as error:
                self._outline = None  # It is used up.
                outcome = self._check_all(file, texts)
                outcome.failures += [
                    (file.path, f"the fixes could not be written: {reason(error)}")
                ]
        return outcome
