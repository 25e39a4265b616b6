"""Chooses the accesses that are worth a look, so that most functions need no analysis."""

from typing import TYPE_CHECKING, NamedTuple

from ptxlint.isa.matching.match import Binding
from ptxlint.model.module import Function, Module
from ptxlint.model.scopes import written_name
from ptxlint.model.shapes import Shape, facts_of
from ptxlint.problems import Problem, Related, Span
from ptxlint.syntax.nodes import Operand

if TYPE_CHECKING:
    from ptxlint.flow.memory_accesses import MemoryAccess, Variable


class _Survey(NamedTuple):
    """What the shape of an instruction shows of its dealings with addresses."""

    pointed: bool  # It accesses memory through a register.
    is_doubtful: bool  # It names a variable, and may not fit it.


class _Surveys(dict[Shape, _Survey]):
    def __init__(self, module: Module) -> None:
        self._element_bytes = module.session.directives.element_bytes

    def __missing__(self, shape: Shape) -> _Survey:
        bases = [(it, next(it.operand.leaves())) for it in shape.match.bindings if it.is_address]
        named = [it for it in bases if facts_of(shape, it[1]).kind == "variable"]
        is_doubtful = any(self._may_not_fit(shape, *it) for it in named)
        self[shape] = _Survey(len(named) < len(bases), is_doubtful)
        return self[shape]

    def _may_not_fit(self, shape: Shape, binding: Binding, leaf: Operand) -> bool:
        facts = facts_of(shape, leaf)
        fits = binding.bytes is not None and self._element_bytes(facts) >= binding.bytes
        return leaf.has_offset or leaf.kind == "element" or not fits


def traced_accesses(function: Function) -> list["MemoryAccess"]:
    """The accesses of which something may be known.

    Code unrolls each access many times, and the copies at the two ends speak for all.
    """
    surveys = function.module.once(_Surveys)
    # In one instruction, as most inline assembly is, nothing is known of a pointer.
    has_pointers = len(function.listing.shapes) > 1
    indices = function.listing.where(
        lambda shape: surveys[shape].is_doubtful or (has_pointers and surveys[shape].pointed)
    )
    if not indices:
        return []
    from ptxlint.flow.memory_accesses import Accesses

    return function.once(Accesses).outermost(indices)


def place(function: Function, access: "MemoryAccess") -> Span:
    return function.listing.span(access.at, access.binding.operand)


def declaration(variable: "Variable", message: str) -> tuple[Related]:
    return (Related(variable.symbol.span, message),)


def name_of(access: "MemoryAccess") -> str:
    """The variable that an access points into."""
    return written_name(access.number.origin.variable) if access.number.origin else ""


def other_than(blamed: set["Variable | None"], witnessed: list[Problem]) -> list[Problem]:
    """What a run has found, but for the variables that a static finding already names."""
    declared = {it.symbol.span for it in blamed if it}
    return [it for it in witnessed if declared.isdisjoint(other.span for other in it.related)]
