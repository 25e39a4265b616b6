"""The ISA as one run sees it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ptxlint.isa.matching.match import Match, first_fit, is_predicate, resolve_names
from ptxlint.isa.matching.reading import Readings
from ptxlint.isa.symbols import Names, Symbol
from ptxlint.isa.tables.common import Common
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.loading import Tables
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.tables.specials import Special
from ptxlint.isa.tables.types import Type
from ptxlint.isa.targets import Platform, Targets
from ptxlint.problems import Problem, Span
from ptxlint.syntax.nodes import InstructionNode, Operand

if TYPE_CHECKING:
    from ptxlint.isa.explain.explainer import Explainer


class Isa:
    """Each table is read when it is first needed, and each mnemonic is worked out once."""

    @cached_property
    def common(self) -> Common:
        return Common()

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.common)

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.tables)

    @cached_property
    def targets(self) -> Targets:
        return Targets()

    @property
    def types(self) -> dict[str, Type]:
        return self.common.types

    def opcodes(self) -> list[str]:
        return self.tables.opcodes()

    def forms(self, opcode: str) -> list[Form]:
        return self.tables.all_forms(opcode)

    def special(self, name: str) -> Special | None:
        """The table's entry for a special register, named without its `.x`."""
        return self.common.specials.get(name) if name.startswith("%") else None

    def special_register(self, name: str) -> Symbol | None:
        special = self.special(name)
        return special.symbol if special else None

    def need(self, text: str, subject: str) -> Need:
        return Need(self.common.terms(text), subject)

    def match(self, instruction: InstructionNode, names: Names) -> Match:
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

        return Explainer(self.tables, self.readings)


def unmet(
    needs: Iterable[Need], platform: Platform, place: InstructionNode | Span
) -> Problem | None:
    """One problem for all the needs that the platform does not meet."""
    failed = [need for need in needs if not need.met(platform)]
    if not failed:
        return None
    from ptxlint.isa.explain.unmet_needs import explain_needs

    return explain_needs(failed, platform, place)
