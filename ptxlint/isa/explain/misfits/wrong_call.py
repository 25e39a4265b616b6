"""Messages for a `call` that does not agree with what it calls."""

from ptxlint.isa.explain.misfits.bad_operand import BadOperand
from ptxlint.isa.matching.call_parts import declared_for, signature_source
from ptxlint.isa.symbols import Facts, Signature
from ptxlint.messages.wording import counted
from ptxlint.problems import Problem, Related


def no_prototype(bad: BadOperand) -> Problem:
    message = f"a call through {bad.noun} needs a prototype as its last operand"
    help = "name a `.callprototype` or a `.calltargets` list after the arguments"
    return bad.problem("call-mismatch", message, help)


def needless_prototype(bad: BadOperand) -> Problem:
    return bad.problem("call-mismatch", "a call to a function by name takes no prototype")


def passes_formal(bad: BadOperand) -> Problem:
    message = f"`{bad.operand.name}` is this function's own `.param`, so a call cannot name it"
    help = "go through a register, or a `.param` variable declared for the call"
    return bad.problem("parameter-access", message, help)


def wrong_count(bad: BadOperand) -> Problem:
    name, signature, related = _callee(bad)
    if "results" in bad.spec.flags or bad.misfit.cause == "no-results":
        wanted = f"returns {counted(len(signature.results), 'result')}"
    else:
        wanted = f"takes {counted(len(signature.parameters), 'argument')}"
    message = f"`{name}` {wanted}; this call has {len(bad.operand.items) or 'none'}"
    return bad.problem("call-mismatch", message)._replace(related=related)


def wrong_item_kind(bad: BadOperand) -> Problem:
    other = "`_`" if bad.spec.is_result else "an immediate"
    wanted = f"a register, a `.param` variable or {other}"
    return bad.problem("call-mismatch", f"{_item(bad)} must be {wanted}; found {bad.noun}")


def wrong_item(bad: BadOperand) -> Problem:
    name, _, related = _callee(bad)
    operand = bad.operand
    formal = (declared_for(bad.spec, bad.attempt.context) or ())[bad.whole.items.index(operand)]
    found = bad.noun
    if operand.kind == "name":
        found = f"`{operand.name}`, declared `{_declaration(bad.facts)}`"
    message = f"{_item(bad)} is {found}; `{name}` declares `{_declaration(formal)}`"
    related += bad.case.declaration(operand)
    return bad.problem("call-mismatch", message)._replace(related=related)


def _item(bad: BadOperand) -> str:
    number = bad.whole.items.index(bad.operand) + 1
    return f"{'result' if bad.spec.is_result else 'argument'} {number}"


def _callee(bad: BadOperand) -> tuple[str, Signature, tuple[Related, ...]]:
    source = signature_source(bad.attempt.context)
    assert source is not None and source.facts.signature is not None
    related = Related(source.span, f"`{source.name}` is declared here")
    return source.name, source.facts.signature, (related,)


def _declaration(facts: Facts) -> str:
    align = f".align {facts.align} " if facts.align and facts.dimensions else ""
    vector = f".v{facts.vector} " if facts.vector else ""
    sizes = "".join(f"[{'' if size is None else size}]" for size in facts.dimensions)
    return f"{align}{vector}.{facts.type}{sizes}"
