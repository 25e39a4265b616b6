"""Cases from the tables: a legal statement of each form in turn, and near misses of it."""

from collections.abc import Sequence
from random import Random

from ptxlint.isa.attempt import Attempt
from ptxlint.isa.catalog import Isa
from ptxlint.isa.forms import Form
from ptxlint.isa.needs import Need
from ptxlint.isa.targets import Target, Version
from tools.differential.mnemonics import random_reading
from tools.differential.mutations import Mutator
from tools.differential.operands import Operands, arrange
from tools.differential.platforms import Platforms
from tools.differential.statements import Case, Statement

_NEAR_MISSES = 3  # For each legal statement.
_TRIES = 200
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
        for _ in range(_TRIES):
            reading = random_reading(form, self._rng)
            if reading is None:
                continue
            for layout in self._rng.sample(form.layouts, len(form.layouts)):
                if attempt := self._operands.fill(reading, layout):
                    operands = arrange(layout.places, attempt)
                    guard = self._rng.choice(_GUARDS)
                    statement = Statement(form.opcode, reading.words, operands, guard)
                    return Case("form", statement, self._platforms.meeting(self._needs(attempt)))
        return None

    def _needs(self, attempt: Attempt) -> list[Need]:
        reading, context, types = attempt.reading, attempt.context, self._isa.types
        declared = [symbol.facts.type for symbol in context.symbols.values()]
        return [
            *reading.needs,
            *context.needs,
            *reading.needs_of(attempt.rules, context),
            *(need for name in declared if name in types for need in types[name].needs),
        ]
