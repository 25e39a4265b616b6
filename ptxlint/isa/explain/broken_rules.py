"""Messages for a broken `requires` or `excludes` rule."""

from collections.abc import Collection

from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.phrases import clauses, ordinal
from ptxlint.isa.explain.repairs import Option, changed, options_for
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.tables.conditions import Comparison, OneOf, Presence, TableRule, Term, names_in
from ptxlint.isa.tables.context import Context
from ptxlint.messages.wording import dotted, series
from ptxlint.problems import Problem, Span

_SHORT_MNEMONIC = 4  # Modifiers. So few read better as written than as "`add` with `.f32`".
_RELATIONS = {
    "==": "the same as",
    "!=": "different from",
    "<": "less than",
    ">": "greater than",
    "<=": "at most",
    ">=": "at least",
}
_TRAITS = {
    "immediate": "an immediate",
    "integer": "an integer",
    "sink": "`_`",
    "sinks": "a vector with `_`",
    "special": "a special register",
    "negated": "negated",
    "selected": "a register with a selector",
    "suffixed": "an address with a suffix",
    "offset": "a name with an offset",
}


class BrokenRule:
    """Says a rule's terms in the user's words: what the instruction has, and what it would need."""

    def __init__(self, case: Case, reading: Reading, context: Context, rule: TableRule) -> None:
        self.case = case
        self.reading = reading
        self.form = reading.form
        self.context = context
        self.rule = rule
        self.cause = rule.condition.witness(context) or []

    def explain(self) -> Problem:
        context, other = self.context, self.rule.other
        assert other is not None
        if self.rule.verb == "requires":
            rows = other.alternatives
            unmet = [[it for it in terms if it.is_true(context) == it.negated] for terms in rows]
            sayable = [terms for terms in unmet if all(map(self._wanted, terms))]
            return self._required(sayable) if sayable else self._clash(unmet[0])
        return self._clash(other.witness(context) or [])

    def _clash(self, terms: list[Term]) -> Problem:
        name, causes = self.reading.name, self._modifiers(self.cause)
        # An operand that merely lacks a trait is not to blame.
        blamed = [it for it in self.cause if not (it.negated and self._operands([it]))]
        first = self._found(blamed if self._operands(blamed) else self.cause)
        written = [it for it in terms if not it.negated or self._modifiers([it])]
        second = self._found(written, causes)
        message = f"`{name}` does not take {first or second or 'these modifiers together'}"
        if first and second:
            if causes and self._are_types(causes):
                first, second = second, first
            message = f"{first} cannot be used with {second} on `{name}`"
        both = [*self.cause, *terms]
        words = self._modifiers(both)
        if self._operands(both):
            rule = "operand-kind"
        elif words and self._are_types(words):
            rule = "wrong-type"
        elif first and second and self.case.types.keys().isdisjoint(words):
            rule = "conflicting-modifiers"
        else:
            rule = "illegal-modifier"
        return self._problem(self._span(both), message, rule)

    def _required(self, unmet: list[list[Term]]) -> Problem:
        terms = [term for row in unmet for term in row]
        rows = [self._options(term) for term in terms]
        options = [option for row in rows for option in row]
        if len(terms) == len(unmet) and all(rows):
            wanted = self._choice(options)
        else:
            wanted = ", or ".join(series(map(self._wanted, row), "and") for row in unmet)
        instead = list(filter(None, map(self.reading.by_part.get, dict(options))))
        message = f"{self._subject(terms, instead)} needs {wanted}"
        span = self._span(terms if self._modifiers(terms) or self._operands(terms) else self.cause)
        if instead:
            message += f", not {dotted(instead, 'and')}"
            span = self.case.span_of(instead[0])
        elif operands := self._operands(terms):
            message += f"; found {self._noun(operands[0])}"
        hint = next(filter(None, map(self.form.hints.get, names_in(terms))), "")
        return self._problem(span, message, self._rule_for(terms[0], instead), hint)

    def _problem(self, span: Span, message: str, rule: str, hint: str = "") -> Problem:
        return Problem(span, message, clauses(self.rule.help or hint), rule=rule)

    def _subject(self, unmet: list[Term], instead: list[str]) -> str:
        reading, operands = self.reading, self._operands(self.cause)
        is_addition = not (instead or operands or self._modifiers(unmet))
        is_short = len(reading.words) <= _SHORT_MNEMONIC
        if is_addition and is_short and self._are_types(self._modifiers(self.cause)):
            return f"`{reading.mnemonic}`"
        found = self._found(self.cause, instead)
        if not found or (operands and operands == self._operands(unmet)):
            return f"`{reading.name}`"
        return f"`{reading.name}` with {found}".replace("with no ", "without ")

    def _rule_for(self, term: Term, instead: list[str]) -> str:
        if not self._is_about_operands(term):
            if not (words := instead or self._modifiers([term])):
                return "missing-modifier"
            return "wrong-type" if self._are_types(words) else "conflicting-modifiers"
        if isinstance(term, Presence):
            return "operand-count"
        if not isinstance(term, OneOf) or term.numbers:
            return "immediate-range"
        is_space = self.form.common.ordered_class.get(term.values[0]) == "space"
        return "state-space-mismatch" if is_space else "operand-kind"

    def _span(self, terms: list[Term]) -> Span:
        if operands := self._operands(terms):
            return self.context.operands[operands[0]].span
        word = min(self._modifiers(terms), key=lambda word: word in self.case.types, default="")
        return self.case.span_of(word)

    def _modifiers(self, terms: list[Term]) -> list[str]:
        """The written modifiers that these terms look at."""
        return self.reading.written_words(names_in(terms))

    def _operands(self, terms: list[Term]) -> list[str]:
        """The written operands that these terms look at."""
        return [name for name in names_in(terms) if name in self.context.operands]

    def _are_types(self, words: list[str]) -> bool:
        return all(word in self.case.types for word in words)

    def _is_about_operands(self, term: Term) -> bool:
        return not self.form.operand_names.isdisjoint(term.names)

    def _found(self, terms: list[Term], leaving_out: Collection[str] = ()) -> str:
        """What the instruction has, that makes these terms hold."""
        said = {*self.reading.name_words, *leaving_out}
        phrases = [f"`.{word}`" for word in self._modifiers(terms) if word not in said]
        for term in terms:
            is_presence = isinstance(term, Presence)
            for name in self._operands([term]):
                label = self._label(name)
                phrases.append(label if is_presence else f"{self._noun(name)} as {label}")
            absent = [value for _, value in options_for(self.form, term.names)]
            if term.negated and is_presence and 0 < len(absent) <= 3:
                phrases.append(f"no {dotted(absent)}")
        return series(phrases, "and")

    def _noun(self, name: str) -> str:
        operand = self.context.operands[name]
        if operand.kind != "address":
            return self.case.noun(operand)
        return f"`.{operand.suffix}`" if operand.suffix else self.case.noun(operand.items[0])

    def _options(self, term: Term) -> list[Option]:
        """The changes of one modifier that would make a term hold."""
        has_several_slots = len(set(term.names)) > 1 and not isinstance(term, Presence)
        if has_several_slots or self._is_about_operands(term):
            return []
        readings = {it: changed(self.reading, it) for it in options_for(self.form, term.names)}
        holding = [it for it, reading in readings.items() if term.is_true(reading) != term.negated]
        return [option for option in holding if not readings[option].broken] or holding

    def _choice(self, options: list[Option]) -> str:
        """As in "`.f32` or `.f64` as its first type"."""
        role = self._type_role(options[0][0]) if len(dict(options)) == 1 else ""
        return dotted(value for _, value in options) + (f" as {role}" if role else "")

    def _type_role(self, part: int) -> str:
        typed = sorted(at for at, word in self.reading.by_part.items() if word in self.case.types)
        return f"its {ordinal(typed.index(part))} type" if part in typed and len(typed) > 1 else ""

    def _wanted(self, term: Term) -> str:
        """In words, what would make the term hold. Empty if that is hard to say."""
        if options := self._options(term):
            return self._choice(options)
        to_be = "not to be" if term.negated else "to be"
        if isinstance(term, Comparison):
            left, right = self._label(term.left.text), self._label(term.right.text)
            return f"{left} {to_be} {_RELATIONS[term.sign]} {right}"
        if isinstance(term, OneOf) and self._is_about_operands(term):
            values = series(map(self._trait, term.values))
            return f"{self._label(term.left)} {to_be} {values}"
        if not isinstance(term, Presence) or term.negated:
            return ""
        operands = [self._label(name) for name in term.names if name in self.form.operand_names]
        words = [it for it in term.names if it[0] == "." and self.case.has_form_with(it[1:])]
        return series(operands + [f"`{word}`" for word in words])

    def _trait(self, value: str) -> str:
        if value in self.form.common.ordered_class:  # A state space or a type.
            return f"a `.{value}` variable"
        return value if value.lstrip("-").isdigit() else _TRAITS.get(value, f"a {value}")

    def _label(self, name: str) -> str:
        """An operand, a slot or a number."""
        if name in self.context.operands:
            return self.case.place_of(self.context.operands[name], self.form, name)
        if name in self.form.operand_names:
            return f"an operand for {self.form.titles.get(name) or f'`{name}`'}"
        for part, word in self.reading.by_part.items():
            if self.form.spelling.parts[part].slot == name:
                role = self._type_role(part)
                return f"{role} (`.{word}`)" if role else f"`.{word}`"
        return name if name.isdigit() else f"`{name}`"
