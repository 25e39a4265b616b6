"""Parses the pieces of one file, and each declaration or directive only once."""

from ptxlint.model.headers import HeaderReader
from ptxlint.problems import Problem
from ptxlint.syntax.nodes import Statement
from ptxlint.syntax.outline import Piece
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.source import Source


class PieceReader:
    """A piece is a node of the outline: a header, a directive, a label or another statement."""

    def __init__(self, parser: Parser, source: Source) -> None:
        self._parser = parser
        self.text = source.text
        self._seen: dict[str, tuple[int, list[Statement]]] = {}
        self._parsed: dict[Piece, tuple[list[Statement], list[Problem]]] = {}
        self._headers = HeaderReader(parser, source.text)
        self.parameters_of = self._headers.parameters_of

    def text_of(self, piece: Piece) -> str:
        return self.text[piece.start : piece.end]

    def parse(self, piece: Piece) -> tuple[list[Statement], list[Problem]]:
        if piece not in self._parsed:
            self._parsed[piece] = (
                self._headers.parse(piece)
                if piece.kind == "header"
                else self._parser.parse_statements(self.text_of(piece), piece.start)
            )
        return self._parsed[piece]

    def parse_shared(self, piece: Piece) -> tuple[list[Statement], list[Problem], int]:
        """Like `parse`, but the statements may be those of an equal piece.

        The number is how far this piece stands from that one.
        """
        text = self.text[piece.start : piece.end]
        if seen := self._seen.get(text):
            return seen[1], [], piece.start - seen[0]
        statements, problems = self._parser.parse_statements(text, piece.start)
        if not problems and piece.kind != "header" and text[0] == ".":
            self._seen[text] = piece.start, statements
        return statements, problems, 0
