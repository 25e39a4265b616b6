"""Checks that two texts hold the same tokens and comments. It trusts nothing in the printer."""

import re

from ptxlint.printer.comments import SPACE, STRING, TRIVIA
from ptxlint.printer.masking import RAW_SECTION
from ptxlint.problems import InputError

_PROSE = rf"{STRING}|{TRIVIA}|@@DWARF[^\r\n]*|{RAW_SECTION}"
_ALIKE = bytes.maketrans(b"023456789,", b"111111111 ")
_TOKEN = r"""\s*+(
    [a-zA-Z_$%][\w$]*+
  | \d++(?![.eE])\w*+ | (?:\d++\.?\d*+|\.\d++(?![a-df-zA-DF-Z_$]))(?:[eE][-+]?\d++)?  # a number
  | \.[\w$]++(?:::\w++(?::\d++)?)*  # a modifier
  | << | >> | [<>=!]= | && | \|\| | \S
)"""


class UnsafeResultError(InputError):
    """The result would differ from the text in more than white space."""


def check_same_content(before: bytes, after: bytes) -> None:
    (old, old_prose), (new, new_prose) = _code_and_prose(before), _code_and_prose(after)
    if old_prose != new_prose or not _has_same_tokens(old, new):
        pairs = zip(_tokens(old), _tokens(new), strict=False)
        changed = (was.decode("latin-1") for was, now in pairs if was != now and was != b"\0")
        place = next((f" at `{token}`" for token in changed), "")
        raise UnsafeResultError(
            f"not formatted, since more than white space would change{place}; "
            "if the code is right, this is a bug in ptxfmt"
        )


def _has_same_tokens(old: bytes, new: bytes) -> bool:
    if old.translate(None, SPACE.encode()) != new.translate(None, SPACE.encode()):
        return False
    # The characters are the same, so only the edges of tokens are left to compare. No edge depends
    # on which digit stands where, and `,` and `;` always make one: few statements are distinct.
    pairs = set(zip(*[code.translate(_ALIKE).split(b";") for code in (old, new)], strict=True))
    return all(was.split() == now.split() or _tokens(was) == _tokens(now) for was, now in pairs)


def _tokens(code: bytes) -> list[bytes]:
    return re.findall(_TOKEN.encode(), code.rstrip(), re.VERBOSE)


def _code_and_prose(data: bytes) -> tuple[bytes, list[list[bytes]]]:
    """The code, with a NUL in place of each string and comment, and the words of those."""
    parts = re.split(f"({_PROSE})".encode(), data)
    prose = [[it] if it.startswith(b'"') else it.split() for it in parts[1::2]]
    return b"\0".join(parts[::2]), prose
