"""Chooses the accesses that are worth a look, so that most functions need no analysis."""

from typing import TYPE_CHECKING

from ptxlint.analysis.listing import Listing, written_name
from ptxlint.analysis.parameters import promised_alignments
from ptxlint.isa.match import Binding
from ptxlint.model.instructions import facts_of
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Related, Span

if TYPE_CHECKING:
    from ptxlint.analysis.accesses import Access, Variable


def traced_accesses(function: Function) -> list["Access"]:
    """The accesses of which something may be known. Of equal ones, only the first."""
    listing = function.once(Listing)
    follows_registers = function.once(has_known_pointers) or (
        not function.module.is_compiled and len(listing.where(_has_pointer)) > 1
    )

    def is_open(shape: Shape) -> bool:
        addresses = [binding for binding in shape.match.bindings if binding.is_address]
        return any(_is_open(function, shape, it, follows_registers) for it in addresses)

    indices = listing.where(is_open)
    if not indices:
        return []
    from ptxlint.analysis.accesses import Accesses

    return function.once(Accesses).distinct(indices)


def has_known_pointers(function: Function) -> bool:
    """Whether a register may hold an address whose variable or alignment is known."""
    takes_address = any(
        facts_of(shape, binding.operand).kind == "variable"
        for shape in function.distinct_shapes
        for binding in shape.match.bindings
        if not binding.is_address
    )
    return takes_address or bool(function.once(promised_alignments)) or _converts_window(function)


def _has_pointer(shape: Shape) -> bool:
    bases = [next(it.operand.leaves()) for it in shape.match.bindings if it.is_address]
    return any(facts_of(shape, base).kind == "register" for base in bases)


def _converts_window(function: Function) -> bool:
    matches = [shape.match for shape in function.distinct_shapes]
    return any(it.opcode == "cvta" and "global" not in it.written for it in matches)


def _is_open(function: Function, shape: Shape, binding: Binding, follows_registers: bool) -> bool:
    """Whether the shape alone does not show that an access is sound."""
    leaf = next(binding.operand.leaves())
    facts = facts_of(shape, leaf)
    if facts.kind == "variable":
        fits = function.module.session.directives.element_bytes(facts) >= (binding.bytes or 0)
        return leaf.has_offset or leaf.kind == "element" or not fits
    if follows_registers or (binding.space not in ("", "global") and "cvta" in function.triggers):
        return True
    return leaf.has_offset and not function.module.is_compiled


def place(function: Function, access: "Access") -> Span:
    return function.once(Listing).span(access.at, access.binding.operand)


def declaration(variable: "Variable", message: str) -> tuple[Related]:
    return (Related(variable.symbol.span, message),)


def name_of(access: "Access") -> str:
    """The variable that an access points into."""
    return written_name(access.number.origin.variable) if access.number.origin else ""
