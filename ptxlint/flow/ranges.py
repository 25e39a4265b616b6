"""What is known of an integer or an address, and what arithmetic makes of that."""

from collections.abc import Callable
from math import gcd
from typing import NamedTuple

from ptxlint.flow.arithmetic import Operation

LIMIT = 2**63
_FINEST = 2**32  # No alignment beyond this matters.


class Pointee(NamedTuple):
    """What an address points into."""

    space: str  # Without any `::cta`; empty if it is not known.
    is_generic: bool
    variable: str  # Its unique name; if it is empty, the number is an address, not an offset.
    cause: int  # The instruction that took the address, or last converted it.


class Number(NamedTuple):
    """A signed value from `low` to `high`, which is `residue` more than a multiple of `stride`."""

    low: int
    high: int
    stride: int  # A power of two; 0 if the value is known.
    residue: int
    origin: Pointee | None = None

    @property
    def constant(self) -> int | None:
        return None if self.stride or self.origin else self.residue


ANY = Number(-LIMIT, LIMIT, 1, 0)


def exactly(number: int, origin: Pointee | None = None) -> Number:
    return Number(number, number, 0, number, origin)


def within(low: int, high: int, stride: int, residue: int, origin: Pointee | None = None) -> Number:
    if low == high:
        return exactly(low, origin)
    stride = gcd(stride, _FINEST)
    return Number(max(low, -LIMIT), min(high, LIMIT), stride, residue % stride, origin)


def either(a: Number, b: Number) -> Number:
    origin = a.origin
    if origin and b.origin and origin[:2] == b.origin[:2]:
        if origin.variable != b.origin.variable:
            return ANY._replace(origin=origin._replace(variable=""))
    elif origin or b.origin:
        return ANY
    stride = gcd(a.stride, b.stride, a.residue - b.residue)
    return within(min(a.low, b.low), max(a.high, b.high), stride, a.residue, origin)


def widened(earlier: Number, later: Number) -> Number:
    """Widening: drop each bound that has moved since the last round of the loop."""
    both = either(earlier, later)
    low = both.low if both.low == earlier.low else -LIMIT
    return both._replace(low=low, high=both.high if both.high == earlier.high else LIMIT)


def apply(operation: Operation, arguments: list[Number]) -> Number:
    """The range of an operation's result, assuming that sums and products do not overflow."""
    if not any(it.stride or it.origin for it in arguments):
        return exactly(operation.apply(*[it.residue for it in arguments]))
    rule = _RULES.get(operation.name)
    return rule(operation, *arguments) if rule else ANY


def add(a: Number, b: Number) -> Number:
    if a.origin and b.origin:
        return ANY
    low = -LIMIT if a.low == -LIMIT or b.low == -LIMIT else a.low + b.low
    high = LIMIT if a.high == LIMIT or b.high == LIMIT else a.high + b.high
    return within(low, high, gcd(a.stride, b.stride), a.residue + b.residue, a.origin or b.origin)


def _scaled(a: Number, factor: int) -> Number:
    if a.origin:
        return ANY
    low, high = sorted((a.low * factor, a.high * factor))
    return within(low, high, a.stride * factor, a.residue * factor)


def _subtract(_: Operation, a: Number, b: Number) -> Number:
    return ANY if b.origin else add(a, _scaled(b, -1))


def _multiply(operation: Operation, a: Number, b: Number) -> Number:
    if operation.bits > operation.source_bits:
        a, b = _convert(operation, a), _convert(operation, b)
    if a.origin or b.origin:
        return ANY
    if not a.stride or not b.stride:
        return _scaled(a, b.residue) if a.stride else _scaled(b, a.residue)
    stride = gcd(a.stride * b.stride, a.stride * b.residue, b.stride * a.residue)
    return within(-LIMIT, LIMIT, stride, a.residue * b.residue)


def _convert(operation: Operation, a: Number) -> Number:
    is_cut = operation.bits < 32 and not 0 <= a.low <= a.high < 2 ** (operation.bits - 1)
    if is_cut or (a.low < 0 and not operation.is_signed and not a.origin):
        stride = gcd(a.stride, 2 ** min(operation.bits, operation.source_bits))
        return ANY if a.origin else within(-LIMIT, LIMIT, stride, a.residue)
    return a


def _shift_left(operation: Operation, a: Number, b: Number) -> Number:
    amount = b.constant
    return _scaled(a, 1 << amount) if amount is not None and 0 <= amount < operation.bits else ANY


def _shift_right(operation: Operation, a: Number, b: Number) -> Number:
    amount = b.constant
    if amount is None or not 0 <= amount < operation.bits or a.origin or a.low < 0:
        return ANY
    return within(a.low >> amount, LIMIT if a.high == LIMIT else a.high >> amount, 1, 0)


def _and(_: Operation, a: Number, b: Number) -> Number:
    a, mask = (a, b.constant) if a.constant is None else (b, a.constant)
    if mask is None:
        return ANY
    zeros = mask & -mask
    if mask < 0:  # It rounds down, as when an address is aligned.
        origin = a.origin._replace(variable="") if a.origin else None
        if origin:
            return within(-LIMIT, LIMIT, zeros, 0, origin)
        return within(-LIMIT, a.high, max(zeros, a.stride or 1), a.residue & mask)
    if a.origin or a.stride <= zeros:
        return within(0, mask, zeros, 0)
    return within(0, mask, a.stride, a.residue & mask)


def _or(operation: Operation, a: Number, b: Number) -> Number:
    """The range of `or`, which also bounds `xor`."""
    if origin := a.origin or b.origin:
        return ANY._replace(origin=origin._replace(variable=""))
    stride = gcd(a.stride, b.stride)
    residue = operation.apply(a.residue, b.residue)
    if a.low < 0 or b.low < 0:
        return within(-LIMIT, LIMIT, stride, residue)
    return within(0, (1 << max(a.high, b.high).bit_length()) - 1, stride, residue)


def _remainder(_: Operation, a: Number, b: Number) -> Number:
    divisor = b.constant
    if divisor is None or divisor <= 0 or a.low < 0 or a.origin:
        return ANY
    return within(0, divisor - 1, gcd(a.stride, divisor), a.residue)


def _field(operation: Operation, _: Number, start: Number, length: Number) -> Number:
    is_bounded = length.constant is not None and not operation.is_signed
    return within(0, 2 ** min(length.high, 62) - 1, 1, 0) if is_bounded else ANY


def _select(_: Operation, a: Number, b: Number, choice: Number) -> Number:
    if choice.constant is None:
        return either(a, b)
    return a if choice.constant else b


_RULES: dict[str, Callable[..., Number]] = {
    "copy": lambda _, a: a,
    "convert": _convert,
    "low24": lambda _, a: within(-LIMIT, LIMIT, gcd(a.stride, 2**24), a.residue),
    "field": _field,
    "add": lambda _, a, b: add(a, b),
    "subtract": _subtract,
    "multiply": _multiply,
    "shift_left": _shift_left,
    "shift_right": _shift_right,
    "and": _and,
    "or": _or,
    "xor": _or,
    "remainder": _remainder,
    "select": _select,
}
