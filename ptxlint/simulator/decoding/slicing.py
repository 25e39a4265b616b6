"""Which instructions a run needs: those that can fault, and all that steers them."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from functools import cache, cached_property, partial
from itertools import chain

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import Formulas, is_copy
from ptxlint.flow.loops import Loops
from ptxlint.flow.parameters import parameter_names, result_names
from ptxlint.flow.ssa import Definitions
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape, facts_of, registers_of
from ptxlint.simulator.inputs import Extent
from ptxlint.simulator.survey import (
    TraitTable,
    callees,
    has_events,
    held_registers,
    own_tags,
    reached_tags,
)
from ptxlint.simulator.usage import LOCAL, SHARED, usages

_BOOLS = ("pred", "b16")  # The registers in which compilers keep a `bool`.
_HOLDERS = ("wgmma", "tensor-load")


class Slice:
    """`kept` are the instructions to run; those in `valued` must also give their results."""

    def __init__(self, function: Function, extent: Extent) -> None:
        self._function = function
        self._listing = listing = function.listing
        self._flow = function.once(ControlFlow)
        self._traits = function.module.session.once(TraitTable)
        self._uses = function.module.session.once(usages)
        self.is_whole = extent == "whole"
        self.loop_tests = function.once(_loop_tests)
        self.kept: set[int] = set()
        self.valued: set[int] = set()
        self.calls = [it for it in listing.with_effect("call") if self._is_eventful(it)]
        converging = listing.where(lambda shape: "converges" in self._traits[shape].tags)
        self.watchers = set() if extent == "control" else self._register_watchers()
        self._start_growing()
        self._grow(converging + self.calls, [])
        self.gates = self.kept.copy()  # What decides whether a barrier or the like is run.
        if self.is_whole:
            self.kept = self.valued = set(range(len(listing.shapes)))
        elif extent == "faults":
            outputs = [] if function.is_kernel else [SHARED, LOCAL, *result_names(function)]
            self._grow(self._roots() + self._assertions(), outputs)
        else:
            self._grow(self._assertions(), [])

    def _is_eventful(self, call: int) -> bool:
        callee = self._function.once(callees).get(call)
        if callee is None:
            return not self._traits.is_system_call(self._listing.callee(call))
        return has_events(reached_tags(callee) - {"local"} | self._windows())

    def _windows(self) -> frozenset[str]:
        """Where a device function may get a generic address of shared memory from its caller."""
        function = self._function
        return reached_tags(function) & {"window"} if function.is_kernel else frozenset({"window"})

    def _roots(self) -> list[int]:
        traits, windows = self._traits, self._windows()
        # Flags in global memory can order accesses to shared memory.
        has_fence = "ordering" in self._function.listing.triggers
        has_flags = has_fence and "shared" in reached_tags(self._function)
        flags = {"fence", "strong"} if has_flags else set()

        def is_root(shape: Shape) -> bool:
            return has_events(traits[shape].tags | windows) or bool(traits[shape].tags & flags)

        ends = self._listing.with_effect("exit") if not self._function.is_kernel else []
        return self._listing.where(is_root) + self.calls + ends + list(self.watchers)

    def _assertions(self) -> list[int]:
        """They rule out inputs, so every run needs them."""
        flow = self._flow
        checks = {it for block in flow.doomed for it in flow.predecessors[block]} - flow.doomed
        guarded_aborts = [it for it in flow.aborts if self._listing.is_guarded(it)]
        return [flow.last(it) for it in checks if it < flow.exit] + guarded_aborts

    def _register_watchers(self) -> set[int]:
        """The instructions that use a register which asynchronous work reads or writes."""
        if self._function.once(own_tags).isdisjoint(_HOLDERS):
            return set()
        listing, definitions = self._listing, self._function.once(Definitions)
        owners = listing.where(lambda it: not self._traits[it].tags.isdisjoint(_HOLDERS))
        seen = {name for index in owners for name in held_registers(listing, index)}
        names, found = list(seen), set[int]()
        for name in names:
            readers = definitions.readers.get(name, ())
            found.update(definitions.writers.get(name, ()), readers)
            moves = [it for it in readers if is_copy(self._function, it)]
            copies = {it for at in moves for it in listing.writes(at)}
            names += copies - seen
            seen |= copies
        return found - set(owners)

    def _start_growing(self) -> None:
        listing, uses = self._listing, self._uses
        self._writers = writers = self._function.once(Definitions).writers.copy()
        self._covered: set[int] = set()
        for index in listing.where(lambda it: uses(it).stores or uses(it).parameter_places):
            needed, words = uses(listing.shapes[index]), listing.words[index]
            for name in [words[it] for it in needed.parameter_places] + needed.stores:
                writers.setdefault(name, []).append(index)

    def _grow(self, roots: list[int], names: list[str]) -> None:
        """Keep these instructions and the writers of these names, and then all that they need."""
        flow, uses = self._flow, self._uses
        words, shapes = self._listing.words, self._listing.shapes
        kept, valued, writers, covered = self.kept, self.valued, self._writers, self._covered
        fresh = []

        def keep(index: int, with_values: bool) -> None:
            needed, row = uses(shapes[index]), words[index]
            if index not in kept:
                kept.add(index)
                fresh.append(index)
                names.extend([row[it] for it in needed.steering_places])
            if with_values and index not in valued:
                valued.add(index)
                names.extend([row[it] for it in needed.source_places] + needed.loads)

        while roots or names:
            for index in roots:
                keep(index, "call" in shapes[index].match.effects)
            while names:
                name = names.pop()
                for index in writers.pop(name, ()):
                    if name not in (SHARED, LOCAL) or not self._stores_data(index):
                        keep(index, True)
            roots = flow.deciders(set(map(flow.block_of, fresh)), covered)
            fresh.clear()

    def _stores_data(self, index: int) -> bool:
        """Whether a store has values that a run could only make up."""
        tags = self._traits[self._listing.shapes[index]].tags
        if "store" not in tags:
            return not tags.isdisjoint(("copy", "move_rows", "move_tile"))
        operand, words = self._listing.operand(index, "b"), self._listing.words[index]
        return bool(operand and all(words[it.word] in self._made_up for it in operand.leaves()))

    @cached_property
    def _made_up(self) -> set[str]:
        """The registers that hold floats, matrix fragments or vectors from global memory."""
        listing, readers = self._listing, self._function.once(Definitions).readers
        formulas = self._function.module.session.once(Formulas)

        def moves(shape: Shape) -> bool:
            return formulas.plays(shape, "packs") or formulas.main(shape) == "select"

        def makes_up(shape: Shape) -> bool:
            entry, tags = self._traits[shape]
            if "load" in tags:
                return "global" in tags and "vec" in shape.match.modifiers
            if entry:
                return not tags.isdisjoint(("move_rows", "move_tile", *_HOLDERS))
            return formulas.main(shape) in ("pure", "unknown") and not moves(shape)

        names = [name for it in listing.where(makes_up) for name in listing.writes(it)]
        found, movers = set(names), set(listing.where(moves))
        for name in names:
            for index in movers.intersection(readers.get(name, ())):
                names += (fresh := set(listing.writes(index)) - found)
                found |= fresh
        return found


def _loop_tests(function: Function) -> set[int]:
    """The comparisons that decide whether a loop goes on, perhaps by setting a `bool`."""
    flow, listing, loops = function.once(ControlFlow), function.listing, function.once(Loops)
    writers = function.once(Definitions).writers.copy()
    exits = [it for it in loops.innermost if it < flow.exit and loops.way_out(it) is not None]
    pending = list(map(flow.last, exits))
    found, covered = set(pending), set[int]()
    for index in pending:
        shape, words = listing.shapes[index], listing.words[index]
        leaves = [it for it in registers_of(shape)[0] if facts_of(shape, it).type in _BOOLS]
        writes = [writers.pop(words[leaf.word], []) for leaf in leaves]
        choices = {flow.block_of(it) for each in writes if len(each) > 1 for it in each}
        fresh = {*chain(*writes), *flow.deciders(choices, covered)} - found
        pending += fresh
        found |= fresh
    return found


def slices(function: Function) -> Callable[[Extent], Slice]:
    return cache(partial(Slice, function))


def fingerprint(function: Function) -> Hashable:
    """Equal for two kernels whose slices differ only in names, as templates' often do."""
    listing, flow = function.listing, function.once(ControlFlow)
    usage_of, kept = function.module.session.once(usages), function.once(slices)("faults").kept
    numbers = {name: str(number) for number, name in enumerate(parameter_names(function))}
    order, parts = sorted(kept), list[Hashable]()
    for index in order:
        shape, words = listing.shapes[index], listing.words[index].copy()
        for place in usage_of(shape).name_places:
            words[place] = numbers.setdefault(words[place], str(len(numbers)))
        parts += shape, " ".join(words)

    def target(block: int) -> tuple[int, bool]:
        """Its place in the slice, and whether it jumps on. A table has a negative number."""
        if block > flow.exit:
            return flow.exit - block, True
        return bisect_left(order, flow.starts[block]), flow.starts[block] in flow.jumps

    for index in flow.jumps:
        here, there = bisect_left(order, index), target(flow.successors[flow.block_of(index)][0])
        if index in kept or there[0] != here:
            parts.append((here, index in kept, listing.is_guarded(index), *there))
    parts += [tuple(map(target, table)) for table in flow.successors[flow.exit + 1 :]]
    return tuple(parts)
