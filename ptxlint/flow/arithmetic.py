"""The primitives of `rules/operations.toml`.

Each is written with operators alone, so that it works on an `int` and on a numpy array of `int64`
alike: constant folding and the simulator share one definition. A value narrower than 64 bits is
zero-extended, a 64-bit one is signed, and a predicate is a `bool`.
"""

import operator
from collections.abc import Callable
from typing import Any

Bits = Any  # An `int`, a `bool`, or an array with one of them for each thread.
Computation = Callable[..., Bits]

_WORD = 2**32 - 1
_SIGN = -(2**63)
_MAGNITUDE = 2**63 - 1
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def signed(number: Bits, bits: int) -> Bits:
    """The low bits of a number, sign-extended."""
    if bits >= 64 and type(number) is not int:
        return number
    half = 1 << min(bits, 64) - 1
    return (number & 2 * half - 1 ^ half) - half


def wrapped(number: Bits, bits: int) -> Bits:
    """A number as a register of this width holds it."""
    if bits == 1:
        return number & 1 != 0
    return number & (1 << bits) - 1 if bits < 64 else signed(number, 64)


def select(a: Bits, b: Bits, takes_a: Bits) -> Bits:
    if type(takes_a) is bool:
        return a if takes_a else b
    return b ^ (a ^ b) * takes_a


def scrambled(number: Bits) -> Bits:
    """A hash, which stands in for a value that cannot be known."""
    mixed = signed((number + 0x632BE5AB) * 0x2545F4914F6CDD1D, 64)
    return mixed ^ mixed >> 31


def count_ones(number: Bits) -> Bits:
    pairs = signed(number - (number >> 1 & 0x5555555555555555), 64)
    nibbles = (pairs & 0x3333333333333333) + (pairs >> 2 & 0x3333333333333333)
    return (nibbles + (nibbles >> 4) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56 & 0x7F


def source_lanes(mode: str, lane: Bits, b: Bits, c: Bits) -> tuple[Bits, Bits]:
    """The lane that `shfl` reads, and whether it is in range. `c` packs a mask and a bound."""
    distance, segment = b & 31, c >> 8 & 31
    last = lane & segment | c & 31 & ~segment
    source = {
        "up": lane - distance,
        "down": lane + distance,
        "bfly": lane ^ distance,
        "idx": lane & segment | distance & ~segment,
    }[mode]
    return source, source >= last if mode == "up" else source <= last


class Operation:
    """A primitive, with the width of its result and the type of its arguments."""

    __slots__ = ("bits", "function", "is_arithmetic", "is_signed", "kind", "name", "source_bits")

    def __init__(self, name: str, bits: int = 64, source_bits: int = 64, kind: str = "bits"):
        self.name = name
        self.bits = bits
        self.source_bits = source_bits
        self.kind = kind  # Of the arguments' type, as in `rules/types.toml`.
        self.is_signed = kind not in ("bits", "unsigned")
        self.is_arithmetic = name in _PRIMITIVES
        self.function: Computation = self._bound(_PRIMITIVES[name]) if self.is_arithmetic else int

    def apply(self, *arguments: int) -> int:
        """Fold constants. They and the result are signed, so a true predicate is -1."""
        held = [wrapped(it, self.source_bits) for it in arguments]
        if self.name == "select":
            held[-1] = wrapped(arguments[-1], 1)
        return int(signed(int(self.function(*held)), self.bits))

    def _bound(self, primitive: Computation) -> Computation:
        mask = (1 << self.bits) - 1
        if self.bits == 1:
            return lambda *arguments: primitive(self, *arguments)
        if self.bits < 64:
            return lambda *arguments: primitive(self, *arguments) & mask
        return lambda *arguments: signed(primitive(self, *arguments), 64)

    def number(self, a: Bits) -> Bits:
        """An argument, extended as its type says."""
        return signed(a, self.source_bits) if self.is_signed else a

    def rank(self, a: Bits) -> Bits:
        """An argument, mapped so that Python's `<` orders it as its PTX type does."""
        if self.kind in ("bits", "unsigned"):
            return a ^ _SIGN if self.source_bits == 64 else a
        return self.number(a) if self.kind == "signed" else _float_rank(a, self.source_bits)


def _float_rank(a: Bits, bits: int) -> Bits:
    """Order simulated data as floats.

    They are small integers, which stand for -2.0, 0.0, 2.0 and up.
    """
    two = 1 << bits - 2
    magnitude = a & 2 * two - 1
    spread = ((a + 1 & 3) - 1) * (two - 1)
    return select(spread, select(-magnitude, magnitude, a != magnitude), a >> 8 == 0)


def _shift_left(_: Operation, a: Bits, amount: Bits) -> Bits:
    return signed(a << (amount & 63), 64) * (amount & _WORD < 64)


def _shift_right(typed: Operation, a: Bits, amount: Bits) -> Bits:
    amount = amount & _WORD
    if typed.is_signed or typed.source_bits < 64:
        return typed.number(a) >> select(amount, 63, amount < 63)
    return select(a, (a >> 1 & _MAGNITUDE) >> (amount - 1 & 63), amount == 0) * (amount < 64)


def _multiply_high(typed: Operation, a: Bits, b: Bits) -> Bits:
    if typed.source_bits < 64:
        return typed.number(a) * typed.number(b) >> typed.source_bits
    a0, a1, b0, b1 = a & _WORD, a >> 32, b & _WORD, b >> 32
    middle = a1 * b0 + (a0 * b0 >> 32 & _WORD)
    high = a1 * b1 + (middle >> 32) + ((middle & _WORD) + a0 * b1 >> 32)
    return high if typed.is_signed else high + (a >> 63 & b) + (b >> 63 & a)


def _divide(typed: Operation, a: Bits, b: Bits) -> Bits:
    """Divide, rounding towards zero.

    The ISA leaves division by zero open; here it divides by one.
    """
    b = b + (b == 0)
    if not typed.is_signed:
        return _divide_unsigned(a, b) if typed.source_bits == 64 else a // b
    a, b = typed.number(a), typed.number(b)
    quotient = signed(_divide_unsigned(signed(abs(a), 64), signed(abs(b), 64)), 64)
    return quotient * (1 - 2 * (a ^ b < 0))


def _divide_unsigned(a: Bits, b: Bits) -> Bits:
    estimate = signed((a >> 1 & _MAGNITUDE) // select(1, b, b < 0) * 2 * (b > 0), 64)
    return estimate + (signed(a - estimate * b, 64) ^ _SIGN >= b ^ _SIGN)


def _bit_length(number: Bits) -> Bits:
    for distance in 1, 2, 4, 8, 16, 32:
        number = number | number >> distance
    return count_ones(number)


def _reverse(typed: Operation, a: Bits) -> Bits:
    result = 0
    for place in range(typed.source_bits):
        result = signed(result << 1 | a >> place & 1, 64)
    return result


def _field(typed: Operation, a: Bits, start: Bits, length: Bits) -> Bits:
    spare = (typed.bits - length) * (length < typed.bits)
    at_top = wrapped(_shift_left(typed, _shift_right(typed, a, start), spare), typed.bits)
    return _shift_right(typed, at_top, spare)


def _insert(typed: Operation, field: Bits, a: Bits, start: Bits, length: Bits) -> Bits:
    mask = _shift_left(typed, signed(_shift_left(typed, 1, length) - 1, 64), start)
    return a & ~mask | _shift_left(typed, field, start) & mask


def _permute(_: Operation, a: Bits, b: Bits, selectors: Bits) -> Bits:
    result, both = 0, signed(b << 32, 64) | a
    for place in range(4):
        selector = selectors >> 4 * place
        byte = both >> 8 * (selector & 7) & 0xFF
        result = result | select((byte >> 7) * 0xFF, byte, selector & 8 != 0) << 8 * place
    return result


def _look_up(_: Operation, a: Bits, b: Bits, c: Bits, table: int) -> Bits:
    result = 0
    for row in range(8):
        if table >> row & 1:
            result = result | (a if row & 4 else ~a) & (b if row & 2 else ~b) & (
                c if row & 1 else ~c
            )
    return result


def _comparison(test: Computation) -> Computation:
    return lambda typed, a, b: test(typed.rank(a), typed.rank(b))


# Each takes its `Operation` first. The result is then cut to its width.
_PRIMITIVES: dict[str, Computation] = {
    "copy": lambda _, a: a,
    "add": lambda _, a, b: a + b,
    "subtract": lambda _, a, b: a - b,
    "and": lambda _, a, b: a & b,
    "or": lambda _, a, b: a | b,
    "xor": lambda _, a, b: a ^ b,
    "not": lambda typed, a: a ^ True if typed.bits == 1 else a ^ -1,
    "select": lambda _, a, b, takes_a: select(a, b, takes_a),
    "convert": lambda typed, a: typed.number(wrapped(a, typed.source_bits)),
    "low24": lambda typed, a: signed(a, 24) if typed.is_signed else a & 0xFFFFFF,
    "multiply": lambda typed, a, b: typed.number(a) * typed.number(b),
    "multiply_high": _multiply_high,
    "divide": _divide,
    "remainder": lambda typed, a, b: a - b * signed(_divide(typed, a, b), 64),
    "absolute": lambda typed, a: abs(typed.number(a)),
    "min": lambda typed, a, b: select(a, b, typed.rank(a) < typed.rank(b)),
    "max": lambda typed, a, b: select(a, b, typed.rank(a) > typed.rank(b)),
    "shift_left": _shift_left,
    "shift_right": _shift_right,
    "count_ones": lambda _, a: count_ones(a),
    "leading_zeros": lambda typed, a: typed.source_bits - _bit_length(a),
    "top_bit": lambda typed, a: (
        _bit_length(typed.number(a) ^ typed.number(a) >> 63 & -typed.is_signed) - 1
    ),
    "reverse": _reverse,
    "field": _field,
    "insert": _insert,
    "permute": _permute,
    "look_up": _look_up,
    **{name: _comparison(getattr(operator, name)) for name in COMPARISONS},
}
