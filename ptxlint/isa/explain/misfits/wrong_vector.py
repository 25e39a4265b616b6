"""Messages for a vector that does not fit."""

from ptxlint.isa.explain.misfits.bad_operand import BadOperand
from ptxlint.isa.explain.phrases import dotted
from ptxlint.isa.matching.reading import written_words
from ptxlint.isa.matching.vectors import vector_length
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.messages.wording import counted, series
from ptxlint.problems import Problem


def describe_lengths(spec: Spec) -> str:
    *first, last = sorted({length for length in spec.lengths if length})
    return series([*map(str, first), counted(last, "register")])


def wrong_length(bad: BadOperand) -> Problem:
    operand, spec, reading = bad.operand, bad.spec, bad.attempt.reading
    length = vector_length(operand, bad.attempt.context)
    if "pack" in spec.flags and not any(spec.lengths):
        message = f"{bad.mnemonic} packs 2 or 4 elements; {bad.place} has {length}"
        return bad.problem("vector-size", message)
    if 0 in spec.lengths and max(spec.lengths) <= 1:
        message = f"{bad.subject} must be one value; found "
        if operand.kind == "vector":
            return bad.problem("vector-size", f"{message}a vector of {length}")
        help = f"pick a component, as in `{operand.name}.x`"
        return bad.problem("vector-size", message + bad.declared, help)
    because = dotted(_deciding_words(bad), "and")
    subject = f"{bad.place} of `{reading.name}` with {because}" if because else bad.subject
    braces = "" if operand.kind == "vector" else " in braces"
    found = length if operand.kind == "vector" else bad.declared if length else bad.noun
    message = f"{subject} must be {describe_lengths(spec)}{braces}; found {found}"
    return bad.problem("vector-size", message)


def _deciding_words(bad: BadOperand) -> list[str]:
    """The modifiers that decide the vector's length."""
    attempt = bad.attempt
    reading, context = attempt.reading, attempt.context
    text = reading.descriptions_with(attempt.rules).get(bad.name, "")
    lengths = reading.form.description(text).numbers.get("vector", ())
    names = [name for expression in lengths for name in expression.names]
    for rule in (*reading.rules, *attempt.rules):
        if bad.name in rule.made and rule.description == text:
            names += [name for term in rule.condition.witness(context) or () for name in term.names]
    words = written_words(names, context)
    return [word for word in reading.words if word in words and word not in reading.name.split(".")]


def wrong_element(bad: BadOperand) -> Problem:
    wanted = "registers or immediates"
    if "immediate" in bad.spec.flags:
        wanted = "immediates"
    elif bad.spec.is_result or "register" in bad.spec.flags:
        wanted = "registers"
    message = f"the elements of {bad.subject} must be {wanted}; found {bad.noun}"
    return bad.problem("operand-kind", message)


def only_sinks(bad: BadOperand) -> Problem:
    return bad.problem("operand-kind", f"{bad.subject} needs at least one register among its `_`")


def mixed_elements(bad: BadOperand) -> Problem:
    first, *others = bad.elements
    message = f"{bad.place} mixes {first}{',' * (',' in first)} with {', and '.join(others)}"
    help = "the elements of a vector have one width, and are all integers or all floats"
    return bad.problem("operand-type", message, help)


def wrong_pack(bad: BadOperand) -> Problem:
    length, bits = vector_length(bad.operand, bad.attempt.context), bad.spec.types[0].bits
    message = (
        f"{bad.mnemonic} moves {bits} bits, so {counted(length, 'element')} must have "
        f"{bits // length} each; {bad.place} holds {bad.declared}"
    )
    return bad.problem("operand-type", message)
