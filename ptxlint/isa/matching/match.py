"""Matching an instruction to a form."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from ptxlint.isa.matching.control import fit_control
from ptxlint.isa.matching.reading import Reading, read_as
from ptxlint.isa.matching.scalars import Misfit, fit_address
from ptxlint.isa.matching.values import fit_value
from ptxlint.isa.symbols import Symbols
from ptxlint.isa.tables.conditions import TableRule
from ptxlint.isa.tables.context import NAMED, Context
from ptxlint.isa.tables.descriptions import SOLE_NOUNS, Spec
from ptxlint.isa.tables.loading import Tables
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.tables.operand_layouts import Layout
from ptxlint.isa.tables.spelling import Words
from ptxlint.problems import Problem
from ptxlint.syntax.nodes import InstructionNode, Operand


class Attempt(Context):
    """One try of the operands, with one choice of a form's optional ones."""

    def __init__(
        self, reading: Reading, layout: Layout, operands: Mapping[str, Operand], symbols: Symbols
    ) -> None:
        super().__init__(reading.common, reading.words, reading.modifiers, operands, symbols)
        self.reading = reading
        self.layout = layout
        self.rules = [rule for rule in reading.operand_rules if rule.condition.holds(self)]
        self.broken = [it for it in self.rules if it.is_broken(self) and not self._may_be_kept(it)]
        self.specs: dict[str, Spec] = {}
        self.misfits: dict[str, Misfit] = {}
        for name, operand in operands.items():
            self.specs[name] = reading.spec(name, self.rules, self)
            try:
                self._fit(name, operand, self.specs[name])
            except Misfit as misfit:
                self.misfits[name] = misfit.with_traceback(None)
        self.fits = not (self.misfits or self.broken or reading.broken)

    def _may_be_kept(self, rule: TableRule) -> bool:
        """An operand that we know nothing of may be whatever the rule asks for."""
        operands = filter(None, map(self.operands.get, rule.valued_names))
        return any(self.is_unknown(leaf) for operand in operands for leaf in operand.leaves())

    def _fit(self, name: str, operand: Operand, spec: Spec) -> None:
        if operand.has_offset and name in self.layout.listed:
            message = "the items of {subject} take no offset; found {noun}"
            raise Misfit(operand, "operand-kind", message, "add the offset to a register first")
        if self.is_address(name):
            fit_address(spec, operand, self)
        elif not spec.types and spec.flags & SOLE_NOUNS.keys():
            fit_control(spec, operand, self)
        else:
            fit_value(spec, operand, self)

    def is_address(self, name: str) -> bool:
        return name in self.layout.addresses or self.specs[name].description.is_address

    @property
    def needs(self) -> tuple[Need, ...]:
        return (*self.reading.needs, *self.operand_needs, *self.reading.needs_of(self.rules, self))

    @property
    def effects(self) -> frozenset[str]:
        effects = [rule.effects for rule in (*self.reading.rules, *self.rules)]
        return self.reading.form.effects.union({"aligned"}.intersection(self.words), *effects)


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
        self, instruction: InstructionNode, readings: list[Reading], symbols: Symbols
    ) -> None:
        self.depends_on_values = False  # Whether other numbers could change any of this.
        self.attempt = attempt = self._first_fit(instruction, readings, symbols)
        self.opcode = instruction.opcode.text
        self.written = frozenset([modifier.text for modifier in instruction.modifiers])
        self.problems: tuple[Problem, ...] = ()
        self.form = attempt.reading.form if attempt else None
        self.name = attempt.reading.name if attempt else self.opcode
        self.modifiers = attempt.modifiers if attempt else {}
        self.symbols = symbols if attempt else {}
        self.effects = attempt.effects if attempt else frozenset()
        self.needs = attempt.needs if attempt else ()

    def _first_fit(
        self, instruction: InstructionNode, readings: list[Reading], symbols: Symbols
    ) -> Attempt | None:
        for reading in readings:
            for layout in () if reading.broken else reading.form.layouts:
                if (operands := layout.name_operands(instruction.operands, [])) is not None:
                    attempt = Attempt(reading, layout, operands, symbols)
                    self.depends_on_values |= attempt.read_values
                    if attempt.fits:
                        return attempt
        return None

    @cached_property
    def bindings(self) -> tuple[Binding, ...]:
        attempt = self.attempt
        return tuple([_bind(attempt, name) for name in attempt.operands]) if attempt else ()

    def holds(self, condition: str) -> bool:
        """Whether a condition, in the language of the tables' rules, holds here."""
        attempt = self.attempt
        return attempt is not None and attempt.reading.form.condition(condition).holds(attempt)


def _bind(attempt: Attempt, name: str) -> Binding:
    spec, is_address = attempt.specs[name], attempt.is_address(name)
    role = spec.role or ("" if is_address else "read")
    type_ = spec.types[0].name if spec.types else ""
    space = spec.spaces[0] if spec.spaces and spec.spaces[0] != "generic" else ""
    return Binding(name, attempt.operands[name], role, is_address, type_, space, spec.bytes)


def named_among(operands: Iterable[Operand | None]) -> list[Operand]:
    named = []
    for operand in filter(None, operands):
        if operand.kind in NAMED:
            named.append(operand)
        if operand.items:
            named += named_among(operand.items)
    return named


def is_predicate(guard: Operand, symbols: Symbols) -> bool:
    if guard.kind != "name":
        return False
    facts = symbols[guard.name].facts
    return facts.kind == "unknown" or (facts.type == "pred" and not guard.suffix)


class Matcher(Tables):
    """The tables, with each mnemonic worked out once."""

    def __init__(self) -> None:
        super().__init__()
        self.readings = cache(self._read)

    def _read(self, opcode: str, words: Words, joined: int) -> list[Reading]:
        forms = [form for name in self.tables_for(opcode, words) for form in self.table(name)]
        return read_as(forms, words, joined)
