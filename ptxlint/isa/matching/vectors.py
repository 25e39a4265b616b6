"""Whether `{a, b}` or a vector register may stand for an operand.

ptxas gives a vector one element type and checks only that: the type of its elements if they all
have the same, or else the `.bN` of their width.
"""

from itertools import pairwise

from ptxlint.isa.matching.misfit import Misfit
from ptxlint.isa.matching.scalars import (
    as_bits,
    fit_number,
    fit_suffix,
    float_bits,
    holds,
    need_special,
)
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.types import INTEGER_KINDS, Type
from ptxlint.syntax.nodes import Operand

PACK_LENGTHS = (1, 2, 4)
_NUMBERS = ("integer", "float")
_NUMBER_KINDS = {"unsigned": "integer", "signed": "integer"}


def vector_length(operand: Operand, context: Context) -> int:
    """0 for a scalar."""
    if operand.kind == "vector":
        return len(operand.items)
    if operand.kind != "name" or operand.suffix:
        return 0
    facts = context.symbols[operand.name].facts
    return facts.vector if facts.kind in ("register", "special") else 0


def fit_vector(spec: Spec, operand: Operand, length: int, context: Context) -> Misfit | None:
    is_packed = length not in spec.lengths and "any-length" not in spec.flags
    if is_packed and not ("pack" in spec.flags and length in PACK_LENGTHS):
        return Misfit("length", operand)
    if operand.kind != "vector":
        misfit = _fit_vector_register(spec, operand, context)
        return misfit or _fit_types(spec, operand, [operand], is_packed, context)
    items = [item for item in operand.items if item.kind != "sink" or "sinks" not in spec.flags]
    if misfit := _fit_elements(spec, operand, items, context):
        return misfit
    if "indexed" in spec.flags:
        index, items = operand.items[0], items[1:]
        if index.kind == "float" or not _is_index(_type_of(index, context)):
            return Misfit("index", index)
    return _fit_types(spec, operand, items, is_packed, context)


def _fit_types(
    spec: Spec, vector: Operand, items: list[Operand], is_packed: bool, context: Context
) -> Misfit | None:
    named = [item for item in items if item.kind not in _NUMBERS]
    registers = [held for item in named if (held := _type_of(item, context))]
    if len(registers) < len(named):
        return None  # A name that we know nothing of.
    if misfit := _find_clash(items, context):
        return misfit
    if is_packed:
        return _fit_pack(spec, vector, registers, context)
    if not registers:
        return next(filter(None, (_fit_literal(spec, item, context) for item in items)), None)
    held = _element_type(registers, len(items), context)
    fits = holds(spec, held) or _holds_as_bits(spec, held, context)
    return None if fits else Misfit("type", named[0])


def _fit_pack(
    spec: Spec, vector: Operand, registers: list[Type], context: Context
) -> Misfit | None:
    floats = [float_bits(item) for item in vector.items if item.kind == "float"]
    if registers:
        bits = _element_type(registers, len(vector.items) or 1, context).bits
    elif floats:
        bits = floats[0]
    else:
        return None  # Integers are cut to fit.
    total = bits * vector_length(vector, context)
    return None if any(wanted.bits == total for wanted in spec.types) else Misfit("pack", vector)


def _is_index(held: Type | None) -> bool:
    return held is None or (held.kind in INTEGER_KINDS and held.bits == 32)


def _fit_vector_register(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    if operand.sign or operand.has_offset or "immediate" in spec.flags:
        return Misfit("kind", operand)
    if context.symbols[operand.name].facts.kind == "special":
        if spec.is_result or "special" not in spec.flags:
            return Misfit("special", operand)
        need_special(operand, context)
    return None


def _fit_elements(
    spec: Spec, vector: Operand, items: list[Operand], context: Context
) -> Misfit | None:
    if not items:
        return None if "sink" in spec.flags else Misfit("only-sinks", vector)
    for item in items:
        if item.kind in _NUMBERS:
            if spec.is_result or "register" in spec.flags:
                return Misfit("element", item)
        elif item.kind == "name":
            if misfit := _fit_named_element(spec, item, context):
                return misfit
        elif item.kind != "invalid":
            return Misfit("element", item)
    return None


def _fit_named_element(spec: Spec, item: Operand, context: Context) -> Misfit | None:
    facts = context.symbols[item.name].facts
    if facts.kind == "unknown":
        return None
    is_value = facts.kind in ("register", "special", "variable") and not facts.dimensions
    if not is_value or item.sign or item.has_offset or "immediate" in spec.flags:
        return Misfit("element", item)
    if facts.vector and not item.suffix:
        return Misfit("element", item)
    if facts.kind == "special":
        need_special(item, context)
    return fit_suffix(spec, item, facts) if item.suffix else None


def _type_of(item: Operand, context: Context) -> Type | None:
    if item.kind != "name":
        return None
    facts = context.symbols[item.name].facts
    held = context.common.types.get(facts.type)
    return as_bits(held, context) if held and facts.kind == "special" else held


def _fit_literal(spec: Spec, item: Operand, context: Context) -> Misfit | None:
    """A vector of integer literals counts as 64-bit, which a narrower `.bN` does not take."""
    are_bits = spec.types and all(it.kind == "bits" and it.bits < 64 for it in spec.types)
    if item.kind == "integer" and are_bits and not _is_loose(spec, context):
        return Misfit("number-type", item)
    return fit_number(spec, item, context)


def _is_loose(spec: Spec, context: Context) -> bool:
    return "wider" in spec.flags or not context.written.isdisjoint(context.common.loose_vectors)


def _find_clash(items: list[Operand], context: Context) -> Misfit | None:
    """Registers must have one width, and neighbours one kind unless either is `.bN`."""
    types = [_type_of(item, context) for item in items]
    registers = [(item, _bits(held)) for item, held in zip(items, types, strict=True) if held]
    for item, bits in registers:
        if bits != registers[0][1]:
            return Misfit("mixed", item)
    kinds = [
        _NUMBER_KINDS.get(held.kind, held.kind) if held else item.kind
        for item, held in zip(items, types, strict=True)
    ]
    for item, (before, kind) in zip(items[1:], pairwise(kinds), strict=True):
        if kind != before and "bits" not in (kind, before):
            return Misfit("mixed", item)
    return None


def _bits(held: Type) -> int:
    return 32 if held.kind == "pred" else held.bits


def _element_type(registers: list[Type], count: int, context: Context) -> Type:
    if registers.count(registers[0]) == count:
        return registers[0]
    return context.common.types[f"b{_bits(registers[0])}"]


def _holds_as_bits(spec: Spec, held: Type, context: Context) -> bool:
    """Whether integer registers serve for floats here, as ptxas allows in some vectors."""
    is_loose = held.bits == 64 or _is_loose(spec, context)
    if not is_loose or held.kind not in INTEGER_KINDS or "strict" in spec.flags:
        return False
    return any(wanted.kind == "float" and wanted.bits == held.bits for wanted in spec.types)
