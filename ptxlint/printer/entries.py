"""Cuts a file into entries: statements, labels, braces, comments and `#` lines.

This only finds where each entry ends. The grammar then parses one entry of each shape, so a wrong
cut is a syntax error and never a wrong result. Equal entries are one object, and a large file has
only a few thousand distinct ones.
"""

import re
from collections.abc import Callable
from typing import TypeVar

from ptxlint.printer.comments import COMMENT, SPACE, STRING, TRIVIA
from ptxlint.printer.macros import PARENTHESES, MacroPatterns
from ptxlint.printer.masking import EMPTY_SECTION

K = TypeVar("K")
V = TypeVar("V")

# Each kind is one character, so that a regular expression can find patterns of entries.
STATEMENT, LABEL, OPEN, CLOSE, HASH = "s", "l", "{", "}", "#"
HEADER = "f"  # Of a function or a section, with or without a body.
DATA = "d"  # Lines of debug data.
MACRO = "m"  # One that stands for whole statements.
TRAILING, BLOCK_COMMENT, LINE_COMMENT = "t", "b", "c"
HEADING = "h"  # A line comment after a blank line.
COMMENTS = TRAILING + BLOCK_COMMENT + LINE_COMMENT + HEADING

# Python before 3.11.5 mismatches a possessive repeat of a group, so this is an atomic group.
_GAP = rf"(?>(?:\s++|{TRIVIA})*)"
_TO_SEMICOLON = rf'[^;/"]*+(?:;|(?:{COMMENT}|{STRING}|[^;][^;/"]*+)*;?)'
_NAMED_BY_LABEL = r"\.(?:callprototype|branchtargets|calltargets)"
# These take no `;`. They go on for as long as a number, a string or a `,` `+` `-` follows.
_BARE_DIRECTIVE = r"\.(?:b\d++|loc|loc_intermediate|file|version|target|address_size|section)\b"
_NUMBERS = r"[ \t\r\n0-9,]*\d(?![\w.])"
_WORD = rf"(?:\.?[\w$%]++(?:\.\d++)?|{STRING})"
_MORE_WORDS = rf'{_GAP}(?:(?:[-+,]{_GAP})+|(?=[\d"]))(?:function_name{_GAP})?{_WORD}'
# More than half the lines of a debug build are such as `.b8 1`. The next such line shows the end,
# and the bound keeps the search for it linear.
_DATA_RUN = r"\.b[0-9][0-9.b, \r\n]{,5000}\d(?=\r?\n[ ]*+\.b\d)"
# A function's declaration needs no `;`, so it also ends at a word that starts another statement.
_STARTS = "addr|alia|comm|cons|entr|exte|file|func|glob|loc|nv_i|reg|sect|shar|targ|vers|visi|weak"
_HEADER_PART = (
    rf"\((?>(?:[^;{{}}()/\#]++|{TRIVIA}|/|{PARENTHESES})*)\)"
    rf'|\.pragma{_TO_SEMICOLON}|\.(?!{_STARTS})|{STRING}|[^\s;{{}}.("@]'
)
_KEYWORD = rf"(?:\.[a-z]++{_GAP})??\.(?:entry|func)"


class Entry:
    """`text`, and the white space before it."""

    __slots__ = ("kind", "space", "text")

    def __init__(self, space: str, text: str, kind: str) -> None:
        self.space, self.text, self.kind = space, text, kind


class Memo(dict[K, V]):
    """A dict that computes what it lacks. It is asked for each line, where `cache` is slower."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        value = self[key] = self._compute(key)
        return value


def line_ends_for(space: str) -> str:
    """What puts an entry on a line of its own, with at most one blank line above."""
    return "\n\n" if space.count("\n") > 1 else "\n"


def cut(text: str, macros: MacroPatterns, *, joins_data: bool) -> list[Entry]:
    """With `joins_data`, several lines of debug data are one entry."""
    entry = rf"""\s*+(?:
        [@a-z][\w!]*+[.%]{_TO_SEMICOLON}  # Most instructions; the last line takes the rest.
      | {_DATA_RUN if joins_data else "(?!)"}
      | {_BARE_DIRECTIVE} (?:{_NUMBERS}|{_GAP}(?:-{_GAP})?{_WORD})?
        (?:(?=\s*+[-+,/\#"\d])(?:{_NUMBERS}|{_MORE_WORDS})|[ \t]++{macros.name})*
      | [\w$%]++{_GAP}: (?:{_GAP}{_NAMED_BY_LABEL}{_TO_SEMICOLON})?
      | {TRIVIA} | [{{}}] | @@DWARF[^\r\n]*+ | {EMPTY_SECTION} | {macros.statement}
      | {_KEYWORD} (?:{_GAP}(?:{_HEADER_PART})\w*+)* (?:{_GAP};)?
      | {_TO_SEMICOLON}
    )"""
    starts = {HEADER: rf"{_KEYWORD}|\.section", DATA: r"\.b[\d,\s]++\.b\d", MACRO: macros.statement}
    special = re.compile("|".join(f"(?P<{kind}>{start})" for kind, start in starts.items()))

    def read(found: str, is_first: bool = False) -> Entry:
        text = found.lstrip(SPACE)
        space = found[: len(found) - len(text)]
        return Entry(space, text, _kind(text, space.count("\n") or is_first, special))

    found = re.compile(entry, re.ASCII | re.VERBOSE).findall(text)
    while found and not found[-1].strip(SPACE):
        found.pop()
    entries = list(map(Memo(read).__getitem__, found))
    entries[:1] = [read(first, is_first=True) for first in found[:1]]  # It trails no code.
    return entries


def _kind(text: str, line_ends: int, special: re.Pattern[str]) -> str:
    if text[0] in "{}#":
        return text[0]
    if text.startswith("//") and line_ends:
        return HEADING if line_ends > 1 else LINE_COMMENT
    if text.startswith("//") or (text.startswith("/*") and text.endswith("*/", 2)):
        return BLOCK_COMMENT if line_ends else TRAILING
    if found := special.match(text):
        return str(found.lastgroup)
    return LABEL if text[-1] == ":" and text[0] != "@" else STATEMENT
