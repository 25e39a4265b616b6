"""Whether `[a+4]` or `table[2]` may stand for an address."""

from ptxlint.isa.matching.misfit import Misfit
from ptxlint.isa.matching.scalars import (
    fit_index,
    holds,
    is_integer_register,
    need_narrow_address,
    need_special,
    reaches,
)
from ptxlint.isa.symbols import Facts
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.syntax.nodes import Operand


def fit_address(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    base = operand.items[0] if operand.kind == "address" else operand
    spaces = spec.spaces or ["generic"]
    # Without its brackets, ptxas checks next to nothing of a `bare` address that has no type.
    is_bare = base is operand and "bare" in spec.flags and not spec.types
    if base.kind == "invalid" or (is_bare and base.kind in ("integer", "float")):
        return None
    if base.kind == "integer":
        is_allowed = "absolute" in spec.flags or spaces[0] in context.common.absolute_spaces
        return None if is_allowed else Misfit("absolute", base)
    if base.kind != "name" and operand.kind != "element":
        return Misfit("base", base)
    facts = context.symbols[base.name].facts
    if facts.kind == "unknown":
        return None
    if base.kind == "element" and (misfit := fit_index(base, facts, context)):
        return misfit
    if facts.kind == "variable":
        return _fit_variable(spec, base, facts, spaces, context)
    if is_bare or "any-register" in spec.flags:
        return None if facts.kind == "register" else Misfit("base", base)
    return _fit_register(spec, base, facts, spaces[0], context)


def _fit_register(
    spec: Spec, base: Operand, facts: Facts, space: str, context: Context
) -> Misfit | None:
    common = context.common
    if not is_integer_register(base, context) or (spec.handles and not spec.types):
        return Misfit("base", base)
    held = common.types.get(facts.type)
    if held is None:
        return None  # Its declaration is at fault.
    if space in common.narrow_spaces and (held.bits != 32 or facts.kind == "special"):
        return Misfit("narrow-base", base)
    if not holds(spec, held):
        return Misfit("type", base)
    if facts.kind == "special":
        need_special(base, context)
        return None
    must_be_wide = space in common.wide_spaces and not spec.types and "any-width" not in spec.flags
    if must_be_wide and held.bits == 32:
        need_narrow_address(base, context)
    return None


def _fit_variable(
    spec: Spec, base: Operand, facts: Facts, spaces: list[str], context: Context
) -> Misfit | None:
    if facts.type in spec.handles:
        return None
    if base.sign or base.suffix or spec.handles or "register" in spec.flags:
        return Misfit("base", base)
    if not reaches(spaces, facts, context):
        return Misfit("space", base)
    if spec.is_result and facts.role in ("kernel-input", "input"):
        return Misfit("writes-input", base)
    if spec.role == "read" and facts.role == "result":
        return Misfit("reads-result", base)
    return None
