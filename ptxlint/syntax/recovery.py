"""Finds the statements in a piece that does not parse, and what is wrong with each."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

import tree_sitter

from ptxlint.messages.suggestions import missing_semicolon
from ptxlint.problems import Problem, Span
from ptxlint.syntax.expectations import ParseStop, explain
from ptxlint.syntax.nodes import FunctionHeader, Statement
from ptxlint.syntax.statements import StatementParser
from ptxlint.syntax.trivia import blank_comments

_STATEMENT_START = re.compile(
    r"""@ | [\w$%]+\s*:(?!:) | [a-z]\w*(\.\w | \s*(;|$) | [ \t]+[\w$%(\[{])
      | \.(reg|param|local|shared|const|global|tex|visible|extern|weak|common|entry|func|pragma
          |loc|file|section|alias|version|target|address_size)\b""",
    re.VERBOSE | re.MULTILINE,
)
# In the middle of a line, a bare word is more likely an operand that lacks its comma.
_SURE_START = re.compile(r"[@.]|\w+\.\w|(ret|exit)\s*;")
_INSTRUCTION_START = re.compile(r"@[^@]|\w+\.\w")
_NUMBERED = re.compile(r"(%[a-z]+|[ +](?!0))([0-9]+)")
_LINE_BREAK = re.compile(r"(?<=[\w$)\]}\";:>.])[ \t\r]*\n\s*")
_HEADER = re.compile(r"(\.\w+\s*)?\.(entry|func|callprototype)\b")
_DOTTED_WORD = re.compile(r"\.\w+")
_STEP = re.compile(r"process version:\d+, version_count:\d+, state:(\d+), row:(\d+), col:(\d+)")
# An unfinished statement is followed for this many lines, so that the cost stays linear.
_MOST_LINES = 8
_MOST_STOPS = 128  # That are remembered: an editor brings new mistakes for as long as it runs.
_SPACE = " \t\r\n\f\v"


class Recovery:
    def __init__(self, parser: StatementParser) -> None:
        self._parser = parser
        self._first_stop = lru_cache(_MOST_STOPS)(partial(_first_stop, parser))
        self._statements: list[Statement] = []
        self._problems: list[Problem] = []

    def read(self, text: str, base: int) -> tuple[list[Statement], list[Problem]]:
        """Take each line that starts like a statement on its own, joining those that go on."""
        self._statements, self._problems = [], []
        code = blank_comments(text)
        start, lines = 0, 0
        for end in _boundaries(code):
            lines += 1
            may_go_on = end < len(code) and lines < _MOST_LINES
            if self._take(code[start:end].rstrip(_SPACE), base + start, may_go_on):
                start, lines = end, 0
        return self._statements, self._problems

    def _take(self, code: str, base: int, may_go_on: bool) -> bool:
        """Record what `code` holds, unless it is only the start of a statement."""
        if self._accept_repaired(code, base):
            return True
        stop = self._stop_in(code)
        if (word := _DOTTED_WORD.match(code)) and stop.offset < word.end():
            # The lexer took `.regs` for `.reg` and a name.
            stop = self._stop_in(".")
        if stop.offset >= len(code) and may_go_on:
            return False
        before, after = code[: stop.offset].rstrip(_SPACE), code[stop.offset :]
        starts_next = _SURE_START.match(after) and _STATEMENT_START.match(after)
        is_apart = len(before) < stop.offset
        if starts_next and is_apart and self._accept_unterminated(before, base):
            self._accept_repaired(after, base + stop.offset)
        else:
            self._problems.append(explain(code, base, stop, self._parses))
        return True

    def _parses(self, code: str) -> bool:
        return not self._parser.tree(code).root_node.has_error

    def _stop_in(self, code: str) -> ParseStop:
        """Where the parser fails. Statements that differ only in their digits share one answer."""
        alike = _NUMBERED.sub(lambda found: found[1] + "1" * len(found[2]), code)
        return self._first_stop(alike)

    def _accept_repaired(self, code: str, base: int) -> bool:
        # A parse that fails costs several times one that does not.
        may_parse = ";" in code or not _INSTRUCTION_START.match(code)
        return (may_parse and self._accept(code, base)) or self._accept_unterminated(code, base)

    def _accept(self, code: str, base: int) -> bool:
        if parsed := self._parser.parse_strictly(code, base):
            self._statements += parsed[0]
            self._problems += parsed[1]
        return parsed is not None

    def _accept_unterminated(self, code: str, base: int) -> bool:
        if code.endswith(";") or not self._accept(code + ";", base):
            return False
        end = base + len(code)
        last = self._statements[-1]
        if isinstance(last, FunctionHeader):
            last.span = Span(last.span.start, end)
        else:
            self._statements[-1] = last._replace(span=Span(last.span.start, end))
        self._problems.append(missing_semicolon(end))
        return True


def _boundaries(code: str) -> Iterator[int]:
    # In a header, a parameter on a line of its own starts like a declaration.
    end_of_header = (code.rfind(")") + 1 or len(code)) if _HEADER.match(code) else 0
    for gap in _LINE_BREAK.finditer(code):
        if gap.end() > end_of_header and _STATEMENT_START.match(code, gap.end()):
            yield gap.end()
    yield len(code)


def _first_stop(parser: StatementParser, code: str) -> ParseStop:
    """Where the parser first has no move, and what it could have taken there.

    A tree's ERROR nodes show how the parser recovered, not where it failed; its log shows that.
    """
    step, failed = "", False

    def log(_kind: tree_sitter.LogType, message: str) -> None:
        nonlocal step, failed
        if not failed and message.startswith("process"):
            step = message
        failed = failed or message.startswith(("detect_error", "skip_unrecognized"))

    tree_sitter.Parser(parser.language, logger=log).parse(code.encode("latin-1"))
    place = _STEP.match(step)
    assert place is not None
    state, row, column = map(int, place.groups())
    offset = sum(len(line) + 1 for line in code.split("\n")[:row]) + column
    lookahead = parser.language.lookahead_iterator(state)
    expected = frozenset(lookahead.names() if lookahead else ())
    return ParseStop(len(code) - len(code[offset:].lstrip(_SPACE)), expected)
