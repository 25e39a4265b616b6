"""Messages for too many or too few operands, and for wrong punctuation."""

from ptxlint.isa.explain.case import Case, text_of
from ptxlint.isa.explain.wording import counted, listing
from ptxlint.isa.layout import Layout, Place
from ptxlint.isa.reading import Reading
from ptxlint.problems import Edit, Fix, Problem, Span
from ptxlint.syntax.nodes import Operand


def explain_count(case: Case, choices: list[tuple[Reading, Layout]]) -> Problem:
    instruction = case.instruction
    operands, found = instruction.operands, len(instruction.operands)
    counts = sorted({len(layout.places) for _, layout in choices})
    wanted = listing([*map(str, counts[:-1]), counted(counts[-1], "operand")])
    message = f"`{instruction.mnemonic}` takes {'no operands' if counts == [0] else wanted}"
    span = (
        Span(operands[0].span.start, operands[-1].span.end)
        if operands
        else instruction.mnemonic_span
    )
    if found > counts[-1]:
        span = Span(operands[counts[-1]].span.start, span.end)
    reading, layout = min(choices, key=lambda choice: abs(len(choice[1].places) - found))
    help = f"Write `{reading.mnemonic} {layout}`." if layout.places else None
    return Problem(span, f"{message}; found {found or 'none'}", help, rule="operand-count")


def wrong_shapes(places: list[Place], operands: tuple[Operand, ...]) -> list[tuple[Place, Operand]]:
    wrong = []
    for place, operand in zip(places, operands, strict=True):
        if not place.is_shape_of(operand):
            wrong.append((place, operand))
        elif place.inner:
            wrong += wrong_shapes(place.inner, operand.items)
    return wrong


def explain_shape(case: Case, layout: Layout) -> Problem:
    place, operand = wrong_shapes(layout.places, case.instruction.operands)[0]
    name = case.instruction.mnemonic
    subject = f"operand {case.number_of(operand)} of `{name}`"
    help, fix, rule = f"Write `{name} {layout}`.", None, "operand-kind"
    is_bracketed = place.shape in ("address", "list")
    if is_bracketed and operand.kind == "address" and operand.suffix != place.suffix:
        message = f"{subject} does not take `.{operand.suffix}`"
        if place.suffix:
            message = f"{subject} needs `.{place.suffix}` after its brackets"
    elif operand.kind == ("address" if is_bracketed else place.shape):
        wanted = counted(len(place.inner) or 1, "item")
        message = f"{subject} must have {wanted}, as in `{place}`; found {len(operand.items)}"
        rule = "operand-count" if is_bracketed else "vector-size"
    elif place.shape == "plain":
        message = f"{subject} takes no second result after `|`"
    elif place.shape == "address":
        message = f"{subject} must be an address in brackets; found {case.noun(operand)}"
        if operand.kind == "name":
            text = f"[{text_of(operand)}]"
            help, fix = (
                f"Write `{text}`.",
                Fix(f"Write `{text}`", (Edit(operand.span, text),), False),
            )
    else:
        message = f"{subject} must be written as `{place}`; found {case.noun(operand)}"
    return Problem(operand.span, message, help, fix, rule=rule)
