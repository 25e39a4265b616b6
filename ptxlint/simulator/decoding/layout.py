"""Lays a function's basic blocks out as steps, and links its branches."""

from functools import partial

from ptxlint.flow.control import JUMPS, ControlFlow
from ptxlint.flow.graphs import walk
from ptxlint.flow.loops import Loops
from ptxlint.model.module import Function
from ptxlint.simulator.decoding import calls
from ptxlint.simulator.decoding.branching import Branch, abort, branch_step
from ptxlint.simulator.decoding.instructions import InstructionDecoder
from ptxlint.simulator.decoding.loops import Loop
from ptxlint.simulator.decoding.slicing import slices
from ptxlint.simulator.inputs import Extent
from ptxlint.simulator.machine import Group
from ptxlint.simulator.program import Op, Program


def _programs(_function: Function) -> dict[Extent, Program]:
    return {}


def program_of(function: Function, extent: Extent = "faults") -> Program:
    chosen = function.once(slices)("faults") if extent == "control" else None
    if chosen and len(chosen.gates) > len(chosen.kept) * 2 // 3:
        extent = "faults"  # A program of its own would save less than it costs to decode.
    programs = function.once(_programs)
    if extent not in programs:
        inner: Extent = "whole" if extent == "whole" else "faults"  # A callee's effects all count.
        programs[extent] = Program(function, partial(program_of, extent=inner))
        _Layout(programs[extent], extent).lay_out()
    return programs[extent]


def forget_programs(function: Function) -> None:
    """Break the programs' reference cycles, to free them while the garbage collector is paused."""
    programs = function.once(_programs)
    while programs:
        program = programs.popitem()[1]
        program.steps.clear()
        vars(program).clear()


class _Layout:
    def __init__(self, program: Program, extent: Extent) -> None:
        self.program = program
        self._function = function = program.function
        self._listing, self._flow = function.listing, function.once(ControlFlow)
        self._slice = function.once(slices)(extent)
        self._decoder = InstructionDecoder(program, self._slice)
        self._steps = program.steps
        self._entries: dict[int, int] = {}  # The first step of each block.
        self._tables: dict[int, list[int]] = {}  # Those of a jump table, which branches share.
        self._branches: list[tuple[Branch, int]] = []

    def lay_out(self) -> None:
        flow, kept = self._flow, self._slice.kept
        ways = [self._successors(it) for it in range(len(flow.successors))]
        blocks = sorted(it for it in walk([0, flow.exit], ways.__getitem__) if it <= flow.exit)
        joins = {self._join_of(it) for it in blocks if len(ways[it]) > 1}
        for block, following in zip(blocks, [*blocks[1:], -1], strict=True):
            self._entries[block] = len(self._steps)
            if block in joins or block == flow.exit or len(flow.predecessors[block]) > 1:
                self._add_meeting()
            for index in flow.indices(block):
                if index in kept and index not in flow.jumps:
                    self._add_instruction(index)
            self._end_block(block, ways[block], following)
        for branch, block in self._branches:
            self._link(branch, block)
        self._branches.clear()

    def _successors(self, block: int) -> list[int]:
        """A block's successors. A branch outside the slice jumps straight to its post-dominator."""
        flow = self._flow
        ways = flow.successors[block]
        if block >= flow.exit - 1 or flow.last(block) in self._slice.kept:
            return ways
        return ways if len(ways) == 1 and ways[0] <= flow.exit else [self._join_of(block)]

    def _join_of(self, block: int) -> int:
        parent = self._flow.post_dominators.parent
        return parent[block] if parent[block] <= self._flow.exit else parent[parent[block]]

    def _add_meeting(self) -> None:
        pc = len(self._steps)
        self._steps.append(lambda group: group.machine.meet(group, pc))

    def _add_instruction(self, index: int) -> None:
        steps = self._steps
        if plain := self._decoder.plain_steps(index):
            steps += plain
            return
        op = self._decoder.op(index)
        is_skipped = op.guard and self._decoder.may_wait(op)
        if is_skipped:
            branch = Branch(op, [len(steps) + 2], otherwise=len(steps) + 1, join=len(steps) + 2)
            branch.is_inverted, branch.has_work = True, self._has_work(index + 1)
            steps.append(branch_step(branch))
        op.pc = len(steps)
        steps.append(self._decoder.step(op))
        if is_skipped:
            self._add_meeting()

    def _end_block(self, block: int, ways: list[int], following: int) -> None:
        flow, entries = self._flow, self._entries
        last = flow.last(block) if flow.indices(block) else -1
        if block == flow.exit - 1 and self._listing.shapes:
            op = self._decoder.op(len(self._listing.shapes) - 1)
            self._steps.append(partial(self._note_end, op=op))
        is_kept = last in flow.jumps and ways is flow.successors[block]
        if block == flow.exit:
            self._steps.append(calls.leave)
        elif is_kept and not self._is_goto(last, ways):
            self._add_decision(block, self._decoder.op(last))
        elif ways != [following]:
            self._steps.append(lambda group: group.machine.resume(group, entries[ways[0]]))

    def _is_goto(self, index: int, ways: list[int]) -> bool:
        is_branch = "branch" in self._listing.shapes[index].match.effects
        return is_branch and len(ways) == 1 and ways[0] <= self._flow.exit

    def _add_decision(self, block: int, op: Op) -> None:
        """A branch; or a `ret`, `exit` or `trap`, which is a branch to a step of its own."""
        branch = Branch(op, [], otherwise=0, join=0)
        self._branches.append((branch, block))
        self._steps.append(branch_step(branch))
        if "branch" not in op.match.effects:
            branch.targets = [len(self._steps)]
            is_abort = op.index in self._flow.aborts
            self._steps.append(abort if is_abort else partial(self._end, op=op))

    def _end(self, group: Group, op: Op) -> bool:
        if "exit" in op.match.effects and not self._function.is_kernel:
            return group.machine.retire(group)
        self._note_end(group, op)
        return group.machine.resume(group, self._entries[self._flow.exit])

    def _note_end(self, group: Group, op: Op) -> None:
        """Record a return. The results of the function that is run count as used by its caller."""
        if not group.stack:
            group.machine.last_exit = op
            for slot in self._decoder.returned:
                group.use(op, group.regs[slot][1])

    def _link(self, branch: Branch, block: int) -> None:
        flow, loops, entries = self._flow, self._function.once(Loops), self._entries
        taken, *others = flow.successors[block]
        if taken > flow.exit and taken not in self._tables:
            self._tables[taken] = [entries[it] for it in flow.successors[taken]]
        branch.targets = branch.targets or self._tables.get(taken) or [entries[taken]]
        branch.otherwise = entries[others[0]] if others else 0
        join = self._join_of(block)
        while join not in entries:
            join = self._join_of(join)
        branch.join, branch.has_work = entries[join], self._has_work(flow.starts[join])
        branch.is_gate = branch.op.index in self._slice.gates
        if not others or block in flow.doomed:
            return
        if taken in flow.doomed or branch.op.index in flow.aborts:
            branch.aborts_if = True
        elif others[0] in flow.doomed:
            branch.aborts_if = False
        elif (way_out := loops.way_out(block)) is not None:
            branch.loop = Loop(self.program, self._slice.kept, branch.op.index)
            branch.leaves_if = way_out == taken

    def _has_work(self, index: int) -> bool:
        """Whether more than jumps lie between an instruction and the kernel's end."""
        shapes, seen = self._listing.shapes, set()
        while index < len(shapes) and index not in seen:
            seen.add(index)
            if shapes[index].match.effects.isdisjoint(JUMPS):
                return True
            is_passed = self._listing.is_guarded(index) or index not in self._flow.jumps
            index = index + 1 if is_passed else self._flow.jumps[index][0]
        return not self._function.is_kernel
