"""One form of an instruction. Each piece of it is compiled when it is first needed."""

from functools import cached_property
from itertools import takewhile
from typing import Any

from ptxlint.isa.tables.common import Common
from ptxlint.isa.tables.conditions import Condition, TableRule
from ptxlint.isa.tables.descriptions import Description
from ptxlint.isa.tables.notation import TableError, as_list, as_words, expand_series
from ptxlint.isa.tables.operand_layouts import Layout, parse_layouts
from ptxlint.isa.tables.spelling import Part, Spelling, Words, split_parts

Layer = dict[str, Any]


class Form:
    """One line of syntax in a table, such as `add{.sat}.type d, a, b`, with its rules."""

    def __init__(self, common: Common, table: str, syntax: str, layers: list[Layer]) -> None:
        self.common = common
        self.table = table  # `ld`, or `tcgen05.mma` for a file in a folder
        self.syntax = syntax
        self.layers = layers  # The top of the file, the families, then the form's own keys.
        self.slots = self._merged("modifiers")
        self.name_syntax, *rest = syntax.split()
        modifiers = list(takewhile(lambda piece: piece.lstrip("{").startswith("."), rest))
        self.modifier_syntax = "".join(modifiers)
        self.operand_syntax = " ".join(rest[len(modifiers) :])
        self.opcode = table.partition(".")[0]
        self._descriptions: dict[str, Description] = {}
        self._conditions: dict[str, Condition] = {}

    def __repr__(self) -> str:
        return f"Form({self.syntax!r})"

    def _merged(self, key: str) -> dict[str, str]:
        return {name: text for layer in self.layers for name, text in layer.get(key, {}).items()}

    def _words(self, key: str) -> list[str]:
        return [word for layer in self.layers if key in layer for word in as_words(layer[key])]

    @property
    def summary(self) -> str:
        return next((layer["summary"] for layer in reversed(self.layers) if "summary" in layer), "")

    @property
    def undocumented(self) -> bool:
        return any(layer.get("undocumented") for layer in self.layers)

    @property
    def hints(self) -> dict[str, str]:
        return self._merged("hints")

    @property
    def titles(self) -> dict[str, str]:
        return self._merged("titles")

    @property
    def needs(self) -> list[str]:
        return [text for layer in self.layers for text in as_list(layer.get("needs", ()))]

    @cached_property
    def effects(self) -> frozenset[str]:
        return frozenset(self._words("effects"))

    @cached_property
    def operands(self) -> dict[str, str]:
        """The text of each operand's description."""
        return self._merged("operands")

    @cached_property
    def rules(self) -> list[TableRule]:
        texts = [text for layer in self.layers for text in as_list(layer.get("rules", ()))]
        return [TableRule(text, self.expand) for text in texts]

    @cached_property
    def layouts(self) -> list[Layout]:
        layouts = parse_layouts(self.operand_syntax)
        for place in (place for layout in layouts for place in layout.places):
            place.is_bare = "bare" in self.operands.get(place.name, "").split()
        return layouts

    @cached_property
    def operand_names(self) -> frozenset[str]:
        return frozenset(name for layout in self.layouts for name in layout.names)

    @cached_property
    def spelling(self) -> Spelling:
        words = split_parts(self.name_syntax + self.modifier_syntax)[1:]
        parts = [
            Part(word if word in self.slots else "", self.slot_values(word) or (word,), braces)
            for word, braces in words
        ]
        listed = {value for part in parts for value in part.values}
        for number, text in enumerate(self._words("tolerates"), 1):
            values = [it for it in self.expand(text.replace("|", " ")) if it not in listed]
            listed.update(values)
            parts.append(Part("", tuple(values), (-number,), tolerated=True))
        repeatable = [*self.common.repeatable, *self.expand(" ".join(self._words("repeatable")))]
        name_length = self.name_syntax.count(".")
        return Spelling(parts, name_length, repeatable, self.common.ordered_class)

    def slot_values(self, slot: str) -> Words | None:
        return self.expand(self.slots[slot], slot) if slot in self.slots else None

    def expand(self, text: str, within: str = "") -> Words:
        """The words of a list of values, with its sets and series spelt out."""
        if "$" not in text and "<" not in text:
            return tuple(text.split())
        words: list[str] = []
        for word in text.split():
            name = word[1:]
            if word[0] != "$":
                words += expand_series(word)
            elif name in self.slots and name != within:
                words += self.expand(self.slots[name], name)
            elif name in self.common.sets:
                words += self.expand(self.common.sets[name], within)
            else:
                raise TableError(f"`{word}` is neither a slot nor a common set")
        return tuple(dict.fromkeys(words))

    def description(self, text: str) -> Description:
        if text not in self._descriptions:
            self._descriptions[text] = Description(text, self.slots, self.common.types)
        return self._descriptions[text]

    def condition(self, text: str) -> Condition:
        if text not in self._conditions:
            self._conditions[text] = Condition(text, self.expand)
        return self._conditions[text]
