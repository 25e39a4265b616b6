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


def _merged(layers: list[Layer]) -> Layer:
    """A later layer adds to the lists of the earlier ones, and overrides their names one by one."""
    merged: Layer = {}
    for layer in layers:
        for key, value in layer.items():
            if key in ("modifiers", "operands", "hints", "titles"):
                value = merged.get(key, {}) | value
            elif key in ("needs", "rules", "effects", "tolerates", "repeatable"):
                value = merged.get(key, []) + as_list(value)
            merged[key] = value
    return merged


class Form:
    """One line of syntax in a table, such as `add{.sat}.type d, a, b`, with its rules."""

    def __init__(self, common: Common, table: str, syntax: str, layers: list[Layer]) -> None:
        self.common = common
        self.table = table  # `ld`, or `tcgen05.mma` for a file in a folder
        self.syntax = syntax
        self.layers = layers  # The top of the file, the families, then the form's own keys.
        keys = _merged(layers)
        self.slots: dict[str, str] = keys.get("modifiers", {})
        self.operands: dict[str, str] = keys.get("operands", {})  # The text of each description.
        self.hints: dict[str, str] = keys.get("hints", {})
        self.titles: dict[str, str] = keys.get("titles", {})
        self.needs: list[str] = keys.get("needs", [])
        self.summary: str = keys.get("summary", "")
        self.undocumented: bool = keys.get("undocumented", False)
        self.effects = frozenset(as_words(keys.get("effects", [])))
        self._keys = keys
        self.name_syntax, *rest = syntax.split()
        modifiers = list(takewhile(lambda piece: piece.lstrip("{").startswith("."), rest))
        self.modifier_syntax = "".join(modifiers)
        self.operand_syntax = " ".join(rest[len(modifiers) :])
        self.opcode = table.partition(".")[0]
        self._descriptions: dict[str, Description] = {}
        self._conditions: dict[str, Condition] = {}

    @cached_property
    def rules(self) -> list[TableRule]:
        return [TableRule(text, self.expand) for text in self._keys.get("rules", [])]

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
        _, *words = split_parts(self.name_syntax + self.modifier_syntax)
        parts = [
            Part(word if word in self.slots else "", self.values_of(word), braces)
            for word, braces in words
        ]
        listed = {value for part in parts for value in part.values}
        for number, text in enumerate(as_words(self._keys.get("tolerates", [])), 1):
            values = [it for it in self.expand(text.replace("|", " ")) if it not in listed]
            listed.update(values)
            parts.append(Part("", tuple(values), (-number,), tolerated=True))
        repeats = self.expand(" ".join(self._keys.get("repeatable", [])))
        return Spelling(parts, self.name_syntax.count("."), repeats, self.common)

    def values_of(self, word: str) -> Words:
        """The values of a slot. Any other word stands for itself."""
        return self.expand(self.slots[word], word) if word in self.slots else (word,)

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
