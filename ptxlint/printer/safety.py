"""Checks that two texts hold the same tokens and comments. It trusts nothing in the printer."""

import re

from ptxlint.printer.comments import COMMENT, HASH_LINE
from ptxlint.printer.errors import UnsafeResultError

_PROSE = rf'"[^"\n]*"|{COMMENT}|{HASH_LINE}|@@DWARF[^\r\n]*'
_TOKEN = r"""\s*+(
    [,;] | [a-zA-Z_$%][\w$]*+
  | \d++(?![.eE])\w*+ | (?:\d++\.?\d*+|\.\d++(?![a-df-zA-DF-Z_$]))(?:[eE][-+]?\d++)?  # a number
  | \.[\w$]++(?:::\w++(?::\d++)?)*+  # a modifier
  | << | >> | [<>=!]= | && | \|\| | \S
)"""


def check_same_content(before: bytes, after: bytes) -> None:
    (old, old_prose), (new, new_prose) = _content(before), _content(after)
    if old != new or old_prose != new_prose:
        pairs = zip(old.split(" "), new.split(" "), strict=False)
        token = next((f" at `{was}`" for was, now in pairs if was != now and was != "\0"), "")
        raise UnsafeResultError(
            f"not formatted, since more than white space would change{token}; "
            "if the code is right, this is a bug in ptxfmt"
        )


def _content(data: bytes) -> tuple[str, list[list[bytes]]]:
    """The tokens, with a NUL in place of each string and comment, and the words of those."""
    prose: list[list[bytes]] = []

    def set_aside(found: re.Match[bytes]) -> bytes:
        prose.append([found[0]] if found[0].startswith(b'"') else found[0].split())
        return b"\0"

    code = re.sub(_PROSE.encode(), set_aside, data).rstrip().decode("latin-1")
    return " ".join(re.findall(_TOKEN, code, re.ASCII | re.VERBOSE)), prose
