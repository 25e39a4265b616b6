"""What an opcode and its modifiers mean under one form, before the operands are looked at."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from ptxlint.isa.symbols import Symbol
from ptxlint.isa.tables.conditions import OneOf, TableRule, Term
from ptxlint.isa.tables.context import SHAPE_LETTERS, Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.loading import Tables
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.tables.notation import as_list
from ptxlint.isa.tables.spelling import Words
from ptxlint.syntax.nodes import Operand


class Reading:
    """A mnemonic matched to one form. For `add.sat.s32`, `modifiers` is `{"type": "s32"}`."""

    def __init__(self, form: Form, words: Words, filled: list[int]) -> None:
        self.form = form
        self.words = words
        self.filled = filled  # The part that each word fills.
        self.written = frozenset(words)
        parts = form.spelling.parts
        placed = [(word, index) for word, index in zip(words, filled, strict=True) if index >= 0]
        self.modifiers = {parts[index].slot: word for word, index in placed if parts[index].slot}
        self._literals = [word for word, index in placed if not parts[index].slot]
        in_name = [word for word, index in placed if index < form.spelling.name_length]
        self.name = ".".join([form.opcode, *in_name])
        self._present = frozenset([*self.modifiers, *[f".{word}" for word in words]])
        self.bare = self.context({}, {})

        # Rules that hold whatever the operands are, and those that must wait for them.
        self.rules: list[TableRule] = []
        self.operand_rules: list[TableRule] = []
        operand_names = form.operand_names
        for rule in form.rules:
            condition = rule.condition
            if not condition.names.isdisjoint(operand_names):
                self.operand_rules.append(rule)
            elif condition.witness(self.bare) is not None:
                is_settled = rule.names.isdisjoint(operand_names)
                (self.rules if is_settled else self.operand_rules).append(rule)
        self.broken = [rule for rule in self.rules if rule.is_broken(self.bare)]
        self._specs: dict[str, Spec] = {}

    @property
    def mnemonic(self) -> str:
        return ".".join([self.form.opcode, *self.words])

    def context(self, operands: Mapping[str, Operand], symbols: Mapping[str, Symbol]) -> Context:
        present = self._present.union(operands)
        return Context(self.form.common, self.modifiers, self.written, present, operands, symbols)

    @cached_property
    def effects(self) -> frozenset[str]:
        return self.form.effects | (self.written & {"aligned"}) | effects_of(self.rules)

    @cached_property
    def needs(self) -> tuple[Need, ...]:
        form = self.form
        needs = [
            Need(form.common.terms(text), f"`{form.table if 'form' in layer else self.mnemonic}`")
            for layer in form.layers
            for text in as_list(layer.get("needs", ()))
        ]
        return (*needs, *self.needs_of(self.rules, self.bare))

    def needs_of(self, rules: list[TableRule], context: Context) -> list[Need]:
        return [self._need(rule, context) for rule in rules if rule.verb == "needs"]

    def _need(self, rule: TableRule, context: Context) -> Need:
        terms = [term for term in rule.condition.witness(context) or () if not term.negated]
        words = written_words([name for term in terms for name in term.names], context)
        features = [f"`.{word}`" for word in words if word not in self.name.split(".")]
        operands = [
            (term, name) for term in terms for name in term.names if name in context.operands
        ]
        features += [self._operand_feature(term, name, context) for term, name in operands]
        needed = self.form.common.terms(rule.consequence)
        subject = f"{' with '.join(features)} on `{self.name}`"
        if not features or any(removal.lacking for removal in needed.removals):
            subject, words = f"`{self.mnemonic}`", []
        word = next(context.operands[operands[0][1]].leaves()).word if operands else -1
        modifier = words[0] if words else ""
        return Need(needed, subject, modifier, word, rule.help)

    def _operand_feature(self, term: Term, name: str, context: Context) -> str:
        title = self.form.titles.get(name, f"the operand `{name}`")
        if not isinstance(term, OneOf):
            return title
        traits = context.traits(name)
        trait = next((value for value in term.values if value in traits), None)
        return f"{title} ({trait})" if trait else f"this value of {title}"

    @cached_property
    def descriptions(self) -> dict[str, str]:
        return self.descriptions_with([])

    def descriptions_with(self, operand_rules: list[TableRule]) -> dict[str, str]:
        """Each operand's description, after the `makes` rules that hold."""
        descriptions = dict(self.form.operands)
        for rule in self.form.rules:
            if rule.verb == "makes" and (rule in self.rules or rule in operand_rules):
                descriptions.update(dict.fromkeys(rule.made, rule.description))
        return descriptions

    def spec(self, text: str, context: Context) -> Spec:
        spec = self._specs.get(text)
        if spec is None:
            description = self.form.description(text)
            spec = Spec(description, context, self.form.slot_values, self._literals)
            if description.names.isdisjoint(self.form.operand_names):
                self._specs[text] = spec
        return spec


class Readings:
    """Works out each mnemonic once."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._known: dict[tuple[str, Words, int], list[Reading]] = {}

    def __call__(self, opcode: str, words: Words, joined: int) -> list[Reading]:
        """The forms that this mnemonic spells, whether or not it keeps their rules."""
        key = (opcode, words, joined)
        if key not in self._known:
            names = self._tables.names_for(opcode, words[0] if words else "")
            forms = [form for name in names for form in self._tables.forms(name)]
            self._known[key] = read_as(forms, words, joined)
        return self._known[key]


def read_as(forms: list[Form], words: Words, joined: int) -> list[Reading]:
    ignored = ignored_words(forms, words)
    return [
        Reading(form, words, filled)
        for form in forms
        if (filled := form.spelling.assign(words, joined, ignored)) is not None
    ]


def ignored_words(forms: list[Form], words: Words) -> Words:
    classes = forms[0].common.ignored if forms else {}
    return tuple(
        word
        for word in words
        if word in classes
        and all(form.spelling.places.keys().isdisjoint(classes[word]) for form in forms)
    )


def effects_of(rules: list[TableRule]) -> frozenset[str]:
    return frozenset(effect for rule in rules for effect in rule.effects)


def written_words(names: Iterable[str], context: Context) -> list[str]:
    """The written modifiers that these slots and `.modifiers` stand for."""
    slots = ["shape" if name in SHAPE_LETTERS else name for name in names]
    words = [context.modifiers.get(slot, slot[1:] if slot[0] == "." else "") for slot in slots]
    return [word for word in dict.fromkeys(words) if word in context.written]
