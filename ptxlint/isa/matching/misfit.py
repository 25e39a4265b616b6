"""Why an operand does not fit. The modules in `explain` put it into words."""

from typing import Literal

from ptxlint.syntax.nodes import Operand

Cause = Literal[
    "kind", "type", "number-type", "range", "sign", "special", "component", "selector",
    "length", "element", "only-sinks", "mixed", "pack",
    "address-type", "space", "not-array", "index", "absolute", "base", "narrow-base",
    "listed-offset",
    "writes-input", "reads-result", "call-parameter", "passes-formal",
    "call-kind", "call-count", "call-item", "no-results", "no-arguments",
    "no-prototype", "direct-prototype",
]  # fmt: skip


class Misfit:
    __slots__ = ("cause", "operand")

    def __init__(self, cause: Cause, operand: Operand) -> None:
        self.cause = cause
        self.operand = operand  # The part at fault, such as one element of a vector.
