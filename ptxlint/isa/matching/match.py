"""Matching an instruction to a form."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ptxlint.isa.matching.attempt import Attempt
from ptxlint.isa.matching.reading import Reading, effects_of
from ptxlint.isa.symbols import Facts, Names, Symbol
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.needs import Need
from ptxlint.problems import Problem
from ptxlint.syntax.nodes import InstructionNode, Operand


class Binding(NamedTuple):
    """A written operand and what the form does with it."""

    name: str
    operand: Operand
    role: str  # read, write or update; empty for an address whose memory is not touched
    is_address: bool
    type: str
    space: str  # Empty for a generic address.
    bytes: int | None


class Match:
    """The verdict on an instruction, whatever the file's `.version` and `.target` are."""

    def __init__(
        self, instruction: InstructionNode, attempt: Attempt | None, depends_on_values: bool = False
    ) -> None:
        self.opcode = instruction.opcode.text
        self.attempt = attempt
        self.problems: tuple[Problem, ...] = ()
        # Whether other numbers of the same class could change any of this.
        self.depends_on_values = depends_on_values
        if attempt is None:
            self.form: Form | None = None
            self.name = self.opcode
            self.modifiers: dict[str, str] = {}
            self.written = frozenset(modifier.text for modifier in instruction.modifiers)
            self.effects: frozenset[str] = frozenset()
            self.needs: tuple[Need, ...] = ()
            return
        reading, context = attempt.reading, attempt.context
        self.form = reading.form
        self.name = reading.name
        self.modifiers = reading.modifiers
        self.written = reading.written
        self.effects = reading.effects
        self.needs = (*reading.needs, *context.needs)
        if attempt.rules:
            self.effects |= effects_of(attempt.rules)
            self.needs += tuple(reading.needs_of(attempt.rules, context))

    @cached_property
    def bindings(self) -> tuple[Binding, ...]:
        attempt = self.attempt
        return tuple([_bind(attempt, name) for name in attempt.context.operands]) if attempt else ()

    def holds(self, condition: str) -> bool:
        """Whether a condition, in the language of the tables' rules, holds here."""
        attempt = self.attempt
        return attempt is not None and attempt.reading.form.condition(condition).holds(
            attempt.context
        )


def _bind(attempt: Attempt, name: str) -> Binding:
    spec = attempt.specs[name]
    is_address = attempt.is_address(name)
    return Binding(
        name,
        attempt.context.operands[name],
        spec.role or ("" if is_address else "read"),
        is_address,
        spec.types[0].name if spec.types else "",
        spec.spaces[0] if spec.spaces and spec.spaces[0] != "generic" else "",
        spec.bytes,
    )


def resolve_names(
    operands: Iterable[Operand], names: Names, symbols: dict[str, Symbol], undeclared: list[Operand]
) -> None:
    """Look up each name once. One that is not declared gets a symbol that fits anywhere."""
    for operand in operands:
        if (operand.kind == "name" or operand.kind == "element") and operand.name not in symbols:
            symbol = names.resolve(operand.name)
            if symbol is None:
                undeclared.append(operand)
                symbol = Symbol(operand.name, Facts("unknown"), operand.span)
            elif symbol.facts.space == "tex":  # Before PTX 1.5, `.tex .u32` declared a texture.
                symbol = symbol._replace(facts=symbol.facts._replace(type="texref"))
            symbols[operand.name] = symbol
        if operand.items:
            resolve_names(operand.items, names, symbols, undeclared)


def first_fit(
    instruction: InstructionNode, readings: list[Reading], symbols: Mapping[str, Symbol]
) -> Match:
    read_values = False
    for reading in readings:
        for layout in () if reading.broken else reading.form.layouts:
            operands = layout.name_operands(instruction.operands)
            if operands is None:
                continue
            attempt = Attempt(reading, layout, operands, symbols)
            read_values |= attempt.context.read_values
            if attempt.fits:
                return Match(instruction, attempt, read_values)
    return Match(instruction, None, read_values)


def is_predicate(guard: Operand, symbols: Mapping[str, Symbol]) -> bool:
    if guard.kind != "name":
        return False
    facts = symbols[guard.name].facts
    return facts.kind == "unknown" or (facts.type == "pred" and not guard.suffix)
