"""What all instruction tables share: `rules/common.toml`, types and special registers."""

from functools import cached_property

from ptxlint.isa.tables.foreign import ForeignWords
from ptxlint.isa.tables.needs import Terms, parse_needs
from ptxlint.isa.tables.specials import Special, load_specials
from ptxlint.isa.tables.types import load_types
from ptxlint.resources import load_table


class Common:
    def __init__(self) -> None:
        table = load_table("common.toml")
        self.types = load_types()
        self.sets: dict[str, str] = table["sets"]
        self.repeatable: list[str] = table["repeatable"].split()
        self.loose_vectors: list[str] = table["loose_vectors"].split()
        self.ignored = {word: words.split() for words in table["ignored"] for word in words.split()}
        self.generic_spaces: list[str] = table["addresses"]["generic"].split()
        self.absolute_spaces: list[str] = table["addresses"]["absolute"].split()
        self.narrow_spaces: list[str] = table["addresses"]["narrow"].split()
        self.wide_spaces: list[str] = table["addresses"]["wide"].split()
        self.ordered_class = dict.fromkeys(self.types, "type")
        for name, words in table["ordered"].items():
            self.ordered_class.update(dict.fromkeys(words.split(), name))
        self._named_needs: dict[str, str] = table["needs"]
        self._terms: dict[str, Terms] = {}

    @cached_property
    def specials(self) -> dict[str, Special]:
        return load_specials()

    @cached_property
    def foreign(self) -> ForeignWords:
        return ForeignWords()

    def terms(self, needs: str) -> Terms:
        if needs not in self._terms:
            self._terms[needs] = parse_needs(needs, self._named_needs)
        return self._terms[needs]
