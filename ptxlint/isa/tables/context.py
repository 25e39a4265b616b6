"""One instruction's slots and operands, as conditions and arithmetic see them."""

import math
import re
from collections.abc import Mapping

from ptxlint.isa.symbols import Symbol
from ptxlint.isa.tables.common import Common
from ptxlint.isa.tables.needs import Need
from ptxlint.syntax.nodes import Operand

SHAPE_LETTERS = ("m", "n", "k")
# With the names of types and state spaces, and widths such as `32-bit`, what `traits` can hold.
TRAITS = {
    *("immediate", "integer", "float", "register", "special", "variable", "function", "label"),
    *("vector", "sink", "sinks", "negated", "selected", "suffixed", "offset"),
    *("kernel-input", "input", "result"),
}
_KIND_TRAITS = {"integer": "immediate", "float": "immediate", "element": "variable"}
_SYMBOL_TRAITS = {"func": "function", "entry": "function"}


class Context:
    __slots__ = (
        "common",
        "modifiers",
        "needs",
        "operands",
        "present",
        "read_values",
        "symbols",
        "written",
    )

    def __init__(
        self,
        common: Common,
        modifiers: dict[str, str],
        written: frozenset[str],
        present: frozenset[str],
        operands: Mapping[str, Operand],
        symbols: Mapping[str, Symbol],
    ) -> None:
        self.common = common
        self.modifiers = modifiers
        self.written = written
        self.present = present  # The `.modifiers`, slots and operands that it has.
        self.operands = operands
        self.symbols = symbols
        self.needs: list[Need] = []  # What the operands turn out to need.
        self.read_values = False  # Whether an immediate's value was looked at.

    def is_unknown(self, name: str) -> bool:
        """Whether that operand holds a name that we know nothing of, or a faulty constant."""
        leaves = self.operands[name].leaves() if name in self.operands else ()
        return any(
            leaf.kind == "invalid"
            or (leaf.kind == "name" and self.symbols[leaf.name].facts.kind == "unknown")
            for leaf in leaves
        )

    def value_of(self, operand: Operand) -> int:
        """An integer immediate, as the signed 64-bit number that ptxas sees."""
        self.read_values = True
        return (int(operand.value) + 2**63) % 2**64 - 2**63

    def number(self, name: str) -> float | None:
        """What a name counts as in arithmetic; None for an operand that has no number."""
        if name in self.operands:
            operand = self.operands[name]
            if operand.kind == "vector":
                return len(operand.items)
            if operand.kind == "float":
                self.read_values = True
                return operand.value if math.isfinite(operand.value) else None
            return self.value_of(operand) if operand.kind == "integer" else None
        word = self.modifiers.get(name)
        if word is None:
            in_shape = name in SHAPE_LETTERS
            found = in_shape and re.search(rf"{name}(\d+)", self.modifiers.get("shape", ""))
            return int(found[1]) if found else 1
        if word in self.common.types:
            return self.common.types[word].bits
        found = re.search(r"\d+", word.rpartition("::")[2])
        return int(found[0]) if found else 1

    def traits(self, name: str) -> set[str]:
        """The words that describe an operand in a condition such as `b=immediate`."""
        operand = self.operands[name]
        traits = {"suffixed"} if operand.kind == "address" and operand.suffix else set()
        if operand.kind == "address":
            operand = operand.items[0]
        traits.add(_KIND_TRAITS.get(operand.kind, operand.kind))
        if operand.kind in ("integer", "float"):
            return traits | {operand.kind}
        if operand.kind == "vector":
            traits.update("sinks" for item in operand.items if item.kind == "sink")
            operand = next((item for item in operand.items if item.kind == "name"), operand)
            return traits | self._type_traits(operand)
        if operand.kind not in ("name", "element"):
            return traits
        facts = self.symbols[operand.name].facts
        traits.add(_SYMBOL_TRAITS.get(facts.kind, facts.kind))
        marks = {
            "negated": operand.sign,
            "selected": operand.suffix and not facts.vector,
            "vector": facts.vector and not operand.suffix,
            "offset": operand.has_offset,
            facts.space: facts.kind == "variable",
            facts.role: facts.role,
        }
        return traits | {mark for mark in marks if marks[mark]} | self._type_traits(operand)

    def _type_traits(self, operand: Operand) -> set[str]:
        facts = self.symbols[operand.name].facts if operand.kind == "name" else None
        held = facts and self.common.types.get(facts.type)
        if not facts or not held:
            return set()
        if facts.kind == "variable":
            return {held.name} if held.kind == "opaque" else set()
        return {held.name, f"{held.bits}-bit"}
