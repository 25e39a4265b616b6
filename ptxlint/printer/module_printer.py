"""Lays out a whole file, in either layout."""

import re
from functools import partial
from itertools import accumulate
from operator import attrgetter

from ptxlint.printer.comments import SPACE, with_comments_aligned
from ptxlint.printer.entries import (
    DATA,
    HEADER,
    LABEL,
    OPEN,
    STATEMENT,
    Entry,
    Memo,
    cut,
    line_ends_for,
)
from ptxlint.printer.macros import MacroPatterns, NotOneStatement
from ptxlint.printer.masking import emptied, mask, refilled
from ptxlint.printer.page import Page
from ptxlint.printer.splicing import keep_switched_off
from ptxlint.printer.statement_printer import StatementPrinter
from ptxlint.problems import InputError, Problem, Span
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.source import MAX_NESTING, Source, too_deep

_BOM = "\xef\xbb\xbf"


class ParseError(InputError):
    """The text has a syntax error. This is the first that was found."""

    def __init__(self, source: Source, problem: Problem) -> None:
        self.problem = problem
        self.line, self.column = source.position(problem.span.start)
        super().__init__(f"line {self.line}, column {self.column}: {problem.message}")


class ModulePrinter:
    """Lays out one source. Both `masked` and the result have ones for digits; see `masking`."""

    def __init__(self, source: Source, line_length: int, keep_lines: bool) -> None:
        self._source = source
        self._keep_lines = keep_lines
        self._parser = Parser()
        self.masked = mask(source.data)
        self._bom = _BOM if self.masked.startswith(_BOM) else ""
        code = emptied(self.masked.removeprefix(self._bom), self._parser)
        macros = MacroPatterns(self._parser, code)
        self._statements = StatementPrinter(macros, line_length)
        self._data = Memo[int, Memo[str, str]](lambda at: Memo(partial(self._data_line, at)))
        self._entries = cut(code, macros, joins_data=not keep_lines)

    def lay_out(self) -> str:
        if not self._entries:
            return self._bom
        try:
            draft = with_comments_aligned(self._lines(), by_paragraph=self._keep_lines)
        except NotOneStatement:
            from ptxlint.printer.diagnosis import first_problem

            problem = first_problem(self._parser, self._source, self._first_bad_statement())
            raise ParseError(self._source, problem) from None
        text, draft = self.masked, self._bom + draft
        if "\r" in text and 2 * text.count("\r\n") > text.count("\n"):
            draft = draft.replace("\n", "\r\n")
        return keep_switched_off(text, refilled(draft, text))

    def _lines(self) -> str:
        kinds = "".join(map(attrgetter("kind"), self._entries))
        depths = [0, *accumulate(1 if it == OPEN else -1 for it in re.findall("[{}]", kinds))]
        if max(depths) > MAX_NESTING:
            raise too_deep()
        if min(depths) or depths[-1]:
            raise NotOneStatement
        if self._keep_lines:
            from ptxlint.printer.kept_lines import kept_lines

            return kept_lines(self._entries, self._statement)
        return Page(self._statement, kinds).text(self._entries)

    def _statement(self, entry: Entry, indent: int | None) -> str:
        text = entry.text.replace("\r\n", "\n")
        if entry.kind in (STATEMENT, HEADER, LABEL):
            return self._statements.lay_out(text, indent)
        if entry.kind == DATA:
            return "".join(map(self._data[indent or 0].__getitem__, text[2:].split(".b")))
        return " " * (indent or 0) + text

    def _data_line(self, indent: int, rest: str) -> str:
        """`rest` is what follows a `.b`, up to the next."""
        text = rest.rstrip(SPACE)
        after = rest[len(text) :]
        return self._statements.lay_out(f".b{text}", indent) + (after and line_ends_for(after))

    def _first_bad_statement(self) -> Span:
        for entry in dict.fromkeys(self._entries):
            try:
                self._statement(entry, None)
            except NotOneStatement:
                before = self._entries[: self._entries.index(entry) + 1]
                end = len(self._bom) + sum(len(it.space + it.text) for it in before)
                return Span(end - len(entry.text), end)
        return Span(0, 0)
