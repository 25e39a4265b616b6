"""Mnemonics one step from the written one, for when the operands show what was meant."""

from collections.abc import Iterable, Iterator

from ptxlint.isa.explain.misfits.bad_operand import BadOperand
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.matching.vectors import vector_length
from ptxlint.isa.tables.conditions import TableRule
from ptxlint.isa.tables.spelling import Words


def for_misfit(bad: BadOperand) -> Iterator[Words]:
    reading, cause = bad.attempt.reading, bad.misfit.cause
    if cause == "type" and len(bad.attempt.misfits) > 1:
        # With several operands wrong, the fault is more likely in the instruction's type.
        yield from _with_other_types(reading)
    elif cause == "space":
        yield from _with(reading, [bad.facts.space])
    elif cause == "length":
        yield from _with(reading, [f"v{vector_length(bad.operand, bad.attempt.context)}"])


def for_rule(reading: Reading, rule: TableRule) -> Iterator[Words]:
    """Mnemonics that meet a broken rule by one added or changed modifier. Types never change."""
    values = []
    for index, part in enumerate(reading.form.spelling.parts):
        names = rule.names - rule.condition.names if index in reading.filled else rule.names
        if not part.tolerated and part.values[0] not in reading.form.common.types:
            values += [value for value in part.values if {part.slot, f".{value}"} & names]
    yield from _with(reading, values)


def _with(reading: Reading, values: Iterable[str]) -> Iterator[Words]:
    """With each value in its slot, in place of what is there."""
    places, words = reading.form.spelling.places, reading.words
    for value in dict.fromkeys(values):
        for part in places.get(value, ()) if value not in words else ():
            if part in reading.filled:
                start = reading.filled.index(part)
                yield (*words[:start], value, *words[start + 1 :])
            else:
                start = next((at for at, it in enumerate(reading.filled) if it > part), len(words))
                yield (*words[:start], value, *words[start:])


def _with_other_types(reading: Reading) -> Iterator[Words]:
    types, words = reading.form.common.types, reading.words
    for written in dict.fromkeys(word for word in words if word in types):
        others = [it for it in types.values() if it.declarable and it.name != written]
        for other in sorted(others, key=lambda it: it.kind != types[written].kind):
            yield tuple(other.name if word == written else word for word in words)
