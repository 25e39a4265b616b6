"""The text of comments and `#` lines."""

import re

from ptxlint.printer.elements import PADDING

SPACE = " \t\r\n\f\v"  # `str.strip` would also take some bytes of UTF-8 characters.
STRING = r'"[^"\n]*+"'
_BLOCK_COMMENT = r"/\*(?>(?s:.*?)(?:\*/|\Z))"
COMMENT = rf"//[^\n]*+|{_BLOCK_COMMENT}"
# A backslash or an open block comment carries it on to the next line.
HASH_LINE = rf"\#(?:\\\r?\n|{STRING}|//(?:\\\r?\n|.)*|{_BLOCK_COMMENT}|[^\n])*"
TRIVIA = f"{COMMENT}|{HASH_LINE}"
SWITCH = r"//[ \t]*ptxfmt:[ \t]*(off|on)\b"


def tidy(text: str, indent: int | None, old_margin: str | None = None) -> str:
    """A comment on a line of its own at `indent`, or after code if that is `None`.

    With `old_margin`, the white space that stood before it, all its lines move together.
    """
    if text.lstrip(SPACE).startswith("#"):
        return text.replace("\r\n", "\n").removesuffix("\r")
    first, *rest = [line.rstrip(SPACE) for line in text.split("\n")]
    if indent is None:
        return PADDING + "\n".join([first, *rest])
    margin = " " * indent
    # Only a column of stars is sure to be decoration. Other lines may hold a table or a drawing.
    if all(line.lstrip(SPACE).startswith("*") for line in rest):
        rest = [f"{margin} {line.lstrip(SPACE)}" for line in rest]
    elif old_margin is not None and all(line.startswith(old_margin) for line in rest if line):
        rest = [line and margin + line.removeprefix(old_margin) for line in rest]
    return margin + "\n".join([first, *rest])


def margin_of(space: str) -> str:
    """The part of a stretch of white space that is on its last line."""
    return space.rpartition("\n")[2]


def comment_lines(between: str) -> list[tuple[int, str]]:
    """What stands between two tokens: comments that share a line, and the line ends before them.

    The last entry is for the line of the second token; its text may be empty.
    """
    lines: list[tuple[int, str]] = []
    for space, text in re.findall(rf"(\s*)({TRIVIA}|\Z)", between, re.ASCII):
        line_ends = space.count("\n")
        if text.startswith("#"):
            text = margin_of(space) + text if line_ends else text
            line_ends = max(line_ends, 1)
        elif lines and "\n" in lines[-1][1]:  # Nothing goes on after a comment of several lines.
            line_ends = max(line_ends, 1)
        if line_ends or not lines:
            lines.append((line_ends, text))
        elif text:
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {text}")
        if not text:
            break
    return lines
