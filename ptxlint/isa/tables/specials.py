"""The special registers of `rules/special_registers.toml`."""

from functools import cached_property
from typing import Any

from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.isa.tables.notation import expand_series
from ptxlint.problems import Span
from ptxlint.resources import load_table


class Special:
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


def load_specials() -> dict[str, Special]:
    return {
        name: Special(name, group)
        for group in load_table("special_registers.toml")["group"]
        for word in group["names"].split()
        for name in expand_series(word)
    }
