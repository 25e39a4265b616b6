"""Accesses whose address is not a multiple of their width."""

from collections.abc import Iterator
from math import gcd
from typing import TYPE_CHECKING

from ptxlint.analysis.listing import Listing
from ptxlint.checks.memory._pointers import declaration, name_of, place, traced_accesses
from ptxlint.checks.rule import rule
from ptxlint.model.instructions import facts_of
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem, Related

if TYPE_CHECKING:
    from ptxlint.analysis.accesses import Access, Variable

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
    accesses = function.once(traced_accesses)
    for access in accesses:
        width, variable = access.alignment, access.variable
        unit = gcd(width, variable.alignment) if variable else width
        if found := _misalignment(function, access, unit):
            when, excess = found
            cause = f"`{name_of(access)}` is aligned to {variable.alignment}" if variable else ""
            yield Problem(
                place(function, access),
                f"{when}this {_named(access)} is {excess} bytes past a multiple of {unit}",
                f"make the offset a multiple of {width}, or use narrower accesses",
                related=declaration(variable, cause) if variable else (),
            )
    if not function.module.is_compiled:
        unplaced = [it for it in accesses if not it.variable and it.number.stride == 1]
        yield from _contradictions(function, unplaced)
        yield from _short_pitches(function, unplaced)


@rule(
    "underaligned-variable",
    "warning",
    "function",
    bad=_EXAMPLE.format(4, 16),
    good=_EXAMPLE.format(16, 16),
    in_fragments=True,
)
def underaligned_variable(function: Function) -> Iterator[Problem]:
    """An access is wider than the alignment that its variable declares.

    It works for as long as the variable happens to be placed well, and fails when another
    declaration moves it. In compiled code, a kernel's only shared variable is left alone.
    """
    blamed = set()
    for access in function.once(traced_accesses):
        width, variable = access.alignment, access.variable
        if variable is None or variable.alignment >= width or variable in blamed:
            continue
        # An offset of which less is known may have been chosen to make up for the variable's place.
        if access.number.stride % width == 0 and not _is_placed_first(function, variable):
            blamed.add(variable)
            name = name_of(access)
            yield Problem(
                place(function, access),
                f"this access needs {width}-byte alignment, and `{name}` has {variable.alignment}",
                f"declare `{name}` with `.align {width}`",
                related=declaration(variable, f"aligned to {variable.alignment} here"),
            )


def _is_placed_first(function: Function, variable: "Variable") -> bool:
    """Whether it is the only shared variable of a compiled kernel, which nothing can displace."""
    is_compiled_kernel = function.module.is_compiled and function.is_kernel
    return is_compiled_kernel and function.once(_shared_names) == {variable.symbol.name}


def _shared_names(function: Function) -> set[str]:
    def places(shape: Shape) -> list[int]:
        leaves = [leaf for operand in shape.statement.operands for leaf in operand.leaves()]
        return [leaf.word for leaf in leaves if facts_of(shape, leaf).space == "shared"]

    listing = function.once(Listing)
    return {
        listing.words[at][it] for at in listing.where(places) for it in places(listing.shapes[at])
    }


def _named(access: "Access") -> str:
    return f"{access.size}-byte access" if access.binding.bytes else "end of a bulk copy"


def _misalignment(function: Function, access: "Access", unit: int) -> tuple[str, int] | None:
    """For whom, and by how much, an address is past a multiple of `unit`."""
    stride, residue = access.number.stride, access.number.residue + access.offset
    if stride % unit == 0:
        return ("", residue % unit) if residue % unit else None
    if residue % stride:
        return "at best, ", residue % stride
    if access.variable is None:
        return None
    from ptxlint.checks.memory._offsets import offsets_by_thread, opening_offsets

    places = [
        (f"in thread {it}, ", at) for it, at in offsets_by_thread(function, access, unit).items()
    ]
    if not function.module.is_compiled:
        places += [
            (f"in round {n}, ", at) for n, at in enumerate(opening_offsets(function, access), 1)
        ]
    return next(((when, offset % unit) for when, offset in places if offset % unit), None)


def _contradictions(function: Function, accesses: list["Access"]) -> Iterator[Problem]:
    """Whatever a pointer's alignment is, it cannot suit two accesses an odd distance apart."""
    if len(accesses) < 2:
        return
    from ptxlint.analysis.accesses import Accesses
    from ptxlint.analysis.control import ControlFlow

    blamed = set()
    widest: dict[object, tuple[Access, int]] = {}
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
        elif not function.once(Listing).is_guarded(access.at) and width >= earlier.alignment:
            widest[pointer] = access, offset


def _short_pitches(function: Function, accesses: list["Access"]) -> Iterator[Problem]:
    """Nor can it suit two threads an odd distance apart."""
    blamed = set()
    for access in accesses:
        if access.base in blamed or not _has_short_step(function, access):
            continue
        from ptxlint.checks.memory._offsets import clashing_threads

        if clash := clashing_threads(function, access):
            blamed.add(access.base)
            first, second, distance = clash
            yield Problem(
                place(function, access),
                f"threads {first} and {second} make this {_named(access)} at a distance of"
                f" {distance}, so one of them is misaligned",
                f"scale the thread's index by a multiple of {access.alignment}",
            )


def _has_short_step(function: Function, access: "Access") -> bool:
    """Whether what was last added to a pointer is not known to keep its alignment."""
    from ptxlint.analysis.accesses import Accesses
    from ptxlint.analysis.numbers import Numbers
    from ptxlint.analysis.values import Values

    pointer, _ = function.once(Accesses).pointer_and_offset(access)
    terms = function.once(Values).inputs(pointer) if pointer.operation.name == "add" else []
    strides = [function.once(Numbers).of(it).stride for it in terms]
    return bool(terms) and all(stride % access.alignment for stride in strides)
