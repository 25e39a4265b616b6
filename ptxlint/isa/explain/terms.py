"""The terms of a rule in the user's words: what the instruction has, and what it would need."""

from collections.abc import Collection

from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.phrases import dotted, ordinal
from ptxlint.isa.matching.reading import Reading, written_words
from ptxlint.isa.tables.conditions import Comparison, OneOf, Presence, Term
from ptxlint.isa.tables.context import SHAPE_LETTERS, Context
from ptxlint.messages.wording import series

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

Option = tuple[int, str]  # A part of the form's spelling, and a value for it.


class TermWords:
    def __init__(
        self, case: Case, reading: Reading, context: Context, vocabulary: Collection[str]
    ) -> None:
        self.case = case
        self.reading = reading
        self.form = reading.form
        self.context = context
        self.vocabulary = vocabulary  # The modifiers of all forms of the instruction.
        self.types = context.common.types
        self.by_part = dict(zip(reading.filled, reading.words, strict=True))

    def modifiers(self, terms: list[Term]) -> list[str]:
        """The written modifiers that these terms look at."""
        return written_words([name for term in terms for name in term.names], self.context)

    def operands(self, terms: list[Term]) -> list[str]:
        """The written operands that these terms look at."""
        return [name for term in terms for name in term.names if name in self.context.operands]

    def is_about_operands(self, term: Term) -> bool:
        return not self.form.operand_names.isdisjoint(term.names)

    def found(self, terms: list[Term], leaving_out: Collection[str] = ()) -> str:
        """What the instruction has, that makes these terms hold."""
        said = {*self.reading.name.split("."), *leaving_out}
        phrases = [f"`.{word}`" for word in self.modifiers(terms) if word not in said]
        for term in terms:
            for name in self.operands([term]):
                is_plain = isinstance(term, Presence)
                phrases.append(("" if is_plain else f"{self.noun(name)} as ") + self.label(name))
            if term.negated and isinstance(term, Presence):
                absent = [value for _, value in self._candidates(term)]
                phrases += [f"no {dotted(absent)}"] if 0 < len(absent) <= 3 else []
        return series(phrases, "and")

    def noun(self, name: str) -> str:
        operand = self.context.operands[name]
        if operand.kind != "address":
            return self.case.noun(operand)
        return f"`.{operand.suffix}`" if operand.suffix else self.case.noun(operand.items[0])

    def options(self, term: Term) -> list[Option]:
        """The changes of one modifier that would make a term hold."""
        slots = {"shape" if name in SHAPE_LETTERS else name for name in term.names}
        if self.is_about_operands(term) or (len(slots) > 1 and not isinstance(term, Presence)):
            return []
        changed = {option: self._changed(option) for option in self._candidates(term)}
        holding = [option for option, reading in changed.items() if term.holds(reading.bare)]
        return [option for option in holding if not changed[option].broken] or holding

    def _candidates(self, term: Term) -> list[Option]:
        names = {"shape" if name in SHAPE_LETTERS else name for name in term.names}
        return [
            (index, value)
            for index, part in enumerate(self.form.spelling.parts)
            for value in part.values
            if part.slot in names or f".{value}" in names
        ]

    def _changed(self, option: Option) -> Reading:
        by_part = {**self.by_part, option[0]: option[1]}
        return Reading(self.form, tuple(by_part.values()), list(by_part))

    def choice(self, options: list[Option]) -> str:
        """As in "`.f32` or `.f64` as its first type"."""
        parts = {part for part, _ in options}
        role = self._type_role(parts.pop()) if len(parts) == 1 else ""
        return dotted(value for _, value in options) + (f" as {role}" if role else "")

    def _type_role(self, part: int) -> str:
        typed = sorted(index for index, word in self.by_part.items() if word in self.types)
        return f"its {ordinal(typed.index(part))} type" if part in typed and len(typed) > 1 else ""

    def wanted(self, term: Term, opposite: bool = False) -> str:
        """In words, what would make the term hold, or fail. Empty if that is hard to say."""
        negated = term.negated != opposite
        if not opposite and (options := self.options(term)):
            return self.choice(options)
        if isinstance(term, Comparison):
            return self._comparison(term, _OPPOSITES[term.sign] if negated else term.sign)
        if isinstance(term, OneOf) and self.is_about_operands(term):
            values = series(map(self._trait, term.values))
            return f"{self.label(term.left.text)} {'not ' * negated}to be {values}"
        if not isinstance(term, Presence) or negated:
            return ""
        operands = [self.label(name) for name in term.names if name in self.form.operand_names]
        modifiers = [
            f"`{name}`" for name in term.names if name[0] == "." and name[1:] in self.vocabulary
        ]
        return series(operands + modifiers)

    def _comparison(self, term: Comparison, sign: str) -> str:
        left, right = term.left.text, term.right.text
        if not all(side.isidentifier() or side.isdigit() for side in (left, right)):
            return ""
        is_width = self.context.modifiers.get(left) in self.types
        relation = (_WIDTH_RELATIONS.get(sign) if is_width else None) or _RELATIONS[sign]
        unit = " bits" if is_width and right.isdigit() else ""
        return f"{self.label(left)} to be {relation} {self.label(right)}{unit}"

    def _trait(self, value: str) -> str:
        is_opaque = value in self.types and self.types[value].kind == "opaque"
        if is_opaque or self.form.common.ordered_class.get(value) == "space":
            return f"a `.{value}` variable"
        if value in self.types:
            return f"a `.{value}` register"
        if value.endswith("-bit"):
            return f"a {value} register"
        return value if value.lstrip("-").isdigit() else _TRAITS.get(value, f"a {value}")

    def label(self, name: str) -> str:
        """An operand, a slot or a number."""
        if name in self.context.operands:
            return self.case.place_of(self.context.operands[name], self.form, name)
        if name in self.form.operand_names:
            return f"an operand for {self.form.titles.get(name) or f'`{name}`'}"
        parts = self.form.spelling.parts
        for part, word in self.by_part.items():
            if part >= 0 and parts[part].slot == name:
                role = self._type_role(part)
                return f"{role} (`.{word}`)" if role else f"`.{word}`"
        return name if name.isdigit() else f"`{name}`"
