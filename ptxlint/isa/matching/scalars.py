"""Whether a name, a number or an address may stand for an operand; if not, `Misfit` is raised."""

from fnmatch import fnmatchcase

from ptxlint.isa.symbols import Facts
from ptxlint.isa.tables.context import NUMBERS, Context
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.needs import NARROW_ADDRESS
from ptxlint.isa.tables.types import INTEGER_KINDS, Type
from ptxlint.messages.wording import dotted, series
from ptxlint.syntax.nodes import Operand

_FOREIGN_ROLES = {"param::func": "kernel-input", "param::entry": ""}  # What each cannot reach.
_COMPONENTS = frozenset("xyzwrgba")


class Misfit(Exception):
    """An operand, or the part of it that is at fault, breaks a rule.

    The message may have fields such as `{subject}`, which `explain.misfits.BadOperand` fills. With
    no message, the operand is just not what its description says, and `BadOperand` says what is.
    """

    def __init__(self, operand: Operand, rule: str, message: str = "", help: str = "") -> None:
        self.operand = operand
        self.rule = rule
        self.message = message
        self.help = help


def holds(spec: Spec, held: Type, any_width: bool = False) -> bool:
    """Whether a register of that type suits the operand."""
    if "strict" in spec.flags:
        return held in spec.types
    if held.kind == "pred" and "untyped" in spec.flags:
        return True
    for wanted in spec.types:
        is_tolerated = spec.is_typed_by_instruction and held.kind in wanted.tolerated
        if held.kind in wanted.registers or is_tolerated:
            # A wider float register would need a conversion, not just a cut.
            can_cut = held.kind == "bits" or wanted.kind in INTEGER_KINDS
            is_cut = "wider" in spec.flags and held.bits > wanted.bits and can_cut
            if held.bits == wanted.bits or is_cut or any_width or wanted.kind == "pred":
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


def fit_number(spec: Spec, operand: Operand, context: Context) -> None:
    if spec.is_result or "register" in spec.flags:
        raise Misfit(operand, "operand-kind")
    if not takes_number(spec, operand):
        raise Misfit(operand, "operand-type")
    if operand.kind == "integer" and (spec.limits or "power-of-two" in spec.flags):
        value = context.value_of(operand)
        # For a 32-bit operand, ptxas may look only at the number's low half.
        is_cut = spec.types and spec.types[0].bits == 32
        readings = (value, value % 2**32, value % 2**32 - 2**32) if is_cut else (value,)
        if not any(is_within(spec, it) for it in readings):
            raise Misfit(operand, "immediate-range")


def is_within(spec: Spec, value: int) -> bool:
    limits = spec.limits
    if len(limits.get("range", ())) == 2 and not limits["range"][0] <= value <= limits["range"][1]:
        return False
    if "values" in limits and value not in limits["values"]:
        return False
    if any(value % step for step in limits.get("multiple", ())):
        return False
    return "power-of-two" not in spec.flags or (value > 0 and value.bit_count() == 1)


def fit_name(spec: Spec, operand: Operand, facts: Facts, context: Context) -> None:
    if operand.kind == "element":
        _fit_index(operand, context)
    if facts.kind in ("register", "special") and operand.kind == "name":
        _fit_register(spec, operand, facts, context)
    elif spec.is_result or operand.sign or operand.suffix:
        raise Misfit(operand, "operand-kind")
    elif facts.kind == "variable":
        _fit_variable(spec, operand, facts, context)
    elif facts.kind not in ("func", "entry") or operand.has_offset or not _takes_function(spec):
        raise Misfit(operand, "operand-kind")


def _takes_function(spec: Spec) -> bool:
    is_lenient = spec.flags.isdisjoint(("wider", "register", "immediate"))
    return "function" in spec.flags or (spec.is_typed_by_instruction and is_lenient)


def _fit_register(spec: Spec, operand: Operand, facts: Facts, context: Context) -> None:
    if "immediate" in spec.flags or (spec.is_result and (operand.has_offset or operand.sign)):
        raise Misfit(operand, "operand-kind")
    if (spec.handles and not spec.types) or (operand.suffix and operand.has_offset):
        raise Misfit(operand, "operand-kind")
    if operand.suffix:
        fit_suffix(spec, operand, facts)
    if not (held := context.types.get(facts.type)):
        return  # Its declaration is at fault.
    if operand.sign == "!" and held.kind != "pred":
        message = "`!` negates only a predicate; found {declared}"
        raise Misfit(operand, "operand-kind", message, "`not` inverts the bits of a register")
    if operand.sign == "-" and "minus" not in spec.flags:
        message = "{subject} cannot be negated with `-`"
        raise Misfit(operand, "operand-kind", message, "negate the value with `neg` first")
    if facts.kind == "special":
        fit_special(spec, operand, context)
        # Old code reads some of them as narrower than they have since become.
        widths = range(context.common.specials[operand.name].narrowest or held.bits, held.bits)
        if any(it.kind in INTEGER_KINDS and it.bits in widths for it in spec.types):
            return
        held = as_bits(held, context) if operand.has_offset else held
    # ptxas takes `%r1+4` as a source, and then does not look at the width.
    if not holds(spec, held, any_width=operand.has_offset and spec.is_typed_by_instruction):
        raise Misfit(operand, "operand-type")


def as_bits(held: Type, context: Context) -> Type:
    """The `.bN` type that ptxas gives a special register in a sum or in a vector."""
    return held if held.kind == "pred" else context.types[f"b{held.bits}"]


def fit_suffix(spec: Spec, operand: Operand, facts: Facts) -> None:
    suffix, selectors = operand.suffix, spec.description.selectors
    if facts.vector and suffix not in _COMPONENTS:
        help = "a vector's components are `.x`, `.y`, `.z` and `.w`, one at a time"
        raise Misfit(operand, "operand-kind", "`{name}` has no component `.{suffix}`", help)
    if not facts.vector and not any(fnmatchcase(suffix, pattern) for pattern in selectors):
        message = "`{name}` is not a vector, and {subject} takes no selector such as `.{suffix}`"
        if selectors:
            message = f"{{subject}} cannot select `.{{suffix}}`; it takes {dotted(selectors)}"
        raise Misfit(operand, "operand-kind", message)


def fit_special(spec: Spec, operand: Operand, context: Context) -> None:
    if spec.is_result:
        raise Misfit(operand, "operand-kind", "{place} is a result, but {noun} is read-only")
    if "special" not in spec.flags and not operand.has_offset:
        help = f"copy it into a register with `mov.{context.facts(operand).type}` first"
        raise Misfit(operand, "operand-kind", "{mnemonic} cannot read {noun} directly", help)
    need_special(operand, context)


def need_special(operand: Operand, context: Context) -> None:
    if needs := context.common.specials[operand.name].needs:
        context.need(needs, f"`{operand.name}`", operand)


def _fit_variable(spec: Spec, operand: Operand, facts: Facts, context: Context) -> None:
    if facts.type in spec.handles:
        return
    # ptxas takes `table+4` wherever it takes an integer.
    is_sum = operand.has_offset and spec.flags.isdisjoint(("register", "immediate"))
    if "variable" not in spec.flags and not is_sum:
        raise Misfit(operand, "operand-kind")
    if facts.space == "param" and not facts.role:
        message = "`{name}` is a parameter for a call, so it has no address to take"
        help = "write it with `st.param` before the call, or read it with `ld.param` afterwards"
        raise Misfit(operand, "parameter-access", message, help)
    held = context.type_of(operand)
    widths = [wanted.bits for wanted in spec.types if wanted.kind in INTEGER_KINDS]
    if spec.types and (not widths or (held and held.kind == "opaque" and 64 not in widths)):
        message = "{place} is the address of `{name}`, which does not fit {types}"
        help = "an address is an integer; to get the variable's value, use `ld`"
        raise Misfit(operand, "operand-type", message, "use `.u64`" if widths else help)
    if spec.spaces:
        _fit_space(spec.spaces, operand, context)
    if widths == [32] and facts.space in context.common.spaces["wide"] and not is_sum:
        context.need(NARROW_ADDRESS, "a 32-bit address", operand)


def _fit_space(spaces: list[str], variable: Operand, context: Context) -> None:
    """An address in one of these state spaces must be able to reach the variable."""
    facts = context.facts(variable)
    is_generic = "generic" in spaces and facts.space in context.common.spaces["generic"]
    own = [space for space in spaces if space.partition("::")[0] == facts.space]
    if not is_generic and all(_FOREIGN_ROLES.get(space) == facts.role for space in own):
        raise Misfit(variable, "state-space-mismatch")


def _fit_index(element: Operand, context: Context) -> None:
    """`table[%r1+2]`"""
    if not context.facts(element).dimensions:
        message = "`{name}` is not an array, so it takes no index"
        help = f"for an offset in bytes, write `[{element.name}+4]`"
        raise Misfit(element, "operand-kind", message, help)
    index = element.items[0]
    if index.kind == "float" or (index.kind == "name" and not is_integer_register(index, context)):
        message = "the index in {subject} must be an integer; found {declared}"
        raise Misfit(index, "operand-type", message)


def is_integer_register(operand: Operand, context: Context) -> bool:
    facts, held = context.facts(operand), context.type_of(operand)
    if facts.kind not in ("register", "special") or held is None:
        return facts.kind in ("unknown", "register")
    is_plain = not (facts.vector or operand.suffix or operand.sign)
    return is_plain and held.kind in INTEGER_KINDS and held.bits <= 64


def fit_address(spec: Spec, operand: Operand, context: Context) -> None:
    """`[a+4]` or `table[2]`"""
    base = operand.items[0] if operand.kind == "address" else operand
    spaces, kind = spec.spaces or ["generic"], context.facts(base).kind
    # Without its brackets, ptxas checks next to nothing of a `bare` address that has no type.
    is_bare = base is operand and "bare" in spec.flags and not spec.types
    if context.is_unknown(base) or (is_bare and base.kind in NUMBERS):
        return
    if operand.kind == "element":
        if kind == "unknown":
            return
        _fit_index(base, context)
    if base.kind == "integer":
        absolute = context.common.spaces["absolute"]
        if "absolute" not in spec.flags and spaces[0] not in absolute:
            message = f"{{subject}} is {{noun}}; only a {dotted(absolute)} address may be a number"
            raise Misfit(base, "operand-kind", message, "move the address into a register first")
    elif base.kind != "name" and operand.kind != "element":
        raise _wrong_base(spec, base, kind)
    elif kind == "variable":
        _fit_base_variable(spec, base, spaces, context)
    elif not is_bare and "any-register" not in spec.flags:
        _fit_base_register(spec, base, spaces[0], context)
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


def _fit_base_register(spec: Spec, base: Operand, space: str, context: Context) -> None:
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


def _fit_base_variable(spec: Spec, base: Operand, spaces: list[str], context: Context) -> None:
    facts = context.facts(base)
    if facts.type in spec.handles:
        return
    if base.sign or base.suffix or spec.handles or "register" in spec.flags:
        raise _wrong_base(spec, base, facts.kind)
    _fit_space(spaces, base, context)
    if spec.is_result and facts.role in ("kernel-input", "input"):
        message = "`{name}` is an input parameter, so {mnemonic} cannot write it"
        help = "load it into a register, and change the copy"
        raise Misfit(base, "parameter-access", message, help)
    if spec.role == "read" and facts.role == "result":
        message = "`{name}` is this function's result, so {mnemonic} cannot read it"
        help = "keep the value in a register until it is stored"
        raise Misfit(base, "parameter-access", message, help)
