"""Lines up the comments that follow code."""

from ptxlint.printer.document import MNEMONIC_WIDTH, PADDING

_LEAST_GAP = 2
_MOST_SPREAD = 40  # One very long line must not push its neighbours' comments out of sight.
NO_STATEMENT_ENDS = ("{", "}", "(", ")", ":", "*/")


def with_comments_aligned(text: str, *, by_paragraph: bool) -> str:
    """Turn each `PADDING` into the spaces before a comment.

    Comments share a column if they are on consecutive lines with the same indentation, or
    `by_paragraph` if no blank line parts them. One with no code before it continues the one above.
    """
    *stretches, last = text.split(PADDING)
    columns: list[list[int]] = []  # For each comment, the columns that its group asks for.
    widths: list[int] = []
    group: list[int] = []
    last_indent = None
    for stretch in stretches:
        above, line_end, line = stretch.rpartition("\n")
        code = line.lstrip(" ")
        is_statement = not code.endswith(NO_STATEMENT_ENDS)
        indent = len(line) - len(code) if is_statement and (line_end or not widths) else None
        column = len(line) + max(_LEAST_GAP, MNEMONIC_WIDTH - len(code) if is_statement else 0)
        if by_paragraph:
            joins = None not in (indent, last_indent) and "\n\n" not in stretch
        else:
            joins = indent is not None and indent == last_indent and "\n" not in above
        if joins and max(column, group[1]) - min(column, group[0]) <= _MOST_SPREAD:
            group[:] = (min(column, group[0]), max(column, group[1])) if code else group
        elif code:
            group = [column, column]
        columns.append(group)
        widths.append(len(line))
        last_indent = indent
    gaps = [" " * (group[1] - width) for group, width in zip(columns, widths, strict=True)]
    return "".join([*map(str.__add__, stretches, gaps), last])
