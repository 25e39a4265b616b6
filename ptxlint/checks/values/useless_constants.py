"""Arithmetic whose constant operand makes the result useless."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.formulas import computing
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related


@rule(
    "shift-past-width",
    "warning",
    "function",
    bad="shr.u32 %r2, %r1, 32;",
    good="shr.u32 %r2, %r1, 31;",
    triggers=["shl", "shr"],
    handwritten_only=True,
    in_fragments=True,
)
def shift_past_width(function: Function) -> Iterator[Problem]:
    """A value is shifted by its whole width or more, so none of its bits is left.

    PTX clamps the amount; it does not wrap it as x86 does.
    """
    from ptxlint.flow.arithmetic import wrapped
    from ptxlint.flow.numbers import Numbers

    listing, numbers = function.listing, function.once(Numbers)
    for index in computing(function, "shift_left", "shift_right"):
        held = function.module.isa.types[listing.shapes[index].match.bindings[0].type]
        amount = numbers.named(index, "b")
        least = amount.low if amount.constant is None else wrapped(amount.constant, 32)
        if least >= held.bits and not amount.origin:
            shown = f"{least} or more" if amount.constant is None else str(amount.constant)
            left = "copies of the sign" if held.kind == "signed" else "zeros"
            message = f"shifting a {held.bits}-bit value by {shown} leaves only {left}"
            help = f"shift by at most {held.bits - 1}, or widen the value first"
            yield _at_second_source(function, index, message, help)


@rule(
    "division-by-zero",
    "warning",
    "function",
    bad="div.u32 %r2, %r1, 0;",
    good="div.u32 %r2, %r1, 10;",
    triggers=["div", "rem"],
    handwritten_only=True,
    in_fragments=True,
)
def division_by_zero(function: Function) -> Iterator[Problem]:
    """An integer is divided by a value that is always zero.

    Nothing traps: the result is whatever the GPU at hand gives.
    """
    from ptxlint.flow.numbers import Numbers

    listing = function.listing
    for index in computing(function, "divide", "remainder"):
        if function.once(Numbers).constant(index, "b") == 0:
            message = f"the divisor of `{listing.shapes[index].match.opcode}` is always zero"
            yield _at_second_source(function, index, message, "the result is not specified")


def _at_second_source(function: Function, index: int, message: str, help: str) -> Problem:
    from ptxlint.flow.value_graph import Values

    listing, value = function.listing, function.once(Values).named(index, "b")
    related = []
    if value and value.is_computed and value.index != index:
        related.append(Related(listing.span(value.index), "it gets its value here"))
    span = listing.span(index, listing.operand(index, "b"))
    return Problem(span, message, help, related=tuple(related))
