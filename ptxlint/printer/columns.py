"""Lines up the comments that follow code."""

from itertools import chain

from ptxlint.printer.elements import MNEMONIC_WIDTH, PADDING

_LEAST_GAP = 2
_MOST_SPREAD = 40  # One very long line must not push its neighbours' comments out of sight.


def ends_in_operands(code: str) -> bool:
    """False for a line that ends with a label, a comment or a bracket on its own."""
    return not (code.endswith(("{", "(", ":", "*/")) or code in ("}", ")"))


def with_comments_aligned(text: str, *, by_paragraph: bool) -> str:
    """Turn each `PADDING` into the spaces before a comment, and end the last line.

    Comments share a column if they are on consecutive lines with the same indentation, or
    `by_paragraph` if no blank line parts them. One with no code before it continues the one above.
    """
    *stretches, last = text.split(PADDING)
    columns: list[list[int]] = []  # For each comment: the least and most that its group asks for.
    widths: list[int] = []
    group: list[int] = []
    last_indent = None
    for stretch in stretches:
        start = stretch.rfind("\n") + 1
        line = stretch[start:]
        code = line.lstrip(" ")
        is_statement = ends_in_operands(code)
        may_join = (is_statement or code.endswith(":")) and (start or not widths)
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
        columns.append(group)
        widths.append(len(line))
        last_indent = indent
    gaps = [" " * (group[1] - width) for group, width in zip(columns, widths, strict=True)]
    return "".join([*chain(*zip(stretches, gaps, strict=True)), last, "\n"])
