"""The text of comments and `#` lines, and the column of those that follow code."""

import re
from itertools import chain

MNEMONIC_WIDTH = 20
PADDING = "\0"  # Stands for the spaces before operands, or before a comment that follows code.
SPACE = " \t\r\n\f\v"  # `str.strip` would also take some bytes of UTF-8 characters.
STRING = r'"[^"\n]*+"'
_BLOCK_COMMENT = r"/\*(?>(?s:.*?)(?:\*/|\Z))"
COMMENT = rf"//[^\n]*+|{_BLOCK_COMMENT}"
# A backslash or an open block comment carries it on to the next line.
HASH_LINE = rf"\#(?:\\\r?\n|{STRING}|//(?:\\\r?\n|.)*|{_BLOCK_COMMENT}|[^\n])*"
TRIVIA = f"{COMMENT}|{HASH_LINE}"
SWITCH = r"//[ \t]*ptxfmt:[ \t]*(off|on)\b"

_LEAST_GAP = 2
_MOST_SPREAD = 40  # One very long line must not push its neighbours' comments out of sight.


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


def ends_in_operands(code: str) -> bool:
    """False for a line that ends with a label, a comment or a bracket on its own."""
    return not (code.endswith(("{", "(", ":", "*/")) or code in ("}", ")"))


def with_comments_aligned(text: str, *, by_paragraph: bool) -> str:
    """Turn each `PADDING` into the spaces before a comment, and end the last line.

    Comments share a column if they are on consecutive lines with the same indentation, or
    `by_paragraph` if no blank line parts them. One with no code before it continues the one above.
    """
    *stretches, last = text.split(PADDING)
    columns: list[tuple[list[int], int]] = []  # For each comment: its group, and its code's width.
    group: list[int] = []  # The least and the most columns that its comments ask for.
    last_indent = None
    for stretch in stretches:
        start = stretch.rfind("\n") + 1
        line = stretch[start:]
        code = line.lstrip(" ")
        is_statement = ends_in_operands(code)
        may_join = (is_statement or code.endswith(":")) and (start or not columns)
        indent = len(line) - len(code) if may_join else None
        column = len(line) + max(_LEAST_GAP, MNEMONIC_WIDTH - len(code) if is_statement else 0)
        if by_paragraph:
            joins = None not in (indent, last_indent) and "\n\n" not in stretch
        else:
            joins = indent is not None and indent == last_indent and stretch.find("\n") == start - 1
        if joins and max(column, group[1]) - min(column, group[0]) <= _MOST_SPREAD:
            group[:] = (min(column, group[0]), max(column, group[1])) if code else group
        elif code:
            group = [column, column]
        columns.append((group, len(line)))
        last_indent = indent
    gaps = [" " * (group[1] - width) for group, width in columns]
    return "".join([*chain(*zip(stretches, gaps, strict=True)), last, "\n"])
