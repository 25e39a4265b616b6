"""One form of an instruction. Each piece of it is compiled when it is first needed."""

from functools import cache, cached_property, partial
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
        self.description = cache(partial(Description, slots=self.slots, types=common.types))
        self.condition = cache(partial(Condition, expand=self.expand))

    def __repr__(self) -> str:
        return f"Form({self.syntax!r})"

    def _merged(self, key: str) -> dict[str, str]:
        return {name: text for layer in self.layers for name, text in layer.get(key, {}).items()}

    def _listed(self, key: str) -> list[str]:
        return [text for layer in self.layers if key in layer for text in as_list(layer[key])]

    @property
    def summary(self) -> str:
        return "".join(self._listed("summary")[-1:])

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
        return self._listed("needs")

    @cached_property
    def effects(self) -> frozenset[str]:
        return frozenset(as_words(self._listed("effects")))

    @cached_property
    def operands(self) -> dict[str, str]:
        """The text of each operand's description."""
        return self._merged("operands")

    @cached_property
    def rules(self) -> list[TableRule]:
        return [TableRule(text, self.expand) for text in self._listed("rules")]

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
        for number, text in enumerate(as_words(self._listed("tolerates")), 1):
            values = [it for it in self.expand(text.replace("|", " ")) if it not in listed]
            listed.update(values)
            parts.append(Part("", tuple(values), (-number,), tolerated=True))
        repeats = self.expand(" ".join(self._listed("repeatable")))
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
