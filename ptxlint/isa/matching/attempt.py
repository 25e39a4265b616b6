"""Tries an instruction's operands against one form."""

from collections.abc import Mapping

from ptxlint.isa.matching.addresses import fit_address
from ptxlint.isa.matching.fitting import fit_operand
from ptxlint.isa.matching.misfit import Misfit
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.symbols import Symbol
from ptxlint.isa.tables.conditions import Presence, TableRule
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.operand_layouts import Layout
from ptxlint.syntax.nodes import Operand


class Attempt:
    """One try, with one choice of the form's optional operands. It `fits`, or records why not."""

    __slots__ = ("broken", "context", "layout", "misfits", "reading", "rules", "specs")

    def __init__(
        self,
        reading: Reading,
        layout: Layout,
        operands: Mapping[str, Operand],
        symbols: Mapping[str, Symbol],
    ) -> None:
        self.reading = reading
        self.layout = layout
        self.context = context = reading.context(operands, symbols)
        self.rules: list[TableRule] = []  # Those about operands whose condition holds.
        self.broken: list[TableRule] = []
        descriptions = reading.descriptions
        if reading.operand_rules:
            self.rules = [rule for rule in reading.operand_rules if rule.condition.holds(context)]
            self.broken = [rule for rule in self.rules if self._is_broken(rule)]
            if any(rule.verb == "makes" for rule in self.rules):
                descriptions = reading.descriptions_with(self.rules)
        self.specs: dict[str, Spec] = {}
        self.misfits: dict[str, Misfit] = {}
        for name, operand in operands.items():
            spec = self.specs[name] = reading.spec(descriptions.get(name, ""), context)
            fit = fit_address if self.is_address(name) else fit_operand
            if operand.has_offset and name in layout.listed:
                self.misfits[name] = Misfit("listed-offset", operand)
            elif misfit := fit(spec, operand, context):
                self.misfits[name] = misfit

    def _is_broken(self, rule: TableRule) -> bool:
        """An operand that we know nothing of may be whatever the rule asks for."""
        return rule.is_broken(self.context) and not any(
            self.context.is_unknown(name)
            for term in rule.terms
            if not isinstance(term, Presence)
            for name in term.names
        )

    @property
    def fits(self) -> bool:
        return not (self.misfits or self.broken or self.reading.broken)

    def is_address(self, name: str) -> bool:
        spec = self.specs[name]
        is_listed = "address" in spec.flags or (spec.spaces and "variable" not in spec.flags)
        return bool(is_listed) or name in self.layout.addresses
