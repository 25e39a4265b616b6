"""Whether `[a+4]` or `table[2]` may stand for an address."""

from ptxlint.isa.context import Context
from ptxlint.isa.descriptions import Spec
from ptxlint.isa.misfit import Misfit
from ptxlint.isa.scalars import (
    fit_index,
    holds,
    is_integer_register,
    need_narrow_address,
    need_special,
    reaches,
)
from ptxlint.isa.symbols import Facts
from ptxlint.syntax.nodes import Operand


def fit_address(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    base = operand.items[0] if operand.kind == "address" else operand
    spaces = spec.spaces or ["generic"]
    if base.kind == "integer":
        if "absolute" in spec.flags or spaces[0] in context.common.absolute_spaces:
            return None
        return Misfit("absolute", base)
    if base.kind != "name" and operand.kind != "element":
        return None if base.kind == "invalid" else Misfit("base", base)
    facts = context.symbols[base.name].facts
    if facts.kind == "unknown":
        return None
    if base.kind == "element" and (misfit := fit_index(base, facts, context)):
        return misfit
    if facts.kind == "variable":
        return _fit_variable(spec, base, facts, spaces, context)
    if "any-register" in spec.flags:
        return None if facts.kind == "register" else Misfit("base", base)
    if not is_integer_register(base, context) or (spec.handles and not spec.types):
        return Misfit("base", base)
    if facts.kind == "special":
        need_special(base, context)
    held = context.common.types.get(facts.type)
    if held and held.bits != 32 and spaces[0] in context.common.narrow_spaces:
        return Misfit("narrow-base", base)
    if held and spec.types:
        return None if holds(spec, held) else Misfit("type", base)
    is_narrow = (
        held and held.bits == 32 and facts.kind == "register" and "any-width" not in spec.flags
    )
    if is_narrow and spaces[0] in context.common.wide_spaces:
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
