"""Finds the launch of a kernel: in a comment above it or above its source, or in the settings."""

import re
from bisect import bisect_left
from contextlib import suppress
from fnmatch import fnmatchcase

from ptxlint.messages.demangling import demangled
from ptxlint.model.launches import Launch, read_launch_comment
from ptxlint.model.module import Function
from ptxlint.model.origins import Origins, function_spans
from ptxlint.problems import Span

_COMMENT = re.compile(r"(?://|#)[ \t]*ptxlint:[ \t]*launch\b([^\r\n]*)")


def launch_comments(function: Function) -> list[tuple[Span, str]]:
    """The launch comments that stand above a function, each with its table as written."""
    text, spans = function.module.source.text, function.module.once(function_spans)
    before = bisect_left(spans, function.span)
    found = _COMMENT.finditer(text, spans[before - 1].end if before else 0, function.span.start)
    return [(Span(*it.span()), it[1]) for it in found]


def launches_in_source(function: Function) -> list[str]:
    """The tables of the launch comments above the source of a compiled function."""
    return [
        found[1]
        for file, line, _ in function.module.once(Origins).head(function.span)
        if "ptxlint:" in file.source.text
        for comment in file.comments_above(line)
        if (found := _COMMENT.match(file.source.text, *comment))
    ]


def launch_of(function: Function) -> Launch:
    """What the user says of a kernel's launch. The nearest comment wins, then the first setting."""
    tables = [*launches_in_source(function), *(table for _, table in launch_comments(function))]
    for table in reversed(tables):
        with suppress(ValueError):  # A rule reports it.
            return read_launch_comment(table)
    launches, names = function.module.build.launches, [function.name]
    if launches and (it := demangled(function.name)):
        names += it.name + it.parameters, it.name, it.plain, it.plain.rpartition("::")[2]
    fitting = (it for it in launches if any(fnmatchcase(name, it.kernel) for name in names))
    return next(fitting, Launch())
