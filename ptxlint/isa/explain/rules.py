"""Messages for a broken `requires` or `excludes` rule."""

from ptxlint.isa.conditions import Comparison, OneOf, Presence, TableRule, Term
from ptxlint.isa.context import SHAPE_LETTERS, Context
from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.wording import dotted, listing, ordinal
from ptxlint.isa.reading import Reading, written_words
from ptxlint.problems import Problem, Span

_RELATIONS = {
    "==": "the same as",
    "!=": "different from",
    "<": "less than",
    ">": "greater than",
    "<=": "at most",
    ">=": "at least",
}
_WIDTH_RELATIONS = {
    "<": "narrower than",
    ">": "wider than",
    "<=": "no wider than",
    ">=": "no narrower than",
}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">": "<=", "<=": ">", ">=": "<"}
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
    def __init__(self, case: Case, reading: Reading, context: Context, rule: TableRule) -> None:
        self.case = case
        self.reading = reading
        self.form = reading.form
        self.context = context
        self.rule = rule
        self.cause = rule.condition.witness(context) or []

    def explain(self) -> Problem:
        assert self.rule.other is not None
        if self.rule.verb == "excludes":
            return self._excluded(self.rule.other.witness(self.context) or [])
        unmet = [
            [term for term in terms if not term.holds(self.context)]
            for terms in self.rule.other.alternatives
        ]
        possible = [terms for terms in unmet if all(map(self._could_hold, terms))]
        if possible:
            return self._required(possible)
        message = f"`{self.reading.mnemonic}` is not a legal combination"
        if found := self._found(self.cause):
            message = f"`{self.reading.name}` does not take {found} in this form"
        return self._problem(self._span(self.cause), message, "illegal-modifier")

    def _problem(self, span: Span, message: str, rule: str, hint: str | None = None) -> Problem:
        help = self.rule.help or hint
        if help:
            help = help[0].upper() + help[1:] + ("" if help.endswith((".", "?")) else ".")
        return Problem(span, message, help, rule=rule)

    def _excluded(self, terms: list[Term]) -> Problem:
        first, second, name = self._found(self.cause), self._found(terms), self.reading.name
        message = f"`{name}` does not take {first or second}"
        if first and second:
            message = f"{first} cannot be used with {second} on `{name}`"
        both = [*self.cause, *terms]
        words = self._words(both)
        if self._operands(both):
            rule = "operand-kind"
        elif words and all(word in self.form.common.types for word in words):
            rule = "wrong-type"
        else:
            rule = "conflicting-modifiers" if first and second else "illegal-modifier"
        return self._problem(self._span(both), message, rule)

    def _required(self, unmet: list[list[Term]]) -> Problem:
        terms = [term for row in unmet for term in row]
        if all(len(row) == 1 for row in unmet) and all(map(self._options, terms)):
            wanted = dotted(word for term in terms for word in self._options(term))
        else:
            wanted = ", or ".join(listing(map(self._wanted, row), "and") for row in unmet)
        message = f"{self._subject(terms)} needs {wanted}"
        instead = self._words([term for term in terms if self._options(term)])
        if instead:
            message += f", not {dotted(instead, 'with')}"
        has_place = self._words(terms) or self._operands(terms)
        span = self._span(terms if has_place else self.cause)
        hints = [self.form.hints.get(name) for term in terms for name in term.names]
        return self._problem(
            span, message, self._rule_for(terms[0]), next(filter(None, hints), None)
        )

    def _subject(self, unmet: list[Term]) -> str:
        found, words = self._found(self.cause), self._words(self.cause)
        are_types = all(word in self.form.common.types for word in words)
        is_plain = not self._operands(self.cause) and not self._words(unmet)
        if is_plain and are_types and len(self.reading.words) <= 4:
            return f"`{self.reading.mnemonic}`"
        return (
            f"`{self.reading.name}` with {found}".replace("with no ", "without ")
            if found
            else f"`{self.reading.name}`"
        )

    def _rule_for(self, term: Term) -> str:
        if not self.form.operand_names.isdisjoint(term.names):
            if isinstance(term, Presence):
                return "operand-count"
            is_about_value = isinstance(term, Comparison) or (
                isinstance(term, OneOf) and term.numbers
            )
            return "immediate-range" if is_about_value else "operand-kind"
        words = self._words([term])
        if not words:
            return "missing-modifier"
        is_type = all(word in self.form.common.types for word in words)
        return "wrong-type" if is_type else "conflicting-modifiers"

    def _words(self, terms: list[Term]) -> list[str]:
        name = self.reading.name.split(".")
        words = written_words([name for term in terms for name in term.names], self.context)
        return [
            word for word in words if word not in name or word in self.context.modifiers.values()
        ]

    def _operands(self, terms: list[Term]) -> list[str]:
        return [name for term in terms for name in term.names if name in self.context.operands]

    def _span(self, terms: list[Term]) -> Span:
        if operands := self._operands(terms):
            return self.context.operands[operands[0]].span
        words = sorted(self._words(terms), key=lambda word: word in self.form.common.types)
        return self.case.span_of(words[0] if words else "")

    def _found(self, terms: list[Term]) -> str:
        """What the instruction has, that makes these terms hold."""
        name = self.reading.name.split(".")
        words = [word for word in self._words(terms) if word not in name]
        phrases = [f"`.{word}`" for word in words]
        for term in terms:
            phrases += [self._found_operand(term, it) for it in self._operands([term])]
            is_absent = term.negated and isinstance(term, Presence)
            if is_absent and len(absent := self._values(term.names)) in (1, 2, 3):
                phrases.append(f"no {dotted(absent)}")
        return listing(phrases, "and")

    def _found_operand(self, term: Term, name: str) -> str:
        if isinstance(term, Presence):
            return self._label(name)
        return f"{self.case.noun(self.context.operands[name])} as {self._label(name)}"

    def _values(self, names: tuple[str, ...]) -> list[str]:
        """The modifiers of this form that these `.modifiers` and slots stand for."""
        parts = self.form.spelling.parts
        return [
            value
            for name in names
            for part in parts
            for value in part.values
            if name in (part.slot, f".{value}")
        ]

    def _options(self, term: Term) -> list[str]:
        """The modifiers that would make a term hold, if it is as simple as that."""
        if isinstance(term, Presence) and not term.negated:
            is_operand = not self.form.operand_names.isdisjoint(term.names)
            return [] if is_operand else self._values(term.names)
        if isinstance(term, Presence) or not self.form.operand_names.isdisjoint(term.names):
            return []
        slots = {"shape" if name in SHAPE_LETTERS else name for name in term.names}
        if len(slots) != 1:
            return []
        (slot,) = slots
        return [value for value in self._values((slot,)) if term.holds(self._changed(slot, value))]

    def _changed(self, slot: str, value: str) -> Context:
        context = self.context
        modifiers = {**context.modifiers, slot: value}
        return Context(
            context.common, modifiers, context.written, context.operands, context.symbols
        )

    def _could_hold(self, term: Term) -> bool:
        is_simple = isinstance(term, (Presence, OneOf)) and not term.negated
        if not is_simple or not self.form.operand_names.isdisjoint(term.names):
            return bool(term.names)
        return bool(self._options(term)) or len(term.names) > 1 and isinstance(term, OneOf)

    def _wanted(self, term: Term) -> str:
        if options := self._options(term):
            return dotted(options)
        if isinstance(term, Comparison):
            sign = _OPPOSITES[term.sign] if term.negated else term.sign
            left, right = term.left.text, term.right.text
            is_width = self.context.modifiers.get(left) in self.form.common.types
            relation = (_WIDTH_RELATIONS.get(sign) if is_width else None) or _RELATIONS[sign]
            return f"{self._label(left)} to be {relation} {self._label(right)}"
        if isinstance(term, OneOf):
            values = listing(map(self._trait, term.values))
            return f"{self._label(term.left.text)} {'not ' * term.negated}to be {values}"
        if term.negated:
            present = [name for name in term.names if self.context.has(name)]
            return f"to do without {listing(map(self._label, present), 'and')}"
        operands = [name for name in term.names if name in self.form.operand_names]
        return listing(
            [*map(self._label, operands), *(f"`.{it}`" for it in self._values(term.names))]
        )

    def _trait(self, value: str) -> str:
        if value in self.form.common.types:
            return f"a `.{value}` register"
        if value.endswith("-bit"):
            return f"a {value} register"
        return value if value.lstrip("-").isdigit() else _TRAITS.get(value, f"a {value}")

    def _label(self, name: str) -> str:
        """A slot, an operand or some arithmetic, in the user's terms."""
        context = self.context
        if name in context.operands:
            return f"operand {self.case.number_of(context.operands[name])}"
        if name in self.form.operand_names:
            return f"{self.form.titles.get(name) or f'the operand `{name}`'}"
        word = context.modifiers.get(name)
        if word in context.common.types:
            slots = [it for it, value in context.modifiers.items() if value in context.common.types]
            return (
                f"its {ordinal(slots.index(name))} type (`.{word}`)"
                if len(slots) > 1
                else f"`.{word}`"
            )
        return f"`.{word}`" if word else name if name.isdigit() else f"`{name}`"
