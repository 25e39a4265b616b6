"""Parses statements in which a macro of the C preprocessor stands for a number or an operand."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ptxlint.printer.comments import HASH_LINE
from ptxlint.problems import Problem, Span
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.trivia import blank_comments, has_open_comment

_NOTHING = "(?!)"
_NEIGHBOURHOOD = 200  # Characters around a macro in which its neighbouring tokens are looked for.
PARENTHESES = r"\((?:[^();]|\((?:[^();]|\([^();]*+\))*\))*\)"  # Nested up to three deep.


class NotOneStatement(Exception):
    """An entry has a syntax error. It leaves the printer as a `ParseError`."""


class MacroPatterns:
    """The macros of one file, as patterns. A file that is not preprocessed has none."""

    def __init__(self, parser: Parser, text: str) -> None:
        self._parser = parser
        found = re.findall(r"#[ \t]*(define|include|if)\w*[ \t]*(\w*)", text) if "#" in text else []
        self._defined = {name for directive, name in found if directive == "define" and name}
        self._includes = any(directive == "include" for directive, _ in found)
        self.are_used = bool(found)
        # Those from a header or from `-D` can only be told by their capitals.
        names = "|".join([*self._defined, r"_*[A-Z][A-Z\d_]*"])
        self.name = rf"(?<![\w$.])(?:{names})(?![\w$])" if found else _NOTHING
        call = rf"{self.name}(?:[ \t]*{PARENTHESES})"
        self._use = rf"({self.name})(?:[ \t]*{PARENTHESES})?"
        ends = rf"(?:[ \t]*;|(?=[ \t]*(?:[\r\n{{}}]|/[/*]|\Z|{call})))"
        self.statement = f"{call}?{ends}" if found else _NOTHING

    def parse(self, text: str) -> list[Node]:
        """The nodes of a statement. A macro that must be a number is the node of an integer."""
        if has_open_comment(text):
            raise NotOneStatement
        root = self._parser.tree(text).root_node
        if root.has_error and self.are_used:
            root = self._parser.tree(self._with_numbers(text)[0]).root_node
        # At the very start, the parser passes over a misplaced byte order mark.
        if root.has_error or root.start_byte:
            raise NotOneStatement
        return [node for node in root.children if not node.is_extra]

    def problems(self, source: str, statement: Span) -> Iterator[Problem]:
        """Why a statement does not parse, if it does not. The first is the best reason."""
        text = source[statement.start : statement.end]
        if problem := self._with_numbers(text)[1]:
            stop = problem.span.start
            for use in re.finditer(self._use, blank_comments(text)):
                is_there = use.start() <= stop and not text[use.end() : stop].strip()
                if (is_there or not use.start()) and (self._includes or use[1] in self._defined):
                    yield _blame(use, problem.message).shifted(statement.start)
            yield problem.shifted(statement.start)

    def hidden_braces(self, text: str) -> Iterator[Problem]:
        """The definitions that open or close a block, and so unbalance the braces of the file."""
        for found in re.finditer(rf"(?=#[ \t]*define[ \t]+(\w+)){HASH_LINE}", text):
            if found[0].count("{") != found[0].count("}"):
                yield _blame(found, "it holds an unmatched brace")

    def _with_numbers(self, text: str) -> tuple[str, Problem | None]:
        """The text with zeros for each macro that a number can replace, and what is still wrong.

        All start as numbers. Where the parser stops, the last macro before becomes a name again,
        and so do all that stand between the same tokens: a long list then takes only a few tries.
        """
        code, pattern = blank_comments(text), re.compile(self._use)
        names: set[str] = set()
        best = None
        while True:
            trial, numbers, position = list(text), [], 0
            while use := pattern.search(code, position):
                is_name = _neighbours(code, use) in names
                position = use.end(1) if is_name else use.end()
                if not is_name:
                    numbers.append(use)
                    trial[use.start() : position] = "0" * len(use[0])
            if text.startswith(".version") and numbers:
                trial[position - 1] = "."  # The only place that takes no integer.
            if not (problem := self._first_problem("".join(trial))):
                return "".join(trial), None
            if best and problem.span.start <= best.span.start:
                return text, problem if problem.span.start == best.span.start else best
            if not (suspects := [it for it in numbers if it.start() <= problem.span.start]):
                return text, problem
            best = problem
            names.add(_neighbours(code, suspects[-1]))

    def _first_problem(self, text: str) -> Problem | None:
        problems = self._parser.parse_statements(" " + text, -1)[1]
        return next((it for it in problems if it.rule != "invalid-constant"), None)


def _neighbours(code: str, use: re.Match[str]) -> str:
    """The two tokens before a macro and the one after its name, with `w` for each word."""
    before = code[max(0, use.start() - _NEIGHBOURHOOD) : use.start()]
    after = code[use.end(1) : use.end(1) + _NEIGHBOURHOOD]
    before, after = ("".join(re.sub(r"[\w$%]+", "w", it).split()) for it in (before, after))
    return f"{before[-2:]} {after[:1]}"


def _blame(use: re.Match[str], reason: str) -> Problem:
    advice = "a macro may stand for a number, an operand or whole statements"
    return Problem(Span(*use.span(1)), f"cannot format the macro `{use[1]}`: {reason} ({advice})")
