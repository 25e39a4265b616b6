"""From an instruction that does not match to the problems that say why."""

from collections.abc import Iterable, Mapping

from ptxlint.isa.explain import neighbours
from ptxlint.isa.explain.broken_rules import BrokenRule
from ptxlint.isa.explain.candidates import Candidate
from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.misfits.bad_operand import BadOperand
from ptxlint.isa.explain.misfits.causes import MESSAGES
from ptxlint.isa.explain.mnemonics.misspelling import Misspelling
from ptxlint.isa.explain.mnemonics.modifiers import explain_misspelling
from ptxlint.isa.explain.mnemonics.repairs import Respelling, find_repairs
from ptxlint.isa.explain.operand_counts import explain_count, explain_shape
from ptxlint.isa.explain.phrases import clauses, respell, similar
from ptxlint.isa.explain.terms import TermWords
from ptxlint.isa.matching.attempt import Attempt
from ptxlint.isa.matching.fitting import NAMED_PLACES
from ptxlint.isa.matching.match import Match, is_predicate
from ptxlint.isa.matching.reading import Reading, Readings, ignored_words
from ptxlint.isa.symbols import Names, Symbol
from ptxlint.isa.tables.conditions import TableRule
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.loading import Tables
from ptxlint.isa.tables.spelling import MOST_MODIFIERS, Words
from ptxlint.messages.suggestions import rewrite
from ptxlint.problems import Problem, Span
from ptxlint.syntax.nodes import InstructionNode, Operand


class Explainer:
    def __init__(self, tables: Tables, readings: Readings) -> None:
        self._tables = tables
        self._readings = readings
        self._repairs: dict[tuple[str, Words], list[Respelling]] = {}
        self._similar_opcodes: dict[str, list[str]] = {}

    def explain(
        self,
        instruction: InstructionNode,
        match: Match,
        names: Names,
        symbols: Mapping[str, Symbol],
        undeclared: list[Operand],
    ) -> tuple[Problem, ...]:
        case = Case(instruction, names, symbols)
        guard = instruction.guard
        problems = [_bad_guard(case, guard)] if guard and not is_predicate(guard, symbols) else []
        if not self._tables.names(case.opcode):
            # Its operands may be anything, so their names are not reported.
            return (*problems, self._unknown_opcode(case))
        if match.form is None:
            problems.append(self._mismatch(case))
        missing = {operand.name for operand in undeclared}
        operands = (guard, *instruction.operands) if guard else instruction.operands
        uses = (leaf for operand in operands for leaf in operand.leaves() if leaf.name in missing)
        return (*problems, *(_undeclared(match, leaf) for leaf in uses))

    def _unknown_opcode(self, case: Case) -> Problem:
        text, span = case.instruction.opcode
        problem = Problem(span, f"unknown instruction `{text}`", rule="unknown-opcode")
        if advised := self._tables.common.foreign.advise(problem, "opcodes", text):
            fits = advised.fix and self._fits(case, advised.fix.edits[0].text, case.words)
            return advised if fits else advised._replace(fix=None)
        if text not in self._similar_opcodes:
            self._similar_opcodes[text] = similar(text, self._tables.opcodes())
        guesses = self._similar_opcodes[text]
        fitting = (it for it in guesses if self._fits(case, it, case.words))
        # If the rest of the statement does not bear a guess out, it must have the same letters.
        jumbled = (it for it in guesses if sorted(it) == sorted(text.lower()))
        if not (guess := next(fitting, None) or next(jumbled, None)):
            return problem
        message = f"{problem.message}; did you mean `{guess}`?"
        return problem._replace(message=message, fix=rewrite(span, guess))

    def _fits(self, case: Case, opcode: str, words: Words) -> bool:
        return any(map(case.fits, self._readings(opcode, words, len(words))))

    def _mismatch(self, case: Case) -> Problem:
        if len(case.words) > MOST_MODIFIERS:
            message = f"`{case.opcode}` has {len(case.words)} modifiers, far more than it takes"
            return Problem(case.instruction.opcode.span, message, rule="illegal-modifier")
        readings = self._readings(case.opcode, case.words, case.instruction.joined)
        return self._wrong_use(case, readings) if readings else self._misspelt(case)

    def _misspelt(self, case: Case) -> Problem:
        forms = self._forms_for(case)
        key = (case.opcode, case.words)
        if key not in self._repairs:
            self._repairs[key] = find_repairs(forms, case.words, ignored_words(forms, case.words))
        fault = Misspelling(case, forms, self._repairs[key])
        return explain_misspelling(fault, self._tables.has_modifier)

    def _forms_for(self, case: Case) -> list[Form]:
        """The forms of the opcode, or of its second word if that has a table."""
        names = self._tables.names_for(case.opcode, case.words[0]) if case.words else []
        if names and names[0] != case.opcode:
            return self._tables.forms(names[0])
        return self._tables.all_forms(case.opcode)

    def _wrong_use(self, case: Case, readings: list[Reading]) -> Problem:
        """The mnemonic spells a form, but breaks its rules or has the wrong operands."""
        fewest = min(len(reading.broken) for reading in readings)
        candidates = [
            Candidate(case, reading, layout)
            for reading in readings
            if len(reading.broken) == fewest
            for layout in reading.form.layouts
        ]
        best = min(candidates, key=lambda candidate: candidate.distance)
        if fewest:
            reading, rule = best.reading, best.reading.broken[0]
            problem = self._broken_rule(case, reading, reading.bare, rule)
            return self._suggest(case, problem, neighbours.for_rule(reading, rule), if_only=True)
        if not best.has_right_count:
            if half_updated := self._half_updated(case, best.reading):
                return half_updated
            possible = [it for it in candidates if it.is_possible] or candidates
            listed = [it for it in possible if not it.reading.form.undocumented] or possible
            return explain_count(case, [(it.reading, it.layout) for it in listed])
        if best.attempt is None:
            return explain_shape(case, best.reading, best.layout)
        return self._wrong_operand(case, best.attempt)

    def _half_updated(self, case: Case, reading: Reading) -> Problem | None:
        """An old spelling with the operands of its successor, as in `shfl` with a member mask."""
        removals = [removal for need in reading.needs for removal in need.terms.removals]
        for word in (word for removal in removals for word in removal.lacking):
            for at in range(len(case.words) + 1):
                words = (*case.words[:at], word, *case.words[at:])
                if self._fits(case, case.opcode, words):
                    instruction = case.instruction
                    message = f"`{instruction.mnemonic}` with these operands needs `.{word}`"
                    fix = respell(instruction, words, safe=True)
                    span = instruction.mnemonic_span
                    return Problem(span, message, fix.title, fix, rule="missing-modifier")
        return None

    def _wrong_operand(self, case: Case, attempt: Attempt) -> Problem:
        if attempt.broken:
            return self._broken_rule(case, attempt.reading, attempt.context, attempt.broken[0])
        bad = BadOperand(case, attempt, next(iter(attempt.misfits)))
        return self._suggest(case, MESSAGES[bad.misfit.cause](bad), neighbours.for_misfit(bad))

    def _broken_rule(
        self, case: Case, reading: Reading, context: Context, rule: TableRule
    ) -> Problem:
        vocabulary = {word for form in self._forms_for(case) for word in form.spelling.places}
        return BrokenRule(TermWords(case, reading, context, vocabulary), rule).explain()

    def _suggest(
        self, case: Case, problem: Problem, candidates: Iterable[Words], if_only: bool = False
    ) -> Problem:
        """Add the first of these spellings that suits the operands."""
        fitting = (words for words in candidates if self._fits(case, case.opcode, words))
        words = next(fitting, None)
        if words is None or (if_only and next(fitting, None)):
            return problem
        fix = respell(case.instruction, words)
        help = f"these operands suit `{fix.edits[0].text}`"
        return problem._replace(help=clauses(problem.help if if_only else None, help), fix=fix)


def _undeclared(match: Match, operand: Operand) -> Problem:
    start = operand.span.start + len(operand.sign)
    span = Span(start, start + len(operand.name.encode()))
    for binding in match.bindings:
        flags = match.attempt.specs[binding.name].flags if match.attempt else set()
        if binding.operand is operand and not flags.isdisjoint(NAMED_PLACES):
            message = f"there is no label `{operand.name}` in scope here"
            return Problem(span, message, rule="undefined-label")
    return Problem(span, f"`{operand.name}` is not declared", rule="undeclared-name")


def _bad_guard(case: Case, guard: Operand) -> Problem:
    message = f"a guard must be a `.pred` register; found {case.declared(guard._replace(sign=''))}"
    help = "compare the value with `setp` to get a predicate"
    return Problem(guard.span, message, help, None, case.declaration(guard), "operand-type")
