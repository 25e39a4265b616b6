"""Hides from the layout what it does not depend on, and puts that back at the end.

Layout depends on how many digits a word has, never on which. With its digits masked, a large file
has only a few thousand distinct lines, and each is laid out once.

A `.nv_intermediate_source_section` holds a compiler's own IR, in which `;`, `//` and quotes mean
nothing. It is kept byte for byte, so the layout is made with an empty section in its place.
"""

import re

from ptxlint.syntax.parser import Parser

_DIGITS = b"0123456789"
_OTHERS = bytes(range(256)).translate(None, _DIGITS)
_TO_ONES = bytes.maketrans(_DIGITS, b"1" * len(_DIGITS))
# These digits decide whether a number is well formed: the 0 of `0x`, all of an octal or a binary.
_TELLING = re.compile(rb"0(?<![\w$%]0)(?:[xXfFdD]|\w+)")
# Data is `.b8` to `.b64`. Any other width is masked with threes, so that it does not pass for one.
_OTHER_WIDTH = re.compile(rb"\.b(?!(?:8|16|32|64)\b)(\d+)")

_KEYWORD = ".nv_intermediate_source_section"
EMPTY_SECTION = rf"\{_KEYWORD}\s*+\{{\s*+\}}"
# Only where it ends; the grammar says whether it is well formed.
_CODE_BLOCK = r"\s*+\.code_block(?>(?s:.*?)(?:\n[ \t]*+\.source_end\s*+\}|\Z))"
RAW_SECTION = rf"\{_KEYWORD}\s*+\{{(?>(?:{_CODE_BLOCK})*)\s*+\}}?"


def mask(data: bytes) -> str:
    """Text with ones for digits, in which numbers are well formed if the real ones are."""
    masked = bytearray(data).translate(_TO_ONES)
    for number in _TELLING.finditer(data):
        masked[number.start() : number.end()] = number[0]
    for width in _OTHER_WIDTH.finditer(data):
        masked[width.start(1) : width.end()] = b"3" * len(width[1])
    return masked.decode("latin-1")


def unmask(draft: str, original: bytes) -> bytes:
    """Give `draft` the digits of `original`, in their order."""
    template = draft.encode("latin-1").translate(_TO_ONES)
    digits = original.translate(None, _OTHERS)
    return template.replace(b"%", b"%%").replace(b"1", b"%c") % tuple(digits)


def emptied(text: str, parser: Parser) -> str:
    """The text, at the same length, with spaces in each section."""

    def empty(found: re.Match[str]) -> str:
        if parser.tree(found[0]).root_node.has_error:
            return found[0]
        return f"{_KEYWORD}{{".ljust(len(found[0]) - 1) + "}"

    return re.sub(RAW_SECTION, empty, text)


def refilled(draft: str, original: str) -> str:
    """A layout of `emptied(original)`, with the sections put back."""
    sections = re.findall(RAW_SECTION, original)[::-1]
    return re.sub(RAW_SECTION, lambda _: sections.pop(), draft) if sections else draft
