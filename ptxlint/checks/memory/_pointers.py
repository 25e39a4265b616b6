"""Chooses the accesses that are worth a look, so that most functions need no analysis."""

from typing import TYPE_CHECKING, NamedTuple

from ptxlint.analysis.formulas import Formulas
from ptxlint.analysis.listing import Listing, written_name
from ptxlint.analysis.parameters import promised_alignments
from ptxlint.isa.match import Binding
from ptxlint.model.instructions import facts_of
from ptxlint.model.module import Function, Module
from ptxlint.model.shapes import Shape
from ptxlint.problems import Related, Span
from ptxlint.syntax.nodes import Operand

if TYPE_CHECKING:
    from ptxlint.analysis.accesses import Access, Variable


class _Survey(NamedTuple):
    """What the shape of an instruction shows of its dealings with addresses."""

    addressed: set[str]  # The state spaces of the variables whose address it takes.
    converted: set[str]  # The state space that it converts from or to.
    pointed: set[str]  # The state spaces that it accesses through a register; "" is generic.
    is_doubtful: bool  # It names a variable, and may not fit it.


class _Surveys(dict[Shape, _Survey]):
    def __init__(self, module: Module) -> None:
        self._element_bytes = module.session.directives.element_bytes
        self._formulas = module.session.once(Formulas)
        self._is_compiled = module.is_compiled

    def __missing__(self, shape: Shape) -> _Survey:
        match = shape.match
        addressed, pointed, is_doubtful = set(), set(), False
        for binding in match.bindings:
            leaf = next(binding.operand.leaves()) if binding.is_address else binding.operand
            facts = facts_of(shape, leaf)
            if not binding.is_address:
                if facts.kind == "variable" and "call" not in match.effects:
                    addressed.add(facts.space)
            elif facts.kind == "variable":
                is_doubtful |= self._may_not_fit(shape, binding, leaf)
            else:
                pointed.add(binding.space)
        converts = self._formulas.plays(shape, "converts_address")
        converted = {match.modifiers["space"]} if converts else set()
        self[shape] = _Survey(addressed, converted, pointed, is_doubtful)
        return self[shape]

    def _may_not_fit(self, shape: Shape, binding: Binding, leaf: Operand) -> bool:
        facts = facts_of(shape, leaf)
        # A compiler lays out both sides of a call.
        is_its_own = self._is_compiled and facts.space == "param"
        if is_its_own and not shape.match.holds(f"{binding.name}=kernel-input"):
            return False
        fits = binding.bytes is not None and self._element_bytes(facts) >= binding.bytes
        return leaf.has_offset or leaf.kind == "element" or not fits


def traced_accesses(function: Function) -> list["Access"]:
    """The accesses of which something may be known. Of equal ones, only the first.

    Compiled code unrolls each access many times, and the copies at the two ends speak for all.
    """
    surveys, is_compiled = function.module.once(_Surveys), function.module.is_compiled
    spaces = function.once(_overview).pointed
    if is_compiled:
        spaces = {space for space in spaces if _may_be_known(function, space)}
    elif len(function.shapes) == 1:
        spaces = set()  # As in most inline assembly, nothing is known of the pointer.
    indices = function.once(Listing).where(
        lambda shape: surveys[shape].is_doubtful or surveys[shape].pointed & spaces
    )
    if not indices:
        return []
    from ptxlint.analysis.accesses import Accesses

    accesses = function.once(Accesses)
    return accesses.outermost(indices) if is_compiled else accesses.distinct(indices)


def has_known_pointers(function: Function) -> bool:
    """Whether a register may hold an address whose variable or window is known."""
    overview = function.once(_overview)
    return bool(overview.addressed or overview.converted - {"global"})


def _overview(function: Function) -> _Survey:
    surveys = function.module.once(_Surveys)
    addressed, converted, pointed = set(), set(), set()
    for survey in map(surveys.__getitem__, function.distinct_shapes):
        addressed |= survey.addressed
        converted |= survey.converted
        pointed |= survey.pointed
    return _Survey(addressed, converted, pointed, False)


def _may_be_known(function: Function, space: str) -> bool:
    """Whether a compiled function may use, for this space, a pointer whose source it shows."""
    addressed, converted, *_ = function.once(_overview)
    if space not in ("", "global"):
        return bool(addressed or converted)
    if function.once(promised_alignments):
        return True
    if space == "global":
        return "global" in addressed or bool(converted - {"global", "local"})
    # A debug build keeps all its variables in one local array, and reaches it by generic addresses.
    own = converted & {"local"}
    return bool(addressed - own or converted - own - {"global"})


def place(function: Function, access: "Access") -> Span:
    return function.once(Listing).span(access.at, access.binding.operand)


def declaration(variable: "Variable", message: str) -> tuple[Related]:
    return (Related(variable.symbol.span, message),)


def name_of(access: "Access") -> str:
    """The variable that an access points into."""
    return written_name(access.number.origin.variable) if access.number.origin else ""
