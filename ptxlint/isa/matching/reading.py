"""What an opcode and its modifiers mean under one form, before the operands are looked at."""

from collections.abc import Sequence
from functools import cached_property

from ptxlint.isa.tables.conditions import OneOf, TableRule, Term, names_in
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.tables.notation import as_list
from ptxlint.isa.tables.spelling import Words


class Reading(Context):
    """A mnemonic matched to one form. For `add.sat.s32`, `modifiers` is `{"type": "s32"}`."""

    def __init__(self, form: Form, words: Words, filled: list[int]) -> None:
        self.form = form
        self.filled = filled  # The part that each word fills.
        self.by_part = {at: word for at, word in zip(filled, words, strict=True) if at >= 0}
        parts, placed = form.spelling.parts, self.by_part.items()
        modifiers = {parts[at].slot: word for at, word in placed if parts[at].slot}
        super().__init__(form.common, words, modifiers)
        self._own_types = {parts[at].slot or word for at, word in placed}
        self.name_words = [word for at, word in placed if at < form.spelling.name_length]
        self.name = ".".join([form.opcode, *self.name_words])

        # Rules that hold whatever the operands are, and those that must wait for them.
        self.rules: list[TableRule] = []
        self.operand_rules: list[TableRule] = []
        operand_names = form.operand_names
        for rule in form.rules:
            if not rule.condition.names.isdisjoint(operand_names):
                self.operand_rules.append(rule)
            elif rule.condition.witness(self) is not None:
                is_settled = rule.names.isdisjoint(operand_names)
                (self.rules if is_settled else self.operand_rules).append(rule)
        self.broken = [rule for rule in self.rules if rule.is_broken(self)]
        self._specs: dict[str, Spec] = {}

    @property
    def mnemonic(self) -> str:
        return ".".join([self.form.opcode, *self.words])

    @cached_property
    def needs(self) -> list[Need]:
        form = self.form
        needs = [
            Need(form.common.terms(text), f"`{form.table if 'form' in layer else self.mnemonic}`")
            for layer in form.layers
            for text in as_list(layer.get("needs", ()))
        ]
        return needs + self.needs_of(self.rules, self)

    def needs_of(self, rules: list[TableRule], context: Context) -> list[Need]:
        return [self._need(rule, context) for rule in rules if rule.verb == "needs"]

    def _need(self, rule: TableRule, context: Context) -> Need:
        terms = [term for term in rule.condition.witness(context) or () if not term.negated]
        words = self.written_words(names_in(terms))
        operands = [(it, name) for it in terms for name in it.names if name in context.operands]
        features = [f"`.{word}`" for word in words if word not in self.name_words]
        features += [self._operand_feature(term, name, context) for term, name in operands]
        needed = self.common.terms(rule.consequence)
        subject = f"{' with '.join(features)} on `{self.name}`"
        if not features or any(removal.lacking for removal in needed.removals):
            subject, words = f"`{self.mnemonic}`", []
        word = next(context.operands[operands[0][1]].leaves()).word if operands else -1
        return Need(needed, subject, words[0] if words else "", word, rule.help)

    def _operand_feature(self, term: Term, name: str, context: Context) -> str:
        title = self.form.titles.get(name, f"the operand `{name}`")
        if not isinstance(term, OneOf):
            return title
        trait = next(filter(context.traits(name).__contains__, term.values), None)
        return f"{title} ({trait})" if trait else f"this value of {title}"

    def description_of(self, name: str, operand_rules: list[TableRule]) -> str:
        """That of the last `makes` rule that holds, or else the form's own."""
        if rules := [rule for rule in self.rules + operand_rules if name in rule.made]:
            return max(rules, key=self.form.rules.index).description
        return self.form.operands.get(name, "")

    def spec(self, name: str, operand_rules: list[TableRule], context: Context) -> Spec:
        text = self.description_of(name, operand_rules)
        if not (spec := self._specs.get(text)):
            spec = Spec(self.form.description(text), context, self._own_types)
            if spec.description.names.isdisjoint(self.form.operand_names):
                self._specs[text] = spec
        return spec


def read_as(forms: list[Form], words: Words, joined: int) -> list[Reading]:
    """The forms that these modifiers spell, whether or not they keep their rules."""
    ignored, readings = ignored_words(forms, words), []
    for form in forms:
        for filled in form.spelling.beginnings(words, joined, ignored):
            if not form.spelling.missing(filled):
                readings.append(Reading(form, words, filled))
                break
    return readings


def ignored_words(forms: Sequence[Form], words: Words) -> Words:
    classes = forms[0].common.ignored if forms else {}
    return tuple(
        word
        for word in words
        if word in classes
        and all(form.spelling.places.keys().isdisjoint(classes[word]) for form in forms)
    )
