"""Picking the form that the writer most likely meant, when the mnemonic spells several."""

from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.operand_counts import wrong_shapes
from ptxlint.isa.matching.attempt import Attempt
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.tables.conditions import Presence, TableRule
from ptxlint.isa.tables.operand_layouts import Layout
from ptxlint.problems import Span
from ptxlint.syntax.nodes import Operand

# The wrong sort of operand says more against a form than a wrong width or value does.
_SLIGHT_CAUSES = (
    "type",
    "number-type",
    "range",
    "mixed",
    "space",
    "call-item",
    "call-kind",
    "direct-prototype",
    "call-count",
)
_SLIGHT, _GRAVE, _WRONG_SHAPE, _WRONG_COUNT, _UNDOCUMENTED = 4, 6, 7, 1000, 1
_ANY_OPERAND = Operand("invalid", Span(0, 0))


class Candidate:
    """A form that the writer may have meant. The one with the least `distance` is the likeliest."""

    def __init__(self, case: Case, reading: Reading, layout: Layout) -> None:
        self.reading = reading
        self.layout = layout
        self.is_possible = _is_possible(reading, layout)
        operands = case.instruction.operands
        named = layout.name_operands(operands)
        self.attempt = None if named is None else Attempt(reading, layout, named, case.symbols)
        self.distance = _UNDOCUMENTED * reading.form.undocumented
        if self.attempt and (self.is_possible or not self.attempt.misfits):
            slight = [_is_slight(self.attempt, name) for name in self.attempt.misfits]
            self.distance += sum(_SLIGHT if it else _GRAVE for it in slight)
            self.distance += _GRAVE * len(self.attempt.broken)
        elif self.is_possible and len(operands) == len(layout.places):
            self.distance += _WRONG_SHAPE * len(wrong_shapes(layout.places, operands)) + _SLIGHT
        else:
            self.distance += _WRONG_COUNT

    @property
    def has_right_count(self) -> bool:
        return self.distance < _WRONG_COUNT


def _is_slight(attempt: Attempt, name: str) -> bool:
    misfit = attempt.misfits[name]
    if misfit.cause == "length":  # A vector of the wrong length is still a vector.
        return misfit.operand.kind == "vector" and any(it > 1 for it in attempt.specs[name].lengths)
    return misfit.cause in _SLIGHT_CAUSES


def _is_possible(reading: Reading, layout: Layout) -> bool:
    """Whether the rules allow this choice of optional operands with these modifiers."""
    context = reading.context(dict.fromkeys(layout.names, _ANY_OPERAND), {})
    rules = [rule for rule in reading.operand_rules if _is_about_presence(rule, reading)]
    return not any(rule.condition.holds(context) and rule.is_broken(context) for rule in rules)


def _is_about_presence(rule: TableRule, reading: Reading) -> bool:
    operands = reading.form.operand_names
    return all(isinstance(it, Presence) or operands.isdisjoint(it.names) for it in rule.terms)
