"""Comments, wherever they stand: the outline has nodes only for some of them."""

import re
from collections.abc import Iterator

from ptxlint.problems import Span

_STRING_OR_COMMENT = r'"[^"\n]*"|/(/[^\r\n]*|\*.*?(?:\*/|\Z))'


def comments(text: str) -> Iterator[Span]:
    for found in re.finditer(_STRING_OR_COMMENT, text, re.DOTALL) if "/" in text else ():
        if found[1]:
            yield Span(*found.span())


def blank_comments(text: str) -> str:
    """The same text with spaces for comments, so that offsets and lines hold."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]

    return re.sub(_STRING_OR_COMMENT, blank, text, flags=re.DOTALL) if "/" in text else text
