"""Mixes a text with its formatted form: for `// ptxfmt: off`, and to format only some lines."""

import re

from ptxlint.printer.comments import SPACE, SWITCH
from ptxlint.syntax.trivia import comments


def keep_switched_off(original: str, formatted: str) -> str:
    """Put back what stood between each `// ptxfmt: off` and the next `// ptxfmt: on`."""
    if formatted == original or "ptxfmt:" not in original:
        return formatted
    parts = _cut_at_switches(formatted)
    parts[1::2] = _cut_at_switches(original)[1::2]
    return "".join(parts)


def _cut_at_switches(text: str) -> list[str]:
    """Stretches in which formatting is on and off in turn."""
    switch = re.compile(SWITCH)
    parts: list[str] = []
    start = 0
    for comment in comments(text):
        found = switch.match(text, *comment)
        if found and found[1] == ("on" if len(parts) % 2 else "off"):
            part = text[start : comment.start].rstrip(" \t") if found[1] == "on" else None
            parts.append(text[start : comment.end] if part is None else part)
            start += len(parts[-1])
    return [*parts, text[start:]]


def only_between(original: bytes, formatted: bytes, start: int, end: int) -> bytes:
    """`original`, with the lines from offset `start` to offset `end` as `formatted` has them."""
    start = end - len(original[start:end].lstrip())
    if start == end:
        return original
    end = len(original[:end].rstrip())
    first = _offset_after(formatted, _ink(original[:start]) + 1) - 1
    last = _offset_after(formatted, _ink(original[:end]))
    before = _join(original[:start], formatted[:first])
    after = _join(original[end:][::-1], formatted[last:][::-1])[::-1]
    return before + formatted[first:last] + after


def _ink(data: bytes) -> int:
    return len(data.translate(None, SPACE.encode()))


def _offset_after(data: bytes, ink: int) -> int:
    """The least offset that has `ink` bytes other than white space before it."""
    offset = 0
    while ink:
        step = ink
        ink -= _ink(data[offset : offset + step])
        offset += step
    return offset


def _join(original: bytes, formatted: bytes) -> bytes:
    """`original` with the white space that ends `formatted`, less any change to other lines."""
    code = original.rstrip()
    old, new = original[len(code) :], formatted[len(formatted.rstrip()) :]
    if b"\n" in old and b"\n" in new:
        return code + old[: old.rindex(b"\n")] + new[new.rindex(b"\n") :]
    return code + new
