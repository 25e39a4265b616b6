"""Which columns of tensor memory an event uses."""

from typing import NamedTuple

from ptxlint.analysis.accesses import Accesses
from ptxlint.analysis.events import Event
from ptxlint.analysis.formulas import LOAD
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.numbers import Numbers
from ptxlint.analysis.values import Value, Values
from ptxlint.model.module import Function

_LANE = 1 << 16  # An address holds the lane above the column.
_FEWEST = 8  # The columns of an operation whose width is in a descriptor.
_MOST_ADDITIONS = 16
_SUMS = ("add", "or", "copy", "convert", "broadcast")


class Columns(NamedTuple):
    base: Value  # As a rule, the load of what `tcgen05.alloc` gave.
    first: int
    width: int

    def overlaps(self, other: "Columns") -> bool:
        """If the two have the same base."""
        return -other.width < other.first - self.first < self.width


def columns_of(function: Function, event: Event) -> Columns:
    known = function.once(_known_columns)
    key = (event.at, event.operands[0].name)
    if key not in known:
        known[key] = _work_out(function, event)
    return known[key]


def _known_columns(_function: Function) -> dict[tuple[int, str], Columns]:
    return {}


def _work_out(function: Function, event: Event) -> Columns:
    listing, values, numbers = function.once(Listing), function.once(Values), function.once(Numbers)
    leaf = next(event.operands[0].operand.leaves())
    base, first = values.operand(event.at, leaf), 0
    for _ in range(_MOST_ADDITIONS):
        if base.operation.name not in _SUMS:
            break
        inputs = values.inputs(base)[: 2 if base.operation.name in ("add", "or") else 1]
        # What picks the lanes of a warp leaves the column alone.
        rest = [it for it in inputs if numbers.of(it).stride % _LANE]
        if len(rest) != 1:
            break
        first += sum(numbers.of(it).residue for it in inputs if it is not rest[0])
        base = rest[0]
    repeats = listing.shapes[event.at].match.modifiers.get("num")
    if not repeats:
        return Columns(base, first, numbers.constant(event.at, "nCols") or _FEWEST)
    return Columns(base, first, int(repeats[1:]) * event.entry.get("columns", 1))


def slot_of(function: Function, event: Event) -> tuple[str, int] | None:
    """The variable and offset to which an event writes an address, or whence its own was loaded."""
    index = event.at
    if "tensor" in event.entry:
        base = columns_of(function, event).base
        if base.operation is not LOAD:
            return None
        index = base.index
    addresses = [access.address for access in function.once(Accesses).of(index)]
    if not addresses or addresses[0].stride or not addresses[0].origin:
        return None
    return addresses[0].origin.variable, addresses[0].residue
