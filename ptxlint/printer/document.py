"""A statement as text and the gaps at which a line may end, and the choice among those."""

from collections.abc import Iterator
from typing import Literal

from ptxlint.printer.comments import MNEMONIC_WIDTH, PADDING, tidy

INDENT = 4
HOLE = "\1"  # A name or number that is filled in later. No code has this character.
_ROW_LENGTHS = (16, 8, 4)


class Gap:
    """`flat` is its text within a line; `breaks` is what it does once its group is too long."""

    __slots__ = ("breaks", "flat")

    def __init__(
        self, flat: str, breaks: Literal["always", "out", "if full", "if it helps", "if no room"]
    ) -> None:
        self.flat = flat
        self.breaks = breaks


NEW_LINE = Gap("\n", "always")
LINE = Gap(" ", "always")
FILL = Gap(" ", "if full")
ITEM = Gap(" ", "if full")  # In a vector or an initializer, which has even rows if it can.
# A mangled name that fits on no line gains nothing from a line of its own.
OPERAND = Gap(" ", "if it helps")
OPERAND_COLUMN = Gap(PADDING, "if no room")
OPENING = Gap("", "always")
CLOSING = Gap("", "out")
CLOSING_LINE = Gap("\n", "out")


class Remark:
    """Comments or a `#` line, which end their line and never count towards its length."""

    __slots__ = ("text", "trails")
    flat = "\n"

    def __init__(self, text: str, *, trails: bool) -> None:
        self.text = text
        self.trails = trails


class FilledText:
    """Text with a `FILL` at each space. As one part, a long list costs little."""

    __slots__ = ("flat",)

    def __init__(self, flat: str) -> None:
        self.flat = flat

    @classmethod
    def of_list(cls, numbers: str) -> "FilledText":
        return cls("".join(numbers.split()).replace(",", ", ").rstrip())


class Phrase:
    """Parts that stay on one line if they fit.

    If not, further lines are indented by `indent`, or start under the first part if it is `None`.
    """

    __slots__ = ("flat", "indent", "parts")

    def __init__(self, parts: list["Element"], indent: int | None = None) -> None:
        self.parts = parts
        self.indent = indent
        self.flat: str = "".join([part if isinstance(part, str) else part.flat for part in parts])

    def filled(self, words: Iterator[str]) -> "Phrase":
        """A copy with a word in each hole."""
        parts: list[Element] = []
        for part in self.parts:
            if part is HOLE:
                parts.append(next(words))
            else:
                parts.append(part.filled(words) if isinstance(part, Phrase) else part)
        return Phrase(parts, self.indent)


Element = str | Gap | Remark | FilledText | Phrase


def one_line(flat: str, indent: int, line_length: int) -> str | None:
    """A statement's flat text as a line, if it may stand on one."""
    head, padding, operands = flat.partition(PADDING)
    if padding:
        flat = head.ljust(MNEMONIC_WIDTH - 1) + " " + operands
    return None if indent + len(flat) > line_length or "\n" in flat else " " * indent + flat


def wrapped(statement: Phrase, indent: int, line_length: int) -> str:
    """A statement that may not stand on one line."""
    writer = _Writer(indent, line_length)
    writer.write_broken(statement, 0)
    return "\n".join([*writer.lines, writer.line])


class _Writer:
    """`tail` is the width of what follows a group and has to stay on its last line."""

    def __init__(self, indent: int, line_length: int) -> None:
        self._limit, self._indent = line_length, indent
        self.lines: list[str] = []
        self.line = " " * indent

    def write_broken(self, group: Phrase, tail: int) -> None:
        parts, outer = group.parts, self._indent
        inner = len(self.line) if group.indent is None else outer + group.indent
        if ITEM in parts and "\n" not in group.flat:
            parts = _in_even_rows(parts, self._limit - inner, tail) or parts
        for after, part in enumerate(parts, 1):
            if isinstance(part, str):
                self.line += part
            elif isinstance(part, Gap):
                indent = outer if part.breaks == "out" else inner
                self._write_gap(part, indent, _reach(parts, after, tail))
            elif isinstance(part, Phrase):
                self._write_group(part, _reach(parts, after, tail))
            elif isinstance(part, FilledText):
                self._write_values(part.flat, inner)
            elif part.trails:
                self.line += tidy(part.text, None)
            else:
                self.lines.append(self.line)
                self.line = tidy(part.text, inner)

    def _write_group(self, group: Phrase, tail: int) -> None:
        if len(self.line) + len(group.flat) + tail > self._limit or "\n" in group.flat:
            self.write_broken(group, tail)
        else:
            self.line += group.flat

    def _write_gap(self, gap: Gap, indent: int, reach: int) -> None:
        column = len(self.line)
        text = gap.flat
        if gap.breaks == "if no room":
            text = " " * (self._indent + MNEMONIC_WIDTH - column)
            breaks = not text
        elif gap.breaks == "if full":
            breaks = column + reach >= self._limit
        elif gap.breaks == "if it helps":
            breaks = column + reach >= self._limit >= indent + reach
        else:
            breaks = True
        if breaks:
            self._start_line(indent)
        else:
            self.line += text

    def _write_values(self, values: str, indent: int) -> None:
        start = 0
        while (limit := start + self._limit - len(self.line)) < len(values):
            cut = values.rfind(" ", start, max(start, limit + 1))
            if cut < 0 and (cut := values.find(" ", start)) < 0:
                break
            self.line += values[start:cut]
            self._start_line(indent)
            start = cut + 1
        self.line += values[start:]

    def _start_line(self, indent: int) -> None:
        self.lines.append(self.line)
        self._indent = indent
        self.line = " " * indent


def _in_even_rows(parts: list[Element], room: int, tail: int) -> list[Element] | None:
    """A list in the longest rows that fit. An initializer has a gap at each end; they stay."""
    ends = [part for part in (parts[0], parts[-1]) if isinstance(part, Gap)]
    items = "".join(map(_with_item_ends, parts)).split("\n")
    for length in _ROW_LENGTHS:
        rows = [" ".join(items[at : at + length]) for at in range(0, len(items), length)]
        if max(map(len, rows)) <= room and (ends or len(rows[-1]) + tail <= room):
            return [*ends[:1], *[part for row in rows for part in (LINE, row)][1:], *ends[1:]]
    return None


def _with_item_ends(part: Element) -> str:
    if part is ITEM or isinstance(part, FilledText):
        return part.flat.replace(" ", "\n")
    return part if isinstance(part, str) else part.flat


def _reach(parts: list[Element], start: int, tail: int) -> int:
    """The width from `start` up to the next place where a line may end."""
    width = 0
    for index in range(start, len(parts)):
        part = parts[index]
        if isinstance(part, str):
            width += len(part)
        elif isinstance(part, FilledText):
            return width + len(part.flat.partition(" ")[0])
        elif isinstance(part, Phrase):
            first_line, line_end, _ = part.flat.partition("\n")
            width += len(first_line)
            if line_end:
                return width
        else:
            return width
    return width + tail
