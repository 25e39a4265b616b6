"""Indents the author's lines: as deep as the author nests them, in even steps."""

import re
from typing import NamedTuple

from ptxlint.printer.columns import ends_in_operands
from ptxlint.printer.elements import INDENT
from ptxlint.printer.entries import CLOSE, LABEL, OPEN, STATEMENT
from ptxlint.printer.kept.lines import Bracket, KeptLine
from ptxlint.syntax.trivia import blank_comments

_SLIP = 1  # A line that is off by one column is not meant to be nested.
_DEEP = 2 * INDENT  # A line that is further in than this is lined up with something above.
_PREFIX = re.compile(r"(?:[\w$%]+: )?(?:@\S+ )?")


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
            if prefix := _prefix(line, room=column - line.column):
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


def indent_statements(lines: list[KeptLine]) -> None:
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


def indent_continuations(lines: list[KeptLine]) -> None:
    """Indent the lines that go on with a statement or with the comment after one."""
    brackets: list[Bracket] = []
    above = None  # The line whose comment may go on.
    for line in lines:
        if above and not (line.code or line.is_apart) and line.comment.startswith("//"):
            line.continues_comment = line.column > above.column + _DEEP
        if not line.continues_comment:
            is_statement = line.code and ends_in_operands(line.code)
            above = line if is_statement and line.comment.startswith("//") else None
        if line.is_inside:
            _continue(line, brackets)
        elif line.code:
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
