"""Says why a file cannot be formatted."""

import re
from collections.abc import Iterator

from ptxlint.printer.macros import MacroPatterns
from ptxlint.problems import Problem, Span
from ptxlint.syntax.outline import Outline
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import has_open_comment


def first_problem(parser: Parser, source: Source, bad: Span) -> Problem:
    """The syntax error in the linter's words, or the macro or the `#if` that is its cause.

    `bad` is the first statement that does not parse. It is empty if only the braces are wrong.
    """
    problem = next(_problems(parser, source, bad), Problem(bad, "invalid syntax"))
    opened = len(re.findall(r"#[ \t]*if", source.text[: bad.end or None]))
    closed = len(re.findall(r"#[ \t]*endif", source.text[: bad.start]))
    if opened > closed and "macro" not in problem.message:
        advice = "; ptxfmt reads all branches of an `#if`, one after the other"
        return problem._replace(message=problem.message + advice)
    return problem


def _problems(parser: Parser, source: Source, bad: Span) -> Iterator[Problem]:
    macros = MacroPatterns(parser, source.text)
    outline = Outline(source)
    if macros.are_used and not has_open_comment(source.text[bad.start : bad.end]):
        yield from macros.problems(source.text, bad)
        yield from macros.hidden_braces(source.text)
    yield from outline.problems
    # The outline knows no macros, but is better at finding where a broken statement ends.
    for kind, start, end in outline.root.pieces():
        if bad.start < end and start < bad.end and not kind.endswith("run"):
            yield from macros.problems(source.text, Span(start, end))
    yield from macros.problems(source.text, bad)
