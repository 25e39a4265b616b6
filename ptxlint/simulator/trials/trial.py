"""The runs of a kernel in one block, and the faults that they show whatever the sizes are."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain
from math import prod
from operator import or_
from typing import Any, NamedTuple

from ptxlint.flow.control import ControlFlow
from ptxlint.model.launches import Dimensions
from ptxlint.model.module import Function
from ptxlint.simulator.inputs import LOADED, SMALLEST, Inputs, Parameters
from ptxlint.simulator.machine import Machine
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Fault, Places, shows_all
from ptxlint.simulator.running import run_block
from ptxlint.simulator.survey import fault_table
from ptxlint.simulator.trials.watching import used_among
from ptxlint.simulator.values import DATA, SIZES

# In steps of a few microseconds: for one run, and for all the runs of a kernel.
RUN_BUDGET, _KERNEL_BUDGET, _STEPS_PER_INSTRUCTION = 80_000, 200_000, 20
RAGGED = 13  # A size that cuts the first warp.
_WIDE_DATA = 0x8383_8383  # Each byte is small or negative.
_OTHER_SIZES = 1, 32, 1024
_PROTOCOLS = ("copy", "bulk", "wgmma", "initialize", "allocate_columns")


class Witness(NamedTuple):
    fault: Fault
    block: Dimensions
    condition: str = ""  # What else the launch must be like.


class OutOfBudget(Exception):
    pass


class Runner:
    """What all the runs of one function share."""

    def __init__(self, function: Function) -> None:
        self.kinds: dict[str, Any] = function.module.session.once(fault_table)
        self.parameters = Parameters(function)
        self.sizes: dict[int, int] = {}  # As the first run has settled them.
        self.runs: list[tuple[Inputs, Machine]] = []
        self.has_choice = False  # More than one block is plausible.
        self.was_refused = False  # Some run was not made, since the budget was spent.
        self.allowance = _STEPS_PER_INSTRUCTION * len(function.listing.shapes)
        self.budget = _KERNEL_BUDGET + 3 * self.allowance

    def run(self, inputs: Inputs, sought: list[Places] | None = None) -> Machine:
        for asked, machine in self.runs:
            if inputs in (asked, machine.inputs) and (sought == [] or not machine.has_all_sought):
                return machine
        if self.budget <= 0:
            self.was_refused = True
            raise OutOfBudget
        budget = RUN_BUDGET + self.allowance
        machine = run_block(self.parameters, inputs, budget, sought)
        self.budget -= budget - machine.budget
        self.runs.append((inputs, machine))
        return machine


class Trial:
    """All the runs of a kernel in one block.

    With `fits_sizes`, assumed sizes shrink until no access goes out of bounds, if they can.
    A block that shows all the `sought` faults, as others have, needs no further look.
    """

    def __init__(
        self, runner: Runner, block: Dimensions, fits_sizes: bool, sought: list[Places]
    ) -> None:
        self._runner, self._run, self._fits_sizes = runner, runner.run, fits_sizes
        self.witnesses: list[Witness] = []
        self.machine = machine = runner.run(Inputs(block, runner.sizes), sought or None)
        if machine.has_all_sought:
            self._add(self._standing(machine, machine.faults, machine.inputs))
            if shows_all([it.fault for it in self.misfits], sought):
                return
            self.machine, self.witnesses = (machine := runner.run(machine.inputs)), []
        runner.sizes = runner.sizes or dict(machine.inputs.sizes)
        if fits_sizes or machine.program.is_private:
            self.machine = machine = self._within_bounds(machine)
        self._add(self._faults(machine))
        grid = runner.parameters.launch.grid
        reads_block = any(it.startswith("%ctaid") for it in machine.program.specials)
        if grid and prod(grid) > 1 and reads_block:
            last = self._run(machine.inputs._replace(is_last_block=True))
            self._add(self._faults(last), "in the grid's last block")

    @property
    def misfits(self) -> list[Witness]:
        """The faults that a block of the wrong size can cause."""
        return [it for it in self.witnesses if "by_block" in self._runner.kinds[it.fault.kind]]

    @property
    def is_unfinished(self) -> bool:
        return bool(self.machine.is_cut_short and self.machine.shortfall)

    @property
    def doubts_sizes(self) -> bool:
        """Whether an overrun may come from a size that we chose, so that smaller ones are due."""
        return not self._fits_sizes and bool(self.machine.overrun and self.machine.steering)

    @property
    def is_too_large(self) -> bool:
        """Whether the threads of a guessed block both overrun memory and store to one place."""
        collides = self.machine.once(SharedMemory).shadow.wants_values
        return collides and self._runner.has_choice and bool(self.machine.overrun)

    def _add(self, faults: list[Fault], condition: str = "") -> None:
        """Keep the faults of a run, but not those of a rule that an earlier run has reported."""
        kinds = self._runner.kinds
        if not self._runner.parameters.function.is_kernel:
            faults = [it for it in faults if "any_caller" in kinds[it.kind]]
        if causes := [it for it in faults if "is_cause" in kinds[it.kind]]:
            apart = [it for it in faults if not {"is_cause", "is_effect"} & kinds[it.kind].keys()]
            faults = [*{kinds[it.kind]["rule"]: it for it in reversed(causes)}.values(), *apart]
        rules = {kinds[it.fault.kind]["rule"] for it in self.witnesses}
        fresh = [it for it in faults if kinds[it.kind]["rule"] not in rules]
        self.witnesses += [Witness(it, self.machine.inputs.block, condition) for it in fresh]

    def _within_bounds(self, machine: Machine) -> Machine:
        flags, other = SIZES.among(machine.steering), machine
        while machine.overrun and any(other.inputs.size(it) > 1 for it in flags):
            sizes = {it: _smaller(other.inputs.size(it)) for it in flags}
            other = self._run(other.inputs.resized(sizes))
            if machine.overrun.isdisjoint(other.used_variables):
                break
            if machine.overrun & other.used_variables - other.overrun:
                machine = other
        return machine

    def _faults(self, machine: Machine) -> list[Fault]:
        """The faults of a run, after reruns that tell whether they depend on our guesses."""
        memory = machine.once(SharedMemory)
        faults, inputs = machine.faults, machine.inputs
        is_complete = not machine.has_strayed and "remote" not in machine.tags
        explained = {it.facts.get("variable") for it in faults}
        reads = [
            it
            for it in memory.unwritten_reads.values()
            if is_complete and it.facts["variable"] not in explained
            if not it.placed_by and it.event.op.tags & {"load", "atomic"}
        ]
        if reads and _data_skipped_a_store(machine):
            reads = []
        reads = [it for it in reads if self._is_always_unwritten(machine, it)]
        if reads or (memory.shadow.wants_values and not self.is_too_large):
            whole = self._watch(machine, reads)
            if len(whole.faults) > len(faults):
                faults, inputs = whole.faults, whole.inputs
            with suppress(OutOfBudget):  # What is found stands, and the runner notes the gap.
                for read, use in used_among(
                    reads,
                    lambda some: self._watch(machine, some).undefined_uses,
                    lambda it: it.facts["variable"] not in explained,
                ):
                    explained.add(read.facts["variable"])
                    faults = [*faults, read._replace(other=use)]
        return self._standing(machine, faults, inputs)

    def _watch(self, machine: Machine, reads: list[Fault]) -> Machine:
        """The same run with every instruction in it, which follows the values of these reads."""
        watched = tuple((it.event.op.function, it.event.op.index) for it in reads)
        return self._run(machine.inputs._replace(extent="whole", watched=watched))

    def _standing(self, machine: Machine, faults: list[Fault], inputs: Inputs) -> list[Fault]:
        faults = [it for it in faults if not self._is_outgrown(machine, it)]
        return self._wherever_placed(faults, inputs)

    def _is_outgrown(self, machine: Machine, fault: Fault) -> bool:
        """Whether a size of ours lets one array of dynamic shared memory run into the next."""
        variable = fault.facts.get("variable")
        if not (fault.other and fault.facts.get("may_overlap") and variable and not variable.size):
            return False
        ops = {fault.event.op, fault.other.op}
        writer = fault.event if fault.facts["role"] != "read" else fault.other
        if not (bounds := SIZES.among(_deciding(machine, [writer.op]) & ~machine.counting)):
            return False
        inputs = machine.inputs.resized(dict.fromkeys(bounds, SMALLEST))
        other = self._run(inputs, sought=[])
        return ops <= other.visits.keys() and not other.faults

    def _is_always_unwritten(self, machine: Machine, read: Fault) -> bool:
        """Whether a read finds unwritten memory with other sizes than ours too."""
        # A size that was shrunk counts rounds too, even if too few are left for that to show.
        op, counts = read.event.op, {*SIZES.among(machine.counting), *machine.inputs.sizes}
        if counts:
            # The compiler's other copies of an unrolled loop may do the reading then.
            other = self._run(machine.inputs.resized(dict.fromkeys(counts, SMALLEST)))
            reads = other.once(SharedMemory).unwritten_reads.values()
            has_read = any({"load", "shared"} <= it.tags for it in other.visits)
            if has_read and all(it.facts["variable"] != read.facts["variable"] for it in reads):
                return False
        for size in _OTHER_SIZES if machine.steering else ():
            other = self._run(Inputs(machine.inputs.block, {}, size, may_resize=size > 32))
            is_judged = op in other.visits or other.is_cut_short
            if is_judged and op not in other.once(SharedMemory).unwritten_reads:
                return False
        return True

    def _wherever_placed(self, faults: list[Fault], inputs: Inputs) -> list[Fault]:
        """Where an assumed size went into an address, another size must give the same fault."""
        flags = {flag for it in faults for flag in SIZES.among(it.placed_by)}
        if not flags:
            return faults
        doubled = inputs.resized({it: inputs.size(it) * 2 for it in flags})
        other = self._run(doubled._replace(may_resize=False))
        same = {(it.kind, it.event, it.other) for it in other.faults}
        return [it for it in faults if not it.placed_by or (it.kind, it.event, it.other) in same]

    def vary(self) -> None:
        """Run again with inputs that split a warp, leave a remainder or turn a feature off."""
        machine, kinds = self.machine, self._runner.kinds

        def counts(fault: Fault, key: str) -> bool:
            return key in kinds[fault.kind] or (key != "ragged" and _is_new(fault, machine))

        with suppress(OutOfBudget):
            for key, inputs in chain(self._ragged(), self._covering()):
                other = self._run(inputs)
                faults = [it for it in other.faults if not it.placed_by and counts(it, key)]
                self._add(faults, self._condition(inputs, other.inputs))

    def _condition(self, asked: Inputs, settled: Inputs) -> str:
        """How a run differs from the main one. An assertion may have shrunk a size that it got."""
        describe, usual = self._runner.parameters.describe, self.machine.inputs
        if asked.data != usual.data:
            return "for some data"
        varied = [flag for flag, size in asked.sizes.items() if size != usual.size(flag)]
        words = " and ".join(f"{describe(it)} is {settled.size(it)}" for it in varied)
        return words and f"if {words}"

    def _ragged(self) -> Iterator[tuple[str, Inputs]]:
        machine = self.machine
        inputs = machine.inputs._replace(extent="control")
        sizes = {
            flag: RAGGED + (inputs.size(flag) if flag & machine.counting else 0)
            for flag in SIZES.among(machine.uneven)
        }
        if len(sizes) > 1 and self._is_harmless(inputs.resized(sizes)):
            sizes = {}
        for flag, size in sizes.items():
            yield "ragged", inputs.resized({flag: size})
        if machine.uneven & DATA:
            yield "ragged", inputs._replace(data=_WIDE_DATA)

    def _is_harmless(self, inputs: Inputs) -> bool:
        """Whether threads still meet wherever they did in the main run, and all together."""
        other = self._run(inputs)
        diverges = any("ragged" in self._runner.kinds[it.kind] for it in other.faults)
        return not diverges and _meetings(self.machine) <= _meetings(other)

    def _covering(self) -> Iterator[tuple[str, Inputs]]:
        """Inputs that lead to what the main run has passed by."""
        machine = self.machine
        ops = machine.program.ops
        passed_by = [it for it in ops if it not in machine.visits]
        flags = _deciding(machine, [it for it in passed_by if it.tags & {"shared", "converges"}])
        if counts := SIZES.among(flags & machine.counting):
            yield "", machine.inputs.resized({it: machine.inputs.size(it) - 1 for it in counts})
        if not machine.tags.isdisjoint(_PROTOCOLS):  # A wait or a fence may be skipped, too.
            flags |= _deciding(machine, [it for it in ops if "event" in it.tags])
        for flag in SIZES.among(flags & ~machine.counting):
            yield "switched", machine.inputs.resized({flag: 0})


def _deciding(machine: Machine, ops: list[Op]) -> int:
    """The flags of the sizes that have decided whether any of these instructions runs."""
    deciders = {(it.function, it.index) for it in ops}
    for function in {it.function for it in ops}:
        flow = function.once(ControlFlow)
        blocks = [flow.block_of(it.index) for it in ops if it.function is function]
        deciders.update((function, it) for it in flow.deciders(blocks))
    steered = machine.steered.items()
    return reduce(or_, [it for op, it in steered if (op.function, op.index) in deciders], 0)


def _data_skipped_a_store(machine: Machine) -> bool:
    """Whether what is in global memory has decided to skip a store to shared memory."""
    skipped = [it for it in machine.program.shared_ops if it not in machine.visits]
    return bool(_deciding(machine, [it for it in skipped if "stores" in it.entry]) & LOADED)


def _meetings(machine: Machine) -> set[tuple[Function, int]]:
    return {(op.function, op.index) for op in machine.visits if "converges" in op.tags}


def _is_new(fault: Fault, machine: Machine) -> bool:
    """Whether it is a conflict or a divergence, at an instruction that another run never met."""
    is_new = any(it and it.op not in machine.visits for it in (fault.event, fault.other))
    return is_new and not fault.facts.keys().isdisjoint(("role", "absent"))


def _smaller(size: int) -> int:
    return size // 8 if size > 32 else max(size * 2 // 3, 1) if size < 8 else size // 2
