"""Mixes a text with its formatted form: for `// ptxfmt: off`, and to format only some lines."""

import re

from ptxlint.printer.comments import PADDING, SPACE, SWITCH
from ptxlint.syntax.trivia import comments

_WITHOUT_SPACE = str.maketrans("", "", SPACE + PADDING)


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


def only_between(original: str, formatted: str, start: int, end: int) -> str:
    """`original`, with the lines from offset `start` to offset `end` as `formatted` has them."""
    start = end - len(original[start:end].lstrip(SPACE))
    if start == end:
        return original
    end = len(original[:end].rstrip(SPACE))
    first = end_of_same_code(formatted, 0, original[: start + 1]) - 1
    last = end_of_same_code(formatted, first, original[start:end])
    before = _join(original[:start], formatted[:first])
    after = _join(original[end:][::-1], formatted[last:][::-1])[::-1]
    return before + formatted[first:last] + after


def end_of_same_code(formatted: str, offset: int, code: str) -> int:
    """Where `code` ends in `formatted`, in which it follows `offset` with other white space."""
    missing = len(code.translate(_WITHOUT_SPACE))
    while missing:
        step = formatted[offset : offset + missing]
        offset += missing
        missing -= len(step.translate(_WITHOUT_SPACE))
    return offset


def _join(original: str, formatted: str) -> str:
    """`original` with the white space that ends `formatted`, less any change to other lines."""
    code = original.rstrip(SPACE)
    old, new = original[len(code) :], formatted[len(formatted.rstrip(SPACE)) :]
    if "\n" in old and "\n" in new:
        return code + old[: old.rindex("\n")] + new[new.rindex("\n") :]
    return code + new
