"""Whether a name or a number may stand for an operand."""

from fnmatch import fnmatchcase

from ptxlint.isa.matching.misfit import Misfit
from ptxlint.isa.symbols import Facts
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.needs import NARROW_ADDRESS, Need
from ptxlint.isa.tables.types import INTEGER_KINDS, Type
from ptxlint.syntax.nodes import Operand

_FOREIGN_ROLES = {"param::func": "kernel-input", "param::entry": ""}  # What each cannot reach.
COMPONENTS = frozenset("xyzwrgba")


def holds(spec: Spec, held: Type, any_width: bool = False) -> bool:
    """Whether a register of that type suits the operand."""
    if "strict" in spec.flags:
        return held in spec.types
    if held.kind == "pred" and "untyped" in spec.flags:
        return True
    for wanted in spec.types:
        if held.kind not in wanted.registers:
            if not (spec.is_typed_by_instruction and held.kind in wanted.tolerated):
                continue
            if wanted.kind == "pred":
                return True
        if held.bits == wanted.bits or any_width:
            return True
        # A wider float register would need a conversion, not just a cut.
        can_cut = held.kind == "bits" or wanted.kind in INTEGER_KINDS
        if "wider" in spec.flags and held.bits > wanted.bits and can_cut:
            return True
    return not spec.types


def float_bits(operand: Operand) -> int:
    return 32 if operand.name[:2] in ("0f", "0F") else 64


def takes_number(spec: Spec, operand: Operand) -> bool:
    if operand.kind == "integer" and "untyped" in spec.flags:
        return False
    if not spec.types:
        return operand.kind == "integer"
    return any(
        operand.kind in wanted.immediates
        or ("exact" in wanted.immediates and wanted.bits == float_bits(operand))
        for wanted in spec.types
    )


def fit_number(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    if spec.is_result or "register" in spec.flags:
        return Misfit("kind", operand)
    if not takes_number(spec, operand):
        return Misfit("number-type", operand)
    is_limited = spec.limits or "power-of-two" in spec.flags
    if not is_limited or operand.kind != "integer":
        return None
    value = context.value_of(operand)
    # For a 32-bit operand, ptxas may look only at the number's low half.
    is_cut = spec.types and spec.types[0].bits == 32
    readings = (value, value % 2**32, value % 2**32 - 2**32) if is_cut else (value,)
    return None if any(is_within(spec, it) for it in readings) else Misfit("range", operand)


def is_within(spec: Spec, value: int) -> bool:
    limits = spec.limits
    if len(limits.get("range", ())) == 2 and not limits["range"][0] <= value <= limits["range"][1]:
        return False
    if "values" in limits and value not in limits["values"]:
        return False
    if any(value % step for step in limits.get("multiple", ())):
        return False
    return "power-of-two" not in spec.flags or (value > 0 and value.bit_count() == 1)


def fit_name(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    facts = context.symbols[operand.name].facts
    if facts.kind == "unknown":
        return None
    if facts.kind in ("register", "special") and operand.kind == "name":
        return _fit_register(spec, operand, facts, context)
    if operand.kind == "element" and (misfit := fit_index(operand, facts, context)):
        return misfit
    if spec.is_result or operand.sign or operand.suffix:
        return Misfit("kind", operand)
    if facts.kind == "variable":
        return _fit_variable(spec, operand, facts, context)
    if facts.kind in ("func", "entry") and not operand.has_offset and _takes_function(spec):
        return None
    return Misfit("kind", operand)


def _takes_function(spec: Spec) -> bool:
    is_lenient = spec.flags.isdisjoint(("wider", "register", "immediate"))
    return "function" in spec.flags or (spec.is_typed_by_instruction and is_lenient)


def _fit_register(spec: Spec, operand: Operand, facts: Facts, context: Context) -> Misfit | None:
    if "immediate" in spec.flags or (spec.is_result and (operand.has_offset or operand.sign)):
        return Misfit("kind", operand)
    if (spec.handles and not spec.types) or (operand.suffix and operand.has_offset):
        return Misfit("kind", operand)
    if (operand.suffix or facts.vector) and (misfit := fit_suffix(spec, operand, facts)):
        return misfit
    held = context.common.types.get(facts.type)
    if held is None:
        return None  # Its declaration is at fault.
    if operand.sign and not _takes_sign(spec, operand.sign, held):
        return Misfit("sign", operand)
    if facts.kind == "special":
        if spec.is_result or not ("special" in spec.flags or operand.has_offset):
            return Misfit("special", operand)
        need_special(operand, context)
        if _is_legacy_read(spec, operand, held, context):
            return None
        held = as_bits(held, context) if operand.has_offset else held
    # ptxas takes `%r1+4` as a source, and then does not look at the width.
    any_width = operand.has_offset and spec.is_typed_by_instruction
    return None if holds(spec, held, any_width) else Misfit("type", operand)


def as_bits(held: Type, context: Context) -> Type:
    """The `.bN` type that ptxas gives a special register in a sum or in a vector."""
    return held if held.kind == "pred" else context.common.types[f"b{held.bits}"]


def _takes_sign(spec: Spec, sign: str, held: Type) -> bool:
    return held.kind == "pred" if sign == "!" else "minus" in spec.flags


def fit_suffix(spec: Spec, operand: Operand, facts: Facts) -> Misfit | None:
    if facts.vector:
        if not operand.suffix:
            return Misfit("length", operand)
        return None if operand.suffix in COMPONENTS else Misfit("component", operand)
    if any(_is_selected_by(pattern, operand.suffix) for pattern in spec.selectors):
        return None
    return Misfit("selector", operand)


def _is_selected_by(pattern: str, suffix: str) -> bool:
    if "[" not in pattern:
        return pattern == suffix
    return fnmatchcase(suffix, pattern)


def _is_legacy_read(spec: Spec, operand: Operand, held: Type, context: Context) -> bool:
    narrowest = context.common.specials[operand.name].narrowest or held.bits
    return any(it.kind in INTEGER_KINDS and narrowest <= it.bits < held.bits for it in spec.types)


def need_special(operand: Operand, context: Context) -> None:
    needs = context.common.specials[operand.name].needs
    if needs:
        terms = context.common.terms(needs)
        context.needs.append(Need(terms, f"`{operand.name}`", word=operand.word))


def need_narrow_address(operand: Operand, context: Context) -> None:
    terms = context.common.terms(NARROW_ADDRESS)
    context.needs.append(Need(terms, "a 32-bit address", word=operand.word))


def _fit_variable(spec: Spec, operand: Operand, facts: Facts, context: Context) -> Misfit | None:
    if facts.type in spec.handles:
        return None
    # ptxas takes `table+4` wherever it takes an integer.
    is_sum = operand.has_offset and spec.flags.isdisjoint(("register", "immediate"))
    if "variable" not in spec.flags and not is_sum:
        return Misfit("kind", operand)
    if facts.space == "param" and not facts.role:
        return Misfit("call-parameter", operand)
    widths = [wanted.bits for wanted in spec.types if wanted.kind in INTEGER_KINDS]
    if spec.types and not widths:
        return Misfit("address-type", operand)
    held = context.common.types.get(facts.type)
    if held and held.kind == "opaque" and widths and 64 not in widths:
        return Misfit("address-type", operand)
    if spec.spaces and not reaches(spec.spaces, facts, context):
        return Misfit("space", operand)
    if widths == [32] and facts.space in context.common.wide_spaces and not is_sum:
        need_narrow_address(operand, context)
    return None


def reaches(spaces: list[str], variable: Facts, context: Context) -> bool:
    """Whether an address in one of these state spaces can be that variable's."""
    if "generic" in spaces and variable.space in context.common.generic_spaces:
        return True
    return any(
        space.partition("::")[0] == variable.space and _FOREIGN_ROLES.get(space) != variable.role
        for space in spaces
    )


def fit_index(element: Operand, array: Facts, context: Context) -> Misfit | None:
    """`table[%r1+2]`"""
    if not array.dimensions:
        return Misfit("not-array", element)
    index = element.items[0]
    if index.kind == "name" and not is_integer_register(index, context):
        return Misfit("index", index)
    return Misfit("index", index) if index.kind == "float" else None


def is_integer_register(operand: Operand, context: Context) -> bool:
    facts = context.symbols[operand.name].facts
    held = context.common.types.get(facts.type)
    if facts.kind not in ("register", "special") or held is None:
        return facts.kind in ("unknown", "register")
    is_plain = not (facts.vector or operand.suffix or operand.sign)
    return is_plain and held.kind in INTEGER_KINDS and held.bits <= 64
