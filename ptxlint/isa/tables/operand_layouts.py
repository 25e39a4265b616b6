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

    def __init__(self, text: str) -> None:
        self.text = text.replace(",", ", ").replace("(", "{").replace(")", "}")
        self.shape, self.suffix = "plain", ""
        self.is_bare = False  # Whether an address may go without its brackets.
        if text[0] == "[":
            text, _, self.suffix = text[1:].replace("].", "]").partition("]")
            self.shape = "list" if "," in text else "address"
        elif text[0] == "(":
            self.shape, text = "vector", text[1:-1]
        elif "|" in text:
            self.shape, text = "pair", text.replace("|", ",")
        self.inner = _split_places(text) if "," in text else []
        self.name = "" if self.inner else text
        self.names: list[str] = [name for place in self.inner for name in place.names] or [text]
        if not (self.inner or text.isidentifier()):
            raise TableError(f"cannot read the operand `{text}`")

    def is_shape_of(self, operand: Operand) -> bool:
        """Whether the operand has this punctuation, whatever is inside it."""
        if self.shape == "plain":
            return operand.kind != "pair"
        if self.shape == "address" and operand.kind in ("element", "name", "integer", "float"):
            return not self.suffix and (self.is_bare or operand.kind == "element")
        kind = "address" if self.shape == "list" else self.shape
        count = len(self.inner) or 1
        return (operand.kind, operand.suffix, len(operand.items)) == (kind, self.suffix, count)


Pairs = list[tuple[OperandPlace, Operand]]


class Layout:
    """One choice of a form's optional operands."""

    def __init__(self, text: str) -> None:
        self.places = places = _split_places(text)
        self.text = ", ".join([place.text for place in places])
        self.names = [name for place in places for name in place.names]
        self.addresses = [place.name for place in places if place.shape == "address"]
        self.listed = [it.name for place in places if place.shape == "list" for it in place.inner]

    def name_operands(self, operands: Sequence[Operand], wrong: Pairs) -> dict[str, Operand] | None:
        """None unless their count and shapes are right. Each wrong shape is added to `wrong`."""
        named = _name(self.places, operands, wrong) if len(operands) == len(self.places) else None
        return None if wrong else named


def _name(
    places: list[OperandPlace], operands: Sequence[Operand], wrong: Pairs
) -> dict[str, Operand]:
    named = {}
    for place, operand in zip(places, operands, strict=True):
        if not place.is_shape_of(operand):
            wrong.append((place, operand))
        elif place.inner:
            named.update(_name(place.inner, operand.items, wrong))
        else:
            named[place.name] = operand
    return named


def parse_layouts(text: str) -> list[Layout]:
    text = "".join(text.split())
    if ",{" in text or text.startswith("{"):
        # Round brackets keep a vector apart from the optional parts.
        text = re.sub(r"\{(\w+(?:,\w+)+)\}", r"(\1)", text)
    return [Layout(choice) for choice in expand_optional(text)]


def _split_places(text: str) -> list[OperandPlace]:
    return [OperandPlace(it) for it in re.findall(r"(?:\[.*?\]|\(.*?\)|[^,])+", text)]
