"""Whether the parts of a `call` fit each other and the callee's signature."""

from ptxlint.isa.matching.misfit import Misfit
from ptxlint.isa.matching.scalars import is_integer_register
from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.types import Type
from ptxlint.syntax.nodes import Operand

_TABLE_TYPES = ("u8", "u32", "u64")  # Of an array that holds the addresses of functions.


def fit_call_part(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    if "callee" in spec.flags:
        return _fit_callee(operand, context)
    if "prototype" in spec.flags:
        return _fit_prototype(operand, context)
    if operand.kind != "list":
        return Misfit("kind", operand)
    for item in operand.items:
        if misfit := _fit_item_kind(spec, item, context):
            return misfit
    declared = declared_for(spec, context)
    if declared is None:
        return None
    if not _count_fits(len(operand.items), declared):
        return Misfit("call-count", operand)
    for item, formal in zip(operand.items, declared, strict=False):
        if not _passes(item, formal, context):
            return Misfit("call-item", item)
    return None


def _fit_item_kind(spec: Spec, item: Operand, context: Context) -> Misfit | None:
    """What an argument or a result may be, whatever the signature is."""
    kind = _kind_of(item, context)
    if kind == "variable":
        facts = context.symbols[item.name].facts
        if facts.space == "param" and facts.role in ("input", "result"):
            return Misfit("passes-formal", item)
        return None if facts.space == "param" else Misfit("call-kind", item)
    others = ("sink",) if spec.is_result else ("integer", "float")
    fits = kind in ("register", "unknown") or item.kind in ("invalid", *others)
    return None if fits else Misfit("call-kind", item)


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


def _holds_address(register: Operand, context: Context) -> bool:
    held = context.common.types.get(context.symbols[register.name].facts.type)
    return is_integer_register(register, context) and (held is None or held.bits >= 32)


def _fit_callee(operand: Operand, context: Context) -> Misfit | None:
    kind = _kind_of(operand, context)
    if kind == "register" and _holds_address(operand, context):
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
    if "arguments" not in context.operands and signature.parameters:
        return Misfit("no-arguments", operand)
    return None


def _fit_prototype(operand: Operand, context: Context) -> Misfit | None:
    kind = _kind_of(operand, context)
    facts = context.symbols[operand.name].facts if kind == "variable" else None
    is_table = facts and facts.dimensions and facts.type in _TABLE_TYPES
    if not is_table and kind not in ("callprototype", "calltargets", "unknown"):
        return Misfit("kind", operand)
    is_direct = _kind_of(context.operands["callee"], context) == "func"
    return Misfit("direct-prototype", operand) if is_direct else None


def _passes(item: Operand, formal: Facts, context: Context) -> bool:
    types = context.common.types
    wanted = types.get(formal.type)
    if wanted is None or item.kind in ("invalid", "sink"):
        return True
    if item.kind in ("integer", "float"):
        return not formal.dimensions and _kinds_agree(item.kind, wanted.kind)
    actual = context.symbols[item.name].facts
    held = types.get(actual.type)
    if held is None:
        return True
    if bool(actual.dimensions) != bool(formal.dimensions):
        return False
    if not formal.dimensions:
        return _bits(actual, held) == _bits(formal, wanted) and _kinds_agree(held.kind, wanted.kind)
    is_same_size = None in formal.dimensions or _bits(actual, held) == _bits(formal, wanted)
    return is_same_size and _alignment(actual, held) == _alignment(formal, wanted)


def _kinds_agree(first: str, second: str) -> bool:
    """Only an integer and a float clash."""
    kinds = {first, second}
    return "float" not in kinds or kinds.isdisjoint(("integer", "unsigned", "signed"))


def _bits(facts: Facts, held: Type) -> int:
    bits = held.bits * (facts.vector or 1)
    for size in facts.dimensions:
        bits *= size or 1
    return bits


def _alignment(facts: Facts, held: Type) -> int:
    return facts.align or held.bits * (facts.vector or 1) // 8
