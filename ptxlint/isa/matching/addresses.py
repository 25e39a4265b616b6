"""Whether `[a+4]` or `table[2]` may stand for an address."""

from ptxlint.isa.matching.scalars import (
    Misfit,
    fit_index,
    fit_space,
    holds,
    is_integer_register,
    need_special,
)
from ptxlint.isa.tables.context import NUMBERS, Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.needs import NARROW_ADDRESS
from ptxlint.messages.wording import dotted, series
from ptxlint.syntax.nodes import Operand


def fit_address(spec: Spec, operand: Operand, context: Context) -> None:
    base = operand.items[0] if operand.kind == "address" else operand
    spaces, kind = spec.spaces or ["generic"], context.facts(base).kind
    # Without its brackets, ptxas checks next to nothing of a `bare` address that has no type.
    is_bare = base is operand and "bare" in spec.flags and not spec.types
    if context.is_unknown(base) or (is_bare and base.kind in NUMBERS):
        return
    if operand.kind == "element":
        if kind == "unknown":
            return
        fit_index(base, context)
    if base.kind == "integer":
        absolute = context.common.spaces["absolute"]
        if "absolute" not in spec.flags and spaces[0] not in absolute:
            message = f"{{subject}} is {{noun}}; only a {dotted(absolute)} address may be a number"
            raise Misfit(base, "operand-kind", message, "move the address into a register first")
    elif base.kind != "name" and operand.kind != "element":
        raise _wrong_base(spec, base, kind)
    elif kind == "variable":
        _fit_variable(spec, base, spaces, context)
    elif not is_bare and "any-register" not in spec.flags:
        _fit_register(spec, base, spaces[0], context)
    elif kind != "register":
        raise _wrong_base(spec, base, kind)


def _wrong_base(spec: Spec, base: Operand, kind: str) -> Misfit:
    nouns = [f"a `.{handle}` variable" for handle in spec.handles]
    if spec.types or not nouns:
        nouns.append("an integer register")
    if not spec.handles and "register" not in spec.flags:
        nouns.append("a variable")
    message = f"the address in {{subject}} must be {series(nouns)}; found "
    if kind == "register":
        return Misfit(base, "operand-type", message + "{declared}")
    return Misfit(base, "operand-kind", message + "{noun}")


def _fit_register(spec: Spec, base: Operand, space: str, context: Context) -> None:
    kind, spaces = context.facts(base).kind, context.common.spaces
    if not is_integer_register(base, context) or (spec.handles and not spec.types):
        raise _wrong_base(spec, base, kind)
    if not (held := context.type_of(base)):
        return  # Its declaration is at fault.
    if space in spaces["narrow"] and (held.bits != 32 or kind == "special"):
        message = "the address in {subject} must be an ordinary 32-bit register; found {declared}"
        raise Misfit(base, "operand-type", message)
    if not holds(spec, held):
        raise Misfit(base, "operand-type")
    must_be_wide = space in spaces["wide"] and not spec.types and "any-width" not in spec.flags
    if kind == "special":
        need_special(base, context)
    elif must_be_wide and held.bits == 32:
        context.need(NARROW_ADDRESS, "a 32-bit address", base)


def _fit_variable(spec: Spec, base: Operand, spaces: list[str], context: Context) -> None:
    facts = context.facts(base)
    if facts.type in spec.handles:
        return
    if base.sign or base.suffix or spec.handles or "register" in spec.flags:
        raise _wrong_base(spec, base, facts.kind)
    fit_space(spaces, base, context)
    if spec.is_result and facts.role in ("kernel-input", "input"):
        message = "`{name}` is an input parameter, so {mnemonic} cannot write it"
        help = "load it into a register, and change the copy"
        raise Misfit(base, "parameter-access", message, help)
    if spec.role == "read" and facts.role == "result":
        message = "`{name}` is this function's result, so {mnemonic} cannot read it"
        help = "keep the value in a register until it is stored"
        raise Misfit(base, "parameter-access", message, help)
