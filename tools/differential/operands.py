"""Random operands that fit a form."""

from collections.abc import Iterable
from itertools import count
from random import Random

from ptxlint.isa.catalog import Isa
from ptxlint.isa.matching.match import Attempt
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.symbols import Symbol
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.operand_layouts import Layout, OperandPlace
from ptxlint.isa.tables.types import Type
from ptxlint.syntax.nodes import Operand
from tools.differential import statements
from tools.differential.statements import (
    DECLARED,
    NO_SPAN,
    REGISTER_PREFIXES,
    SINK,
    group,
    integer,
    name,
    real,
)

FLOATS = ("0f3F800000", "0f00000000", "0d3FF0000000000000", "1.5", "-2.0", "1e3")
_INTEGERS = (0, 1, 2, 3, 4, 7, 8, 16, 31, 32, 64, 128, 255, -1)
_REPAIRS = 25
_UNUSUAL_SHARE = 0.15
_VECTOR_REGISTER_SHARE = 0.03


class Operands:
    def __init__(self, isa: Isa, rng: Random) -> None:
        self._isa = isa
        self._rng = rng
        self._numbers = count(1)

    def fill(self, reading: Reading, layout: Layout) -> Attempt | None:
        """Draws every operand, then draws again those that do not fit."""
        self._numbers = count(1)
        named = dict.fromkeys(layout.names, integer(0))
        attempt = Attempt(reading, layout, named, {})
        blamed = layout.names
        for _ in range(_REPAIRS):
            named |= {each: self._draw(attempt, each) for each in blamed}
            attempt = Attempt(reading, layout, named, self._symbols(named.values()))
            if attempt.fits:
                return attempt
            in_rules = {each for rule in attempt.broken for each in rule.names}
            blamed = [each for each in named if each in attempt.misfits or each in in_rules]
            if not blamed:
                break
        return None

    def special(self) -> Operand:
        special = self._rng.choice(list(self._isa.common.specials.values()))
        return name(special.name, self._rng.choice("xyzw") if special.vector else "")

    def _symbols(self, operands: Iterable[Operand]) -> dict[str, Symbol]:
        symbols = {}
        for leaf in (leaf for operand in operands for leaf in operand.leaves()):
            if facts := statements.facts_of(leaf.name):
                symbols[leaf.name] = Symbol(leaf.name, facts, NO_SPAN)
            elif special := self._isa.special_register(leaf.name):
                symbols[leaf.name] = special
        return symbols

    def _sometimes(self) -> bool:
        return self._rng.random() < _UNUSUAL_SHARE

    def _draw(self, attempt: Attempt, operand_name: str) -> Operand:
        spec = attempt.specs[operand_name]
        if spec.flags & {"callee", "results", "arguments", "prototype"}:
            return self._call_part(spec, attempt)
        if "label" in spec.flags or "branchtargets" in spec.flags:
            return name("END" if "label" in spec.flags else "targets")
        if operand_name in attempt.layout.addresses:
            place = next(it for it in attempt.layout.places if it.name == operand_name)
            return group("address", [self._base(spec)], place.suffix)
        if attempt.is_address(operand_name):
            return self._base(spec)
        length = self._rng.choice(spec.lengths)
        wanted = self._rng.choice(spec.types or [self._isa.types["b32"]])
        if length:
            return self._vector(spec, self._holder(spec, wanted), length)
        if "pack" in spec.flags and wanted.bits >= 16 and self._sometimes():
            length = self._rng.choice((2, 4) if wanted.bits >= 32 else (2,))
            return self._vector(spec, f"b{wanted.bits // length}", length)
        return self._scalar(spec, wanted)

    def _call_part(self, spec: Spec, attempt: Attempt) -> Operand:
        flags = {flag for each in attempt.specs.values() for flag in each.flags}
        suffix = "_in" * ("arguments" in flags) + "_out" * ("results" in flags)
        if "prototype" in spec.flags:
            return name(f"prototype{suffix}")
        if "callee" in spec.flags:
            return self._register("b64") if "prototype" in flags else name(f"function{suffix}")
        return group("list", [self._register("b32")])

    def _base(self, spec: Spec) -> Operand:
        if spec.handles:
            return self._scalar(spec, self._isa.types["b64"])
        space = self._rng.choice(spec.spaces or ["generic"]).partition("::")[0]
        holders = [self._holder(spec, wanted) for wanted in spec.types]
        if not holders:
            common = self._isa.common
            holders = ["b64"] * (space not in common.spaces["narrow"])
            holders += ["b32"] * (space not in common.spaces["wide"])
        base = self._register(self._rng.choice(holders))
        if f"{space}_data" in DECLARED and self._rng.random() < 0.4:
            base = name(f"{space}_data")
        return base._replace(value=32, has_offset=True) if self._sometimes() else base

    def _holder(self, spec: Spec, wanted: Type) -> str:
        """The type of a register that holds the wanted one."""
        if wanted.name in REGISTER_PREFIXES:
            is_needed = "strict" in spec.flags or wanted.kind == "pred"
            if is_needed or self._rng.random() < 0.4:
                return wanted.name
        is_widened = "wider" in spec.flags and self._sometimes()
        return f"b{min(max(wanted.bits, 8) << is_widened, 128)}"

    def _register(self, type_name: str) -> Operand:
        return statements.register(type_name, next(self._numbers))

    def _vector(self, spec: Spec, holder: str, length: int) -> Operand:
        bits = self._isa.types[holder].bits * length
        is_declarable = length in (2, 4) and holder != "pred" and bits <= 128
        if is_declarable and self._rng.random() < _VECTOR_REGISTER_SHARE:
            return statements.vector_register(holder, length)
        items = [self._register(holder) for _ in range(length)]
        if "sinks" in spec.flags and self._sometimes():
            items[self._rng.randrange(length)] = SINK
        return group("vector", items)

    def _scalar(self, spec: Spec, wanted: Type) -> Operand:
        rng = self._rng
        if spec.handles and (not spec.types or rng.random() < 0.5):
            return name(f"a_{rng.choice(spec.handles)}")
        if "immediate" in spec.flags or (not spec.is_result and rng.random() < 0.25):
            return real(rng.choice(FLOATS)) if wanted.kind == "float" else self._integer(spec)
        if "sink" in spec.flags and self._sometimes():
            return SINK
        if "special" in spec.flags and self._sometimes():
            return self.special()
        if "variable" in spec.flags and self._sometimes():
            return name(rng.choice([each for each in DECLARED if each.endswith("_data")]))
        if "function" in spec.flags and self._sometimes():
            return name("function")
        return self._decorated(spec, self._register(self._holder(spec, wanted)))

    def _decorated(self, spec: Spec, register: Operand) -> Operand:
        rng, selectors = self._rng, spec.description.selectors
        if selectors and rng.random() < 0.6:
            register = register._replace(suffix=self._selector(rng.choice(selectors)))
        for flag, sign in (("not", "!"), ("minus", "-")):
            if flag in spec.flags and rng.random() < 0.3:
                register = register._replace(sign=sign)
        return register

    def _selector(self, pattern: str) -> str:
        """A suffix for a pattern such as `h[0-3][0-3]`."""
        head, *rest = pattern.split("[")
        for piece in rest:
            digits, _, tail = piece.partition("]")
            head += f"{self._rng.randint(int(digits[0]), int(digits[-1]))}{tail}"
        return head

    def _integer(self, spec: Spec) -> Operand:
        rng, limits = self._rng, spec.limits
        if limits.get("values"):
            return integer(rng.choice(limits["values"]))
        step = max(limits.get("multiple") or [1])
        if len(limits.get("range", ())) == 2 and "power-of-two" not in spec.flags:
            low, high = sorted(limits["range"])
            return integer(rng.choice((low, high, rng.randint(low, high))) // step * step)
        return integer(rng.choice(_INTEGERS) * step)


def arrange(places: list[OperandPlace], attempt: Attempt) -> tuple[Operand, ...]:
    """The operands as they are written, with the punctuation of their places."""
    return tuple(_arrange(place, attempt) for place in places)


def _arrange(place: OperandPlace, attempt: Attempt) -> Operand:
    if place.name:
        return attempt.operands[place.name]
    items = arrange(place.inner, attempt)
    if place.shape == "list":
        return group("address", items, place.suffix)
    return group("pair" if place.shape == "pair" else "vector", items)
