"""Messages for too many or too few operands, and for wrong punctuation."""

from ptxlint.isa.explain.case import Case, text_of
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.tables.operand_layouts import Layout, Pairs
from ptxlint.messages.suggestions import rewrite
from ptxlint.messages.wording import counted, series
from ptxlint.problems import Problem, Span


def explain_count(case: Case, choices: list[tuple[Reading, Layout]]) -> Problem:
    instruction = case.instruction
    operands, found = instruction.operands, len(instruction.operands)
    counts = sorted({len(layout.places) for _, layout in choices})
    wanted = series([*map(str, counts[:-1]), counted(counts[-1], "operand")])
    reading, layout = min(
        choices, key=lambda it: (abs(len(it[1].places) - found), len(it[1].names), len(it[1].text))
    )
    name = case.short_mnemonic(reading)
    takes = "takes" if name == instruction.mnemonic else "with these modifiers takes"
    message = f"`{name}` {takes} {wanted if counts[-1] else 'no operands'}; found {found or 'none'}"
    span = instruction.mnemonic_span
    if operands:
        first = operands[counts[-1] if found > counts[-1] else 0]
        span = Span(first.span.start, operands[-1].span.end)
    return Problem(span, message, _operands_help(reading, layout), rule="operand-count")


def _operands_help(reading: Reading, layout: Layout) -> str | None:
    if len(layout.places) == 1:
        return f"its operand is {reading.form.titles.get(layout.text) or f'`{layout.text}`'}"
    return f"its operands are `{layout.text}`" if layout.places else None


def explain_shape(case: Case, reading: Reading, layout: Layout, wrong: Pairs) -> Problem:
    place, operand = wrong[0]
    subject = f"{case.place_of(operand, reading.form)} of `{case.short_mnemonic(reading)}`"
    help, fix, rule = _operands_help(reading, layout), None, "operand-kind"
    is_bracketed = place.shape in ("address", "list")
    if is_bracketed and operand.kind == "address" and operand.suffix not in ("", place.suffix):
        message = f"{subject} does not take `.{operand.suffix}`"
    elif operand.kind == ("address" if is_bracketed else place.shape):
        wanted = counted(len(place.inner) or 1, "item")
        message = f"{subject} must have {wanted}, as in `{place.text}`; found {len(operand.items)}"
        help, rule = None, "operand-count" if is_bracketed else "vector-size"
        if place.suffix != operand.suffix and len(operand.items) == (len(place.inner) or 1):
            message = f"{subject} needs `.{place.suffix}` after its brackets"
    elif place.shape == "plain":
        message = f"{subject} takes no second part after `|`"
    elif place.shape == "address":
        message = f"{subject} must be an address in brackets; found {case.noun(operand)}"
        kind = case.facts(operand).kind if operand.kind == "name" else ""
        if kind in ("register", "variable", "unknown") and not _is_swapped(case, layout):
            fix = rewrite(operand.span, f"[{text_of(operand)}]")
            help = fix.title
    else:
        message = f"{subject} must be written as `{place.text}`; found {case.noun(operand)}"
    return Problem(operand.span, message, help, fix, rule=rule)


def _is_swapped(case: Case, layout: Layout) -> bool:
    """Whether the addresses are all there, but in other places, as in `st.u32 %r1, [%rd1]`."""
    written = sum(operand.kind == "address" for operand in case.instruction.operands)
    return written >= sum(place.shape in ("address", "list") for place in layout.places)
