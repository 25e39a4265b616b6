"""The rules of a table and their conditions, as in `.sat requires type=s32`."""

import operator
import re
from collections.abc import Callable, Iterable
from functools import cached_property

from ptxlint.isa.tables.context import Context, Expression
from ptxlint.isa.tables.notation import TableError

Expand = Callable[[str], tuple[str, ...]]  # Spells out sets and series.

VERBS = ("requires", "excludes", "needs", "makes", "does")
_TERM = re.compile(r"(not )?([.$]\S+|[^\s=!<>]+)(?:([=!<>]=|[=<>])(\S+))?")
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class Term:
    negated = False
    names: list[str]  # The slots, operands and `.modifiers` that it looks at.

    def is_true(self, context: Context) -> bool:
        """Before any negation."""
        raise NotImplementedError


class Presence(Term):
    """A test that a slot, a modifier or an operand is written, as in `cache|.nc`."""

    def __init__(self, text: str, expand: Expand) -> None:
        self.names = []
        for name in text.split("|"):
            if name[0] in ".$":
                self.names += [f".{word}" for word in expand(name.removeprefix("."))]
            else:
                self.names.append(name)

    def is_true(self, context: Context) -> bool:
        return not context.present.isdisjoint(self.names)


class OneOf(Term):
    """A test of a slot's or an operand's value, as in `type=b64|u64` or `b=immediate`."""

    def __init__(self, left: str, right: str, expand: Expand) -> None:
        self.left = left
        self.values = expand(right.replace("|", " "))
        self.numbers = [int(value) for value in self.values if value.lstrip("-").isdigit()]
        self._number = Expression(left) if self.numbers else None
        self.names = self._number.names if self._number else [left]

    def is_true(self, context: Context) -> bool:
        if context.modifiers.get(self.left) in self.values:
            return True
        if self.left in context.operands and not context.traits(self.left).isdisjoint(self.values):
            return True
        return self._number is not None and self._number.evaluate(context) in self.numbers


class Comparison(Term):
    """A comparison of two numbers or types, as in `dtype==ctype` or `type*vec>128`."""

    def __init__(self, left: str, sign: str, right: str) -> None:
        self.left, self.sign, self.right = Expression(left), sign, Expression(right)
        self.names = self.left.names + self.right.names

    def is_true(self, context: Context) -> bool:
        compare, slots = _COMPARISONS[self.sign], context.modifiers
        if self.sign in ("==", "!=") and self.left.text in slots and self.right.text in slots:
            return bool(compare(slots[self.left.text], slots[self.right.text]))
        left, right = self.left.evaluate(context), self.right.evaluate(context)
        return left is not None and right is not None and compare(left, right)


def _parse_term(text: str, expand: Expand) -> Term:
    if not (found := _TERM.fullmatch(text)):
        raise TableError(f"cannot read the condition `{text}`")
    negation, left, sign, right = found.groups()
    if not sign:
        term: Term = Presence(left, expand)
    else:
        term = OneOf(left, right, expand) if sign == "=" else Comparison(left, sign, right)
    term.negated = bool(negation)
    return term


def names_in(terms: Iterable[Term]) -> list[str]:
    return [name for term in terms for name in term.names]


class Condition:
    def __init__(self, text: str, expand: Expand) -> None:
        self.alternatives = [
            [_parse_term(term, expand) for term in alternative.split(" and ") if term != "always"]
            for alternative in text.split(" or ")
        ]
        self.terms = [term for terms in self.alternatives for term in terms]
        self.names = set(names_in(self.terms))

    def witness(self, context: Context) -> list[Term] | None:
        """The terms that make the condition hold, if it does."""
        for terms in self.alternatives:
            for term in terms:
                if term.is_true(context) == term.negated:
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
        if not self.verb:
            raise TableError(f"the rule `{text}` is not CONDITION {'|'.join(VERBS)} ...")
        condition, _, self.consequence = self.text.partition(f" {self.verb} ")
        self.condition = Condition(condition, expand)
        listed, _, self.description = self.consequence.partition(": ")
        self.made = listed.split(", ") if self.verb == "makes" else []  # The operands described.
        self.effects = listed.replace(",", " ").split() if self.verb == "does" else []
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
        return self.condition.terms + (self.other.terms if self.other else [])

    @property
    def valued_names(self) -> list[str]:
        """The slots and operands whose values it looks at, and not just whether they are there."""
        return names_in(term for term in self.terms if not isinstance(term, Presence))

    def is_broken(self, context: Context) -> bool:
        """Whether the instruction violates the rule, given that its condition holds."""
        return self.other is not None and self.other.holds(context) == (self.verb == "excludes")
