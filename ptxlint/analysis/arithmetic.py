"""The primitives of `rules/operations.toml`, on plain integers.

A value is held as a signed number of its width, so a true predicate is -1.
"""

import operator
from collections.abc import Callable

_AMOUNT = 2**32 - 1  # A shift's amount is unsigned, whatever is shifted.
_WIDEST = 128
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def signed(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half & 2 * half - 1) - half


def unsigned(number: int, bits: int) -> int:
    return number & (1 << bits) - 1


def _divide(a: int, b: int) -> int:
    """Towards zero. The result for a divisor of zero is the machine's choice."""
    quotient = abs(a) // abs(b) if b else -1
    return quotient if (a < 0) == (b < 0) else -quotient


# The low bits of these results do not depend on how the arguments are extended.
_ON_BITS: dict[str, Callable[..., int]] = {
    "copy": operator.pos,
    "add": operator.add,
    "subtract": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "shift_left": lambda a, b: a << min(b & _AMOUNT, _WIDEST),
    "select": lambda a, b, choice: a if choice & 1 else b,
}
_ON_NUMBERS: dict[str, Callable[..., int]] = {
    "convert": operator.pos,
    "multiply": operator.mul,
    "multiply_high": operator.mul,
    "divide": _divide,
    "remainder": lambda a, b: a - b * _divide(a, b),
    "absolute": abs,
    "min": min,
    "max": max,
    "shift_right": lambda a, b: a >> min(b & _AMOUNT, _WIDEST),
    "count_ones": int.bit_count,
    **{name: getattr(operator, name) for name in COMPARISONS},
}


class Operation:
    """A primitive, with the width of its result and the type of its arguments."""

    __slots__ = ("_function", "bits", "is_arithmetic", "is_signed", "name", "source_bits")

    def __init__(
        self, name: str, bits: int = 64, source_bits: int = 64, is_signed: bool = False
    ) -> None:
        self.name = name
        self.bits = bits
        self.source_bits = source_bits
        self.is_signed = is_signed
        self._function = _ON_BITS.get(name) or _ON_NUMBERS.get(name)
        self.is_arithmetic = self._function is not None

    def apply(self, *arguments: int) -> int:
        return self.apply_to_columns([[argument] for argument in arguments])[0]

    def apply_to_columns(self, columns: list[list[int]]) -> list[int]:
        """The result for each row of equally long columns, one column for each argument."""
        assert self._function is not None
        if self.name in _ON_NUMBERS:
            columns = [_wrapped(it, self.source_bits, self.is_signed) for it in columns]
        results = list(map(self._function, *columns))
        if self.name == "multiply_high":
            results = [result >> self.source_bits for result in results]
        elif self.name in COMPARISONS:
            results = list(map(int, results))  # Python is dropping `~` on a bool.
        return _wrapped(results, self.bits, is_signed=True)


def _wrapped(numbers: list[int], bits: int, is_signed: bool) -> list[int]:
    mask = (1 << bits) - 1
    least = -(1 << bits - 1) if is_signed else 0
    if min(numbers) >= least and max(numbers) <= least + mask:
        return numbers
    return [(number - least & mask) + least for number in numbers]
