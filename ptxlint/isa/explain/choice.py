"""Picking the form that the writer most likely meant, when the mnemonic spells several."""

from ptxlint.isa.attempt import Attempt
from ptxlint.isa.conditions import Presence, TableRule
from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.shapes import wrong_shapes
from ptxlint.isa.layout import Layout
from ptxlint.isa.reading import Reading

# The wrong sort of operand says more against a form than a wrong width or value does.
_SLIGHT_CAUSES = ("type", "number-type", "range", "mixed", "space", "call-item", "call-count")
_SLIGHT, _GRAVE, _WRONG_SHAPE, _WRONG_COUNT, _UNDOCUMENTED = 4, 6, 7, 100, 1


class Choice:
    """The operands against one layout of one reading. The least `distance` is the likeliest."""

    def __init__(self, case: Case, reading: Reading, layout: Layout) -> None:
        self.reading = reading
        self.layout = layout
        self.attempt: Attempt | None = None
        operands = case.instruction.operands
        self.has_right_count = len(operands) == len(layout.places)
        self.distance = _UNDOCUMENTED * reading.form.undocumented
        if (named := layout.name_operands(operands)) is not None:
            self.attempt = Attempt(reading, layout, named, case.symbols)
            causes = [misfit.cause for misfit in self.attempt.misfits.values()]
            self.distance += sum(_SLIGHT if it in _SLIGHT_CAUSES else _GRAVE for it in causes)
            self.distance += _GRAVE * len(self.attempt.broken)
        elif self.has_right_count:
            self.distance += _WRONG_SHAPE * len(wrong_shapes(layout.places, operands)) + _SLIGHT
        else:
            self.distance += _WRONG_COUNT


def is_possible(reading: Reading, layout: Layout) -> bool:
    """Whether the rules allow this choice of optional operands with these modifiers."""
    context = reading.context(dict.fromkeys(layout.names), {})  # type: ignore[arg-type]
    return not any(
        _is_about_presence(rule, reading)
        and rule.condition.holds(context)
        and rule.is_broken(context)
        for rule in reading.operand_rules
    )


def _is_about_presence(rule: TableRule, reading: Reading) -> bool:
    return all(
        isinstance(term, Presence) or reading.form.operand_names.isdisjoint(term.names)
        for term in rule.terms
    )
