"""The ISA as one run sees it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ptxlint.isa.matching.match import Match, Matcher, is_predicate, named_among
from ptxlint.isa.symbols import Names, Symbol
from ptxlint.isa.tables.common import Special
from ptxlint.isa.tables.context import UNKNOWN
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.tables.types import Type
from ptxlint.isa.targets import Platform, Targets
from ptxlint.problems import Problem, Span
from ptxlint.syntax.nodes import InstructionNode

if TYPE_CHECKING:
    from ptxlint.isa.explain.explainer import Explainer


class Isa(Matcher):
    """Each table is read when it is first needed."""

    @cached_property
    def targets(self) -> Targets:
        return Targets()

    @property
    def types(self) -> dict[str, Type]:
        return self.common.types

    def special(self, name: str) -> Special | None:
        """The table's entry for a special register, named without its `.x`."""
        return self.common.specials.get(name) if name.startswith("%") else None

    def special_register(self, name: str) -> Symbol | None:
        special = self.special(name)
        return special.symbol if special else None

    def need(self, text: str, subject: str) -> Need:
        return Need(self.common.terms(text), subject)

    def match(self, instruction: InstructionNode, names: Names) -> Match:
        guard = instruction.guard
        symbols, are_declared = {}, True
        for operand in named_among((guard, *instruction.operands)):
            symbol = names.resolve(operand.name)
            if symbol is None:  # It fits anywhere, and is reported by itself.
                symbol, are_declared = Symbol(operand.name, UNKNOWN, operand.span), False
            elif symbol.facts.space == "tex":  # Before PTX 1.5, `.tex .u32` declared a texture.
                symbol = symbol._replace(facts=symbol.facts._replace(type="texref"))
            symbols[operand.name] = symbol
        words = tuple([modifier.text for modifier in instruction.modifiers])
        readings = self.readings(instruction.opcode.text, words, instruction.joined)
        match = Match(instruction, readings, symbols)
        if not (match.form and are_declared) or (guard and not is_predicate(guard, symbols)):
            match.problems = tuple(self._explainer.explain(instruction, match, names, symbols))
        return match

    @cached_property
    def _explainer(self) -> "Explainer":
        from ptxlint.isa.explain.explainer import Explainer

        return Explainer(self)


def unmet(
    needs: Iterable[Need], platform: Platform, place: InstructionNode | Span
) -> Problem | None:
    """One problem for all the needs that the platform does not meet."""
    failed = [need for need in needs if not need.met(platform)]
    if not failed:
        return None
    from ptxlint.isa.explain.unmet_needs import explain_needs

    return explain_needs(failed, platform, place)
