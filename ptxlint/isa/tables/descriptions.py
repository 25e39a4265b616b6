"""Operand descriptions, as in `write type wider vector=vec`."""

from collections.abc import Callable, Collection

from ptxlint.isa.tables.calculations import Expression
from ptxlint.isa.tables.context import SHAPE_LETTERS, Context
from ptxlint.isa.tables.notation import TableError
from ptxlint.isa.tables.types import Type

ROLES = ("read", "write", "update")
CALL_PARTS = frozenset({"callee", "results", "arguments", "prototype"})
FLAGS = CALL_PARTS | {
    *("strict", "wider", "register", "immediate", "power-of-two", "pack", "sink", "sinks"),
    *("special", "variable", "function", "not", "minus", "label", "branch-targets"),
    *("fixed", "indexed", "address", "absolute"),
    *("untyped", "any-length", "any-width", "any-register", "bare"),
}
_NUMBER_SEPARATORS = {"range": "..", "values": "|", "multiple": "|", "vector": "|", "bytes": "|"}
_WORD_KEYS = ("selector", "space", "handle")


class Description:
    """What a table says of an operand. It may refer to slots, such as `type`; see `Spec`."""

    def __init__(self, text: str, slots: Collection[str], types: Collection[str]) -> None:
        self.text = text
        self.role = ""
        self.flags: set[str] = set()
        self.types: list[str] = []
        self.numbers: dict[str, list[Expression]] = {}
        self.words: dict[str, list[str]] = {}
        for word in text.split():
            key, _, value = word.partition("=")
            if word in ROLES:
                self.role = word
            elif word in FLAGS:
                self.flags.add(word)
            elif key in _NUMBER_SEPARATORS and value:
                self.numbers[key] = list(map(Expression, value.split(_NUMBER_SEPARATORS[key])))
            elif key in _WORD_KEYS and value:
                self.words[key] = value.split("|")
            elif all(type_name(it) in slots or type_name(it) in types for it in word.split("|")):
                self.types += word.split("|")
            else:
                raise TableError(f"unknown word `{word}` in the description `{text}`")
        self.names = {name for row in self.numbers.values() for it in row for name in it.names}


def type_name(text: str) -> str:
    """The type or slot in `type*2`."""
    return text.partition("*")[0].partition("/")[0]


class Spec:
    """What may stand for an operand: its description, with one instruction's modifiers put in."""

    __slots__ = (
        "bytes",
        "flags",
        "handles",
        "is_result",
        "is_typed_by_instruction",
        "lengths",
        "limits",
        "role",
        "selectors",
        "spaces",
        "types",
    )

    def __init__(
        self,
        description: Description,
        context: Context,
        slot_values: Callable[[str], tuple[str, ...] | None],
        own_types: Collection[str],
    ) -> None:
        self.role = description.role
        self.is_result = self.role in ("write", "update")
        self.flags = description.flags
        self.types = [held for text in description.types if (held := _type(text, context))]
        # ptxas is more lenient with these than with an operand whose type never changes.
        self.is_typed_by_instruction = "fixed" not in self.flags and any(
            type_name(text) in context.modifiers or text in own_types for text in description.types
        )
        lengths = description.numbers.get("vector", ())
        self.lengths = [length for it in lengths for length in _lengths(it, context)] or [0]
        self.limits = {
            key: [number for it in row if (number := it.whole(context)) is not None]
            for key, row in description.numbers.items()
            if key != "vector"
        }
        self.bytes = next(iter(self.limits.pop("bytes", ())), None)
        words = description.words
        self.handles = words.get("handle", [])
        self.selectors = [
            it for word in words.get("selector", ()) for it in slot_values(word) or [word]
        ]
        self.spaces = [
            context.modifiers.get(word, "generic" if slot_values(word) else word)
            for word in words.get("space", ())
        ]


def _type(text: str, context: Context) -> Type | None:
    name = type_name(text)
    types = context.common.types
    held = types.get(context.modifiers.get(name, name))
    if held is None or name == text:
        return held
    factor = int(text[len(name) + 1 :])
    bits = held.bits * factor if "*" in text else held.bits // factor
    return types.get(f"{held.name[0]}{bits}") or types.get(f"b{bits}")


def _lengths(expression: Expression, context: Context) -> tuple[int, ...]:
    """A vector's lengths; 0 is a scalar."""
    is_slot = expression.names == [expression.text] and expression.text not in SHAPE_LETTERS
    if is_slot and expression.text not in context.present:
        return (0, 1)
    return (expression.whole(context) or 0,)
