"""Lays out statements. Those that differ only in names and numbers are parsed once."""

import re
from itertools import compress

from ptxlint.printer.elements import HOLE, INDENT, FilledText, Phrase, template_of
from ptxlint.printer.errors import NotOneStatement
from ptxlint.printer.macros import MacroPatterns
from ptxlint.printer.memo import Memo
from ptxlint.printer.style import DOTTED_NAME, DocumentBuilder
from ptxlint.printer.wrapping import one_line, wrapped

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
_FILLER = "\2"


class _Shape:
    """The layout of a statement, with holes for its names and numbers."""

    def __init__(self, statement: Phrase, is_hole: list[bool]) -> None:
        self._statement = statement
        self._template = template_of(statement.flat)
        self._is_hole = is_hole  # For each word; a keyword stands for itself.
        self._wrapped: dict[tuple[int, ...], str] = {}

    def lay_out(self, words: list[str], indent: int | None, line_length: int) -> str:
        fillings = tuple(compress(words, self._is_hole))
        flat = self._template % fillings
        if indent is None:
            return flat
        if line := one_line(flat, indent, line_length):
            return line
        # Only the lengths of the words matter, and all that are longer than a line wrap alike.
        lengths = [min(len(word), line_length + 1) for word in fillings]
        if (key := (indent, *lengths)) not in self._wrapped:
            holes = (HOLE.ljust(length, _FILLER) for length in lengths)
            lines = wrapped(self._statement.filled(holes), indent, line_length)
            self._wrapped[key] = template_of(lines.replace(_FILLER, ""))
        return self._wrapped[key] % fillings


class StatementPrinter:
    def __init__(self, macros: MacroPatterns, line_length: int) -> None:
        self._macros = macros
        self._line_length = line_length
        self._stand_ins = Memo(_stand_in)
        self._shapes: dict[str, _Shape | None] = {}

    def lay_out(self, text: str, indent: int | None) -> str:
        """Masked text as lines at `indent`, or if that is `None` as the `flat` of its document."""
        if data := _DATA.match(text):
            statement = self._data(text, data)
        elif lines := self._from_shape(text, indent):
            return lines
        else:
            statement = self._document(text)
        if indent is None:
            return statement.flat
        limit = self._line_length
        return one_line(statement.flat, indent, limit) or wrapped(statement, indent, limit)

    def _data(self, text: str, data: re.Match[str]) -> Phrase:
        """A line of debug data. Its list is unique, and its `.b8` has been masked to `.b1`."""
        keyword = f".b{data[1]}"
        if data[2]:
            return Phrase([keyword, " ", FilledText.of_list(data[2])], INDENT)
        return Phrase([keyword, *self._document(".b8" + text[len(keyword) :]).parts[1:]], INDENT)

    def _from_shape(self, text: str, indent: int | None) -> str | None:
        if any(map(text.__contains__, _UNIQUE)):
            return None
        cut = _WORD.split(text)
        words = cut[1::2]
        cut[1::2] = map(self._stand_ins.__getitem__, words)
        key = "".join(cut)
        if key not in self._shapes:
            self._shapes[key] = self._shape(key, [word in _STAND_INS for word in cut[1::2]])
        shape = self._shapes[key]
        return shape.lay_out(words, indent, self._line_length) if shape else None

    def _shape(self, key: str, is_hole: list[bool]) -> _Shape | None:
        """`None` unless the grammar agrees that each stand-in is a whole token."""
        try:
            statement = self._document(key, _STAND_INS)
        except NotOneStatement:
            return None
        return _Shape(statement, is_hole) if statement.flat.count(HOLE) == sum(is_hole) else None

    def _document(self, text: str, stand_ins: tuple[str, ...] = ()) -> Phrase:
        nodes = self._macros.parse(text)
        is_named = len(nodes) == 2 and nodes[-1].type in ("prototype", "target_list")
        if len(nodes) != 1 + is_named or nodes[0].child_by_field_name("body"):
            raise NotOneStatement
        return DocumentBuilder(text, stand_ins).statement(nodes)


def _stand_in(word: str) -> str:
    kind = _KINDS.fullmatch(word)
    return _STAND_INS[kind.lastindex - 1] if kind and kind.lastindex else word
