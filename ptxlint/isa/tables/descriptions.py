"""Operand descriptions, as in `write type wider vector=vec`."""

from collections.abc import Collection, Mapping

from ptxlint.isa.tables.context import Context, Expression
from ptxlint.isa.tables.notation import TableError
from ptxlint.isa.tables.types import Type

ROLES = ("read", "write", "update")
SOLE_NOUNS = {  # The flags that are a whole description.
    "label": "a label",
    "branchtargets": "a `.branchtargets` list",
    "results": "a list of results in parentheses",
    "arguments": "a list of arguments in parentheses",
    "callee": "a `.func`, or a 32- or 64-bit register that holds the address of one",
    "prototype": "a `.callprototype`, a `.calltargets` list or an array of functions",
}
FLAGS = {
    *SOLE_NOUNS,
    *("strict", "wider", "register", "immediate", "power-of-two", "pack", "sink", "sinks"),
    *("special", "variable", "function", "not", "minus", "fixed", "indexed", "address", "absolute"),
    *("untyped", "any-length", "any-width", "any-register", "bare"),
}


class Description:
    """What a table says of an operand. It may refer to slots, such as `type`; see `Spec`."""

    def __init__(self, text: str, slots: Mapping[str, str], types: Collection[str]) -> None:
        self.text = text
        self.role = ""
        self.flags: set[str] = set()
        self.types: list[str] = []
        self.numbers: dict[str, list[Expression]] = {}
        self.words: dict[str, list[str]] = {"selector": [], "space": [], "handle": []}
        for word in text.split():
            key, _, value = word.partition("=")
            if word in ROLES:
                self.role = word
            elif word in FLAGS:
                self.flags.add(word)
            elif key in ("range", "values", "multiple", "vector", "bytes") and value:
                self.numbers[key] = list(map(Expression, value.replace("..", "|").split("|")))
            elif key in self.words and value:
                self.words[key] = value.split("|")
            elif all(type_name(it) in slots or type_name(it) in types for it in word.split("|")):
                self.types += word.split("|")
            else:
                raise TableError(f"unknown word `{word}` in the description `{text}`")
        self.selectors = " ".join(slots.get(it, it) for it in self.words["selector"]).split()
        # Each state space or slot, with what it means unless a modifier fills it.
        self.spaces = {it: "generic" if it in slots else it for it in self.words["space"]}
        is_in_memory = bool(self.spaces) and "variable" not in self.flags
        self.is_address = is_in_memory or "address" in self.flags
        self.names = {name for row in self.numbers.values() for it in row for name in it.names}


def type_name(text: str) -> str:
    """The type or slot in `type*2`."""
    return text.partition("*")[0]


class Spec:
    """What may stand for an operand: its description, with one instruction's modifiers put in."""

    def __init__(self, description: Description, context: Context, own_types: set[str]) -> None:
        self.description = description
        self.role = description.role
        self.is_result = self.role in ("write", "update")
        self.flags = description.flags
        self.handles = description.words["handle"]
        self.types = [held for text in description.types if (held := _type(text, context))]
        # ptxas is more lenient with these than with an operand whose type never changes.
        is_own = not own_types.isdisjoint(map(type_name, description.types))
        self.is_typed_by_instruction = is_own and "fixed" not in self.flags
        lengths = description.numbers.get("vector", ())
        self.lengths = [length for it in lengths for length in _lengths(it, context)] or [0]
        self.limits = {
            key: [number for it in row if (number := it.rounded_up(context)) is not None]
            for key, row in description.numbers.items()
            if key != "vector"
        }
        self.bytes = next(iter(self.limits.pop("bytes", ())), None)
        self.spaces = [context.modifiers.get(*space) for space in description.spaces.items()]


def _type(text: str, context: Context) -> Type | None:
    name, _, factor = text.partition("*")
    held = context.types.get(context.modifiers.get(name, name))
    if held is None or not factor:
        return held
    bits = held.bits * int(factor)
    return context.types.get(f"{held.name[0]}{bits}") or context.types.get(f"b{bits}")


def _lengths(expression: Expression, context: Context) -> tuple[int, ...]:
    """A vector's lengths; 0 is a scalar."""
    if expression.names == [expression.text] and expression.text not in context.present:
        return (0, 1)  # A slot that is not filled.
    return (expression.rounded_up(context) or 0,)
