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
_WIDEST = 32  # What is wider than this is a descriptor, which may need less than its size.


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
        width, variable = _width(access), access.variable
        unit = gcd(width, variable.alignment) if variable else width
        if found := _misalignment(function, access, unit):
            when, excess = found
            cause = f"`{name_of(access)}` is aligned to {variable.alignment}" if variable else ""
            yield Problem(
                place(function, access),
                f"{when}this {width}-byte access is {excess} bytes past a multiple of {unit}",
                f"make the offset a multiple of {width}, or use narrower accesses",
                related=declaration(variable, cause) if variable else (),
            )
    if len(accesses) > 1 and not function.module.is_compiled:
        yield from _contradictions(function, accesses)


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
        width, variable = _width(access), access.variable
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


def _width(access: "Access") -> int:
    width = access.binding.bytes or 1
    return width if width <= _WIDEST and width.bit_count() == 1 else 1


def _misalignment(function: Function, access: "Access", unit: int) -> tuple[str, int] | None:
    """For whom, and by how much, an address is past a multiple of `unit`."""
    stride, residue = access.number.stride, access.number.residue + access.offset
    if stride % unit == 0:
        return ("", residue % unit) if residue % unit else None
    if residue % stride:
        return "at best, ", residue % stride
    if access.variable is None:
        return None
    from ptxlint.analysis.footprints import offsets_by_thread, opening_offsets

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
    from ptxlint.analysis.accesses import Accesses
    from ptxlint.analysis.control import ControlFlow

    widest: dict[object, tuple[Access, int]] = {}
    for access in accesses:
        if access.variable or access.number.stride != 1:
            continue
        pointer, offset = function.once(Accesses).pointer_and_offset(access)
        earlier, earlier_offset = widest.get(pointer, (access, offset))
        width, distance = _width(access), offset - earlier_offset
        is_odd = distance % min(width, _width(earlier))
        if is_odd and function.once(ControlFlow).dominates(earlier.at, access.at):
            yield Problem(
                place(function, access),
                f"this {width}-byte access is {abs(distance)} bytes from an earlier one of"
                f" {_width(earlier)}, so one of them is misaligned",
                "offsets count bytes, and each address must be a multiple of its access's width",
                related=(Related(place(function, earlier), "this uses the same pointer"),),
            )
        elif not function.once(Listing).is_guarded(access.at) and width >= _width(earlier):
            widest[pointer] = access, offset
