"""Formatting, as an edit that leaves alone the lines before and after those that change."""

from itertools import takewhile
from operator import eq

from lsprotocol.types import DocumentFormattingParams, DocumentRangeFormattingParams, TextEdit

from ptxlint.formatting import format_lines, format_string
from ptxlint.problems import Span
from ptxlint.server.document import Document


def layout_edits(
    document: Document, params: DocumentFormattingParams | DocumentRangeFormattingParams
) -> list[TextEdit] | None:
    """Format the lines that a range is on, or all. Raises `InputError`."""
    checker, _, is_excluded = document.profile()
    if checker.suffix or is_excluded:
        return None
    buffer, data = document.buffer, bytes(document.buffer.data)
    width, keeps = checker.settings.line_length, checker.settings.keep_lines
    if isinstance(params, DocumentRangeFormattingParams):
        start, end = buffer.span(params.range)
        # A selection of whole lines ends at the start of the next.
        first, last = (data.count(b"\n", 0, it) + 1 for it in (start, max(start, end - 1)))
        formatted = format_lines(data.decode(), first, last, line_length=width, keep_lines=keeps)
    else:
        formatted = format_string(data.decode(), line_length=width, keep_lines=keeps)
    old, new = data.splitlines(keepends=True), formatted.encode().splitlines(keepends=True)
    if old == new:
        return []
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    changed = Span(buffer.line_start(head), buffer.line_start(len(old) - tail))
    return [TextEdit(buffer.range(changed), b"".join(new[head : len(new) - tail]).decode())]


def _common_start(one: list[bytes], other: list[bytes]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
