"""Cuts a file into entries: statements, labels, braces, comments and `#` lines.

This only finds where each entry ends. The grammar then parses one entry of each shape, so a wrong
cut is a syntax error and never a wrong result. Equal entries are one object, and a large file has
only a few thousand distinct ones.
"""

import re

from ptxlint.printer.comments import COMMENT, SPACE, STRING, TRIVIA
from ptxlint.printer.memo import Memo

# Each kind is one character, so that a regular expression can find patterns of entries.
STATEMENT, LABEL, OPEN, CLOSE, HASH = "s", "l", "{", "}", "#"
HEADER = "f"  # Of a function or a section, with or without a body.
MACRO = "m"  # One that stands for whole statements.
TRAILING, BLOCK_COMMENT, LINE_COMMENT = "t", "b", "c"
HEADING = "h"  # A line comment after a blank line.
COMMENTS = TRAILING + BLOCK_COMMENT + LINE_COMMENT + HEADING

# Python before 3.11.5 mismatches a possessive repeat of a group, so this is an atomic group.
_GAP = rf"(?>(?:\s++|{TRIVIA})*)"
PARENTHESES = r"\((?:[^();]|\((?:[^();]|\([^();]*+\))*\))*\)"  # Nested up to three deep.
_TO_SEMICOLON = rf'[^;/"]*+(?:;|(?:{COMMENT}|{STRING}|[^;][^;/"]*+)*;?)'
_NAMED_BY_LABEL = r"\.(?:callprototype|branchtargets|calltargets)"
# These take no `;`. They go on for as long as a number, a string or a `,` `+` `-` follows.
_BARE_DIRECTIVE = r"\.(?:b\d++|loc|file|version|target|address_size|section)\b"
_NUMBERS = r"[\s\d,]*\d(?![\w.])"
_WORD = rf"(?:\.?[\w$%]++(?:\.\d++)?|{STRING})"
_MORE_WORDS = rf'{_GAP}(?:(?:[-+,]{_GAP})+|(?=[\d"]))(?:function_name{_GAP})?{_WORD}'
# A function's declaration needs no `;`, so it also ends at a word that starts another statement.
_STARTS = "addr|alia|comm|cons|entr|exte|file|func|glob|loc|reg|sect|shar|targ|vers|visi|weak"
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

    @property
    def line_ends(self) -> str:
        """What puts it on a line of its own, with at most one blank line above."""
        return "\n\n" if self.space.count("\n") > 1 else "\n"


def cut(text: str, macro_name: str, macro_statement: str) -> list[Entry]:
    """The patterns are those of `Macros`."""
    entry = rf"""\s*+(?:
        [@a-z][\w!]*+[.%]{_TO_SEMICOLON}
      | {_BARE_DIRECTIVE} (?:{_NUMBERS}|{_GAP}(?:-{_GAP})?{_WORD})?
        (?:(?=\s*+[-+,/\#"\d])(?:{_NUMBERS}|{_MORE_WORDS})|[ \t]++{macro_name})*
      | [\w$%]++{_GAP}: (?:{_GAP}{_NAMED_BY_LABEL}{_TO_SEMICOLON})?
      | {TRIVIA} | [{{}}] | @@DWARF[^\r\n]*+ | {macro_statement}
      | {_KEYWORD} (?:{_GAP}(?:{_HEADER_PART})\w*+)* (?:{_GAP};)?
      | (?=\S){_TO_SEMICOLON}
    )"""
    special = re.compile(rf"(?P<{HEADER}>{_KEYWORD}|\.section)|(?P<{MACRO}>{macro_statement})")

    def read(found: str) -> Entry:
        text = found.lstrip(SPACE)
        space = found[: len(found) - len(text)]
        return Entry(space, text, _kind(text, space.count("\n"), special))

    found = re.compile(entry, re.ASCII | re.VERBOSE).findall(text.rstrip(SPACE))
    entries = list(map(Memo(read).__getitem__, found))
    if entries and "\n" not in entries[0].space:  # It starts a line all the same.
        entries[0] = read("\n" + found[0])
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
