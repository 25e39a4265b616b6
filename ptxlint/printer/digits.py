"""Layout depends on how many digits a word has, never on which.

With its digits masked, a large file has only a few thousand distinct lines. Each is laid out once,
and the real digits are put back at the end.
"""

import re

_DIGITS = b"0123456789"
_OTHERS = bytes(range(256)).translate(None, _DIGITS)
_TO_ONES = bytes.maketrans(_DIGITS, b"1" * len(_DIGITS))
# These digits decide whether a number is well formed: the 0 of `0x`, all of an octal or a binary.
_TELLING = re.compile(rb"(0(?<![\w$%]0)(?:[xXfFdD]|\w+))")


def mask(data: bytes) -> str:
    """Instructions that parse if, and only if, the real ones do."""
    stretches = _TELLING.split(data)
    stretches[::2] = [stretch.translate(_TO_ONES) for stretch in stretches[::2]]
    return b"".join(stretches).decode("latin-1")


def with_data_sizes(masked: str) -> str:
    """In masked debug data, give each directive a size that exists."""
    return masked.replace(".b11", ".b32").replace(".b1", ".b8")


def unmask(draft: bytes, original: bytes) -> bytes:
    """Give `draft` the digits of `original`, in their order."""
    template = draft.translate(_TO_ONES)
    if template == original.translate(_TO_ONES):
        return original
    digits = original.translate(None, _OTHERS)
    return template.replace(b"%", b"%%").replace(b"1", b"%c") % tuple(digits)
