"""Turns problems, which know byte offsets, into findings."""

import re
from bisect import bisect_right
from functools import cache
from string import ascii_letters, digits
from textwrap import shorten

from ptxlint.findings import Finding, Origin, Place, Repair, Replacement, Snippet
from ptxlint.inputs.hosts import READERS
from ptxlint.inputs.modules import ModuleText
from ptxlint.messages.demangling import readable
from ptxlint.model.module import Module
from ptxlint.model.origins import Origins, SourceFrame
from ptxlint.problems import CALLED_FROM, Fix, Problem, Related, Severity, Span, record
from ptxlint.syntax.source import Source, decoded
from ptxlint.syntax.trivia import blank_comments

_REACH = 120  # The bytes of a long line that a snippet shows on each side of a place's start.
_LONGEST_MESSAGE = 1000
_LONGEST_CODE = 400
_NAME_CHARACTERS = ascii_letters + digits + "_"
_IN_CUDA = {"`bar.sync`": "`__syncthreads()`", "`bar.warp.sync`": "`__syncwarp()`"}
_ITEM_OF_RUN = re.compile(
    r"[\w$%]+:(?!:)|\.loc(?:\s+\d+){3}(?:\s*,[^,;]*,\s*inlined_at(?:\s+\d+){3})?|[^\s;][^;]*;"
)
_LONGEST_STATEMENT = 20_000  # More than anyone keeps. A long one may have many findings.


class Locator:
    """`module` is the text's model, if it is PTX."""

    def __init__(self, source: Source, text: ModuleText, module: Module | None = None) -> None:
        self._source, self._binary = source, text.binary
        self._origins = module.once(Origins) if module and module.once(Origins).paths else None
        self._functions = module.functions if module and module.is_compiled else []
        self._lines = lines = text.lines
        self._words = cache(lambda words, path: _shortened(lines.renumbered(words, path)))
        self._readable = cache(readable)
        self._outline = module and module.outline
        self._pieces: dict[tuple[int, int], tuple[str, list[tuple[int, int]]]] = {}

    def finding(self, problem: Problem, severity: Severity) -> Finding:
        span, message, advice, fix, related, rule, calls = problem
        path, region = self._region(span)
        origins = self._origins
        frames = origins.frames_of(problem) if origins else []
        # An error is about the PTX itself, whatever that was compiled from.
        is_moved = bool(frames) and severity != "error"
        related += () if is_moved else tuple(Related(it, CALLED_FROM) for it in calls)
        statement = self._statement_at(span)
        finding = Finding(
            path,
            *region,
            rule,
            severity,
            self._words(message, path),
            advice and self._words(advice, path),
            self._repair(fix) if fix else None,
            tuple(self._place(it, origins if is_moved else None) for it in related),
            _origin(origins, problem, frames) if origins else None,
            _snippet(self._source, span),
            _without_layout(statement),
            self._function_at(span),
            binary=self._binary,
        )
        if not is_moved:
            return finding
        lines = [file.code[slice(*file.source.line_span(line))] for file, line, _ in frames]
        instruction = "" if statement.startswith(".") else readable(decoded(statement))
        advice = finding.help
        if advice and frames[0].file.suffix not in READERS:  # It is C++.
            advice = re.sub(r"`[\w.]+`", lambda it: _IN_CUDA.get(it[0], it[0]), advice)
        return finding._replace(
            help=advice,
            frames=tuple(map(_source_place, frames)),
            source_code=" <- ".join(map(_without_layout, lines)),
            instruction=shorten(instruction, _REACH, placeholder=" ..."),
        )

    def _region(self, span: Span) -> tuple[str, tuple[int, int, int, int]]:
        (line, column), (end_line, end_column) = map(self._source.position, span)
        path, shown = self._lines[line]
        return path, (shown, column, shown + end_line - line, end_column)

    def _place(self, related: Related, origins: Origins | None) -> Place:
        span, message, calls = related
        path, region = self._region(span)
        frames = tuple(map(_source_place, origins.frames(span, calls))) if origins else ()
        words = self._words(message, path)
        return Place(*region, words, _snippet(self._source, span), path, frames)

    def _function_at(self, span: Span) -> str:
        functions = self._functions
        count = bisect_right(functions, span.start, key=lambda it: it.span.start)
        is_inside = count and span.start < functions[count - 1].span.end
        return self._readable(functions[count - 1].name) if is_inside else ""

    def _repair(self, fix: Fix) -> Repair | None:
        """A binary cannot be edited, and the file that a marker of cpp's names has other text."""
        if self._binary or self._lines.has_markers:
            return None
        edits = (Replacement(*self._region(span)[1], decoded(text)) for span, text in fix.edits)
        return Repair(_shortened(fix.title), fix.safe, tuple(edits))

    def _statement_at(self, place: Span) -> str:
        """The statement, or a host file's line, with spaces for its comments, for baselines.

        A place inside a comment, such as a suppression, stands for itself.
        """
        text = self._source.text
        piece = self._outline and self._outline.piece_at(place.start)
        kind, start, end = piece or ("", *self._source.line_span(self._source.line_of(place.start)))
        if (start, end) not in self._pieces:
            code = blank_comments(text[start:end])
            items = [it.span() for it in _ITEM_OF_RUN.finditer(code)] if kind == "run" else []
            self._pieces[start, end] = code, items or [(0, len(code))]
        (code, items), at = self._pieces[start, end], place.start - start
        first, last = items[bisect_right(items, at, key=lambda it: it[0]) - 1]
        is_code = code[at : at + 1] in ("", text[place.start : place.start + 1])
        statement = code[first : min(last, first + _LONGEST_STATEMENT)] if is_code else ""
        return statement.strip(" \t\r\n") or text[place.start : place.end]


def _origin(origins: Origins, problem: Problem, frames: list[SourceFrame]) -> Origin | None:
    """A finding's place in the source. With no frame of the user's, in the kernel's own file."""
    if frames:
        return Origin(frames[0].file.path, *frames[0][1:])
    chain = origins.chain(problem.span, problem.calls)
    loc = next((it for it in chain if it.file == chain[-1].file), None)
    return loc and Origin(_shortened(origins.paths[loc.file]), loc.line, loc.column)


def _source_place(frame: SourceFrame) -> Place:
    """A `.loc` has no end, so this runs from the word at its column to the end of the line."""
    file, line, column = frame
    start, end = file.source.line_span(line)
    code = file.code[start:end].rstrip()
    at = len(code) - len(code.lstrip())
    if at < column <= len(code):
        at = len(code[: column - 1].rstrip(_NAME_CHARACTERS))
    span = Span(start + at, start + len(code))
    (_, first), (_, last) = map(file.source.position, span)
    return Place(line, first, line, last, CALLED_FROM, _snippet(file.source, span), file.path)


def _without_layout(text: str) -> str:
    # As bytes, so that only ASCII counts as white space.
    return b"".join(text.encode("latin-1").split())[:_LONGEST_CODE].decode("utf-8", "replace")


def _snippet(source: Source, span: Span) -> Snippet:
    text = source.text
    first, last = source.line_span(source.line_of(span.start))
    start = min(max(span.start, first), last)
    opening = closing = ""
    if start - first > _REACH:
        first, opening = start - _REACH, "..."
    if last - start > _REACH:
        last, closing = start + _REACH, "..."
    end = min(max(span.end, start), last)
    before = opening + decoded(text[first:start])
    marked = before + decoded(text[start:end])
    shown = marked + decoded(text[end:last]) + closing
    return record(Snippet, (shown, len(before), len(marked)))


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_MESSAGE:
        return text
    return f"{text[: _LONGEST_MESSAGE // 2]}...{text[-_LONGEST_MESSAGE // 2 :]}"
