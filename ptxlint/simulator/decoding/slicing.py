"""Which instructions a run needs: those that can fault, and all that steers them."""

from itertools import chain

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import is_copy
from ptxlint.flow.loops import Loops
from ptxlint.flow.parameters import result_names
from ptxlint.flow.ssa import Definitions
from ptxlint.model.module import Function
from ptxlint.model.shapes import Session, Shape, facts_of, registers_of
from ptxlint.simulator.inputs import Extent
from ptxlint.simulator.survey import (
    TraitTable,
    callees,
    has_events,
    held_registers,
    own_tags,
    reached_tags,
)

# Memory counts as two more registers, which every store to it writes and every load reads.
_SHARED, _LOCAL = " shared", " local"
_BOOLS = ("pred", "b16")  # The registers in which compilers keep a `bool`.
_HOLDERS = ("wgmma", "tensor-load")
_MEMORIES = {
    "shared": [_SHARED],
    "local": [_LOCAL],
    "named-local": [_LOCAL],
    "generic": [_SHARED, _LOCAL],
}


class _Uses:
    """The places, among the words of an instruction, of what it needs."""

    def __init__(self, shape: Shape, table: TraitTable) -> None:
        entry, tags = table[shape]
        steering = entry.get("needs", "").split()
        is_call = "call" in shape.match.effects
        guard = shape.statement.guard
        self.steering = [guard.word] if guard else []  # What it needs in order to run.
        self.sources = [it.word for it in registers_of(shape)[0]]  # And for its results too.
        self.parameters_written: list[int] = []
        for binding in shape.match.bindings:
            leaves = [it for it in binding.operand.leaves() if it.kind in ("name", "element")]
            is_followed = binding.is_address and entry and binding.space not in ("global", "const")
            if binding.name in steering or is_followed or "branch" in shape.match.effects:
                self.steering += [it.word for it in leaves]
            # The `.param` variables of a call are followed by their names, as registers are.
            named = [it.word for it in leaves if facts_of(shape, it).space == "param"]
            (self.parameters_written if binding.role == "write" else self.sources).extend(named)
        memories = [it for tag in tags for it in _MEMORIES.get(tag, ())]
        if "param" in tags and not any(
            facts_of(shape, leaf).space == "param"
            for operand in shape.statement.operands
            for leaf in operand.leaves()
        ):
            memories = [_LOCAL]
        roles = {it.role for it in shape.match.bindings if it.is_address}
        is_tracked = "stores" in entry or "allocate_columns" in tags
        self.loads = [_SHARED, _LOCAL] if is_call else memories if roles - {"write"} else []
        self.stores = [_LOCAL] if is_call else memories if is_tracked and roles - {"read"} else []


class _UseTable(dict[Shape, _Uses]):
    def __init__(self, session: Session) -> None:
        self._traits = session.once(TraitTable)

    def __missing__(self, shape: Shape) -> _Uses:
        self[shape] = _Uses(shape, self._traits)
        return self[shape]


class Slice:
    """`kept` are the instructions to run; those in `valued` must also give their results."""

    def __init__(self, function: Function, extent: Extent) -> None:
        self._function = function
        self._listing = listing = function.listing
        self._flow = function.once(ControlFlow)
        self._traits = function.module.session.once(TraitTable)
        self._uses = function.module.session.once(_UseTable)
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
            outputs = [] if function.is_kernel else [_SHARED, _LOCAL, *result_names(function)]
            self._grow(self._roots(), outputs)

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
        flow, traits, windows = self._flow, self._traits, self._windows()
        # Flags in global memory can order accesses to shared memory.
        has_fence = "ordering" in self._function.listing.triggers
        flags = (
            ("fence", "strong") if has_fence and "shared" in reached_tags(self._function) else ()
        )

        def is_root(shape: Shape) -> bool:
            return has_events(traits[shape].tags | windows) or not traits[shape].tags.isdisjoint(
                flags
            )

        checks = {it for block in flow.doomed for it in flow.predecessors[block]} - flow.doomed
        assertions = [flow.last(it) for it in checks if it < flow.exit]
        ends = self._listing.with_effect("exit") if not self._function.is_kernel else []
        guarded_aborts = [it for it in flow.aborts if self._listing.is_guarded(it)]
        roots = self._listing.where(is_root) + self.calls + assertions + guarded_aborts + ends
        return roots + list(self.watchers)

    def _register_watchers(self) -> set[int]:
        """The instructions that use a register which asynchronous work reads or writes."""
        if self._function.once(own_tags).isdisjoint(_HOLDERS):
            return set()
        listing, definitions = self._listing, self._function.once(Definitions)
        owners = listing.where(lambda it: not self._traits[it].tags.isdisjoint(_HOLDERS))
        names = [name for index in owners for name in held_registers(listing, index)]
        found: set[int] = set()
        seen = set(names)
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
        for index in listing.where(lambda it: uses[it].stores or uses[it].parameters_written):
            needed, words = uses[listing.shapes[index]], listing.words[index]
            for name in [words[it] for it in needed.parameters_written] + needed.stores:
                writers.setdefault(name, []).append(index)

    def _grow(self, roots: list[int], names: list[str]) -> None:
        """Keep these instructions and the writers of these names, and then all that they need."""
        flow, uses = self._flow, self._uses
        words, shapes = self._listing.words, self._listing.shapes
        kept, valued, writers, covered = self.kept, self.valued, self._writers, self._covered
        fresh = []

        def keep(index: int, with_values: bool) -> None:
            needed, row = uses[shapes[index]], words[index]
            if index not in kept:
                kept.add(index)
                fresh.append(index)
                names.extend([row[it] for it in needed.steering])
            if with_values and index not in valued:
                valued.add(index)
                names.extend([row[it] for it in needed.sources] + needed.loads)

        while roots or names:
            for index in roots:
                keep(index, "call" in shapes[index].match.effects)
            while names:
                for index in writers.pop(names.pop(), ()):
                    keep(index, True)
            roots = flow.deciders(set(map(flow.block_of, fresh)), covered)
            fresh.clear()


def _loop_tests(function: Function) -> set[int]:
    """The comparisons that decide whether a loop goes on, perhaps by setting a `bool`."""
    flow, listing, loops = function.once(ControlFlow), function.listing, function.once(Loops)
    writers = function.once(Definitions).writers
    exits = [it for it in loops.innermost if it < flow.exit and loops.way_out(it) is not None]
    pending = list(map(flow.last, exits))
    found = set(pending)
    for index in pending:
        shape, words = listing.shapes[index], listing.words[index]
        leaves = [it for it in registers_of(shape)[0] if facts_of(shape, it).type in _BOOLS]
        writes = [writers.get(words[leaf.word], []) for leaf in leaves]
        choices = {flow.block_of(it) for each in writes if len(each) > 1 for it in each}
        fresh = {*chain(*writes), *flow.deciders(choices)} - found
        pending += fresh
        found |= fresh
    return found


def slice_of(function: Function, extent: Extent) -> Slice:
    slices = function.once(_slices)
    if extent not in slices:
        slices[extent] = Slice(function, extent)
    return slices[extent]


def _slices(_function: Function) -> dict[Extent, Slice]:
    return {}
