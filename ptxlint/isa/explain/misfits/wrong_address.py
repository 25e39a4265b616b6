"""Messages for an address, a variable or a parameter that does not fit."""

from ptxlint.isa.explain.case import text_of
from ptxlint.isa.explain.misfits.bad_operand import BadOperand
from ptxlint.isa.explain.phrases import dotted
from ptxlint.isa.tables.types import INTEGER_KINDS
from ptxlint.messages.wording import series
from ptxlint.problems import Problem


def wrong_address_type(bad: BadOperand) -> Problem:
    types = bad.spec.types
    message = (
        f"{bad.place} is the address of `{bad.operand.name}`, "
        f"which does not fit {dotted(it.name for it in types)}"
    )
    if any(it.kind in INTEGER_KINDS for it in types):
        return bad.problem("operand-type", message, "use `.u64`")
    help = "an address is an integer; to get the variable's value, use `ld`"
    return bad.problem("operand-type", message, help)


def wrong_space(bad: BadOperand) -> Problem:
    facts, spaces = bad.facts, bad.spec.spaces or ["generic"]
    where = "a kernel parameter" if facts.role == "kernel-input" else f"in `.{facts.space}` memory"
    if facts.space == "param" and not facts.role:
        where = "a parameter for a call"
    wanted = series("generic" if space == "generic" else f"`.{space}`" for space in spaces)
    message = f"`{bad.operand.name}` is {where}, but {bad.subject} is a {wanted} address"
    return bad.problem("state-space-mismatch", message)


def not_an_array(bad: BadOperand) -> Problem:
    name = bad.operand.name
    help = f"for an offset in bytes, write `[{name}+4]`"
    return bad.problem("operand-kind", f"`{name}` is not an array, so it takes no index", help)


def wrong_index(bad: BadOperand) -> Problem:
    wanted = "a 32-bit integer" if bad.whole.kind == "vector" else "an integer"
    message = f"the index in {bad.subject} must be {wanted}; found {bad.declared}"
    return bad.problem("operand-type", message)


def bare_number(bad: BadOperand) -> Problem:
    spaces = dotted(bad.attempt.context.common.absolute_spaces)
    message = (
        f"{bad.subject} is the bare number `{text_of(bad.operand)}`; "
        f"only a {spaces} address may be one"
    )
    return bad.problem("operand-kind", message, "move the address into a register first")


def wrong_base(bad: BadOperand) -> Problem:
    spec = bad.spec
    nouns = [f"a `.{handle}` variable" for handle in spec.handles]
    if spec.types or not nouns:
        nouns.append("an integer register")
    if not spec.handles and "register" not in spec.flags:
        nouns.append("a variable")
    is_register = bad.facts.kind == "register"
    found = bad.declared if is_register else bad.noun
    message = f"the address in {bad.subject} must be {series(nouns)}; found {found}"
    return bad.problem("operand-type" if is_register else "operand-kind", message)


def wide_base(bad: BadOperand) -> Problem:
    message = (
        f"the address in {bad.subject} must be an ordinary 32-bit register; found {bad.declared}"
    )
    return bad.problem("operand-type", message)


def listed_offset(bad: BadOperand) -> Problem:
    message = f"the items of {bad.subject} take no offset; found {bad.noun}"
    return bad.problem("operand-kind", message, "add the offset to a register first")


def writes_input(bad: BadOperand) -> Problem:
    message = f"`{bad.operand.name}` is an input parameter, so {bad.mnemonic} cannot write it"
    return bad.problem("parameter-access", message, "load it into a register, and change the copy")


def reads_result(bad: BadOperand) -> Problem:
    message = f"`{bad.operand.name}` is this function's result, so {bad.mnemonic} cannot read it"
    help = "keep the value in a register until it is stored"
    return bad.problem("parameter-access", message, help)


def call_parameter(bad: BadOperand) -> Problem:
    message = f"`{bad.operand.name}` is a parameter for a call, so it has no address to take"
    help = "write it with `st.param` before the call, or read it with `ld.param` afterwards"
    return bad.problem("parameter-access", message, help)
