"""Cases from the tables: a legal statement of each form in turn, and near misses of it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from ptxlint.isa.catalog import Isa
from ptxlint.isa.matching.match import Attempt
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.targets import Platform, Target, Version
from tools.differential.mnemonics import random_reading
from tools.differential.mutations import Mutator
from tools.differential.operands import Operands, arrange
from tools.differential.platforms import Platforms
from tools.differential.statements import DECLARED, Case, Statement

_NEAR_MISSES = 3  # For each legal statement.
_TRIES = 200
_PLATFORM_TRIES = 12  # The modifiers of one statement may need targets that exclude each other.
_GUARDS = ("",) * 18 + ("@%p0", "@!%p0")


class Generator:
    def __init__(self, isa: Isa, versions: dict[Target, list[Version]], seed: int) -> None:
        self._isa = isa
        self._rng = rng = Random(seed)
        self._operands = Operands(isa, rng)
        self._platforms = Platforms(versions, rng)
        self._mutator = Mutator(isa, self._platforms, rng)
        self.barren: list[Form] = []  # The forms for which no legal statement was found.

    def cases(self, forms: Sequence[Form], count: int) -> list[Case]:
        cases: list[Case] = []
        pending: list[Form] = []
        while len(cases) < count:
            if not pending:
                pending = [form for form in forms if form not in self.barren]
                self._rng.shuffle(pending)
            if not pending:
                break
            form = pending.pop()
            if case := self.legal_case(form):
                cases += [case, *(self._mutator.mutate(case) for _ in range(_NEAR_MISSES))]
            else:
                self.barren.append(form)
        return cases[:count]

    def legal_case(self, form: Form) -> Case | None:
        """A form that no platform has any more still gives a case, which both should reject."""
        statement = None
        for attempt in islice(self._attempts(form), _PLATFORM_TRIES):
            operands = arrange(attempt.layout.places, attempt)
            guard = self._rng.choice(_GUARDS)
            statement = Statement(form.opcode, attempt.reading.words, operands, guard)
            if platform := self._platforms.meeting(self._needs(attempt)):
                return Case("form", statement, platform)
        if statement is None:
            return None
        return Case("target", statement, self._platforms.other_target(Platform()))

    def _attempts(self, form: Form) -> Iterator[Attempt]:
        for _ in range(_TRIES):
            reading = random_reading(form, self._rng)
            if reading is None:
                continue
            for layout in self._rng.sample(form.layouts, len(form.layouts)):
                if attempt := self._operands.fill(reading, layout):
                    yield attempt
                    break

    def _needs(self, attempt: Attempt) -> list[Need]:
        types = self._isa.types
        declared = [symbol.facts.type for symbol in attempt.symbols.values()]
        variables = [DECLARED[name] for name in attempt.symbols if name in DECLARED]
        return [
            *(self._isa.need(it.needs, it.text) for it in variables if it.needs),
            *attempt.needs,
            *(need for name in declared if name in types for need in types[name].needs),
        ]
