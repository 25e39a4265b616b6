"""The layout of `--keep-lines`: the author's lines and nesting, with all spacing made regular."""

from collections.abc import Callable

from ptxlint.printer.entries import Entry
from ptxlint.printer.kept.lines import read_lines
from ptxlint.printer.kept.nesting import indent_continuations, indent_statements
from ptxlint.printer.kept.tables import align_lists, align_operands


def kept_lines(entries: list[Entry], statement: Callable[[Entry, None], str]) -> str:
    """`statement` gives the flat text of an entry: its tokens, spaced as in every layout."""
    lines = read_lines(entries, statement)
    indent_statements(lines)
    align_operands(lines)
    indent_continuations(lines)
    align_lists(lines)
    return "".join([line.text() for line in lines]).lstrip("\n")
