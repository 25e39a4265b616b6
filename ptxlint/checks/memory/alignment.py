"""Accesses whose address is not a multiple of their width."""

from collections.abc import Callable, Iterator
from math import gcd
from typing import TYPE_CHECKING

from ptxlint.checks._witnesses import witnessed
from ptxlint.checks.memory._accesses_of_interest import (
    declaration,
    name_of,
    other_than,
    place,
    traced_accesses,
)
from ptxlint.checks.rule import Rule, rule
from ptxlint.messages.wording import counted
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape, facts_of
from ptxlint.problems import Problem, Related

if TYPE_CHECKING:
    from ptxlint.flow.memory_accesses import MemoryAccess, Variable

_EXAMPLE = """
    .shared .align {} .b8 tile[64];
    ld.shared.v4.u32 {{%r1, %r2, %r3, %r4}}, [tile+{}];
"""


@rule(
    "misaligned-access",
    "warning",
    "function",
    bad=_EXAMPLE.format(16, 8),
    good=_EXAMPLE.format(16, 16),
    in_fragments=True,
)
def misaligned_access(function: Function) -> Iterator[Problem]:
    """An address is not a multiple of the number of bytes that are accessed.

    The kernel stops with "misaligned address", or the low bits are dropped without a word.
    """
    accesses, blamed = function.once(traced_accesses), set()
    for access in accesses:
        width, variable = access.alignment, access.variable
        unit = gcd(width, variable.alignment) if variable else width
        if found := _misalignment(access, unit):
            when, excess = found
            blamed.add(variable)
            distance = counted(excess, "byte")
            cause = f"`{name_of(access)}` is aligned to {variable.alignment}" if variable else ""
            yield Problem(
                place(function, access),
                f"{when}this {_named(access)} is {distance} past a multiple of {unit}",
                f"make the offset a multiple of {width}, or use narrower accesses",
                related=declaration(variable, cause) if variable else (),
            )
    unplaced = [it for it in accesses if not it.variable and it.number.stride == 1]
    yield from _contradictions(function, unplaced)
    yield from _short_pitches(function, unplaced)
    yield from other_than(blamed, witnessed(function, "misaligned-access"))


def _underaligned(
    function: Function, is_safe: Callable[["Variable", int], bool]
) -> Iterator[Problem]:
    blamed = set()
    for access in function.once(traced_accesses):
        width, variable = access.alignment, access.variable
        if variable is None or variable.alignment >= width or variable in blamed:
            continue
        # An offset of which less is known may have been chosen to make up for the variable's place.
        if access.number.stride % width == 0 and not is_safe(variable, width):
            blamed.add(variable)
            name = name_of(access)
            yield Problem(
                place(function, access),
                f"this access needs {width}-byte alignment, and `{name}` has {variable.alignment}",
                f"declare `{name}` with `.align {width}`",
                related=declaration(variable, f"aligned to {variable.alignment} here"),
            )


def _displaceable(function: Function) -> Iterator[Problem]:
    def is_safe(variable: "Variable", width: int) -> bool:
        others = function.once(_shared_variables) - {variable}
        is_shared = variable.symbol.facts.space == "shared"
        return is_shared and all((it.size or 0) % width == 0 for it in others)

    return _underaligned(function, is_safe)


def _shared_variables(function: Function) -> set["Variable"]:
    from ptxlint.flow.memory_accesses import measure

    def places(shape: Shape) -> list[int]:
        leaves = [leaf for operand in shape.statement.operands for leaf in operand.leaves()]
        return [leaf.word for leaf in leaves if facts_of(shape, leaf).space == "shared"]

    listing = function.listing
    names = {
        listing.words[at][it] for at in listing.where(places) for it in places(listing.shapes[at])
    }
    return {variable for name in names if (variable := measure(function, name))}


UNDERALIGNED_VARIABLE = Rule(
    "underaligned-variable",
    "warning",
    """An access is wider than the alignment that its variable declares.

    It works for as long as the variable happens to be placed well, and fails when another
    declaration moves it. In compiler output, a shared variable is reported only if another of the
    kernel's has a size that can move it.
    """,
    bad=_EXAMPLE.format(4, 16),
    good=_EXAMPLE.format(16, 16),
    check=lambda function: _underaligned(function, lambda *_: False),
    compiled_check=_displaceable,
    subject="function",
    in_fragments=True,
)


def _named(access: "MemoryAccess") -> str:
    return f"{access.size}-byte access" if access.binding.bytes else "end of a bulk copy"


def _misalignment(access: "MemoryAccess", unit: int) -> tuple[str, int] | None:
    """For whom, and by how much, an address is past a multiple of `unit`."""
    stride, residue = access.number.stride, access.number.residue + access.offset
    if stride % unit == 0:
        return ("", residue % unit) if residue % unit else None
    return ("at best, ", residue % stride) if residue % stride else None


def _contradictions(function: Function, accesses: list["MemoryAccess"]) -> Iterator[Problem]:
    """Two accesses through one pointer at a distance that no alignment of it can suit."""
    if len(accesses) < 2:
        return
    from ptxlint.flow.control import ControlFlow
    from ptxlint.flow.memory_accesses import Accesses

    blamed = set()
    widest: dict[object, tuple[MemoryAccess, int]] = {}
    for access in accesses:
        pointer, offset = function.once(Accesses).pointer_and_offset(access)
        earlier, earlier_offset = widest.get(pointer, (access, offset))
        width, distance = access.alignment, offset - earlier_offset
        is_odd = distance % min(width, earlier.alignment)
        if is_odd and function.once(ControlFlow).dominates(earlier.at, access.at):
            # The pointer itself is the likelier to be aligned.
            odd, other = (access, earlier) if offset % width else (earlier, access)
            if odd.at in blamed:
                continue
            blamed.add(odd.at)
            yield Problem(
                place(function, odd),
                f"this {_named(odd)} is {abs(distance)} bytes from another that needs a multiple"
                f" of {other.alignment}, so one of them is misaligned",
                "offsets count bytes, and each address must be a multiple of its access's width",
                related=(Related(place(function, other), "this uses the same pointer"),),
            )
        elif not function.listing.is_guarded(access.at) and width >= earlier.alignment:
            widest[pointer] = access, offset


def _short_pitches(function: Function, accesses: list["MemoryAccess"]) -> Iterator[Problem]:
    """Accesses whose neighbouring threads are at a distance that no alignment can suit."""
    from ptxlint.flow.uniformity import Uniformity

    blamed = set()
    for access in accesses:
        if access.base in blamed or not _has_short_terms(function, access):
            continue
        uniformity = function.once(Uniformity)
        step = uniformity.of(access.base).step
        if step and step % access.alignment and uniformity.has_neighbours(access.at):
            blamed.add(access.base)
            yield Problem(
                place(function, access),
                f"neighbouring threads make this {_named(access)} at a distance of {abs(step)},"
                " so one of them is misaligned",
                f"scale the thread's index by a multiple of {access.alignment}",
            )


def _has_short_terms(function: Function, access: "MemoryAccess") -> bool:
    """Whether, besides its pointer, an address sums terms that may not keep its alignment."""
    from ptxlint.flow.numbers import Addresses
    from ptxlint.flow.value_graph import Values

    addresses, values = function.once(Addresses), function.once(Values)
    terms, short = [access.base], 0
    for term in terms:
        if addresses.of(term).stride % access.alignment == 0:
            continue
        if term.operation.name in ("add", "copy") and len(terms) < 16:
            terms += values.inputs(term)
        else:
            short += 1
    return short > 1
