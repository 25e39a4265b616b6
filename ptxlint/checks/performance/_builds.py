"""Which code is worth advice on its speed."""

from collections.abc import Callable

from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape


def is_debug_build(function: Function) -> bool:
    return "debug" in function.module.platform.options


def candidates(function: Function, test: Callable[[Shape], object]) -> list[int]:
    """The instructions whose shape passes a test; none in a debug build, which is slow anyway."""
    return [] if is_debug_build(function) else function.listing.where(test)


def and_others(count: int) -> str:
    """What ends the message of one note that stands for this many places."""
    return f" (and {count - 1} more in this function)" if count > 1 else ""
