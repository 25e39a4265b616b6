"""Messages for a name or a number that does not fit."""

from ptxlint.isa.explain.case import text_of
from ptxlint.isa.explain.misfits.bad_operand import BadOperand, describe_limits
from ptxlint.isa.explain.misfits.wrong_vector import describe_lengths
from ptxlint.isa.explain.phrases import dotted
from ptxlint.isa.matching.scalars import holds, is_within, takes_number
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.isa.tables.types import INTEGER_KINDS
from ptxlint.messages.wording import series
from ptxlint.problems import Problem
from ptxlint.syntax.constants import as_float

_SOLE_NOUNS = {
    "label": "a label",
    "branch-targets": "a `.branchtargets` list",
    "results": "a list of results in parentheses",
    "arguments": "a list of arguments in parentheses",
    "callee": "a `.func`, or a 32- or 64-bit register that holds the address of one",
    "prototype": "a `.callprototype`, a `.calltargets` list or an array of functions",
}


def wrong_kind(bad: BadOperand) -> Problem:
    spec = bad.spec
    if nouns := [noun for flag, noun in _SOLE_NOUNS.items() if flag in spec.flags]:
        message = f"{bad.subject} must be {series(nouns)}; found {bad.noun}"
        return bad.problem("operand-kind", message)
    role = "is a result, so it " if spec.is_result else ""
    message = f"{bad.subject} {role}must be {_expected(spec)}; found {bad.noun}"
    return bad.problem("operand-kind", message, _kind_help(bad))


def _expected(spec: Spec) -> str:
    if "immediate" in spec.flags:
        return f"an immediate ({describe_limits(spec)})" if spec.limits else "an immediate"
    if 0 not in spec.lengths:
        return f"{describe_lengths(spec)} in braces"
    nouns = [f"a `.{handle}` variable" for handle in spec.handles]
    sizes = {"`.pred`" if it.kind == "pred" else f"{it.bits}-bit" for it in spec.types}
    if len(sizes) == 1 and "wider" not in spec.flags:
        nouns.append(f"a {sizes.pop()} register".replace("a 8", "an 8"))
    elif spec.types or not nouns:
        nouns.append("a register")
    takes_numbers = any(it.immediates for it in spec.types) and "register" not in spec.flags
    if takes_numbers and not spec.is_result:
        nouns.append("an immediate")
    if any(it.kind in INTEGER_KINDS for it in spec.types):
        nouns += [f"a {flag}" for flag in ("variable", "function") if flag in spec.flags]
    return series(nouns + ["`_`"] * ("sink" in spec.flags))


def _kind_help(bad: BadOperand) -> str:
    facts, kind, spec = bad.facts, bad.operand.kind, bad.spec
    if "immediate" in spec.flags or spec.handles:
        return ""
    if kind == "address" and not bad.attempt.layout.addresses:
        return "only memory instructions take an address; use `ld` or `st` for the access"
    if facts.kind == "variable" and spec.is_result:
        return f"write the result to a register, then store it with `st.{facts.space}`"
    if facts.kind == "variable":
        return f"load its value with `ld.{facts.space}`, or take its address with `mov`"
    if kind in ("integer", "float") and not spec.is_result:
        return "move the number into a register first"
    return ""


def wrong_type(bad: BadOperand) -> Problem:
    spec, types = bad.spec, bad.attempt.context.common.types
    held = types[bad.facts.type]
    start = f"{bad.is_or_holds} {bad.declared}; {bad.mnemonic}"
    widths = sorted({it.bits for it in spec.types if it.kind != "pred"})
    is_wider = "wider" in spec.flags and held.bits > min(widths, default=0)
    if widths and held.kind != "pred" and held.bits not in widths and not is_wider:
        verb = "writes" if spec.is_result and not bad.attempt.is_address(bad.name) else "reads"
        amount = f"{'at least ' * ('wider' in spec.flags)}{series(map(str, widths))} bits"
        where = "" if spec.is_typed_by_instruction else " there"
        where = " for each element" if bad.whole.kind == "vector" else where
        return bad.problem("operand-type", f"{start} {verb} {amount}{where}")
    # The kinds that ptxas only tolerates are not worth suggesting.
    kinds = {kind for wanted in spec.types for kind in wanted.registers}
    names = [
        it.name
        for it in types.values()
        if it.declarable and it.kind in kinds and it.bits in (*widths, 1) and holds(spec, it)
    ]
    help = ""
    if held.bits in widths and not spec.is_result:
        help = f"`cvt` converts a value; `mov.b{held.bits}` copies its bits as they are"
    return bad.problem("operand-type", f"{start} needs a {dotted(names)} register there", help)


def wrong_number(bad: BadOperand) -> Problem:
    operand, spec = bad.operand, bad.spec
    start = f"{bad.is_or_holds} {bad.noun}; {bad.mnemonic} needs"
    kinds = {kind for wanted in spec.types for kind in wanted.immediates}
    if spec.types and not kinds:
        wanted = spec.types[0]
        help = (
            f"there are no `.{wanted.name}` immediates; "
            f"put the value's bits into a register with `mov.b{max(wanted.bits, 16)}`"
        )
        return bad.problem("operand-type", f"{start} a register there", help)
    if operand.kind == "integer" and "float" in kinds:
        help, fix = as_float(operand, spec.types[0].bits)
        return bad.problem("operand-type", f"{start} a float there", help, fix)
    if operand.kind == "integer":
        wanted_kind = "a register" if operand is bad.whole else "registers"
        return bad.problem("operand-type", f"{start} {wanted_kind} there")
    prefixes = [it for it in ("0f", "0d") if takes_number(spec, operand._replace(name=it))]
    literals = series(["an integer", *(f"a `{prefix}` literal" for prefix in prefixes)])
    return bad.problem("operand-type", f"{start} {literals} there")


def out_of_range(bad: BadOperand) -> Problem:
    spec, value = bad.spec, int(bad.operand.value)
    message = f"{bad.subject} must be {describe_limits(spec)}; found {text_of(bad.operand)}"
    step = max(spec.limits.get("multiple", [1]))
    below = value - value % step
    near = [str(it) for it in (below, below + step) if step > 1 and is_within(spec, it)]
    help = f"the nearest {'are' if len(near) > 1 else 'is'} {series(near, 'and')}" if near else ""
    return bad.problem("immediate-range", message, help)


def wrong_sign(bad: BadOperand) -> Problem:
    if bad.operand.sign == "!":
        found = bad.case.declared(bad.operand._replace(sign=""))
        help = "`not` inverts the bits of a register"
        return bad.problem("operand-kind", f"`!` negates only a predicate; found {found}", help)
    message = f"{bad.subject} cannot be negated with `-`"
    return bad.problem("operand-kind", message, "negate the value with `neg` first")


def misused_special(bad: BadOperand) -> Problem:
    if bad.spec.is_result:
        message = f"{bad.place} is a result, but {bad.noun} is read-only"
        return bad.problem("operand-kind", message)
    help = f"copy it into a register with `mov.{bad.facts.type}` first"
    return bad.problem("operand-kind", f"{bad.mnemonic} cannot read {bad.noun} directly", help)


def wrong_component(bad: BadOperand) -> Problem:
    message = f"`{bad.operand.name}` has no component `.{bad.operand.suffix}`"
    help = "a vector's components are `.x`, `.y`, `.z` and `.w`, one at a time"
    return bad.problem("operand-kind", message, help)


def wrong_selector(bad: BadOperand) -> Problem:
    name, suffix, selectors = bad.operand.name, bad.operand.suffix, bad.spec.selectors
    message = f"`{name}` is not a vector, and {bad.subject} takes no selector such as `.{suffix}`"
    if selectors:
        message = f"{bad.subject} cannot select `.{suffix}`; it takes {dotted(selectors)}"
    return bad.problem("operand-kind", message)
