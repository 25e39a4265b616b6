"""Messages for a `call` that does not agree with what it calls."""

from ptxlint.isa.attempt import Attempt
from ptxlint.isa.calls import declared_for, signature_source
from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.wording import counted
from ptxlint.isa.symbols import Facts
from ptxlint.problems import Problem, Related


def explain_call(case: Case, attempt: Attempt, name: str) -> Problem:
    misfit, spec, context = attempt.misfits[name], attempt.specs[name], attempt.context
    operand = misfit.operand
    if misfit.cause == "no-prototype":
        message = (
            f"a call through the register `{operand.name}` needs a prototype as its last operand"
        )
        help = "Name a `.callprototype` or a `.calltargets` list after the arguments."
        return Problem(operand.span, message, help, rule="call-mismatch")
    if misfit.cause == "direct-prototype":
        return Problem(
            operand.span, "a call to a function by name takes no prototype", rule="call-mismatch"
        )
    source = signature_source(context)
    assert source is not None and source.facts.signature is not None
    signature = source.facts.signature
    related: tuple[Related, ...] = (Related(source.span, f"`{source.name}` is declared here"),)
    is_result = "results" in spec.flags or misfit.cause == "no-results"
    noun = "result" if is_result else "argument"
    if misfit.cause == "call-item":
        index = context.operands[name].items.index(operand)
        formal = (declared_for(spec, context) or ())[index]
        message = f"{noun} {index + 1} is {_actual(case, attempt, name)}; `{source.name}` declares `{_declaration(formal)}`"
        related += case.declaration(operand)
    else:
        wanted = len(signature.results if is_result else signature.parameters)
        has = f"{'returns' if is_result else 'takes'} {counted(wanted, noun)}"
        message = f"`{source.name}` {has}; this call has {len(operand.items) or 'none'}"
    return Problem(operand.span, message, None, None, related, "call-mismatch")


def _actual(case: Case, attempt: Attempt, name: str) -> str:
    operand = attempt.misfits[name].operand
    facts = case.symbols[operand.name].facts if operand.kind == "name" else None
    if facts is None or facts.space not in ("reg", "param"):
        return f"{case.noun(operand)}"
    return f"`{operand.name}`, declared `{_declaration(facts)}`"


def _declaration(facts: Facts) -> str:
    align = f".align {facts.align} " if facts.align and facts.dimensions else ""
    vector = f".v{facts.vector} " if facts.vector else ""
    sizes = "".join(f"[{'' if size is None else size}]" for size in facts.dimensions)
    return f"{align}{vector}.{facts.type}{sizes}"
