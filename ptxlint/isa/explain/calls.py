"""Messages for a `call` that does not agree with what it calls."""

from ptxlint.isa.calls import declared_for, signature_source
from ptxlint.isa.explain.site import Site
from ptxlint.isa.symbols import Facts, Signature
from ptxlint.problems import Problem, Related
from ptxlint.wording import counted


def no_prototype(site: Site) -> Problem:
    message = f"a call through {site.noun} needs a prototype as its last operand"
    help = "name a `.callprototype` or a `.calltargets` list after the arguments"
    return site.problem("call-mismatch", message, help)


def needless_prototype(site: Site) -> Problem:
    return site.problem("call-mismatch", "a call to a function by name takes no prototype")


def passes_formal(site: Site) -> Problem:
    message = f"`{site.operand.name}` is this function's own `.param`, so a call cannot name it"
    help = "go through a register, or a `.param` variable declared for the call"
    return site.problem("parameter-access", message, help)


def wrong_count(site: Site) -> Problem:
    name, signature, related = _callee(site)
    if "results" in site.spec.flags or site.misfit.cause == "no-results":
        wanted = f"returns {counted(len(signature.results), 'result')}"
    else:
        wanted = f"takes {counted(len(signature.parameters), 'argument')}"
    message = f"`{name}` {wanted}; this call has {len(site.operand.items) or 'none'}"
    return site.problem("call-mismatch", message)._replace(related=related)


def wrong_item_kind(site: Site) -> Problem:
    other = "`_`" if site.spec.is_result else "an immediate"
    wanted = f"a register, a `.param` variable or {other}"
    return site.problem("call-mismatch", f"{_item(site)} must be {wanted}; found {site.noun}")


def wrong_item(site: Site) -> Problem:
    name, _, related = _callee(site)
    operand = site.operand
    formal = (declared_for(site.spec, site.attempt.context) or ())[site.whole.items.index(operand)]
    found = site.noun
    if operand.kind == "name":
        found = f"`{operand.name}`, declared `{_declaration(site.facts)}`"
    message = f"{_item(site)} is {found}; `{name}` declares `{_declaration(formal)}`"
    related += site.case.declaration(operand)
    return site.problem("call-mismatch", message)._replace(related=related)


def _item(site: Site) -> str:
    number = site.whole.items.index(site.operand) + 1
    return f"{'result' if site.spec.is_result else 'argument'} {number}"


def _callee(site: Site) -> tuple[str, Signature, tuple[Related, ...]]:
    source = signature_source(site.attempt.context)
    assert source is not None and source.facts.signature is not None
    related = Related(source.span, f"`{source.name}` is declared here")
    return source.name, source.facts.signature, (related,)


def _declaration(facts: Facts) -> str:
    align = f".align {facts.align} " if facts.align and facts.dimensions else ""
    vector = f".v{facts.vector} " if facts.vector else ""
    sizes = "".join(f"[{'' if size is None else size}]" for size in facts.dimensions)
    return f"{align}{vector}.{facts.type}{sizes}"
