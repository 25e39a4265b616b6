"""Whether two values are worked out in the same way from the same things."""

from operator import attrgetter

from ptxlint.analysis.values import VARIABLE, Value, Values

_DEEPEST = 6
_kind = attrgetter(*[f"operation.{it}" for it in ("name", "bits", "source_bits", "is_signed")])


def are_alike(values: Values, first: Value, second: Value, depth: int = _DEEPEST) -> bool:
    if first is second or not depth:
        return first is second
    for copy, other in (first, second), (second, first):
        if copy.operation.name == "copy":
            return are_alike(values, values.inputs(copy)[0], other, depth - 1)
    if _kind(first) != _kind(second):
        return False
    if first.operation is VARIABLE:
        return first.source == second.source
    return first.operation.is_arithmetic and all(
        are_alike(values, ours, theirs, depth - 1)
        for ours, theirs in zip(values.inputs(first), values.inputs(second), strict=True)
    )
