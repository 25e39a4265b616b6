"""A function as a list of steps. It is decoded once, and serves all runs."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ptxlint.flow.parameters import parameter_names, result_names
from ptxlint.model.module import Function
from ptxlint.simulator.ops import Op, RegisterFile
from ptxlint.simulator.survey import reached_tags

if TYPE_CHECKING:
    from ptxlint.simulator.state import Step


class Program:
    """The steps of one function. `decode` gives the program of a function that it calls."""

    def __init__(self, function: Function, decode: Callable[[Function], "Program"]) -> None:
        self.function = function
        self.decode = decode
        self.tags = reached_tags(function)
        self.registers = RegisterFile(function)
        self.parameters = list(map(self.registers.formal, parameter_names(function)))
        self.results = list(map(self.registers.formal, result_names(function)))
        self.steps: list[Step] = []
        self.ops: list[Op] = []  # The instructions that do more than compute.
        self.callees: list[Function] = []

    @cached_property
    def reached(self) -> list["Program"]:
        """Itself, and the programs that it calls, directly or not."""
        programs, seen = [self], {self.function}
        for program in programs:
            fresh = [it for it in dict.fromkeys(program.callees) if it not in seen]
            programs += map(self.decode, fresh)
            seen.update(fresh)
        return programs

    @cached_property
    def specials(self) -> set[str]:
        """The special registers that a run can read, such as `%tid.x`."""
        symbols = [symbol for it in self.reached for symbol in it.registers.symbols]
        return {name for _, name, facts in symbols if facts.kind == "special"}

    @cached_property
    def shared_names(self) -> list[tuple[Function, str]]:
        symbols = [(it.function, *symbol) for it in self.reached for symbol in it.registers.symbols]
        return [(owner, name) for owner, _, name, facts in symbols if facts.space == "shared"]

    @cached_property
    def shared_ops(self) -> list[Op]:
        """The instructions that can access shared memory."""
        return [op for it in self.reached for op in it.ops if op.tags & {"shared", "generic"}]

    @cached_property
    def loads_shared(self) -> bool:
        """Whether a run needs what shared memory holds."""
        return any(op.has_values and op.results for op in self.shared_ops)

    @cached_property
    def narrowest(self) -> int:
        """The width of the narrowest element that it may access in shared memory, up to 4 bytes."""
        widths = [
            address.bytes // op.elements
            for op in self.shared_ops
            for address in op.addresses
            if address.bytes and address.space != "global"
        ]
        return max(min([4, *widths]), 1)
