"""The text of comments and `#` lines."""

import re

from ptxlint.printer.document import PADDING

SPACE = " \t\r\n\f\v"  # `str.strip` would also take some bytes of UTF-8 characters.
COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
HASH_LINE = r"#(?:\\\r?\n|[^\n])*"


def tidy(text: str, indent: int | None) -> str:
    """A comment on a line of its own at `indent`, or after code if that is `None`."""
    if text.startswith("#"):
        return _tidy_hash_line(text)
    lines = [line.rstrip(SPACE) for line in text.split("\n")]
    if indent is None:
        return PADDING + "\n".join(lines)
    margin = " " * indent
    rest = [line.lstrip(SPACE) for line in lines[1:]]
    # Only a column of stars is sure to be decoration. Other lines may hold a table or a drawing.
    if all(line.startswith("*") for line in rest):
        lines[1:] = [f"{margin} {line}" for line in rest]
    return margin + "\n".join(lines)


def _tidy_hash_line(text: str) -> str:
    text = text.replace("\r\n", "\n").removesuffix("\r")
    stripped = text.rstrip(SPACE)
    # A final backslash would draw in the next line.
    return text if stripped.endswith("\\") else stripped


def comment_lines(between: str) -> list[tuple[int, str]]:
    """What stands between two tokens: comments that share a line, and the line ends before them.

    The last entry is for the line of the second token; its text may be empty.
    """
    lines: list[tuple[int, str]] = []
    for space, text in re.findall(rf"(\s*)({COMMENT}|{HASH_LINE}|\Z)", between, re.ASCII):
        line_ends = space.count("\n")
        # Nothing goes on after a comment of several lines, and nothing goes before a `#`.
        if text.startswith("#") or (lines and "\n" in lines[-1][1]):
            line_ends = max(line_ends, 1)
        if line_ends or not lines:
            lines.append((line_ends, text))
        elif text:
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {text}")
        if not text:
            break
    return lines
