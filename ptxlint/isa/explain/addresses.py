"""Messages for an address, a variable or a parameter that does not fit."""

from ptxlint.isa.explain.case import text_of
from ptxlint.isa.explain.site import Site
from ptxlint.isa.explain.wording import dotted
from ptxlint.isa.types import INTEGER_KINDS
from ptxlint.problems import Problem
from ptxlint.wording import series


def wrong_address_type(site: Site) -> Problem:
    types = site.spec.types
    message = (
        f"{site.place} is the address of `{site.operand.name}`, "
        f"which does not fit {dotted(it.name for it in types)}"
    )
    if any(it.kind in INTEGER_KINDS for it in types):
        return site.problem("operand-type", message, "use `.u64`")
    help = "an address is an integer; to get the variable's value, use `ld`"
    return site.problem("operand-type", message, help)


def wrong_space(site: Site) -> Problem:
    facts, spaces = site.facts, site.spec.spaces or ["generic"]
    where = "a kernel parameter" if facts.role == "kernel-input" else f"in `.{facts.space}` memory"
    if facts.space == "param" and not facts.role:
        where = "a parameter for a call"
    wanted = series("generic" if space == "generic" else f"`.{space}`" for space in spaces)
    message = f"`{site.operand.name}` is {where}, but {site.subject} is a {wanted} address"
    return site.problem("state-space-mismatch", message)


def not_an_array(site: Site) -> Problem:
    name = site.operand.name
    help = f"for an offset in bytes, write `[{name}+4]`"
    return site.problem("operand-kind", f"`{name}` is not an array, so it takes no index", help)


def wrong_index(site: Site) -> Problem:
    wanted = "a 32-bit integer" if site.whole.kind == "vector" else "an integer"
    message = f"the index in {site.subject} must be {wanted}; found {site.declared}"
    return site.problem("operand-type", message)


def bare_number(site: Site) -> Problem:
    spaces = dotted(site.attempt.context.common.absolute_spaces)
    message = (
        f"{site.subject} is the bare number `{text_of(site.operand)}`; "
        f"only a {spaces} address may be one"
    )
    return site.problem("operand-kind", message, "move the address into a register first")


def wrong_base(site: Site) -> Problem:
    spec = site.spec
    nouns = [f"a `.{handle}` variable" for handle in spec.handles]
    if spec.types or not nouns:
        nouns.append("an integer register")
    if not spec.handles and "register" not in spec.flags:
        nouns.append("a variable")
    is_register = site.facts.kind == "register"
    found = site.declared if is_register else site.noun
    message = f"the address in {site.subject} must be {series(nouns)}; found {found}"
    return site.problem("operand-type" if is_register else "operand-kind", message)


def wide_base(site: Site) -> Problem:
    message = (
        f"the address in {site.subject} must be an ordinary 32-bit register; found {site.declared}"
    )
    return site.problem("operand-type", message)


def listed_offset(site: Site) -> Problem:
    message = f"the items of {site.subject} take no offset; found {site.noun}"
    return site.problem("operand-kind", message, "add the offset to a register first")


def writes_input(site: Site) -> Problem:
    message = f"`{site.operand.name}` is an input parameter, so {site.mnemonic} cannot write it"
    return site.problem("parameter-access", message, "load it into a register, and change the copy")


def reads_result(site: Site) -> Problem:
    message = f"`{site.operand.name}` is this function's result, so {site.mnemonic} cannot read it"
    help = "keep the value in a register until it is stored"
    return site.problem("parameter-access", message, help)


def call_parameter(site: Site) -> Problem:
    message = f"`{site.operand.name}` is a parameter for a call, so it has no address to take"
    help = "write it with `st.param` before the call, or read it with `ld.param` afterwards"
    return site.problem("parameter-access", message, help)
