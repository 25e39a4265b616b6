"""A statement before its lines are chosen: text, and the gaps at which a line may end."""

from collections.abc import Iterator
from typing import Literal

INDENT = 4
MNEMONIC_WIDTH = 20
# Neither character can occur in code.
PADDING = "\0"  # The spaces before operands, or before a comment that follows code.
HOLE = "\1"  # A name or number that is filled in later.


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
