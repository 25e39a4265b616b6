"""Accesses whose address is not a multiple of their width."""

from collections.abc import Iterator
from math import gcd

from ptxlint.checks._witnesses import other_than, witnessed
from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.memory_accesses import MemoryAccess, Variable, measure, traced_accesses
from ptxlint.flow.numbers import Addresses
from ptxlint.flow.uniformity import Uniformity
from ptxlint.flow.value_graph import Values
from ptxlint.messages.wording import counted
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape, facts_of
from ptxlint.problems import Problem, Related


@rule("misaligned-access", "warning", "function", in_fragments=True)
def misaligned_access(function: Function) -> Iterator[Problem]:
    """An address is not a multiple of the number of bytes that are accessed.

    The kernel stops with "misaligned address", or the low bits are dropped without a word.

    Example:
        .shared .align 16 .b8 tile[64];
      - ld.shared.v4.u32 {%r1, %r2, %r3, %r4}, [tile+8];
      + ld.shared.v4.u32 {%r1, %r2, %r3, %r4}, [tile+16];
    """
    accesses = function.once(traced_accesses)
    yield from (certain := list(filter(None, map(_odd_offset, accesses))))
    unplaced = [it for it in accesses if not it.variable and it.number.stride == 1]
    yield from _contradictions(function, unplaced)
    yield from _short_pitches(function, unplaced)
    yield from other_than(certain, witnessed(function, "misaligned-access"))


def _displaceable(function: Function) -> Iterator[Problem]:
    return _underaligned(function, is_compiled=True)


@rule(
    "underaligned-variable", "warning", "function", in_fragments=True, compiled_check=_displaceable
)
def underaligned_variable(function: Function) -> Iterator[Problem]:
    """An access is wider than the alignment that its variable declares.

    It works for as long as the variable happens to be placed well, and fails when another
    declaration moves it. In compiler output, a shared variable is reported only if another of the
    kernel's has a size that can move it, and a wide load of a kernel's parameter is not.

    Example:
      - .shared .align 4 .b8 tile[64];
      + .shared .align 16 .b8 tile[64];
        ld.shared.v4.u32 {%r1, %r2, %r3, %r4}, [tile+16];
    """
    return _underaligned(function, is_compiled=False)


def _underaligned(function: Function, is_compiled: bool) -> Iterator[Problem]:
    blamed = set()
    odd_sized: dict[int, set[Variable]] = {}  # Those that can move another, by its access's width.
    for access in function.once(traced_accesses):
        width, variable = access.alignment, access.variable
        if variable is None or variable.alignment >= width or variable in blamed:
            continue
        if access.number.stride % width:
            continue  # The offset may have been chosen to make up for the variable's place.
        is_argument = variable.symbol.facts.role == "kernel-input" and not access.number.stride
        if is_compiled and is_argument and access.space == "param" and variable.alignment >= 4:
            continue  # ptxas knows where a kernel's parameters lie, and splits the load to suit.
        if is_compiled and variable.symbol.facts.space == "shared":
            if width not in odd_sized:
                shared = function.once(_shared_variables)
                odd_sized[width] = {it for it in shared if (it.size or 0) % width}
            if odd_sized[width] <= {variable}:
                continue
        blamed.add(variable)
        name, alignment = variable.name, variable.alignment
        yield Problem(
            access.span,
            f"this access needs {width}-byte alignment, and `{name}` has {alignment}",
            f"declare `{name}` with `.align {width}`",
            related=(Related(variable.symbol.span, f"aligned to {alignment} here"),),
        )


def _shared_variables(function: Function) -> set[Variable]:
    def places(shape: Shape) -> list[int]:
        leaves = [leaf for operand in shape.statement.operands for leaf in operand.leaves()]
        return [leaf.word for leaf in leaves if facts_of(shape, leaf).space == "shared"]

    listing = function.listing
    names = {
        listing.words[at][it] for at in listing.where(places) for it in places(listing.shapes[at])
    }
    return {variable for name in names if (variable := measure(function, name))}


def _named(access: MemoryAccess) -> str:
    return f"{access.size}-byte access" if access.binding.bytes else "end of a bulk copy"


def _odd_offset(access: MemoryAccess) -> Problem | None:
    """An address whose low bits are known, and are not zero."""
    width, variable = access.alignment, access.variable
    unit = gcd(width, variable.alignment) if variable else width
    known = gcd(unit, access.number.stride)
    if not (excess := (access.number.residue + access.offset) % known):
        return None
    when = "at best, " if known < unit else ""
    message = f"{when}this {_named(access)} is {counted(excess, 'byte')} past a multiple of {unit}"
    help = f"make the offset a multiple of {width}, or use narrower accesses"
    if variable is None:
        return Problem(access.span, message, help)
    cause = Related(variable.symbol.span, f"`{variable.name}` is aligned to {variable.alignment}")
    return Problem(access.span, message, help, related=(cause,))


def _contradictions(function: Function, accesses: list[MemoryAccess]) -> Iterator[Problem]:
    """Two accesses through one pointer at a distance that no alignment of it can suit."""
    blamed = set()
    widest: dict[object, tuple[MemoryAccess, int]] = {}
    for access in accesses:
        pointer, offset = access.pointer_and_offset()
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
                odd.span,
                f"this {_named(odd)} is {abs(distance)} bytes from another that needs a multiple"
                f" of {other.alignment}, so one of them is misaligned",
                "offsets count bytes, and each address must be a multiple of its access's width",
                related=(Related(other.span, "this uses the same pointer"),),
            )
        elif not function.listing.is_guarded(access.at) and width >= earlier.alignment:
            widest[pointer] = access, offset


def _short_pitches(function: Function, accesses: list[MemoryAccess]) -> Iterator[Problem]:
    """Accesses whose neighbouring threads are at a distance that no alignment can suit."""
    blamed = set()
    for access in accesses:
        if access.base in blamed or not _has_short_terms(function, access):
            continue
        uniformity = function.once(Uniformity)
        step = uniformity.of(access.base).step
        if step and step % access.alignment and uniformity.has_neighbours(access.at):
            blamed.add(access.base)
            yield Problem(
                access.span,
                f"neighbouring threads make this {_named(access)} at a distance of {abs(step)},"
                " so one of them is misaligned",
                f"scale the thread's index by a multiple of {access.alignment}",
            )


def _has_short_terms(function: Function, access: MemoryAccess) -> bool:
    """Whether, besides its pointer, an address sums terms that may not keep its alignment."""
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
