"""Lays out statements. Those that differ only in names and numbers are parsed once."""

import re
from itertools import compress
from typing import NamedTuple

from ptxlint.printer.document import HOLE, INDENT, FilledText, Phrase, one_line, wrapped
from ptxlint.printer.entries import Memo
from ptxlint.printer.macros import MacroPatterns, NotOneStatement
from ptxlint.printer.style import DOTTED_NAME, DocumentBuilder

# A name or a number; an opcode counts as one name together with its modifiers.
_WORD = re.compile(r"([\w$%](?<![\w$%.:].)[\w$%]*+(?:\.[a-z][\w$]*+(?:::\w++)*)*)", re.ASCII)
_KINDS = re.compile(
    r"(?!(?:WARP_SZ|function_name|inlined_at)\Z)(?:"
    r"([a-zA-Z][\w$]*+|[_$%][\w$]++)|(0|[1-9]\d*|0[xX][\da-fA-F]+)|(0[fF][\da-fA-F]{8})"
    r"|((?:[a-z]|%\w)\w*+\..+))"
)
_STAND_INS = ("_name", "0x0", "0f00000000", DOTTED_NAME)  # One for each group of `_KINDS`.
# Comments, strings and initializers make a statement unlike any other.
_UNIQUE = ("/", "#", '"', "=", "@@")
_DATA = re.compile(r"\.b(11?)\b(\s+[1-9]\d*+(?:,\s*+[1-9]\d*+)*\Z)?", re.ASCII)


class _Shape(NamedTuple):
    """The layout of a statement, with holes for its names and numbers."""

    statement: Phrase
    template: str  # Its flat text, for the `%` operator.
    is_hole: list[bool]  # For each word; a keyword stands for itself.


class StatementPrinter:
    def __init__(self, macros: MacroPatterns, line_length: int) -> None:
        self._macros = macros
        self._line_length = line_length
        self._stand_ins = Memo(_stand_in)
        self._shapes = Memo(self._shape)

    def lay_out(self, text: str, indent: int | None) -> str:
        """Masked text as lines at `indent`, or if that is `None` as the `flat` of its document."""
        statement, flat, words = self._read(text)
        if indent is None:
            return flat
        if line := one_line(flat, indent, self._line_length):
            return line
        return wrapped(
            statement.filled(iter(words)) if words else statement, indent, self._line_length
        )

    def _read(self, text: str) -> tuple[Phrase, str, tuple[str, ...]]:
        """A statement's document, its flat text, and the words for the document's holes."""
        data = _DATA.match(text)
        if not (data or any(map(text.__contains__, _UNIQUE))):
            cut = _WORD.split(text)
            written = cut[1::2]
            cut[1::2] = map(self._stand_ins.__getitem__, written)
            if shape := self._shapes["".join(cut)]:
                words = tuple(compress(written, shape.is_hole))
                return shape.statement, shape.template % words, words
        statement = self._data(text, data) if data else self._document(text)
        return statement, statement.flat, ()

    def _data(self, text: str, data: re.Match[str]) -> Phrase:
        """A line of debug data. Its list is unique, and its `.b8` has been masked to `.b1`."""
        keyword = f".b{data[1]}"
        if data[2]:
            return Phrase([keyword, " ", FilledText.of_list(data[2])], INDENT)
        return Phrase([keyword, *self._document(".b8" + text[len(keyword) :]).parts[1:]], INDENT)

    def _shape(self, key: str) -> _Shape | None:
        """`None` unless the grammar agrees that each stand-in is a whole token."""
        try:
            statement = self._document(key, _STAND_INS)
        except NotOneStatement:
            return None
        is_hole = [word in _STAND_INS for word in _WORD.findall(key)]
        template = statement.flat.replace("%", "%%").replace(HOLE, "%s")
        is_whole = statement.flat.count(HOLE) == sum(is_hole)
        return _Shape(statement, template, is_hole) if is_whole else None

    def _document(self, text: str, stand_ins: tuple[str, ...] = ()) -> Phrase:
        nodes = self._macros.parse(text)
        is_named = len(nodes) == 2 and nodes[-1].type in ("prototype", "target_list")
        if len(nodes) != 1 + is_named or nodes[0].child_by_field_name("body"):
            raise NotOneStatement
        return DocumentBuilder(text, stand_ins).statement(nodes)


def _stand_in(word: str) -> str:
    kind = _KINDS.fullmatch(word)
    return _STAND_INS[kind.lastindex - 1] if kind and kind.lastindex else word
