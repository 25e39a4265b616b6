"""Applies fixes on trial: each is kept only if checking again shows that it did what it should."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from tree_sitter import Tree

from ptxlint.inputs.modules import Line, ModuleText
from ptxlint.linting.checker import Checked, Checker, Checkers
from ptxlint.problems import SKIPPED_ASM, Edit, Problem
from ptxlint.project.settings import Settings
from ptxlint.project.workers import Workers
from ptxlint.syntax.source import Source

MOST_TRIALS = 40  # Each checks the whole file again.
_SYNTAX_RULES = ("syntax-error", "missing-semicolon")


def fix(checker: Checker, checked: Checked, unsafe: bool) -> tuple[Checked, int]:
    """The result for the fixed text, and the number of fixes that it took.

    Fixes are tried in batches. If one does harm, the others are tried again without it.
    """

    def offers() -> list[Problem]:
        return [it for it in checked.problems if it.fix and (it.fix.safe or unsafe)]

    count, seen = 0, {hash(checked.source.data)}
    batches = [offers()]
    for _ in range(MOST_TRIALS):
        if not (batches := [batch for batch in batches if batch]):
            refused = set(offers())  # The report must not advertise them again.
            left = (it._replace(fix=None) if it in refused else it for it in checked.problems)
            checked.problems = list(left)
            break
        batch = batches.pop()
        trial = _Trial(checker, checked, batch)
        text = hash(trial.after.source.data)
        if suspects := dict.fromkeys(trial.taken, True) if text in seen else trial.suspects():
            if len(trial.taken) > 1:  # One that is only suspected gets a trial of its own.
                batches += [[it] for it, is_sure in suspects.items() if not is_sure]
            batches.append([it for it in batch if it not in suspects])
        else:
            seen.add(text)
            checked, count = trial.after, count + len(trial.taken)
            batches = [offers()]
    return checked, count


def fixed_modules(
    checkers: Checkers,
    settings: Settings,
    texts: list[ModuleText],
    unsafe: bool,
    outline: Iterable[Tree] = (),
    workers: Workers | None = None,
) -> Iterator[tuple[ModuleText, Checked, int]]:
    """Each module of a file as `fix` leaves it, with what that returns."""
    added_lines = 0
    for text in texts:
        checker, data = checkers.for_module(text, settings), text.data
        before = checker.check(checker.source(data), outline, workers)
        after, count = fix(checker, before, unsafe)
        first_line = Line(text.first_line.path, text.first_line.number + added_lines)
        if count:  # `Source` leaves a NUL off the end.
            data = after.source.data + data[len(before.source.data) :]
            added_lines += data.count(b"\n") - text.data.count(b"\n")
        yield text._replace(data=data, first_line=first_line), after, count


class _Trial:
    """Applies those fixes of a batch that do not touch one another. The rest wait their turn."""

    def __init__(self, checker: Checker, before: Checked, batch: list[Problem]) -> None:
        self._before = before
        self._edits: list[Edit] = []  # In order.
        self.taken = list(self._take(batch))
        source = before.source
        newline = "\r\n" if source.data.startswith(b"\r\n", source.line_span(1).end) else "\n"
        parts, growth, done = [], [], 0
        for (start, end), text in self._edits:
            new = text.replace("\r\n", "\n").replace("\n", newline).encode("latin-1")
            parts += [source.data[done:start], new]
            growth.append(len(new) - (end - start))
            done = end
        self._shifts = [0, *accumulate(growth)]
        for function in before.module.functions if before.module else ():
            function.forget()  # Or each trial would add a model, as the collector is off.
        self.after = checker.check(Source(b"".join([*parts, source.data[done:]])))

    def _take(self, batch: list[Problem]) -> Iterator[Problem]:
        accepted: set[tuple[Edit, ...]] = set()  # One fix may mend several findings.
        for problem in batch:
            assert problem.fix is not None
            edits = problem.fix.edits
            if edits not in accepted and not any(map(self._touches, edits)):
                accepted.add(edits)
                for edit in edits:
                    self._edits.insert(bisect_left(self._edits, edit), edit)
            if edits in accepted:
                yield problem

    def _touches(self, edit: Edit) -> bool:
        index, (start, end) = bisect_left(self._edits, edit), edit.span
        neighbours = self._edits[max(index - 1, 0) : index + 1]
        return any(it.span.start <= end and start <= it.span.end for it in neighbours)

    def _moved(self, problem: Problem) -> int:
        """Where the start of an old finding is in the new text."""
        start = problem.span.start
        return start + self._shifts[bisect_right(self._edits, start, key=lambda it: it.span.end)]

    def suspects(self) -> dict[Problem, bool]:
        """For each finding that should not be there, the nearest fix that is answerable for it.

        The value says whether the two share a line, which leaves little doubt.
        """
        before, after = self._before, self.after
        left = {*before.problems, *before.gaps}.difference(self.taken)
        expected = {(it.rule, self._moved(it)) for it in left}
        answerable: dict[str, list[Problem]] = {}
        suspects, line_of = {}, after.source.line_of
        for new in (*after.problems, *after.gaps):
            if (new.rule, new.span.start) in expected:
                continue
            if new.rule not in answerable:
                answerable[new.rule] = [it for it in self.taken if self._must_not_add(it, new)]
            fixed, at = answerable[new.rule], new.span.start
            index = bisect_left(fixed, at, key=self._moved)
            if neighbours := fixed[max(index - 1, 0) : index + 1]:
                nearest = min(neighbours, key=lambda it: abs(self._moved(it) - at))
                suspects[nearest] = line_of(self._moved(nearest)) == line_of(at)
        return suspects

    def _must_not_add(self, fixed: Problem, new: Problem) -> bool:
        """Whether a new finding is one that the fix of `fixed` must not add.

        Mending an error may uncover others, but only a fix of the syntax may uncover syntax errors.
        """
        rules = self.after.rules
        if new.rule == fixed.rule:
            return True
        if new.rule in _SYNTAX_RULES or new.rule == SKIPPED_ASM:
            return fixed.rule not in _SYNTAX_RULES
        is_error = new.rule in rules and rules[new.rule].severity == "error"
        return is_error and rules[fixed.rule].severity != "error"
