"""The operands of a form's syntax, and which written operand has which name."""

import re
from collections.abc import Sequence

from ptxlint.isa.tables.notation import TableError, expand_optional
from ptxlint.syntax.nodes import Operand


class OperandPlace:
    """One operand between commas.

    Its shape is `plain`, `address` for `[a]`, or one that holds other places: `pair` for `d|p`,
    `list` for `[map, coords]` and `vector` for `{x, y}`.
    """

    __slots__ = ("inner", "is_bare", "name", "shape", "suffix")

    def __init__(self, text: str) -> None:
        self.shape, self.name, self.suffix = "plain", "", ""
        self.inner: list[OperandPlace] = []
        self.is_bare = False  # Whether an address may go without its brackets.
        if text[0] == "[":
            text, _, self.suffix = text[1:].replace("].", "]").partition("]")
            self.shape = "list" if "," in text else "address"
        elif text[0] == "(":
            self.shape, text = "vector", text[1:-1]
        elif "|" in text:
            self.shape, text = "pair", text.replace("|", ",")
        if "," in text:
            self.inner = _split_places(text)
        elif text.isidentifier():
            self.name = text
        else:
            raise TableError(f"cannot read the operand `{text}`")

    def __str__(self) -> str:
        if self.shape == "pair":
            return "|".join(map(str, self.inner))
        text = self.name or ", ".join(map(str, self.inner))
        if self.shape in ("address", "list"):
            return f"[{text}].{self.suffix}".rstrip(".")
        return f"{{{text}}}" if self.inner else text

    @property
    def names(self) -> list[str]:
        return [name for place in self.inner for name in place.names] or [self.name]

    def is_shape_of(self, operand: Operand) -> bool:
        """Whether the operand has this punctuation, whatever is inside it."""
        if self.shape == "plain":
            return operand.kind != "pair"
        if self.shape == "address" and operand.kind in ("element", "name", "integer", "float"):
            return not self.suffix and (self.is_bare or operand.kind == "element")
        kind = "address" if self.shape == "list" else self.shape
        count = len(self.inner) or 1
        return (operand.kind, operand.suffix, len(operand.items)) == (kind, self.suffix, count)


class Layout:
    """One choice of a form's optional operands."""

    __slots__ = ("addresses", "listed", "places")

    def __init__(self, text: str) -> None:
        self.places = _split_places(text)
        self.addresses = [place.name for place in self.places if place.shape == "address"]
        self.listed = [
            it.name for place in self.places if place.shape == "list" for it in place.inner
        ]

    def __str__(self) -> str:
        return ", ".join(map(str, self.places))

    @property
    def names(self) -> list[str]:
        return [name for place in self.places for name in place.names]

    def name_operands(self, operands: Sequence[Operand]) -> dict[str, Operand] | None:
        named: dict[str, Operand] = {}
        fits = len(operands) == len(self.places) and _name(self.places, operands, named)
        return named if fits else None


def _name(
    places: list[OperandPlace], operands: Sequence[Operand], named: dict[str, Operand]
) -> bool:
    for place, operand in zip(places, operands, strict=True):
        if not place.is_shape_of(operand):
            return False
        if place.name:
            named[place.name] = operand
        elif not _name(place.inner, operand.items, named):
            return False
    return True


def parse_layouts(text: str) -> list[Layout]:
    text = "".join(text.split())
    if ",{" in text or text.startswith("{"):
        # Round brackets keep a vector apart from the optional parts.
        text = re.sub(r"\{(\w+(?:,\w+)+)\}", r"(\1)", text)
    return [Layout(choice) for choice in expand_optional(text)]


def _split_places(text: str) -> list[OperandPlace]:
    pieces: list[str] = []
    depth = 0
    for piece in text.split(","):
        if depth:
            pieces[-1] += f",{piece}"
        elif piece:
            pieces.append(piece)
        depth += piece.count("[") + piece.count("(") - piece.count("]") - piece.count(")")
    return [OperandPlace(piece) for piece in pieces]
