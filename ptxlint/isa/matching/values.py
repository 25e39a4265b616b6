"""Whether a value may stand for an operand, be it a scalar, `{a, b}` or a vector register.

ptxas gives a vector one element type and checks only that: the type of its elements if they all
have the same, or else the `.bN` of their width.
"""

from itertools import pairwise

from ptxlint.isa.matching.scalars import (
    Misfit,
    as_bits,
    fit_name,
    fit_number,
    fit_special,
    fit_suffix,
    float_bits,
    holds,
    need_special,
)
from ptxlint.isa.tables.context import NAMED, NUMBERS, Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.types import INTEGER_KINDS, Type
from ptxlint.messages.wording import counted
from ptxlint.syntax.nodes import Operand

_PACK_LENGTHS = (1, 2, 4)
_KINDS = {"unsigned": "integer", "signed": "integer"}  # Those that may be neighbours.


def vector_length(operand: Operand, context: Context) -> int:
    """0 for a scalar."""
    if operand.kind == "vector":
        return len(operand.items)
    facts = context.facts(operand)
    is_register = operand.kind == "name" and facts.kind in ("register", "special")
    return facts.vector if is_register and not operand.suffix else 0


def fit_value(spec: Spec, operand: Operand, context: Context) -> None:
    """Any operand but an address, a label or a part of a `call`."""
    kind, facts = operand.kind, context.facts(operand)
    if kind == "invalid" or (kind in NAMED and facts.kind == "unknown"):
        return
    if (kind == "vector" or facts.vector) and (length := vector_length(operand, context)):
        _fit_vector(spec, operand, length, context)
    elif 0 not in spec.lengths and kind != "sink":
        raise Misfit(operand, "vector-size")
    elif kind in NAMED:
        fit_name(spec, operand, facts, context)
    elif kind in NUMBERS:
        fit_number(spec, operand, context)
    elif kind != "sink" or "sink" not in spec.flags:
        raise Misfit(operand, "operand-kind")


def _fit_vector(spec: Spec, vector: Operand, length: int, context: Context) -> None:
    is_packed = length not in spec.lengths and "any-length" not in spec.flags
    if is_packed and not ("pack" in spec.flags and length in _PACK_LENGTHS):
        raise Misfit(vector, "vector-size")
    items = [vector]
    if vector.kind == "vector":
        items = _fit_elements(spec, vector, context)
    elif vector.sign or vector.has_offset or "immediate" in spec.flags:
        raise Misfit(vector, "operand-kind")
    elif context.facts(vector).kind == "special":
        fit_special(spec, vector, context)

    named = [item for item in items if item.kind not in NUMBERS]
    registers = [held for item in named if (held := _type_of(item, context))]
    if len(registers) < len(named):
        return  # A name that we know nothing of.
    _fit_together(items, context)
    held = registers[0] if registers else None
    if held and registers.count(held) < (len(vector.items) if is_packed else len(items)):
        held = context.types[f"b{_bits(held)}"]
    if is_packed:
        _fit_pack(spec, vector, length, held)
    elif held is None:
        for item in items:
            _fit_literal(spec, item, context)
    elif not (holds(spec, held) or _holds_as_bits(spec, held, context)):
        raise Misfit(named[0], "operand-type")


def _fit_elements(spec: Spec, vector: Operand, context: Context) -> list[Operand]:
    """Checks each element by itself, and gives those that make up the vector's type."""
    items = [item for item in vector.items if item.kind != "sink" or "sinks" not in spec.flags]
    if not items and "sink" not in spec.flags:
        raise Misfit(vector, "operand-kind", "{subject} needs at least one register among its `_`")
    for item in items:
        _fit_element(spec, item, context)
    if "indexed" in spec.flags:
        index, items = vector.items[0], items[1:]
        held = _type_of(index, context)
        if index.kind == "float" or (held and (held.kind not in INTEGER_KINDS or held.bits != 32)):
            message = "the index in {subject} must be a 32-bit integer; found {declared}"
            raise Misfit(index, "operand-type", message)
    return items


def _fit_element(spec: Spec, item: Operand, context: Context) -> None:
    takes_numbers = not spec.is_result and "register" not in spec.flags
    if context.is_unknown(item) or (takes_numbers and item.kind in NUMBERS):
        return
    facts = context.facts(item)
    is_value = item.kind == "name" and facts.kind in ("register", "special", "variable")
    is_scalar = not facts.dimensions and (item.suffix or not facts.vector)
    if not (is_value and is_scalar) or item.sign or item.has_offset or "immediate" in spec.flags:
        takes = {"registers": "immediate" not in spec.flags, "immediates": takes_numbers}
        wanted = " or ".join(noun for noun, is_taken in takes.items() if is_taken)
        message = f"the elements of {{subject}} must be {wanted}; found {{noun}}"
        raise Misfit(item, "operand-kind", message)
    if facts.kind == "special":
        need_special(item, context)
    if item.suffix:
        fit_suffix(spec, item, facts)


def _fit_together(items: list[Operand], context: Context) -> None:
    """Registers must have one width, and neighbours one kind unless either is `.bN`."""
    typed = [(item, _type_of(item, context)) for item in items]
    widths = [(item, _bits(held)) for item, held in typed if held]
    kinds = [(it, _KINDS.get(held.kind, held.kind) if held else it.kind) for it, held in typed]
    for (_, before), (item, own) in (*pairwise(widths), *pairwise(kinds)):
        if own != before and "bits" not in (own, before):
            help = "the elements of a vector have one width, and are all integers or all floats"
            raise Misfit(item, "operand-type", "{place} mixes {mixture}", help)


def _fit_pack(spec: Spec, vector: Operand, length: int, held: Type | None) -> None:
    """Integers are cut to fit, so only registers and floats have a width."""
    floats = (float_bits(item) for item in vector.items if item.kind == "float")
    bits = held.bits if held else next(floats, 0)
    if bits and all(wanted.bits != bits * length for wanted in spec.types):
        total = spec.types[0].bits
        shares = f"{total} bits, so {counted(length, 'element')} must have {total // length} each"
        message = f"{{mnemonic}} moves {shares}; {{place}} holds {{contents}}"
        raise Misfit(vector, "operand-type", message)


def _fit_literal(spec: Spec, item: Operand, context: Context) -> None:
    """A vector of integer literals counts as 64-bit, which a narrower `.bN` does not take."""
    are_bits = spec.types and all(it.kind == "bits" and it.bits < 64 for it in spec.types)
    if item.kind == "integer" and are_bits and not _is_loose(spec, context):
        raise Misfit(item, "operand-type")
    fit_number(spec, item, context)


def _holds_as_bits(spec: Spec, held: Type, context: Context) -> bool:
    """Whether integer registers serve for floats here, as ptxas allows in some vectors."""
    is_loose = held.bits == 64 or _is_loose(spec, context)
    if not is_loose or held.kind not in INTEGER_KINDS or "strict" in spec.flags:
        return False
    return any(wanted.kind == "float" and wanted.bits == held.bits for wanted in spec.types)


def _is_loose(spec: Spec, context: Context) -> bool:
    return "wider" in spec.flags or any(it in context.words for it in context.common.loose_vectors)


def _type_of(item: Operand, context: Context) -> Type | None:
    held = context.type_of(item)
    return as_bits(held, context) if held and context.facts(item).kind == "special" else held


def _bits(held: Type) -> int:
    return 32 if held.kind == "pred" else held.bits
