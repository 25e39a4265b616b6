"""What a run must know of a loop in order to keep it short."""

from functools import cached_property
from itertools import chain

from ptxlint.flow.arithmetic import COMPARISONS, Operation
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import Formula, Formulas
from ptxlint.flow.loops import Loops
from ptxlint.flow.ssa import Definitions
from ptxlint.isa.tables.types import INTEGER_KINDS
from ptxlint.simulator.program import Program
from ptxlint.simulator.survey import TraitTable, callees, reached_tags


class Loop:
    """The innermost loop around an instruction, as far as it lies in a program's slice."""

    def __init__(self, program: Program, kept: set[int], index: int) -> None:
        self._function = function = program.function
        self._registers, self._listing = program.registers, function.listing
        self._flow, self._loops = function.once(ControlFlow), function.once(Loops)
        self._header = self._loops.innermost.get(self._flow.block_of(index))
        self._kept, self._index = kept, index

    @cached_property
    def indices(self) -> set[int]:
        blocks = [] if self._header is None else self._loops.blocks(self._header)
        return self._kept.intersection(chain.from_iterable(map(self._flow.indices, blocks)))

    @cached_property
    def tags(self) -> frozenset[str]:
        traits = self._function.module.session.once(TraitTable)
        own = [traits[self._listing.shapes[it]].tags for it in self.indices]
        called = [it for at, it in self._function.once(callees).items() if at in self.indices]
        return frozenset().union(*own, *[reached_tags(it) | {"event", "call"} for it in called])

    @cached_property
    def writers(self) -> dict[int, list[int]]:
        """For each slot that it writes, the instructions that do."""
        writers: dict[int, list[int]] = {}
        for index in sorted(self.indices):
            for slot in self._slots(self._listing.writes(index)):
                writers.setdefault(slot, []).append(index)
        return writers

    @cached_property
    def counters(self) -> dict[int, int]:
        """The slots and widths of its induction variables, to which each round adds the same."""
        origins: dict[int, int] = {}  # Each is a constant away from this slot's last value.
        widths = {}
        for slot, (index, *others) in self.writers.items():
            reads = [it for it in self._slots(self._listing.reads(index)) if it in self.writers]
            operation = self._operation(index, "copy", "add")
            if operation and operation.bits > 1 and len(reads) == 1 and not others:
                writer = self.writers[reads[0]][0]
                is_fresh = writer != index and self._flow.dominates(writer, index)
                origins[slot] = origins.get(reads[0], -1) if is_fresh else reads[0]
                widths[slot] = operation.bits
        return {slot: widths[slot] for slot, it in origins.items() if origins.get(it) == it}

    @cached_property
    def carried(self) -> list[int]:
        """The slots that a round hands on to the next, other than its counters."""
        writers = self._function.once(Definitions).writers
        names = {name for index in self.indices for name in self._listing.writes(index)}
        inherited = [it for it in names if not self.indices.issuperset(writers[it])]
        return [it for it in self._slots(inherited) if it not in self.counters]

    @cached_property
    def limit(self) -> tuple[list[int], int] | None:
        """The slots that its branch compares and their width, if they tell how many rounds remain.

        The branch must end each round, and be the only way out.
        """
        assert self._header is not None
        flow, blocks = self._flow, set(self._loops.blocks(self._header))
        latch = flow.block_of(self._index)
        ways = {it for block in blocks - {latch} for it in flow.successors[block]}
        guard = self._slots(self._listing.reads(self._index))
        tests = [it for slot in guard for it in self.writers.get(slot, ())]
        if not ways <= blocks or self._header not in flow.successors[latch] or len(tests) != 1:
            return None
        operation = self._operation(tests[0], *COMPARISONS)
        if not operation or operation.kind not in INTEGER_KINDS:
            return None
        operands = filter(None, [self._listing.operand(tests[0], it) for it in "ab"])
        bits = operation.source_bits
        sides = [self._registers.source(tests[0], it, bits).slot for it in operands]
        is_linear = all(it in self.counters or it not in self.writers for it in sides)
        return (sides, bits) if is_linear else None

    def _operation(self, index: int, *names: str) -> Operation | None:
        """What an instruction computes, if that is one of these, and once in each round."""
        shape = self._listing.shapes[index]
        formula, *others = self._function.module.session.once(Formulas).of(shape).values()
        is_plain = not others and not any(isinstance(it, Formula) for it in formula.arguments)
        is_own = self._loops.innermost[self._flow.block_of(index)] == self._header
        is_run = not shape.statement.guard and self._flow.dominates(index, self._index)
        is_wanted = formula.operation.name in names and is_plain and is_own and is_run
        return formula.operation if is_wanted else None

    def _slots(self, names: list[str]) -> list[int]:
        return [self._registers.slots[it] for it in names if it in self._registers.slots]
