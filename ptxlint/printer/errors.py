"""Why text was not formatted."""

from ptxlint.problems import InputError, Problem
from ptxlint.syntax.source import Source


class ParseError(InputError):
    """The text has a syntax error. This is the first that was found."""

    def __init__(self, source: Source, problem: Problem) -> None:
        self.problem = problem
        self.line, self.column = source.position(problem.span.start)
        super().__init__(f"line {self.line}, column {self.column}: {problem.message}")


class UnsafeResultError(InputError):
    """The result would differ from the text in more than white space."""


class NotOneStatement(Exception):
    """An entry has a syntax error. It leaves the printer as a `ParseError`."""
