"""What all instruction tables share: `rules/common.toml`, types and special registers."""

from functools import cache, cached_property, partial
from typing import Any

from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.isa.tables.needs import Terms
from ptxlint.isa.tables.notation import expand_series
from ptxlint.isa.tables.types import Type
from ptxlint.messages.suggestions import rewrite
from ptxlint.problems import Problem, Span
from ptxlint.resources import load_table


class Special:
    """An entry of `rules/special_registers.toml`."""

    def __init__(self, name: str, group: dict[str, Any]) -> None:
        self.name = name
        self.type: str = group["type"]
        self.vector: int = group.get("vector", 0)
        self.narrowest: int = group.get("narrowest", 0)
        self.same_in: str = group["same_in"]  # thread, warp, block, cluster or grid
        self.volatile: bool = group.get("volatile", False)
        self.needs: str = group.get("needs", "")

    @cached_property
    def symbol(self) -> Symbol:
        facts = Facts("special", "reg", self.type, self.vector, special=self.name)
        return Symbol(self.name, facts, Span(0, 0))


class Common:
    def __init__(self) -> None:
        table, types = load_table("common.toml"), load_table("types.toml")
        self.types = {it: Type(it, row, types) for row in types["group"] for it in row["widths"]}
        self.sets: dict[str, str] = table["sets"]
        self.repeatable: list[str] = table["repeatable"].split()
        self.loose_vectors: list[str] = table["loose_vectors"].split()
        self.ignored = {word: words.split() for words in table["ignored"] for word in words.split()}
        self.spaces = {kind: spaces.split() for kind, spaces in table["addresses"].items()}
        self.ordered_class = dict.fromkeys(self.types, "type")
        for name, words in table["ordered"].items():
            self.ordered_class.update(dict.fromkeys(words.split(), name))
        self.terms = cache(partial(Terms, named=table["needs"]))

    @cached_property
    def specials(self) -> dict[str, Special]:
        return {
            name: Special(name, group)
            for group in load_table("special_registers.toml")["group"]
            for word in group["names"].split()
            for name in expand_series(word)
        }

    @cached_property
    def _foreign(self) -> dict[str, dict[str, dict[str, str]]]:
        return load_table("foreign.toml")

    def foreign_advice(self, problem: Problem, kind: str, word: str) -> Problem | None:
        """The problem with help, if `rules/foreign.toml` knows its word from another language."""
        for words, entry in self._foreign[kind].items():
            if word.lower() in words.split():
                dot = "." if kind == "modifiers" else ""
                fix = rewrite(problem.span, dot + entry["write"]) if "write" in entry else None
                return problem._replace(help=entry["help"], fix=fix)
        return None
