"""Layout depends on how many digits a word has, never on which.

With its digits masked, a large file has only a few thousand distinct lines. Each is laid out once,
and the real digits are put back at the end.
"""

import re

_DIGITS = b"0123456789"
_OTHERS = bytes(range(256)).translate(None, _DIGITS)
_TO_ONES = bytes.maketrans(_DIGITS, b"1" * len(_DIGITS))
# These digits decide whether a number is well formed: the 0 of `0x`, all of an octal or a binary.
_TELLING = re.compile(rb"0(?<![\w$%]0)(?:[xXfFdD]|\w+)")
# Data is `.b8` to `.b64`. Any other width is masked with threes, so that it does not pass for one.
_OTHER_WIDTH = re.compile(rb"\.b(?!(?:8|16|32|64)\b)(\d+)")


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
