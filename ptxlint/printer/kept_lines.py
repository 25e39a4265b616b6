"""The layout of `--keep-lines`: the author's lines and nesting, with all spacing made regular."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from ptxlint.printer.comments import (
    MNEMONIC_WIDTH,
    PADDING,
    SPACE,
    STRING,
    SWITCH,
    TRIVIA,
    ends_in_operands,
    margin_of,
    tidy,
)
from ptxlint.printer.document import INDENT
from ptxlint.printer.entries import CLOSE, COMMENTS, HASH, LABEL, OPEN, STATEMENT, Entry, Memo
from ptxlint.printer.splicing import end_of_same_code
from ptxlint.syntax.trivia import blank_comments

CONTINUED = "+"  # The kind of each further part of a statement, after a line end or a comment.
COMMENT = "/"  # Here all comments are of one kind.
_PART = re.compile(rf'(\s*+)(?:({TRIVIA})|((?:{STRING}|[^\n/#"]++|(?!/[/*]|#).)+))', re.ASCII)
# The space before the first name of a declaration or a parameter.
_NAME_COLUMN = re.compile(r"\A(?:\.(?!entry|func)\S+(?: \d\w*)? ){2,}(?=[\w$%])")

_SLIP = 1  # A line that is off by one column is not meant to be nested.
_DEEP = 2 * INDENT  # A line that is further in than this is lined up with something above.
_PREFIX = re.compile(r"(?:[\w$%]+: )?(?:@\S+ )?")

_LONGEST_MNEMONIC = MNEMONIC_WIDTH + INDENT  # A longer one does not push its neighbours' operands.
_LEAST_RUN = 3  # Two like instructions are more often chance than a table.
_MOST_PADDING = 12  # A wider gap would part an item from the next rather than line it up.
_CELL_END = re.compile(r"(?<=,) |(?<=; ) ")
_NUMBERS = re.compile(r"(?:-?\d[\w.]*(?:, |,?$))+")
_OPERATIONS = re.compile(r"(?:^|;  )(?:@\S+ )?([a-z]\S*)\.\w+ ")  # Each mnemonic but its type.


def kept_lines(entries: list[Entry], statement: Callable[[Entry, None], str]) -> str:
    """`statement` gives the flat text of an entry: its tokens, spaced as in every layout."""
    lines = _read_lines(entries, statement)
    _indent_statements(lines)
    _align_operands(lines)
    _indent_continuations(lines)
    _align_lists(lines)
    return "".join([line.text() for line in lines]).lstrip("\n")


class Bracket(NamedTuple):
    """An open bracket, or the statement itself."""

    line: "KeptLine"
    first_item: int | None  # Its offset in the line's code, if it is on that line.


class KeptLine:
    """One line that is not blank. The passes of `kept_lines` fill it in."""

    def __init__(self, space: str) -> None:
        self.is_apart = space.count("\n") > 1  # It has a blank line above it.
        self.paragraph = 0  # A number that grows at each blank line, brace and list of rows.
        self.margin = margin_of(space)
        self.column = 0  # Where the author starts it.
        self.indent = 0  # Where we do.
        self.kinds = ""  # Of the entries in `code`, without comments.
        self.prefix = ""  # A label or a guard that hangs to the left of `indent`.
        self.code = ""  # `PADDING` stands before the operands of its first statement.
        self.comment = ""  # After the code. Or all that is on the line: comments or a `#` line.
        self.operands: int | None = None  # Their offset in `code`, once they are aligned.
        self.bracket: Bracket | None = None  # Of the list that it is a row of.
        self.is_inside = False  # It starts inside a statement.
        self.continues_comment = False
        self.is_switched_off = False

    def add(self, kind: str, text: str) -> None:
        if kind in (COMMENT, HASH):
            self.comment = f"{self.comment} {text}" if self.comment else text
            return
        if self.comment:  # Code follows it, so it is no trailing comment.
            gap = "" if self.code[-1:] in ("", "(", "[") else " "
            self.code += gap + tidy(self.comment, None).removeprefix(PADDING)
            self.comment = ""
        if kind != CONTINUED or not self.kinds:
            self.kinds += kind
        if PADDING in self.code or self.kinds.removeprefix(LABEL) not in (STATEMENT, CONTINUED):
            text = text.replace(PADDING, " ")  # Only a line's first operands have a column.
        if self.code and not (kind == CONTINUED and text[0] in ",;)]}"):
            self.code += "  " if self.code[-1] == ";" and kind != CLOSE else " "
        self.code += text

    def text(self) -> str:
        start = "\n\n" if self.is_apart else "\n"
        if self.code:
            comment = self.comment and tidy(self.comment, None)
            gap = " " if comment.startswith(HASH) else ""
            return start + self.prefix.ljust(self.indent) + self.code + gap + comment
        if self.comment.startswith(HASH):
            return start + tidy(self.margin + self.comment, 0)
        indent = None if self.continues_comment else self.indent
        return start + tidy(self.comment, indent, self.margin)


def _read_lines(entries: list[Entry], statement: Callable[[Entry, None], str]) -> list[KeptLine]:
    parts = Memo[Entry, list[Entry]](lambda entry: list(_parts(entry, statement)))
    lines: list[KeptLine] = []
    is_off = False
    for entry in entries:
        for part in parts[entry]:
            if "\n" in part.space or not lines:
                lines.append(KeptLine(part.space))
                lines[-1].is_switched_off = is_off
                lines[-1].is_inside = part is not parts[entry][0]
            lines[-1].add(part.kind, part.text)
            if part.kind == COMMENT and (switch := re.match(SWITCH, part.text)):
                is_off = switch[1] == "off"
    # Where tabs and spaces are mixed, a tab is most likely meant as one step.
    margins = (line.margin for line in lines if line.kinds.startswith(STATEMENT))
    tab = next((len(it) for it in margins if len(it) > 1 and "\t" not in it), INDENT)
    paragraph = 0
    for line in lines:
        paragraph += line.is_apart or OPEN in line.kinds or CLOSE in line.kinds
        line.paragraph = paragraph
        paragraph += line.code.endswith(("{", "("))
        line.column = len(line.margin.expandtabs(tab))
    return lines


def _parts(entry: Entry, statement: Callable[[Entry, None], str]) -> Iterator[Entry]:
    """An entry, cut at each line end and comment in it."""
    if entry.kind in COMMENTS + HASH:
        yield Entry(entry.space, entry.text, HASH if entry.kind == HASH else COMMENT)
        return
    found = _PART.findall(entry.text)
    bare = " ".join([code.rstrip(SPACE) for _, _, code in found])
    # The printer gives the spaces within each part; it would break a header's lines its own way.
    flat = statement(Entry("", bare, entry.kind), None).replace("\n)", ")").replace("\n", " ")
    kind = entry.kind if entry.kind in (LABEL, OPEN, CLOSE) else STATEMENT
    end = 0
    for space, trivia, code in found:
        if trivia:
            yield Entry(space, trivia, HASH if trivia[0] == HASH else COMMENT)
            continue
        start, end = end, end_of_same_code(flat, end, code)
        text = flat[start:end].lstrip(" " + PADDING)
        text = _NAME_COLUMN.sub(lambda found: found[0].rstrip() + PADDING, text)
        yield Entry(space if start else entry.space, text, CONTINUED if start else kind)


class _Level(NamedTuple):
    column: int  # The author's.
    indent: int  # Ours.


class _Nesting:
    """The open levels of indentation, outermost first."""

    def __init__(self) -> None:
        self.levels = [_Level(0, 0)]
        self._bases = [0]  # For each open block, the index of its outermost level.
        self._is_after_label = False  # Of one that is in line with the code.

    def open_block(self, lines: list[KeptLine]) -> None:
        """Go in one level, far enough to leave room for the labels and guards of its `lines`."""
        outer = self.levels[-1]
        code = [line for line in lines if line.kinds[0] in (STATEMENT, OPEN)]
        plain = (line.column for line in code if not line.code.startswith("@"))
        column = next(plain, min([line.column for line in code], default=outer.column + INDENT))
        indent = outer.indent + INDENT
        for line in lines if code else ():
            if line.column < column and (prefix := _prefix(line, room=column - line.column)):
                indent = max(indent, self._outer_level(line.column).indent + len(prefix))
        self._bases.append(len(self.levels))
        self.levels.append(_Level(column, indent + -indent % INDENT))

    def close_block(self) -> None:
        del self.levels[self._bases.pop() :]

    def place(self, line: KeptLine) -> None:
        """Indent a line that starts with a statement, a label or a `{`."""
        levels, base = self.levels, self._bases[-1]
        slip = 0 if self._is_after_label else _SLIP
        self._is_after_label = line.kinds == LABEL and line.column == levels[-1].column
        if base and line.kinds == STATEMENT and line.column == levels[-1].column:  # Most lines.
            line.indent = levels[-1].indent
            return
        outer = self._outer_level(line.column)
        is_in_margin = line.column < levels[base].column - _SLIP
        if not base and line.code.startswith((".", OPEN)):
            levels[:] = [_Level(line.column, 0)]
        elif is_in_margin and (prefix := _prefix(line, room=levels[-1].indent - outer.indent)):
            line.prefix, line.kinds = " " * outer.indent + prefix, line.kinds.removeprefix(LABEL)
            line.code, line.column = line.code.removeprefix(prefix), levels[-1].column
        elif line.kinds[0] == LABEL and line.column <= levels[-1].column + _SLIP:
            line.indent = outer.indent
            return
        del levels[max(base, levels.index(self.level_at(line.column))) + 1 :]
        if line.column > levels[-1].column + slip:
            levels.append(_Level(line.column, levels[-1].indent + INDENT))
        line.indent = levels[-1].indent

    def level_at(self, column: int) -> _Level:
        """The innermost level at this column, or else the innermost that is not to its right."""
        near = [it for it in self.levels if it.column <= column + _SLIP] or self.levels[:1]
        return ([it for it in near if it.column == column] or near)[-1]

    def _outer_level(self, column: int) -> _Level:
        """The level for a label. In a block that the author did not indent, it moves out."""
        index = self.levels.index(self.level_at(column))
        while index and self.levels[index].column <= self.levels[index - 1].column:
            index -= 1
        return self.levels[index]


def _prefix(line: KeptLine, room: int) -> str:
    """The label and the guard before a statement, as far as they fit in a margin."""
    found = _PREFIX.match(line.code[: max(room, 0)])
    return found[0] if found and line.kinds.removeprefix(LABEL)[:1] == STATEMENT else ""


def _indent_statements(lines: list[KeptLine]) -> None:
    """Indent all lines that do not start inside a statement."""
    nesting = _Nesting()
    blocks = iter(_lines_of_blocks(lines))
    comments: list[KeptLine] = []
    for line in lines:
        if not line.code and not line.is_inside:
            line.indent = nesting.level_at(line.column).indent
            comments.append(line)
        elif _starts_entry(line) and line.kinds[0] != CLOSE:
            column = line.column
            nesting.place(line)
            start = line.indent if not line.prefix else len(line.prefix) - len(line.prefix.lstrip())
            for comment in comments:  # One that is in line with the code below it stays so.
                if abs(comment.column - column) <= _SLIP:
                    comment.indent = start
        for index, kind in enumerate(line.kinds):
            if kind == OPEN:
                nesting.open_block(next(blocks))
            elif kind == CLOSE:
                nesting.close_block()
                line.indent = line.indent if index else nesting.levels[-1].indent
        if line.code:
            comments = []


def _starts_entry(line: KeptLine) -> bool:
    return bool(line.code) and not (line.is_inside or line.is_switched_off)


def _lines_of_blocks(lines: list[KeptLine]) -> list[list[KeptLine]]:
    """For each `{`, the lines that start an entry directly inside its block."""
    blocks: list[list[KeptLine]] = []
    open_blocks: list[list[KeptLine]] = [[]]
    for line in lines:
        if _starts_entry(line):
            open_blocks[-1].append(line)
        for kind in line.kinds:
            if kind == OPEN:
                blocks.append([])
                open_blocks.append(blocks[-1])
            elif kind == CLOSE:
                open_blocks.pop()
    return blocks


def _indent_continuations(lines: list[KeptLine]) -> None:
    """Indent the lines that go on with a statement or with the comment after one."""
    brackets: list[Bracket] = []
    above = None  # The line whose comment may go on.
    for line, below in zip_longest(lines, lines[1:]):
        if above and not (line.code or line.is_apart) and line.comment.startswith("//"):
            line.continues_comment = line.column > above.column + _DEEP
        if not line.continues_comment:
            is_statement = line.code and ends_in_operands(line.code)
            above = line if is_statement and line.comment.startswith("//") else None
        if line.is_inside:
            _continue(line, brackets)
        if not (below and below.is_inside):
            continue  # Its brackets matter to no line.
        if not line.is_inside:
            brackets = [Bracket(line, line.operands)]
        code = blank_comments(line.code)
        for mark in re.finditer(r"[][(){};]", code):
            if mark[0] in "([{":
                brackets.append(Bracket(line, mark.end() if code[mark.end() :].strip() else None))
            elif mark[0] == ";":
                brackets = [Bracket(line, None)] if code[mark.end() :].strip() else brackets[:1]
            elif len(brackets) > 1:
                brackets.pop()


def _continue(line: KeptLine, brackets: list[Bracket]) -> None:
    """Indent a further line of a list: under the first item if it was so, or one step in."""
    opening, first_item = bracket = brackets[-1]
    depth = line.column - opening.column
    is_in_list = len(brackets) > 1
    if is_in_list and line.code.startswith((")", "]", "}")):
        line.indent = opening.indent
        return
    if not is_in_list and depth <= 0 and opening.code.startswith("."):
        line.indent = opening.indent  # Such as `.maxntid` below a header.
    elif first_item is not None and (depth > _DEEP or first_item <= _DEEP):
        line.indent = opening.indent + first_item
    else:
        line.indent = opening.indent + INDENT
    if is_in_list and line.code:
        line.bracket = bracket


def _align_operands(lines: list[KeptLine]) -> None:
    """First operands share a column in a paragraph. In a run of one operation, all operands do."""
    paragraphs: dict[tuple[int, int], list[KeptLine]] = defaultdict(list)
    for line in lines:
        if PADDING in line.code and len(line.kinds) == 1:
            paragraphs[line.paragraph, -1 if line.is_inside else line.indent].append(line)
        elif PADDING in line.code:  # A row of statements.
            _pad_mnemonic(line, 0)
    for paragraph in paragraphs.values():
        widths = [line.code.index(PADDING) for line in paragraph]
        width = max([it for it in widths if it < _LONGEST_MNEMONIC], default=0)
        for line in paragraph:
            _pad_mnemonic(line, width)
    for (operations, *_), run in groupby(lines, _shape):
        rows = list(run)
        if len(rows) * len(operations) >= _LEAST_RUN:
            _align(rows, [line.operands or 0 for line in rows])


def _shape(line: KeptLine) -> tuple[list[str], int, int, int]:
    operations = _OPERATIONS.findall(line.code) if line.operands and line.code[-1] == ";" else []
    return operations, line.paragraph, line.indent, line.code.count(",")


def _pad_mnemonic(line: KeptLine, width: int) -> None:
    mnemonic, _, operands = line.code.partition(PADDING)
    line.code = f"{mnemonic:{width}} {operands}"
    line.operands = len(line.code) - len(operands)


def _align_lists(lines: list[KeptLine]) -> None:
    """The rows of a vector or an initializer become a table, if they are filled evenly."""
    tables: dict[Bracket, list[KeptLine]] = defaultdict(list)
    for line in lines:
        if line.bracket:
            tables[line.bracket].append(line)
    for (opening, first_item), rows in tables.items():
        starts = [0] * len(rows)
        if first_item is not None and opening.indent + first_item == rows[0].indent:
            rows, starts = [opening, *rows], [first_item, *starts]
        counts = [row.code.count(",", start) for row, start in zip(rows, starts, strict=True)]
        if len(set(counts[:-1])) == 1 and counts[-1] <= counts[0]:
            is_numeric = first_item is None and all(_NUMBERS.fullmatch(row.code) for row in rows)
            _align(rows, starts, to_the_right=is_numeric)


def _align(rows: list[KeptLine], starts: list[int], *, to_the_right: bool = False) -> None:
    """Pad the items that follow `starts`, column by column, up to the first that is too uneven."""
    if len(rows) < 2 or any("/*" in row.code or '"' in row.code for row in rows):
        return
    table = [_CELL_END.split(row.code[start:]) for row, start in zip(rows, starts, strict=True)]
    for index in range(max(map(len, table))):
        column = [cells for cells in table if index < len(cells) - (not to_the_right)]
        widths = [len(cells[index].rstrip(",")) for cells in column]
        if not widths or (widest := max(widths)) - min(widths) > _MOST_PADDING:
            break
        for cells, width in zip(column, widths, strict=True):
            padding = " " * (widest - width)
            cells[index] = padding + cells[index] if to_the_right else cells[index] + padding
    for row, start, cells in zip(rows, starts, table, strict=True):
        row.code = row.code[:start] + " ".join(cells)
