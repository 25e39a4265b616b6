"""Whether a written operand fits its description."""

from ptxlint.isa.matching.call_parts import fit_call_part
from ptxlint.isa.matching.misfit import Misfit
from ptxlint.isa.matching.scalars import fit_name, fit_number
from ptxlint.isa.matching.vectors import fit_vector, vector_length
from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.descriptions import CALL_PARTS, Spec
from ptxlint.syntax.nodes import Operand

NAMED_PLACES = {"label": "label", "branch-targets": "branchtargets"}  # Flag to kind of symbol.


def fit_operand(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    kind = operand.kind
    is_unknown = kind == "name" and context.symbols[operand.name].facts.kind == "unknown"
    if not spec.types and not spec.flags.isdisjoint(CALL_PARTS):
        return fit_call_part(spec, operand, context)
    if is_unknown or kind == "invalid":
        return None
    if not spec.flags.isdisjoint(NAMED_PLACES):
        return _fit_label(spec, operand, context)
    if kind == "sink":
        return None if "sink" in spec.flags else Misfit("kind", operand)
    if length := vector_length(operand, context):
        return fit_vector(spec, operand, length, context)
    if 0 not in spec.lengths:
        return Misfit("length", operand)
    if kind == "name" or kind == "element":
        return fit_name(spec, operand, context)
    if kind == "integer" or kind == "float":
        return fit_number(spec, operand, context)
    return Misfit("kind", operand)


def _fit_label(spec: Spec, operand: Operand, context: Context) -> Misfit | None:
    if operand.kind == "name" and not (operand.has_offset or operand.sign or operand.suffix):
        kind = context.symbols[operand.name].facts.kind
        if any(NAMED_PLACES.get(flag) == kind for flag in spec.flags):
            return None
    return Misfit("kind", operand)
