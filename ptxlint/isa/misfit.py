"""Why an operand does not fit. `explain.operands` puts it into words."""

from ptxlint.syntax.nodes import Operand


class Misfit:
    __slots__ = ("cause", "operand", "other")

    def __init__(self, cause: str, operand: Operand, other: Operand | None = None) -> None:
        self.cause = cause
        self.operand = operand  # The part at fault, such as one element of a vector.
        self.other = other  # What it clashes with.
