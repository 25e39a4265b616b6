"""Comments and strings, wherever they stand: the outline has nodes only for some of them."""

import os
import re
from collections.abc import Callable, Iterator

from ptxlint.problems import Span
from ptxlint.syntax.source import Source

_STRING_OR_COMMENT = r'"[^"\n]*"|/(/[^\r\n]*|\*.*?(?:\*/|\Z))'


def comments(text: str) -> Iterator[Span]:
    for found in re.finditer(_STRING_OR_COMMENT, text, re.DOTALL) if "/" in text else ():
        if found[1]:
            yield Span(*found.span())


def has_open_comment(text: str) -> bool:
    """Whether a `/*` is never closed. At each such mark, tree-sitter would read on to the end."""
    if "/*" not in text:
        return False
    last = text[slice(*max(comments(text), default=(0, 0)))]
    return last.startswith("/*") and not last.endswith("*/", 2)


def strings(text: str) -> Iterator[Span]:
    found = re.finditer(_STRING_OR_COMMENT, text, re.DOTALL)
    return (Span(*it.span()) for it in found if not it[1])


def unescaped_path(path: str) -> str:
    """Compilers double a backslash, and write each byte that is not ASCII in octal."""
    escape = re.compile(rb"\\([0-3][0-7]{2}|\\)")
    data = path.encode("latin-1")
    return os.fsdecode(escape.sub(lambda it: bytes([int(it[1], 8)]) if it[1][1:] else it[1], data))


def non_ascii(source: Source, places: Callable[[str], Iterator[Span]]) -> Iterator[Span]:
    """The first stretch of other characters in each of the `comments` or the `strings`."""
    for place in () if source.text.isascii() else places(source.text):
        if found := re.compile(r"[\x80-\xff]+").search(source.text, *place):
            yield Span(*found.span())


def blank_comments(text: str) -> str:
    """The same text with spaces for comments, so that offsets and lines hold."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]

    return re.sub(_STRING_OR_COMMENT, blank, text, flags=re.DOTALL) if "/" in text else text


def without_comments(code: str) -> str:
    """A quicker `blank_comments`, for a search that needs no offsets and no strings."""
    return blank_comments(code) if "*" in code else re.sub("//.*", "", code)
