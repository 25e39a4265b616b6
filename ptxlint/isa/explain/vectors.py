"""Messages for a vector that does not fit."""

from ptxlint.isa.descriptions import Spec
from ptxlint.isa.explain.site import Site
from ptxlint.isa.explain.wording import dotted
from ptxlint.isa.reading import written_words
from ptxlint.isa.vectors import vector_length
from ptxlint.problems import Problem
from ptxlint.wording import counted, series


def describe_lengths(spec: Spec) -> str:
    *first, last = sorted({length for length in spec.lengths if length})
    return series([*map(str, first), counted(last, "register")])


def wrong_length(site: Site) -> Problem:
    operand, spec, reading = site.operand, site.spec, site.attempt.reading
    length = vector_length(operand, site.attempt.context)
    if "pack" in spec.flags and not any(spec.lengths):
        message = f"{site.mnemonic} packs 2 or 4 elements; {site.place} has {length}"
        return site.problem("vector-size", message)
    if 0 in spec.lengths and max(spec.lengths) <= 1:
        message = f"{site.subject} must be one value; found "
        if operand.kind == "vector":
            return site.problem("vector-size", f"{message}a vector of {length}")
        help = f"pick a component, as in `{operand.name}.x`"
        return site.problem("vector-size", message + site.declared, help)
    because = dotted(_deciding_words(site), "and")
    subject = f"{site.place} of `{reading.name}` with {because}" if because else site.subject
    braces = "" if operand.kind == "vector" else " in braces"
    found = length if operand.kind == "vector" else site.declared if length else site.noun
    message = f"{subject} must be {describe_lengths(spec)}{braces}; found {found}"
    return site.problem("vector-size", message)


def _deciding_words(site: Site) -> list[str]:
    """The modifiers that decide the vector's length."""
    attempt = site.attempt
    reading, context = attempt.reading, attempt.context
    text = reading.descriptions_with(attempt.rules).get(site.name, "")
    lengths = reading.form.description(text).numbers.get("vector", ())
    names = [name for expression in lengths for name in expression.names]
    for rule in (*reading.rules, *attempt.rules):
        if site.name in rule.made and rule.description == text:
            names += [name for term in rule.condition.witness(context) or () for name in term.names]
    words = written_words(names, context)
    return [word for word in reading.words if word in words and word not in reading.name.split(".")]


def wrong_element(site: Site) -> Problem:
    wanted = "registers or immediates"
    if "immediate" in site.spec.flags:
        wanted = "immediates"
    elif site.spec.is_result or "register" in site.spec.flags:
        wanted = "registers"
    message = f"the elements of {site.subject} must be {wanted}; found {site.noun}"
    return site.problem("operand-kind", message)


def only_sinks(site: Site) -> Problem:
    return site.problem("operand-kind", f"{site.subject} needs at least one register among its `_`")


def mixed_elements(site: Site) -> Problem:
    first, *others = site.elements
    message = f"{site.place} mixes {first}{',' * (',' in first)} with {', and '.join(others)}"
    help = "the elements of a vector have one width, and are all integers or all floats"
    return site.problem("operand-type", message, help)


def wrong_pack(site: Site) -> Problem:
    length, bits = vector_length(site.operand, site.attempt.context), site.spec.types[0].bits
    message = (
        f"{site.mnemonic} moves {bits} bits, so {counted(length, 'element')} must have "
        f"{bits // length} each; {site.place} holds {site.declared}"
    )
    return site.problem("operand-type", message)
