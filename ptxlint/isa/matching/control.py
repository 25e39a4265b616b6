"""Whether a label fits a branch, and the parts of a `call` each other and the callee."""

from math import prod

from ptxlint.isa.matching.scalars import Misfit, is_integer_register
from ptxlint.isa.symbols import Facts
from ptxlint.isa.tables.context import NUMBERS, Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.types import Type
from ptxlint.messages.wording import counted
from ptxlint.syntax.nodes import Operand

LABELS = frozenset({"label", "branchtargets"})  # Flags that are kinds of symbol too.
_TABLE_TYPES = ("u8", "u32", "u64")  # Of an array that holds the addresses of functions.


def fit_control(spec: Spec, operand: Operand, context: Context) -> None:
    if spec.flags & LABELS:
        if not context.is_unknown(operand) and _kind_of(operand, context) not in spec.flags:
            raise Misfit(operand, "operand-kind")
    elif "callee" in spec.flags:
        _fit_callee(operand, context)
    elif "prototype" in spec.flags:
        _fit_prototype(operand, context)
    elif operand.kind != "list":
        raise Misfit(operand, "operand-kind")
    else:
        for item in operand.items:
            _fit_item_kind(spec, item, context)
        _fit_signature(operand, spec.is_result, context)


def _kind_of(operand: Operand, context: Context) -> str:
    """The kind of a name that stands by itself."""
    is_plain = operand.kind == "name" and not (operand.has_offset or operand.sign or operand.suffix)
    return context.facts(operand).kind if is_plain else ""


def signature_source(context: Context) -> Operand | None:
    """The function, prototype or list of targets that says what the call must pass."""
    parts = filter(None, map(context.operands.get, ("prototype", "callee")))
    return next((it for it in parts if context.facts(it).signature), None)


def _fit_callee(operand: Operand, context: Context) -> None:
    kind, held = _kind_of(operand, context), context.type_of(operand)
    is_pointer = kind == "register" and is_integer_register(operand, context)
    if kind not in ("func", "unknown") and not (is_pointer and (not held or held.bits >= 32)):
        raise Misfit(operand, "operand-kind")
    if is_pointer and "prototype" not in context.operands:
        message = "a call through {noun} needs a prototype as its last operand"
        help = "name a `.callprototype` or a `.calltargets` list after the arguments"
        raise Misfit(operand, "call-mismatch", message, help)
    for part in ("results", "arguments"):
        if part not in context.operands:
            _fit_signature(operand, part == "results", context)


def _fit_prototype(operand: Operand, context: Context) -> None:
    kind, facts = _kind_of(operand, context), context.facts(operand)
    is_table = kind == "variable" and facts.dimensions and facts.type in _TABLE_TYPES
    if not is_table and kind not in ("callprototype", "calltargets", "unknown"):
        raise Misfit(operand, "operand-kind")
    if _kind_of(context.operands["callee"], context) == "func":
        raise Misfit(operand, "call-mismatch", "a call to a function by name takes no prototype")


def _fit_item_kind(spec: Spec, item: Operand, context: Context) -> None:
    """What an argument or a result may be, whatever the signature is."""
    kind, facts = _kind_of(item, context), context.facts(item)
    is_parameter = kind == "variable" and facts.space == "param"
    if is_parameter and facts.role in ("input", "result"):
        message = "`{name}` is this function's own `.param`, so a call cannot name it"
        help = "go through a register, or a `.param` variable declared for the call"
        raise Misfit(item, "parameter-access", message, help)
    others, noun = (("sink",), "`_`") if spec.is_result else (NUMBERS, "an immediate")
    if not (is_parameter or kind in ("register", "unknown") or item.kind in ("invalid", *others)):
        message = f"{{item}} must be a register, a `.param` variable or {noun}; found {{noun}}"
        raise Misfit(item, "call-mismatch", message)


def _fit_signature(listed: Operand, are_results: bool, context: Context) -> None:
    """Where a list is left out, the callee stands for it: it has no items either."""
    source = signature_source(context)
    if not (source and (signature := context.facts(source).signature)):
        return
    declared = signature.results if are_results else signature.parameters
    # A last parameter of unknown size takes variadic arguments, and may be left out of a list.
    is_variadic = listed.kind == "list" and bool(declared) and None in declared[-1].dimensions
    if not len(declared) - is_variadic <= len(listed.items) <= len(declared):
        verb, noun = ("returns", "result") if are_results else ("takes", "argument")
        wanted, found = counted(len(declared), noun), len(listed.items) or "none"
        raise Misfit(listed, "call-mismatch", f"{{callee}} {verb} {wanted}; this call has {found}")
    for item, formal in zip(listed.items, declared, strict=False):
        if not _passes(item, formal, context):
            message = f"{{item}} is {{declared}}; {{callee}} declares `{formal.declaration}`"
            raise Misfit(item, "call-mismatch", message)


def _passes(item: Operand, formal: Facts, context: Context) -> bool:
    actual = context.facts(item)
    held, wanted = context.types.get(actual.type), context.types.get(formal.type)
    if wanted and item.kind in NUMBERS:
        return not formal.dimensions and _kinds_agree(item.kind, wanted.kind)
    if held is None or wanted is None:
        return True
    if bool(actual.dimensions) != bool(formal.dimensions):
        return False
    (bits, alignment), (room, needed) = _layout(actual, held), _layout(formal, wanted)
    if not formal.dimensions:
        return bits == room and _kinds_agree(held.kind, wanted.kind)
    return (bits == room or None in formal.dimensions) and alignment == needed


def _kinds_agree(first: str, second: str) -> bool:
    """Only an integer and a float clash."""
    kinds = {first, second}
    return "float" not in kinds or kinds.isdisjoint(("integer", "unsigned", "signed"))


def _layout(facts: Facts, held: Type) -> tuple[int, int]:
    """A parameter's size in bits, and its alignment."""
    bits = held.bits * (facts.vector or 1)
    return bits * prod(size or 1 for size in facts.dimensions), facts.align or bits // 8
