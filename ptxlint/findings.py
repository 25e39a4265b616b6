"""A problem as users get it: in a file, at a line and a column."""

from typing import NamedTuple

from ptxlint.problems import Problem, Severity
from ptxlint.syntax.source import Source


class Finding(NamedTuple):
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Severity
    message: str
    help: str | None
    fix: None


def locate(problem: Problem, severity: Severity, path: str, source: Source) -> Finding:
    start, end = source.position(problem.span.start), source.position(problem.span.end)
    return Finding(path, *start, *end, problem.rule, severity, problem.message, problem.help, None)
