"""Turns the instructions inside a basic block into steps."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

from ptxlint.flow.arithmetic import COMPARISONS
from ptxlint.flow.formulas import cancels_itself
from ptxlint.flow.parameters import result_names
from ptxlint.flow.unwritten import CARRY, result_state
from ptxlint.simulator.actions import warpgroups, warps
from ptxlint.simulator.decoding import calls, computing
from ptxlint.simulator.decoding.branching import guarded
from ptxlint.simulator.decoding.loops import Loop
from ptxlint.simulator.decoding.plausibility import VETTERS
from ptxlint.simulator.decoding.rounds import watching_rounds
from ptxlint.simulator.decoding.slicing import Slice
from ptxlint.simulator.machine import Action, Group, Step
from ptxlint.simulator.program import Op, Program
from ptxlint.simulator.survey import TraitTable, callees
from ptxlint.simulator.values import ZERO
from ptxlint.syntax.nodes import Operand


def action_named(name: str) -> Action:
    """The function that an entry of `rules/actions.toml` names."""
    family, function = name.split(".")
    action: Action = getattr(import_module(f"ptxlint.simulator.actions.{family}"), function)
    return action


class InstructionDecoder:
    """The steps for each instruction that does not end a basic block."""

    def __init__(self, program: Program, chosen: Slice) -> None:
        self._program, self._slice = program, chosen
        self._function = function = program.function
        self._listing = function.listing
        self._recipes = function.module.session.once(computing.Recipes)
        # To find an unset carry or result, a run of every instruction gives each a register of its
        # own. `_marks` has the ones that each instruction sets.
        self.returned = [it.slot for it in program.results if not it.is_variable]
        self._marks: dict[int, list[int]] = {}
        for name in result_names(function) if chosen.is_whole else ():
            state = result_state(function, name, [])
            self.returned.append(slot := program.registers.slot(state.name))
            for index in state.writers:
                self._marks.setdefault(index, []).append(slot)
        for index in self._listing.with_effect("carry-out", "carry-in") if chosen.is_whole else ():
            marks = self._marks.setdefault(index, [])
            if "carry-out" in self._listing.shapes[index].match.effects:
                marks.append(program.registers.slot(CARRY))

    def op(self, index: int) -> Op:
        op = Op(self._function, index, self._program.registers, index in self._slice.valued)
        self._program.ops.append(op)
        return op

    def plain_steps(self, index: int) -> list[Step] | None:
        """For the usual instruction, which only computes and has no guard."""
        shape = self._listing.shapes[index]
        if shape.statement.guard or index in self._slice.watchers or index in self._marks:
            return None
        return list(self._formula_steps(index)) or None

    def may_wait(self, op: Op) -> bool:
        """Whether an instruction can block. Its guard then becomes a branch round it."""
        return "call" in op.match.effects or "waits" in op.entry or "converges" in op.tags

    def step(self, op: Op) -> Step:
        step, marks = self._bare_step(op), self._marks.get(op.index)
        if marks is not None:
            step = _marking(step, op, marks, self._program.registers.slot(CARRY))
        if op.index in self._slice.watchers:
            step = warpgroups.watching_registers(step, op)
        if "aligned" in op.match.effects:
            step = warps.aligned(step, op)
        if op.guard and not self.may_wait(op):
            results = op.results + (marks or [])
            step = guarded(step, op.guard, results, op if op.entry else None)
        return step

    def _bare_step(self, op: Op) -> Step:
        if "call" in op.match.effects:
            if callee := self._function.once(callees).get(op.index):
                self._program.callees.append(callee)
                return partial(calls.call, op=op, function=callee)
            traits = self._function.module.session.once(TraitTable)
            is_system = traits.is_system_call(self._listing.callee(op.index))
            return partial(calls.system_call if is_system else calls.unknown_call, op=op)
        if op.entry:
            return _acting(action_named(op.entry["action"]), op)
        steps = []
        if op.has_values and op.results:
            steps = list(self._formula_steps(op.index)) or [computing.unmodelled_step(op)]
        return steps[0] if len(steps) == 1 else lambda group: any(step(group) for step in steps)

    def _formula_steps(self, index: int) -> Iterator[Step]:
        registers, is_whole = self._program.registers, self._slice.is_whole
        for operation, result, arguments in self._recipes[self._listing.shapes[index]]:
            sources = [registers.source(index, *it) for it in arguments]
            if is_whole and len(sources) == 2 and cancels_itself(self._program.function, index):
                sources = [registers.source(index, 0)] * 2
            name = self._listing.words[index][result] if isinstance(result, int) else result
            step = computing.formula_step(operation, registers.slot(name), sources, is_whole)
            last = arguments[-1][0]
            if operation.name in VETTERS and isinstance(last, Operand) and last.kind == "name":
                step = VETTERS[operation.name](step, operation, registers.slot(name), sources)
            if index in self._slice.loop_tests and operation.name in COMPARISONS:
                loop = Loop(self._program, self._slice.kept, index)
                step = watching_rounds(step, loop, sources, operation.source_bits)
            yield step


def _acting(action: Action, op: Op) -> Step:
    def run(group: Group) -> bool | None:
        group.machine.visits[op].append(group.lanes)
        return action(group, op)

    return run


def _marking(step: Step, op: Op, slots: list[int], carry: int) -> Step:
    def run(group: Group) -> bool | None:
        if "carry-in" in op.match.effects:
            group.use(op, group.regs[carry][1])
        for slot in slots:
            group.regs[slot] = ZERO
        return step(group)

    return run
