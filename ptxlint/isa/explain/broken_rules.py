"""Messages for a broken `requires` or `excludes` rule."""

from ptxlint.isa.explain.phrases import clause, dotted
from ptxlint.isa.explain.terms import TermWords
from ptxlint.isa.tables.conditions import Comparison, OneOf, Presence, TableRule, Term
from ptxlint.messages.wording import series
from ptxlint.problems import Problem, Span

_SHORT_MNEMONIC = 4  # Modifiers. So few read better as written than as "`add` with `.f32`".


class BrokenRule:
    def __init__(self, say: TermWords, rule: TableRule) -> None:
        self.say = say
        self.rule = rule
        self.name = say.reading.name
        self.cause = rule.condition.witness(say.context) or []

    def explain(self) -> Problem:
        context, other = self.say.context, self.rule.other
        assert other is not None
        if self.rule.verb == "excludes":
            return self._excluded(other.witness(context) or [])
        unmet = [[it for it in terms if not it.holds(context)] for terms in other.alternatives]
        sayable = [terms for terms in unmet if all(map(self.say.wanted, terms))]
        return self._required(sayable) if sayable else self._clash(unmet[0])

    def _excluded(self, terms: list[Term]) -> Problem:
        if len(terms) == 1 and isinstance(terms[0], Comparison) and terms[0].sign == "==":
            wanted = self.say.wanted(terms[0], opposite=True)
            if wanted:
                message = f"{self._subject(terms, [])} needs {wanted}"
                return self._problem(self._span(terms), message, self._rule_for(terms[0], []))
        return self._clash(terms)

    def _clash(self, terms: list[Term]) -> Problem:
        say = self.say
        # An operand that merely lacks a trait is not to blame.
        blamed = [it for it in self.cause if not (it.negated and say.operands([it]))]
        first = say.found(blamed if say.operands(blamed) else self.cause)
        second = say.found(
            [it for it in terms if not it.negated or say.modifiers([it])], say.modifiers(self.cause)
        )
        message = f"`{self.name}` does not take {first or second or 'these modifiers together'}"
        if first and second:
            if all(word in say.types for word in say.modifiers(self.cause) or [""]):
                first, second = second, first
            message = f"{first} cannot be used with {second} on `{self.name}`"
        both = [*self.cause, *terms]
        are_types = [word in say.types for word in say.modifiers(both)]
        if say.operands(both):
            rule = "operand-kind"
        elif are_types and all(are_types):
            rule = "wrong-type"
        elif first and second and not any(are_types):
            rule = "conflicting-modifiers"
        else:
            rule = "illegal-modifier"
        return self._problem(self._span(both), message, rule)

    def _required(self, unmet: list[list[Term]]) -> Problem:
        say = self.say
        terms = [term for row in unmet for term in row]
        options = [say.options(term) for term in terms]
        if len(terms) == len(unmet) and all(options):
            wanted = say.choice([option for row in options for option in row])
        else:
            wanted = ", or ".join(series(map(say.wanted, row), "and") for row in unmet)
        parts = dict.fromkeys(part for row in options for part, _ in row)
        instead = [say.by_part[part] for part in parts if part in say.by_part]
        message = f"{self._subject(terms, instead)} needs {wanted}"
        if instead:
            message += f", not {dotted(instead, 'and')}"
        elif operands := say.operands(terms):
            message += f"; found {say.noun(operands[0])}"
        has_place = say.modifiers(terms) or say.operands(terms)
        span = (
            say.case.span_of(instead[0])
            if instead
            else self._span(terms if has_place else self.cause)
        )
        hints = [say.form.hints.get(name) for term in terms for name in term.names]
        hint = next(filter(None, hints), "")
        return self._problem(span, message, self._rule_for(terms[0], instead), hint)

    def _subject(self, unmet: list[Term], instead: list[str]) -> str:
        say = self.say
        operands = say.operands(self.cause)
        only_types = all(word in say.types for word in say.modifiers(self.cause))
        is_addition = not (instead or operands or say.modifiers(unmet))
        if is_addition and only_types and len(say.reading.words) <= _SHORT_MNEMONIC:
            return f"`{say.reading.mnemonic}`"
        found = say.found(self.cause, instead)
        if not found or (operands and operands == say.operands(unmet)):
            return f"`{self.name}`"
        return f"`{self.name}` with {found}".replace("with no ", "without ")

    def _rule_for(self, term: Term, instead: list[str]) -> str:
        say = self.say
        if not say.is_about_operands(term):
            words = instead or say.modifiers([term])
            if not words:
                return "missing-modifier"
            is_type = all(word in say.types for word in words)
            return "wrong-type" if is_type else "conflicting-modifiers"
        if isinstance(term, Presence):
            return "operand-count"
        if not isinstance(term, OneOf) or term.numbers:
            return "immediate-range"
        is_space = say.form.common.ordered_class.get(term.values[0]) == "space"
        return "state-space-mismatch" if is_space else "operand-kind"

    def _span(self, terms: list[Term]) -> Span:
        say = self.say
        if operands := say.operands(terms):
            return say.context.operands[operands[0]].span
        words = sorted(say.modifiers(terms), key=lambda word: word in say.types)
        return say.case.span_of(words[0] if words else "")

    def _problem(self, span: Span, message: str, rule: str, hint: str = "") -> Problem:
        help = self.rule.help or hint
        return Problem(span, message, clause(help) if help else None, rule=rule)
