"""Lines up the operands of a paragraph, and the items in the rows of a list."""

import re
from collections import defaultdict
from itertools import groupby

from ptxlint.printer.elements import INDENT, MNEMONIC_WIDTH, PADDING
from ptxlint.printer.kept.lines import Bracket, KeptLine

_LONGEST_MNEMONIC = MNEMONIC_WIDTH + INDENT  # A longer one does not push its neighbours' operands.
_LEAST_RUN = 3  # Two like instructions are more often chance than a table.
_MOST_PADDING = 12  # A wider gap would part an item from the next rather than line it up.
_CELL_END = re.compile(r"(?<=,) |(?<=; ) ")
_NUMBERS = re.compile(r"(?:-?\d[\w.]*(?:, |,?$))+")
_OPERATIONS = re.compile(r"(?:^|;  )(?:@\S+ )?([a-z]\S*)\.\w+ ")  # Each mnemonic but its type.


def align_operands(lines: list[KeptLine]) -> None:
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


def align_lists(lines: list[KeptLine]) -> None:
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
