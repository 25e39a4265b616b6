"""One instruction's slots and operands, and the tables' arithmetic on them."""

import math
import re
from collections.abc import Mapping

from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.isa.tables.common import Common
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.tables.notation import TableError
from ptxlint.isa.tables.spelling import Words
from ptxlint.isa.tables.types import Type
from ptxlint.syntax.nodes import Operand

NUMBERS = ("integer", "float")  # Kinds of operand.
NAMED = ("name", "element")
UNKNOWN = Facts("unknown")
_SHAPE_LETTERS = ("m", "n", "k")
_KIND_TRAITS = {"element": "variable", "func": "function", "entry": "function"}


class Context:
    """What conditions and operand descriptions are evaluated in."""

    def __init__(
        self,
        common: Common,
        words: Words,
        modifiers: dict[str, str],
        operands: Mapping[str, Operand] = {},
        symbols: Mapping[str, Symbol] = {},
    ) -> None:
        self.common = common
        self.types = common.types
        self.words = words
        self.modifiers = modifiers  # By slot.
        self.operands = operands  # By their names in the form.
        self.symbols = symbols
        self.present = {*modifiers, *[f".{word}" for word in words], *operands}
        self.operand_needs: list[Need] = []
        self.read_values = False  # Whether an immediate's value was looked at.

    def facts(self, operand: Operand) -> Facts:
        return self.symbols[operand.name].facts if operand.kind in NAMED else UNKNOWN

    def type_of(self, operand: Operand) -> Type | None:
        """None for a number, a name that we know nothing of, or a faulty declaration."""
        return self.types.get(self.facts(operand).type)

    def is_unknown(self, operand: Operand) -> bool:
        """Whether it is a name that we know nothing of, or a faulty constant."""
        is_unknown_name = operand.kind == "name" and self.facts(operand).kind == "unknown"
        return is_unknown_name or operand.kind == "invalid"

    def need(self, needs: str, subject: str, operand: Operand) -> None:
        self.operand_needs.append(Need(self.common.terms(needs), subject, word=operand.word))

    def written_words(self, names: list[str]) -> list[str]:
        """The written modifiers that these slots and `.modifiers` stand for."""
        written = [name for name in names if name in self.present and name not in self.operands]
        return list(dict.fromkeys(self.modifiers.get(name, name[1:]) for name in written))

    def value_of(self, operand: Operand) -> int:
        """An integer immediate, as the signed 64-bit number that ptxas sees."""
        self.read_values = True
        return (int(operand.value) + 2**63) % 2**64 - 2**63

    def number(self, name: str) -> float | None:
        """What a name counts as in arithmetic; None for an operand that has no number."""
        if operand := self.operands.get(name):
            if operand.kind == "vector":
                return len(operand.items)
            if operand.kind == "float":
                self.read_values = True
                return operand.value if math.isfinite(operand.value) else None
            return self.value_of(operand) if operand.kind == "integer" else None
        word = self.modifiers.get(name, "")
        if word in self.types:
            return self.types[word].bits
        if name in _SHAPE_LETTERS:
            word = self.modifiers.get("shape", "").partition(name)[2]
        found = re.search(r"\d+", word.rpartition("::")[2])
        return int(found[0]) if found else 1

    def traits(self, name: str) -> set[str]:
        """The words that describe an operand in a condition such as `b=immediate`."""
        whole = self.operands[name]
        operand = whole.items[0] if whole.kind == "address" else whole
        facts = self.facts(operand)
        marks = {
            "suffixed": whole.kind == "address" and whole.suffix,
            "immediate": operand.kind in NUMBERS,
            "sinks": any(item.kind == "sink" for item in operand.items),
            "negated": operand.sign,
            "selected": operand.suffix and not facts.vector,
            "vector": facts.vector and not operand.suffix,
            "offset": operand.has_offset,
            facts.space: facts.kind == "variable",
            facts.role: facts.role,
        }
        traits = {mark for mark in marks if marks[mark]}
        traits.update(_KIND_TRAITS.get(kind, kind) for kind in (operand.kind, facts.kind))
        if operand.kind == "vector":
            operand = next((item for item in operand.items if item.kind == "name"), operand)
        if operand.kind == "name" and (held := self.type_of(operand)):
            if self.facts(operand).kind != "variable":
                traits |= {held.name, f"{held.bits}-bit"}
            elif held.kind == "opaque":
                traits.add(held.name)
        return traits


class Expression:
    """Arithmetic in a table, such as `m*k*atype/1024`. Its notation is Python's."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._code = compile(text, "<table>", "eval")
        except SyntaxError as error:
            raise TableError(f"cannot read the arithmetic `{text}`") from error
        # The slots and operands that it looks at.
        self.names = ["shape" if it in _SHAPE_LETTERS else it for it in self._code.co_names]

    def evaluate(self, context: Context) -> float | None:
        """None if it rests on an operand that is no immediate."""
        values = {name: context.number(name) for name in self._code.co_names}
        return None if None in values.values() else eval(self._code, {}, values)

    def rounded_up(self, context: Context) -> int | None:
        value = self.evaluate(context)
        return None if value is None else math.ceil(value)
