"""Turns problems, which know byte offsets, into findings."""

import re
from bisect import bisect_right
from collections.abc import Callable

from ptxlint.findings import Finding, Origin, Place, Repair, Replacement, Snippet
from ptxlint.linting.identity import Identities
from ptxlint.model.module import Module
from ptxlint.problems import Fix, Problem, Related, Severity, Span, record
from ptxlint.syntax.source import Source, decoded
from ptxlint.syntax.trivia import blank_comments

_REACH = 120  # The bytes of a long line that a snippet shows on each side of a place's start.
_LONGEST_MESSAGE = 1000
_QUOTED_LINE = re.compile(r"\bline (\d{1,9})\b")

# For a line of the checked text, the path and the line under which the user knows it.
LineMap = Callable[[int], tuple[str, int]]


class Locator:
    """`module` is the file's model, if the file is PTX."""

    def __init__(
        self, path: str, source: Source, module: Module | None = None, lines: LineMap | None = None
    ) -> None:
        self._path = path
        self._source = source
        self._lines = lines or (lambda line: (path, line))
        self._origins = _Origins(module) if module and ".loc" in source.text else None
        self._identities = Identities(source, module)

    def finding(self, problem: Problem, severity: Severity) -> Finding:
        span, message, advice, fix, related, rule = problem
        path, region = self._region(span)
        return Finding(
            path,
            *region,
            rule,
            severity,
            self._words(message, path),
            advice and self._words(advice, path),
            self._repair(fix) if fix and path == self._path else None,
            tuple(map(self._place, related)),
            self._origins.at(span.start) if self._origins else None,
            self._snippet(span),
            self._identities.code_at(span),
        )

    def _region(self, span: Span) -> tuple[str, tuple[int, int, int, int]]:
        (line, column), (end_line, end_column) = map(self._source.position, span)
        path, shown = self._lines(line)
        return path, (shown, column, shown + end_line - line, end_column)

    def _words(self, text: str, own_path: str) -> str:
        """A message may quote a line by its number."""

        def renumbered(quoted: re.Match[str]) -> str:
            path, line = self._lines(int(quoted[1]))
            return f"line {line}" if path == own_path else f"line {line} of {path}"

        return _shortened(_QUOTED_LINE.sub(renumbered, text))

    def _place(self, related: Related) -> Place:
        path, region = self._region(related.span)
        return Place(*region, self._words(related.message, path), self._snippet(related.span), path)

    def _repair(self, fix: Fix) -> Repair | None:
        edits = [(*self._region(span), decoded(text)) for span, text in fix.edits]
        if any(path != self._path for path, _, _ in edits):
            return None
        replacements = tuple(Replacement(*region, text) for _, region, text in edits)
        return Repair(_shortened(fix.title), fix.safe, replacements)

    def _snippet(self, span: Span) -> Snippet:
        text = self._source.text
        first, last = self._source.line_span(self._source.line_of(span.start))
        start = _clamped(span.start, first, last)
        opening = closing = ""
        if start - first > _REACH:
            first, opening = start - _REACH, "..."
        if last - start > _REACH:
            last, closing = start + _REACH, "..."
        end = _clamped(span.end, start, last)
        before = opening + decoded(text[first:start])
        marked = before + decoded(text[start:end])
        shown = marked + decoded(text[end:last]) + closing
        return record(Snippet, (shown, len(before), len(marked)))


def _clamped(offset: int, least: int, most: int) -> int:
    return least if offset < least else most if offset > most else offset


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_MESSAGE:
        return text
    return f"{text[: _LONGEST_MESSAGE // 2]}...{text[-_LONGEST_MESSAGE // 2 :]}"


class _Origins:
    """The `.loc` in force at each place. It holds until the next one or its function's end."""

    def __init__(self, module: Module) -> None:
        self._text = module.source.text
        self._bodies = [function.block for function in module.functions]
        self._starts = [body.start for body in self._bodies]
        self._marks: dict[int, tuple[list[int], list[re.Match[str]]]] = {}
        self._files = {
            int(directive.arguments[0].value): module.source.excerpt(directive.arguments[1].span)
            for directive in module.directives
            if directive.name.text == "file" and len(directive.arguments) > 1
        }

    def at(self, offset: int) -> Origin | None:
        index = bisect_right(self._starts, offset) - 1
        if index < 0 or offset >= self._bodies[index].end:
            return None
        starts, marks = self._marks_of(index)
        count = bisect_right(starts, offset - self._starts[index])
        if not count:
            return None
        file, line, column = map(int, marks[count - 1].groups())
        if file not in self._files or not line:
            return None
        path = self._files[file].strip('"').replace("\\\\", "\\")
        return Origin(_shortened(path), line, column)

    def _marks_of(self, index: int) -> tuple[list[int], list[re.Match[str]]]:
        # Checks pass over `.loc` lines, so the model keeps none.
        if index not in self._marks:
            body = self._bodies[index]
            code = blank_comments(self._text[body.start : body.end])
            marks = list(re.finditer(r"\.loc\s+(\d{1,10})\s+(\d{1,10})\s+(\d{1,10})\b", code))
            self._marks[index] = [mark.start() for mark in marks], marks
        return self._marks[index]
