"""Parses function headers. Those that differ only in the function's name are parsed once.

The instantiations of a C++ template mostly have such headers, as a compiler names each parameter
after its function. In a library, parsing each of them would be a fifth of all the work.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, partial

from ptxlint.isa.symbols import Symbol
from ptxlint.model.declarations import parameter_symbols
from ptxlint.problems import Problem, Span, record
from ptxlint.syntax.nodes import Declaration, Directive, FunctionHeader, Statement, Word
from ptxlint.syntax.outline import Piece
from ptxlint.syntax.parser import Parser

_MANGLED_NAME = re.compile(r"_Z[\w$]+", re.ASCII)


class RepeatedHeader(FunctionHeader):
    """The header `original` under another name. It is parsed only if its parts are asked for.

    `move` takes a span in the original to the same tokens here.
    """

    def __init__(
        self,
        original: FunctionHeader,
        name: str,
        move: Callable[[Span], Span],
        parse: Callable[[], tuple[list[Statement], list[Problem]]],
    ) -> None:
        self.original, self.move, self._parse = original, move, parse
        linkage, kind = original.linkage, original.kind
        self.span = move(original.span)
        self.linkage = linkage and Word(linkage.text, move(linkage.span))
        self.kind = Word(kind.text, move(kind.span))
        self.name = Word(name, move(original.name.span))
        self.has_results, self.has_semicolon = original.has_results, original.has_semicolon

    @cached_property
    def _parsed(self) -> FunctionHeader:
        [header], _ = self._parse()
        assert isinstance(header, FunctionHeader)
        return header

    @cached_property
    def results(self) -> tuple[Declaration, ...]:  # type: ignore[override]
        return self.original.results and self._parsed.results

    @cached_property
    def parameters(self) -> tuple[Declaration, ...]:  # type: ignore[override]
        return self.original.parameters and self._parsed.parameters

    @cached_property
    def directives(self) -> tuple[Directive, ...]:  # type: ignore[override]
        return self.original.directives and self._parsed.directives


class HeaderReader:
    """Reads the headers of one text."""

    def __init__(self, parser: Parser, text: str) -> None:
        self._parser, self._text = parser, text
        # By its text less its name: a header, where that text starts, and where each name ends.
        self._originals: dict[str, tuple[FunctionHeader, int, list[int]]] = {}
        self._parameters: dict[FunctionHeader, list[Symbol]] = {}

    def parse(self, piece: Piece) -> tuple[list[Statement], list[Problem]]:
        text = self._text[piece.start : piece.end]
        parse = partial(self._parser.parse_statements, text, piece.start)
        if not (name := _MANGLED_NAME.search(text)):
            return parse()
        key = text.replace(name[0], "\0")
        if key in self._originals:
            original, start, ends = self._originals[key]
            growth = len(name[0]) - len(original.name.text)
            move = partial(_moved, piece.start - start, ends, growth)
            return [RepeatedHeader(original, name[0], move, parse)], []
        statements, problems = parse()
        match statements:
            case [FunctionHeader() as header] if header.name.text == name[0] and not problems:
                ends = [piece.start]
                for part in key.split("\0")[:-1]:
                    ends.append(ends[-1] + len(part) + len(name[0]))
                self._originals[key] = header, piece.start, ends[1:]
        return statements, problems

    def parameters_of(self, header: FunctionHeader) -> list[Symbol]:
        """The results, then the inputs."""
        if header not in self._parameters:
            self._parameters[header] = self._read_parameters(header)
        return self._parameters[header]

    def _read_parameters(self, header: FunctionHeader) -> list[Symbol]:
        if not isinstance(header, RepeatedHeader):
            return parameter_symbols(header)
        symbols = []
        for _, facts, span, size in self.parameters_of(header.original):
            span = header.move(span)
            symbols.append(record(Symbol, (self._text[span.start : span.end], facts, span, size)))
        return symbols


def _moved(distance: int, name_ends: list[int], growth: int, span: Span) -> Span:
    """Each name before an offset pushes it on by `growth`."""
    start, end = span
    start += distance + growth * bisect_right(name_ends, start)
    end += distance + growth * bisect_right(name_ends, end)
    return record(Span, (start, end))
