"""Instructions that no thread can run, or whose constant operand makes the result useless."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.arithmetic import source_lanes, wrapped
from ptxlint.flow.control import JUMPS, ControlFlow
from ptxlint.flow.formulas import computing
from ptxlint.flow.graphs import walk
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.value_graph import Values
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related
from ptxlint.syntax.constants import WARP_SIZE


@rule("unreachable-code", "warning", "function", handwritten_only=True)
def unreachable_code(function: Function) -> Iterator[Problem]:
    """No path leads to these instructions. Often a branch has lost its guard or its label.

    A spare `ret`, `exit`, `trap` or branch does no work, and is left alone.

    Example:
        setp.eq.u32 %p1, %r1, 0;
      - bra DONE;
      + @%p1 bra DONE;
        add.u32 %r1, %r1, 1;
        DONE:
    """
    listing, flow = function.listing, function.once(ControlFlow)
    covered = set(flow.dominators.order)
    for block in range(flow.exit - 1):
        indices = () if block in covered else flow.indices(block)
        work = [it for it in indices if listing.shapes[it].match.effects.isdisjoint(JUMPS)]
        if work:
            covered.update(walk([block], flow.successors.__getitem__, covered))
            first = flow.starts[block]
            name = listing.shapes[first - 1].match.opcode
            yield Problem(
                listing.span(work[0]),
                "no path leads to this instruction",
                f"guard the `{name}` before it, branch to it, or remove it",
                related=(Related(listing.span(first - 1), "no thread goes on from here"),),
            )


@rule(
    "shift-past-width",
    "warning",
    "function",
    triggers=["shl", "shr"],
    handwritten_only=True,
    in_fragments=True,
)
def shift_past_width(function: Function) -> Iterator[Problem]:
    """A value is shifted by its whole width or more, so none of its bits is left.

    PTX clamps the amount; it does not wrap it as x86 does.

    Example:
      - shr.u32 %r2, %r1, 32;
      + shr.u32 %r2, %r1, 31;
    """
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
    triggers=["div", "rem"],
    handwritten_only=True,
    in_fragments=True,
)
def division_by_zero(function: Function) -> Iterator[Problem]:
    """An integer is divided by a value that is always zero.

    Nothing traps: the result is whatever the GPU at hand gives.

    Example:
      - div.u32 %r2, %r1, 0;
      + div.u32 %r2, %r1, 10;
    """
    listing = function.listing
    for index in computing(function, "divide", "remainder"):
        if function.once(Numbers).constant(index, "b") == 0:
            message = f"the divisor of `{listing.shapes[index].match.opcode}` is always zero"
            yield _at_second_source(function, index, message, "the result is not specified")


@rule(
    "useless-shuffle",
    "warning",
    "function",
    triggers=["shfl"],
    handwritten_only=True,
    in_fragments=True,
)
def useless_shuffle(function: Function) -> Iterator[Problem]:
    """A shuffle's bound is so tight that the lanes keep their own values.

    Operand `c` is not CUDA's `width`. Its low five bits are the last lane that may be read, or for
    `.up` the first; so a whole warp takes 31, or for `.up` 0.

    Example:
      - shfl.sync.down.b32 %r2, %r1, 16, 32, 0xffffffff;
      + shfl.sync.down.b32 %r2, %r1, 16, 31, 0xffffffff;
    """
    listing, numbers = function.listing, function.once(Numbers)
    for index in listing.where(lambda shape: shape.match.opcode == "shfl"):
        mode = listing.shapes[index].match.modifiers["mode"]
        distance, bound = numbers.constant(index, "b"), numbers.constant(index, "c")
        if bound is None or distance is None or not distance % WARP_SIZE or mode == "idx":
            continue
        lanes = [it for it in range(WARP_SIZE) if source_lanes(mode, it, distance, bound)[1]]
        if len(lanes) <= (mode == "bfly"):  # With a bound of 0, one lane still reads lane 0.
            yield Problem(
                listing.span(index, listing.operand(index, "c")),
                f"with this bound, no lane of the `shfl.{mode}` takes another's value",
                f"for a whole warp, write {0 if mode == 'up' else 31}",
            )


def _at_second_source(function: Function, index: int, message: str, help: str) -> Problem:
    listing, value = function.listing, function.once(Values).named(index, "b")
    related = []
    if value and value.is_computed and value.index != index:
        related.append(Related(listing.span(value.index), "it gets its value here"))
    span = listing.span(index, listing.operand(index, "b"))
    return Problem(span, message, help, related=tuple(related))
