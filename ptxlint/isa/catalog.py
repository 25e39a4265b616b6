"""The ISA as one run sees it."""

from functools import cached_property
from typing import TYPE_CHECKING

from ptxlint.isa.common import Common
from ptxlint.isa.forms import Form
from ptxlint.isa.match import Match, first_fit, is_predicate, resolve_names
from ptxlint.isa.needs import Need
from ptxlint.isa.reading import Reading, read_as
from ptxlint.isa.specials import Special
from ptxlint.isa.spelling import Words
from ptxlint.isa.symbols import Names, Symbol
from ptxlint.isa.tables import Tables
from ptxlint.isa.targets import Targets
from ptxlint.isa.types import Type
from ptxlint.syntax.nodes import Instruction, Operand

if TYPE_CHECKING:
    from ptxlint.isa.explain.explainer import Explainer


class Isa:
    """Each table is read when it is first needed, and each mnemonic is worked out once."""

    def __init__(self) -> None:
        self._readings: dict[tuple[str, Words, int], list[Reading]] = {}

    @cached_property
    def common(self) -> Common:
        return Common()

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.common)

    @cached_property
    def targets(self) -> Targets:
        return Targets()

    @property
    def types(self) -> dict[str, Type]:
        return self.common.types

    def opcodes(self) -> list[str]:
        return self.tables.opcodes()

    def forms(self, opcode: str) -> list[Form]:
        return [form for name in self.tables.names(opcode) for form in self.tables.forms(name)]

    def special(self, name: str) -> Special | None:
        """The table's entry for a special register, named without its `.x`."""
        return self.common.specials.get(name) if name.startswith("%") else None

    def special_register(self, name: str) -> Symbol | None:
        special = self.special(name)
        return special.symbol if special else None

    def need(self, text: str, subject: str) -> Need:
        return Need(self.common.terms(text), subject)

    def readings(self, opcode: str, words: Words, joined: int) -> list[Reading]:
        """The forms that this mnemonic spells, whether or not it keeps their rules."""
        key = (opcode, words, joined)
        found = self._readings.get(key)
        if found is None:
            names = self.tables.names_for(opcode, words[0] if words else "")
            forms = [form for name in names for form in self.tables.forms(name)]
            found = self._readings[key] = read_as(forms, words, joined)
        return found

    def match(self, instruction: Instruction, names: Names) -> Match:
        symbols: dict[str, Symbol] = {}
        undeclared: list[Operand] = []
        guard, operands = instruction.guard, instruction.operands
        resolve_names((guard, *operands) if guard else operands, names, symbols, undeclared)
        words = tuple([modifier.text for modifier in instruction.modifiers])
        readings = self.readings(instruction.opcode.text, words, instruction.joined)
        match = first_fit(instruction, readings, symbols)
        if match.form is None or undeclared or (guard and not is_predicate(guard, symbols)):
            match.problems = self._explainer.explain(instruction, match, names, symbols, undeclared)
        return match

    @cached_property
    def _explainer(self) -> "Explainer":
        from ptxlint.isa.explain.explainer import Explainer

        return Explainer(self)
