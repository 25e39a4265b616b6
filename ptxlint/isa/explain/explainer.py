"""From an instruction that does not match to the problems that say why."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from ptxlint.isa.attempt import Attempt
from ptxlint.isa.explain.calls import explain_call
from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.choice import Choice, is_possible
from ptxlint.isa.explain.modifiers import Misspelling
from ptxlint.isa.explain.operands import WrongOperand
from ptxlint.isa.explain.repairs import Repair, find_repairs
from ptxlint.isa.explain.rules import BrokenRule
from ptxlint.isa.explain.shapes import explain_count, explain_shape
from ptxlint.isa.explain.wording import respell, similar
from ptxlint.isa.forms import Form
from ptxlint.isa.match import Match, is_predicate
from ptxlint.isa.misfit import CALL_CAUSES
from ptxlint.isa.operands import NAMED_PLACES
from ptxlint.isa.reading import Reading, ignored_words
from ptxlint.isa.spelling import MOST_MODIFIERS, Words
from ptxlint.isa.symbols import Names, Symbol
from ptxlint.problems import Edit, Fix, Problem, Span
from ptxlint.syntax.nodes import Instruction, Operand

if TYPE_CHECKING:
    from ptxlint.isa.catalog import Isa


class Explainer:
    def __init__(self, isa: "Isa") -> None:
        self._isa = isa
        self._repairs: dict[tuple[str, Words], list[Repair]] = {}

    def explain(
        self,
        instruction: Instruction,
        match: Match,
        names: Names,
        symbols: Mapping[str, Symbol],
        undeclared: list[Operand],
    ) -> tuple[Problem, ...]:
        case = Case(instruction, names, symbols)
        guard = instruction.guard
        problems = [_bad_guard(case, guard)] if guard and not is_predicate(guard, symbols) else []
        if not self._isa.tables.names(case.opcode):
            # Its operands may be anything, so their names are not reported.
            return (*problems, self._unknown_opcode(case))
        if match.form is None:
            problems.append(self._mismatch(case))
        return (*problems, *(self._undeclared(case, match, operand) for operand in undeclared))

    def _undeclared(self, case: Case, match: Match, operand: Operand) -> Problem:
        start = operand.span.start + len(operand.sign)
        span = Span(start, start + len(operand.name.encode()))
        attempt = match.attempt
        specs = (
            [attempt.specs[it.name] for it in match.bindings if it.operand is operand]
            if attempt
            else []
        )
        if any(not spec.flags.isdisjoint(NAMED_PLACES) for spec in specs):
            return Problem(
                span, f"there is no label `{operand.name}` in scope here", rule="undefined-label"
            )
        return Problem(span, f"`{operand.name}` is not declared", rule="undeclared-name")

    def _unknown_opcode(self, case: Case) -> Problem:
        word, words = case.instruction.opcode, case.words
        guesses = similar(word.text, self._isa.opcodes())
        guesses.sort(key=lambda guess: not self._fitting(case, guess, words))
        message = f"unknown instruction `{word.text}`"
        if not guesses:
            return Problem(word.span, message, rule="unknown-opcode")
        fix = Fix(f"Write `{guesses[0]}`", (Edit(word.span, guesses[0]),), safe=False)
        return Problem(
            word.span, f"{message}; did you mean `{guesses[0]}`?", fix=fix, rule="unknown-opcode"
        )

    def _fitting(self, case: Case, opcode: str, words: Words) -> bool:
        return any(map(case.fits, self._isa.readings(opcode, words, len(words))))

    def _mismatch(self, case: Case) -> Problem:
        if len(case.words) > MOST_MODIFIERS:
            message = f"`{case.opcode}` has {len(case.words)} modifiers; no instruction takes more than {MOST_MODIFIERS}"
            return Problem(case.instruction.opcode.span, message, rule="illegal-modifier")
        readings = self._isa.readings(case.opcode, case.words, case.instruction.joined)
        if not readings:
            return self._misspelt(case)
        fewest = min(len(reading.broken) for reading in readings)
        choices = [
            Choice(case, reading, layout)
            for reading in readings
            if len(reading.broken) == fewest
            for layout in reading.form.layouts
        ]
        best = min(choices, key=lambda choice: choice.distance)
        if fewest:
            return BrokenRule(
                case, best.reading, best.reading.bare, best.reading.broken[0]
            ).explain()
        if best.attempt:
            return self._wrong_operand(case, best.attempt)
        if best.has_right_count:
            return explain_shape(case, best.layout)
        layouts = [(it.reading, it.layout) for it in choices]
        possible = [it for it in layouts if is_possible(*it)] or layouts
        return explain_count(
            case, [it for it in possible if not it[0].form.undocumented] or possible
        )

    def _misspelt(self, case: Case) -> Problem:
        forms = self._forms_for(case)
        key = (case.opcode, case.words)
        if key not in self._repairs:
            self._repairs[key] = find_repairs(forms, case.words, ignored_words(forms, case.words))
        return Misspelling(case, forms, self._repairs[key], self._is_known).explain()

    def _forms_for(self, case: Case) -> list[Form]:
        """The forms of the opcode, or of its second word if that has a table."""
        tables = self._isa.tables
        for word in case.words[:1]:
            names = tables.names_for(case.opcode, word)
            if names and names[0] != case.opcode:
                return tables.forms(names[0])
        return self._isa.forms(case.opcode)

    def _is_known(self, word: str) -> bool:
        """Whether any instruction has this modifier. Reads only the tables that mention it."""
        common = self._isa.common
        if word in common.ordered_class or word in common.ignored or word in self._set_words:
            return True
        return any(word in form.spelling.places for form in self._isa.tables.mentioning(word))

    @cached_property
    def _set_words(self) -> set[str]:
        return {word for words in self._isa.common.sets.values() for word in words.split()}

    def _wrong_operand(self, case: Case, attempt: Attempt) -> Problem:
        if attempt.broken:
            return BrokenRule(case, attempt.reading, attempt.context, attempt.broken[0]).explain()
        name, misfit = next(iter(attempt.misfits.items()))
        if misfit.cause in CALL_CAUSES:
            return explain_call(case, attempt, name)
        problem = WrongOperand(case, attempt, name).explain()
        if misfit.cause == "type" and len(attempt.misfits) > 1:
            # Several operands are wrong, so the fault is more likely the instruction's type.
            for words in self._with_other_types(attempt.reading):
                if self._fitting(case, case.opcode, words):
                    fix = respell(case.instruction, words)
                    return problem._replace(
                        help=f"These operands suit `{fix.edits[0].text}`.", fix=fix
                    )
        return problem

    def _with_other_types(self, reading: Reading) -> Iterator[Words]:
        types, words = self._isa.types, reading.words
        for written in dict.fromkeys(word for word in words if word in types):
            others = [it for it in types.values() if it.declarable and it.name != written]
            for other in sorted(others, key=lambda it: it.kind != types[written].kind):
                yield tuple(other.name if word == written else word for word in words)


def _bad_guard(case: Case, guard: Operand) -> Problem:
    message = f"a guard must be a `.pred` register; found {case.declared(guard._replace(sign=''))}"
    help = "Compare the value with `setp` to get a predicate."
    return Problem(guard.span, message, help, None, case.declaration(guard), "operand-type")
