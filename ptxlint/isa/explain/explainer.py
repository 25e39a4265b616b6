"""From an instruction that does not match to the problems that say why."""

from collections.abc import Iterator
from functools import cache

from ptxlint.isa.explain.broken_rules import BrokenRule
from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.misfits import BadOperand, explain_count, explain_shape
from ptxlint.isa.explain.misspelling import Misspelling
from ptxlint.isa.explain.phrases import clauses, respell
from ptxlint.isa.explain.repairs import changed, find_repairs, options_for
from ptxlint.isa.matching.control import LABELS
from ptxlint.isa.matching.match import Attempt, Match, Matcher, is_predicate, named_among
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.matching.values import vector_length
from ptxlint.isa.symbols import Names, Symbols
from ptxlint.isa.tables.conditions import TableRule
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.operand_layouts import Layout, Pairs
from ptxlint.isa.tables.spelling import MOST_MODIFIERS, Words
from ptxlint.messages.suggestions import rewrite, similar
from ptxlint.problems import Problem, Span
from ptxlint.syntax.nodes import InstructionNode, Operand

# The wrong sort of operand says more against a form than a wrong width or value does.
_SLIGHT_RULES = ("operand-type", "immediate-range", "state-space-mismatch", "call-mismatch")
_SLIGHT, _GRAVE, _WRONG_SHAPE, _WRONG_COUNT, _UNDOCUMENTED = 4, 6, 7, 1000, 1
_ANY_OPERAND = Operand("invalid", Span(0, 0))


class Explainer:
    """Searches for what each wrong opcode or mnemonic may have meant only once."""

    def __init__(self, isa: Matcher) -> None:
        self._isa = isa
        self._similar_opcodes = cache(lambda opcode: similar(opcode, isa.opcodes()))
        self._repairs = cache(find_repairs)

    def explain(
        self, instruction: InstructionNode, match: Match, names: Names, symbols: Symbols
    ) -> Iterator[Problem]:
        case, guard = Case(self._isa, instruction, names, symbols), instruction.guard
        if guard and not is_predicate(guard, symbols):
            yield _bad_guard(case, guard)
        if case.opcode not in case.isa.table_names:
            yield self._unknown_opcode(case)
            return  # Its operands may be anything, so their names are not reported.
        if match.form is None:
            yield self._mismatch(case)
        for operand in named_among((guard, *instruction.operands)):
            if not names.resolve(operand.name):
                yield _undeclared(match, operand)

    def _unknown_opcode(self, case: Case) -> Problem:
        text, span = case.instruction.opcode
        problem = Problem(span, f"unknown instruction `{text}`", rule="unknown-opcode")
        if advised := case.common.foreign_advice(problem, "opcodes", text):
            fits = advised.fix and case.fits_as(case.words, advised.fix.edits[0].text)
            return advised if fits else advised._replace(fix=None)
        guesses = self._similar_opcodes(text)
        fitting = (it for it in guesses if case.fits_as(case.words, it))
        # If the rest of the statement does not bear a guess out, it must have the same letters.
        jumbled = (it for it in guesses if sorted(it) == sorted(text.lower()))
        if not (guess := next(fitting, None) or next(jumbled, None)):
            return problem
        message = f"{problem.message}; did you mean `{guess}`?"
        return problem._replace(message=message, fix=rewrite(span, guess))

    def _mismatch(self, case: Case) -> Problem:
        if len(case.words) > MOST_MODIFIERS:
            message = f"`{case.opcode}` has {len(case.words)} modifiers, far more than it takes"
            return Problem(case.instruction.opcode.span, message, rule="illegal-modifier")
        if readings := case.isa.readings(case.opcode, case.words, case.instruction.joined):
            return _wrong_use(case, readings)
        return Misspelling(case, self._repairs(tuple(case.forms), case.words)).explain()


class _Candidate:
    """A form that the writer may have meant. The one with the least `distance` is the likeliest."""

    def __init__(self, case: Case, reading: Reading, layout: Layout) -> None:
        self.reading = reading
        self.layout = layout
        self.is_possible = _is_possible(reading, layout)
        self.wrong_shapes: Pairs = []
        named = layout.name_operands(case.instruction.operands, self.wrong_shapes)
        self.attempt = None if named is None else Attempt(reading, layout, named, case.symbols)
        self.distance = _UNDOCUMENTED * reading.form.undocumented
        if self.attempt and (self.is_possible or not self.attempt.misfits):
            self.distance += sum(_weight(self.attempt, name) for name in self.attempt.misfits)
            self.distance += _GRAVE * len(self.attempt.broken)
        elif self.is_possible and self.wrong_shapes:
            self.distance += _SLIGHT + _WRONG_SHAPE * len(self.wrong_shapes)
        else:
            self.distance += _WRONG_COUNT


def _weight(attempt: Attempt, name: str) -> int:
    misfit = attempt.misfits[name]
    # A vector of the wrong length is still a vector.
    is_vector = misfit.operand.kind == "vector" and max(attempt.specs[name].lengths) > 1
    is_slight = misfit.rule in _SLIGHT_RULES or (misfit.rule == "vector-size" and is_vector)
    return _SLIGHT if is_slight else _GRAVE


def _is_possible(reading: Reading, layout: Layout) -> bool:
    """Whether the rules allow this choice of optional operands, whatever they are."""
    operands = dict.fromkeys(layout.names, _ANY_OPERAND)
    context = Context(reading.common, reading.words, reading.modifiers, operands)
    return not any(
        rule.condition.holds(context) and rule.is_broken(context)
        for rule in reading.operand_rules
        if reading.form.operand_names.isdisjoint(rule.valued_names)
    )


def _wrong_use(case: Case, readings: list[Reading]) -> Problem:
    """The mnemonic spells a form, but breaks its rules or has the wrong operands."""
    fewest = min(len(reading.broken) for reading in readings)
    readings = [reading for reading in readings if len(reading.broken) == fewest]
    candidates = [_Candidate(case, it, layout) for it in readings for layout in it.form.layouts]
    best = min(candidates, key=lambda candidate: candidate.distance)
    reading, attempt = best.reading, best.attempt
    if fewest:
        problem = BrokenRule(case, reading, reading, reading.broken[0]).explain()
        fitting = list(filter(case.fits_as, _keeping(reading, reading.broken[0])))
        return _suggest(case, problem, fitting[0]) if len(fitting) == 1 else problem
    if best.distance >= _WRONG_COUNT:
        possible = [it for it in candidates if it.is_possible] or candidates
        listed = [it for it in possible if not it.reading.form.undocumented] or possible
        choices = [(it.reading, it.layout) for it in listed]
        return _half_updated(case, reading) or explain_count(case, choices)
    if attempt is None:
        return explain_shape(case, reading, best.layout, best.wrong_shapes)
    if attempt.broken:
        return BrokenRule(case, reading, attempt, attempt.broken[0]).explain()
    bad = BadOperand(case, attempt)
    problem, words = bad.explain(), next(filter(case.fits_as, _suiting(bad)), None)
    return _suggest(case, problem._replace(help=None), words) if words is not None else problem


def _suggest(case: Case, problem: Problem, words: Words) -> Problem:
    fix = respell(case.instruction, words)
    help = clauses(problem.help, f"these operands suit `{fix.edits[0].text}`")
    return problem._replace(help=help, fix=fix)


def _keeping(reading: Reading, rule: TableRule) -> Iterator[Words]:
    """Mnemonics that may meet a rule by one added or changed modifier. Types never change."""
    parts = reading.form.spelling.parts
    of_consequence = options_for(reading.form, rule.names - rule.condition.names)
    for index, value in options_for(reading.form, rule.names):
        is_free = index not in reading.filled or (index, value) in of_consequence
        if is_free and not parts[index].tolerated and value not in (*reading.types, *reading.words):
            yield changed(reading, (index, value)).words


def _suiting(bad: BadOperand) -> Iterator[Words]:
    """Mnemonics one step from the written one, for when the operands show what was meant."""
    reading, rule = bad.attempt.reading, bad.misfit.rule
    words, types = reading.words, reading.types
    length = vector_length(bad.operand, bad.case)
    wanted = {"state-space-mismatch": bad.facts.space, "vector-size": f"v{length}"}.get(rule)
    for option in options_for(reading.form, [f".{wanted}"]):
        yield changed(reading, option).words
    # With several operands wrong, the fault is more likely in the instruction's type.
    is_mistyped = rule == "operand-type" and bad.facts.type and not bad.misfit.message
    if is_mistyped and len(bad.attempt.misfits) > 1:
        for written in filter(None, map(types.get, dict.fromkeys(words))):
            others = [it for it in types.values() if it.declarable and it is not written]
            for other in sorted(others, key=lambda it: it.kind != written.kind):
                yield tuple(other.name if word == written.name else word for word in words)


def _half_updated(case: Case, reading: Reading) -> Problem | None:
    """An old spelling with the operands of its successor, as in `shfl` with a member mask."""
    instruction = case.instruction
    removals = [removal for need in reading.needs for removal in need.terms.removals]
    for word in (word for removal in removals for word in removal.lacking):
        for at in range(len(case.words) + 1):
            if case.fits_as(words := (*case.words[:at], word, *case.words[at:])):
                message = f"`{instruction.mnemonic}` with these operands needs `.{word}`"
                span, fix = instruction.mnemonic_span, respell(instruction, words, safe=True)
                return Problem(span, message, fix.title, fix, rule="missing-modifier")
    return None


def _undeclared(match: Match, operand: Operand) -> Problem:
    start = operand.span.start + len(operand.sign)
    span = Span(start, start + len(operand.name.encode()))
    specs = match.attempt.specs if match.attempt else {}
    if any(it.operand is operand and specs[it.name].flags & LABELS for it in match.bindings):
        message = f"there is no label `{operand.name}` in scope here"
        return Problem(span, message, rule="undefined-label")
    return Problem(span, f"`{operand.name}` is not declared", rule="undeclared-name")


def _bad_guard(case: Case, guard: Operand) -> Problem:
    message = f"a guard must be a `.pred` register; found {case.declared(guard._replace(sign=''))}"
    help = "compare the value with `setp` to get a predicate"
    return Problem(guard.span, message, help, None, case.declaration(guard), "operand-type")
