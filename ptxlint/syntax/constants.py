"""Numbers and constant expressions, with the types and the wrap-around that ptxas gives them."""

import operator
import struct
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ptxlint.messages.suggestions import rewrite
from ptxlint.problems import Fix
from ptxlint.syntax.nodes import Operand

WARP_SIZE = 32
_MODULUS = 1 << 64
_SIGN_BIT = 1 << 63
_BASES = {"0x": 16, "0X": 16, "0b": 2, "0B": 2}
_BIT_PATTERNS = {"0f": ">f", "0F": ">f", "0d": ">d", "0D": ">d"}


class ConstantError(Exception):
    pass


class Constant(NamedTuple):
    value: int | float
    unsigned: bool = False


def _wrap(value: int, unsigned: bool) -> Constant:
    value %= _MODULUS
    return Constant(value if unsigned or value < _SIGN_BIT else value - _MODULUS, unsigned)


def integer_literal(text: str) -> Constant:
    digits = text.removesuffix("U")
    base = _BASES.get(digits[:2]) or (8 if digits[0] == "0" else 10)
    if len(digits) <= 16:
        return Constant(int(digits, base), digits != text)
    value = 0
    for digit in digits[2:] if base in (2, 16) else digits:
        # This is all that ptxas tests; past it, the value silently wraps.
        if value >= _SIGN_BIT:
            raise ConstantError("this number does not fit in 64 bits")
        value = (value * base + int(digit, base)) % _MODULUS
    return Constant(value, digits != text or value >= _SIGN_BIT)


def float_literal(text: str) -> Constant:
    if layout := _BIT_PATTERNS.get(text[:2]):
        return Constant(struct.unpack(layout, bytes.fromhex(text[2:]))[0])
    value = float(text)
    is_zero = not text.lower().partition("e")[0].strip("0.")
    if not (is_zero or sys.float_info.min <= value <= sys.float_info.max):
        raise ConstantError("this number is outside the range of `.f64`")
    return Constant(value)


def as_float(integer: Operand, bits: int) -> tuple[str, Fix | None]:
    """Advice for an integer that stands where a float belongs, and a fix if the intent is clear."""
    (start, end), digits = integer.span, integer.name.removesuffix("U")[2:]
    prefix, decimal = "0f" if bits == 32 else "0d", f"{integer.value}.0"
    if integer.name[:2].lower() == "0x" and len(digits) == bits // 4:
        exact = prefix + digits.upper()
        value = float(f"{float_literal(exact).value:.9g}")
        help = f"for the float that has these bits, {value}, write `{exact}`"
        return help, rewrite(integer.span, exact)
    is_decimal = end - start == len(str(integer.value)) and not integer.name[1:2].isalpha()
    help = f"for this value write `{decimal}`; a float's bits are written after `{prefix}`"
    return help, rewrite(integer.span, decimal) if is_decimal else None


def _integer(constant: Constant, use: str) -> int:
    if isinstance(constant.value, float):
        raise ConstantError(f"{use} needs an integer, not a floating-point number")
    return constant.value


def unary(symbol: str, operand: Constant) -> Constant:
    if symbol == "+":
        return operand
    if symbol == "-" and isinstance(operand.value, float):
        return Constant(-operand.value)
    value = _integer(operand, f"`{symbol}`")
    if symbol == "!":
        return Constant(int(not value))
    return _wrap(-value, operand.unsigned) if symbol == "-" else _wrap(~value, True)


def cast(type_name: str, operand: Constant) -> Constant:
    if type_name not in (".s64", ".u64"):
        raise ConstantError(f"a constant can be cast only to `.s64` or `.u64`, not `{type_name}`")
    return _wrap(_integer(operand, "a cast"), type_name == ".u64")


def conditional(condition: Constant, yes: Constant, no: Constant) -> Constant:
    test, first, second = (_integer(part, "`?:`") for part in (condition, yes, no))
    return _wrap(first if test else second, yes.unsigned or no.unsigned)


def _divide(left: Any, right: Any) -> Any:
    if isinstance(left, float):
        return left / right
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


_Operations = dict[str, Callable[[Any, Any], Any]]
_ARITHMETIC: _Operations = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": _divide}
_TESTS: _Operations = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_LOGIC: _Operations = {"&&": operator.and_, "||": operator.or_}
_SHIFTS: _Operations = {"<<": operator.lshift, ">>": operator.rshift}
_UNSIGNED: _Operations = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "%": operator.mod,
}


def binary(symbol: str, left: Constant, right: Constant) -> Constant:
    if symbol in ("/", "%") and right.value == 0:
        raise ConstantError("this constant expression divides by zero")
    if symbol in _ARITHMETIC or symbol in _TESTS:
        return _arithmetic(symbol, left, right)
    first, second = _integer(left, f"`{symbol}`"), _integer(right, f"`{symbol}`")
    if symbol in _LOGIC:
        return Constant(int(_LOGIC[symbol](bool(first), bool(second))))
    if symbol in _SHIFTS:
        return _wrap(_SHIFTS[symbol](first, second % 64), left.unsigned)
    return _wrap(_UNSIGNED[symbol](first % _MODULUS, second % _MODULUS), True)


def _arithmetic(symbol: str, left: Constant, right: Constant) -> Constant:
    first, second = left.value, right.value
    if isinstance(first, float) != isinstance(second, float):
        raise ConstantError(
            f"`{symbol}` cannot mix an integer and a floating-point number; write `2.0` for `2`"
        )
    if unsigned := left.unsigned or right.unsigned:
        first, second = first % _MODULUS, second % _MODULUS
    if symbol in _TESTS:
        return Constant(int(_TESTS[symbol](first, second)))
    result = _ARITHMETIC[symbol](first, second)
    return Constant(result) if isinstance(result, float) else _wrap(result, unsigned)
