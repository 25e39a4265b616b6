"""Whether the parts of a `call` fit each other and the callee's signature."""

from ptxlint.isa.context import Context
from ptxlint.isa.descriptions import Spec
from ptxlint.isa.misfit import Misfit
from ptxlint.isa.scalars import float_bits, is_integer_register
from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.isa.types import Type
from ptxlint.syntax.nodes import Operand


def fit_call_part(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    if "callee" in spec.flags:
        return _fit_callee(operand, context)
    if "prototype" in spec.flags:
        return _fit_prototype(operand, context)
    if operand.kind != "list":
        return Misfit("kind", operand)
    declared = declared_for(spec, context)
    if declared is None:
        return None
    if not _count_fits(len(operand.items), declared):
        return Misfit("call-count", operand)
    for item, formal in zip(operand.items, declared, strict=False):
        if not _passes(spec, item, formal, context):
            return Misfit("call-item", item)
    return None


def signature_source(context: Context) -> Symbol | None:
    """The function, prototype or list of targets that says what the call must pass."""
    for part in ("prototype", "callee"):
        operand = context.operands.get(part)
        if operand and operand.kind == "name" and context.symbols[operand.name].facts.signature:
            return context.symbols[operand.name]
    return None


def declared_for(spec: Spec, context: Context) -> tuple[Facts, ...] | None:
    source = signature_source(context)
    signature = source.facts.signature if source else None
    if signature is None:
        return None
    return signature.results if "results" in spec.flags else signature.parameters


def _count_fits(count: int, declared: tuple[Facts, ...]) -> bool:
    # A last parameter of unknown size takes variadic arguments, and may be left out.
    is_variadic = bool(declared) and None in declared[-1].dimensions
    return count == len(declared) or (is_variadic and count == len(declared) - 1)


def _kind_of(operand: Operand, context: Context) -> str:
    is_plain = operand.kind == "name" and not (operand.has_offset or operand.sign or operand.suffix)
    return context.symbols[operand.name].facts.kind if is_plain else ""


def _fit_callee(operand: Operand, context: Context) -> Misfit | None:
    kind = _kind_of(operand, context)
    if kind == "register" and is_integer_register(operand, context):
        if "prototype" not in context.operands:
            return Misfit("no-prototype", operand)
    elif kind not in ("func", "unknown"):
        return Misfit("kind", operand)
    source = signature_source(context)
    signature = source.facts.signature if source else None
    if signature is None:
        return None
    if signature.results and "results" not in context.operands:
        return Misfit("no-results", operand)
    if "arguments" not in context.operands and not _count_fits(0, signature.parameters):
        return Misfit("no-arguments", operand)
    return None


def _fit_prototype(operand: Operand, context: Context) -> Misfit | None:
    if _kind_of(operand, context) not in ("callprototype", "calltargets", "variable", "unknown"):
        return Misfit("kind", operand)
    is_direct = _kind_of(context.operands["callee"], context) == "func"
    return Misfit("direct-prototype", operand) if is_direct else None


def _passes(spec: Spec, item: Operand, formal: Facts, context: Context) -> bool:
    wanted = context.common.types.get(formal.type)
    if wanted is None or item.kind == "invalid":
        return True
    if item.kind == "sink":
        return spec.is_result
    if item.kind in ("integer", "float"):
        return not spec.is_result and not formal.dimensions and _takes_number(wanted, item)
    if item.kind != "name":
        return False
    actual = context.symbols[item.name].facts
    held = context.common.types.get(actual.type)
    if held is None:
        return actual.kind in ("unknown", "register", "variable")
    if actual.kind == "variable" and actual.space != "param":
        return False
    if formal.dimensions or actual.dimensions:
        return _is_same_array(actual, held, formal, wanted)
    vector = 0 if item.suffix else actual.vector
    return vector == formal.vector and held.bits == wanted.bits and held.kind in wanted.registers


def _takes_number(wanted: Type, item: Operand) -> bool:
    is_exact = "exact" in wanted.immediates and wanted.bits == float_bits(item)
    return item.kind in wanted.immediates or is_exact


def _is_same_array(actual: Facts, held: Type, formal: Facts, wanted: Type) -> bool:
    if not actual.dimensions or not formal.dimensions or held.bits != wanted.bits:
        return False
    if None in formal.dimensions:
        return True
    least = held.bits // 8
    return actual.dimensions == formal.dimensions and (actual.align or least) == (
        formal.align or least
    )
