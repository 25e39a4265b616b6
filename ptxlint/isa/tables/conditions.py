"""The rules of a table and their conditions, as in `.sat requires type=s32`."""

import operator
from collections.abc import Callable
from functools import cached_property

from ptxlint.isa.tables.calculations import Expression
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.notation import TableError

Expand = Callable[[str], tuple[str, ...]]  # Spells out sets and series.

VERBS = ("requires", "excludes", "needs", "makes", "does")
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class Term:
    """The base of the terms of a condition. By itself it is the term `always`."""

    negated = False
    names: tuple[str, ...] = ()  # The slots, operands and `.modifiers` that it looks at.

    def is_true(self, context: Context) -> bool:
        return True

    def holds(self, context: Context) -> bool:
        return self.is_true(context) != self.negated


class Presence(Term):
    """A test that a slot, a modifier or an operand is written, as in `cache|.nc`."""

    def __init__(self, text: str, expand: Expand) -> None:
        names: list[str] = []
        for name in text.split("|"):
            if name.startswith((".", "$")):
                names += [f".{word}" for word in expand(name.removeprefix("."))]
            else:
                names.append(name)
        self.names = tuple(names)

    def is_true(self, context: Context) -> bool:
        return not context.present.isdisjoint(self.names)


class OneOf(Term):
    """A test of a slot's or an operand's value, as in `type=b64|u64` or `b=immediate`."""

    def __init__(self, left: str, right: str, expand: Expand) -> None:
        self.left = Expression(left)
        self.names = tuple(self.left.names)
        self.values = expand(right.replace("|", " "))
        self.numbers = [int(value) for value in self.values if value.lstrip("-").isdigit()]

    def is_true(self, context: Context) -> bool:
        name = self.left.text
        if context.modifiers.get(name) in self.values:
            return True
        if name in context.operands and not context.traits(name).isdisjoint(self.values):
            return True
        return bool(self.numbers) and self.left.evaluate(context) in self.numbers


class Comparison(Term):
    """A comparison of two numbers or types, as in `dtype==ctype` or `type*vec>128`."""

    def __init__(self, left: str, sign: str, right: str) -> None:
        self.left, self.sign, self.right = Expression(left), sign, Expression(right)
        self.names = (*self.left.names, *self.right.names)

    def is_true(self, context: Context) -> bool:
        compare, slots = _COMPARISONS[self.sign], context.modifiers
        if self.sign in ("==", "!=") and self.left.text in slots and self.right.text in slots:
            return bool(compare(slots[self.left.text], slots[self.right.text]))
        left, right = self.left.evaluate(context), self.right.evaluate(context)
        return left is not None and right is not None and compare(left, right)


def _parse_term(text: str, expand: Expand) -> Term:
    *prefix, word = text.split() or [""]
    if prefix not in ([], ["not"]) or not word:
        raise TableError(f"cannot read the condition `{text}`")
    term = _parse_word(word, expand)
    term.negated = bool(prefix)
    return term


def _parse_word(word: str, expand: Expand) -> Term:
    if word == "always":
        return Term()
    if word[0] in ".$":
        return Presence(word, expand)
    left, equals, right = word.partition("=")
    if equals and left[-1] not in "<>!" and not right.startswith("="):
        return OneOf(left, right, expand)
    for sign in _COMPARISONS:
        left, found, right = word.partition(sign)
        if found:
            return Comparison(left, sign, right)
    return Presence(word, expand)


class Condition:
    __slots__ = ("alternatives", "names", "text")

    def __init__(self, text: str, expand: Expand) -> None:
        self.text = text
        self.alternatives = [
            [_parse_term(term, expand) for term in alternative.split(" and ")]
            for alternative in text.split(" or ")
        ]
        self.names = {name for terms in self.alternatives for term in terms for name in term.names}

    def witness(self, context: Context) -> list[Term] | None:
        """The terms that make the condition hold, if it does."""
        for terms in self.alternatives:
            for term in terms:
                if not term.holds(context):
                    break
            else:
                return terms
        return None

    def holds(self, context: Context) -> bool:
        return self.witness(context) is not None


class TableRule:
    """A rule of a table, written `CONDITION VERB CONSEQUENCE -- HELP`."""

    def __init__(self, text: str, expand: Expand) -> None:
        self.text, _, self.help = " ".join(text.split()).partition(" -- ")
        self.verb = next((verb for verb in VERBS if f" {verb} " in self.text), "")
        condition, _, self.consequence = self.text.partition(f" {self.verb} ")
        if not self.verb:
            raise TableError(f"the rule `{text}` is not CONDITION {'|'.join(VERBS)} ...")
        self.condition = Condition(condition, expand)
        self._expand = expand

    @cached_property
    def other(self) -> Condition | None:
        """What a `requires` rule requires, or an `excludes` rule excludes."""
        is_constraint = self.verb in ("requires", "excludes")
        return Condition(self.consequence, self._expand) if is_constraint else None

    @property
    def names(self) -> set[str]:
        return self.condition.names | self.other.names if self.other else self.condition.names

    @property
    def terms(self) -> list[Term]:
        rows = [*self.condition.alternatives, *(self.other.alternatives if self.other else ())]
        return [term for terms in rows for term in terms]

    @property
    def made(self) -> list[str]:
        """The operands that a `makes` rule describes."""
        names = self.consequence.partition(":")[0] if self.verb == "makes" else ""
        return names.replace(",", " ").split()

    @property
    def description(self) -> str:
        return self.consequence.partition(":")[2].strip()

    @property
    def effects(self) -> list[str]:
        return self.consequence.replace(",", " ").split() if self.verb == "does" else []

    def is_broken(self, context: Context) -> bool:
        """Whether the instruction violates the rule, given that its condition holds."""
        return self.other is not None and self.other.holds(context) == (self.verb == "excludes")
