"""The types of `rules/types.toml`."""

from typing import Any

from ptxlint.isa.tables.needs import Need, Terms

INTEGER_KINDS = frozenset({"bits", "unsigned", "signed"})


class Type:
    def __init__(self, name: str, group: dict[str, Any], table: dict[str, Any]) -> None:
        self.name = name
        self.bits: int = group["widths"][name]
        self.kind: str = group["kind"]
        self.registers: list[str] = group.get("registers", "").split()
        self.tolerated: list[str] = group.get("tolerated", "").split()
        self.immediates: list[str] = group.get("immediates", "").split()
        self.declarable: bool = name in table["declarable"].split()
        needs = table["needs"].get(name)
        self.needs: tuple[Need, ...] = (Need(Terms(needs), f"`.{name}`"),) if needs else ()
