"""Formatting, as an edit that leaves alone the lines before and after those that change."""

from itertools import takewhile
from operator import eq

from lsprotocol.types import TextEdit

from ptxlint.formatting import format_lines, format_string
from ptxlint.problems import Span
from ptxlint.server.document import Document


def layout_edits(document: Document, span: Span | None) -> list[TextEdit] | None:
    """Format the lines that a span is on, or all. Raises `InputError`."""
    profile = document.profile()
    if profile.checker.suffix or profile.is_excluded:
        return None
    data = document.buffer.data
    width, keeps = profile.settings.line_length, profile.settings.keep_lines
    if span is None:
        formatted = format_string(data.decode(), line_length=width, keep_lines=keeps)
    else:
        # A selection of whole lines ends at the start of the next.
        ends = span.start, max(span.start, span.end - 1)
        first, last = (data.count(b"\n", 0, offset) + 1 for offset in ends)
        formatted = format_lines(data.decode(), first, last, line_length=width, keep_lines=keeps)
    old, new = bytes(data).splitlines(keepends=True), formatted.encode().splitlines(keepends=True)
    if old == new:
        return []
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    changed = Span(*map(document.buffer.line_start, (head, len(old) - tail)))
    return [
        TextEdit(document.buffer.range(changed), b"".join(new[head : len(new) - tail]).decode())
    ]


def _common_start(one: list[bytes], other: list[bytes]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
