"""The reads of a register, or of other state, that some path reaches before any write."""

from typing import NamedTuple

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import cancels_itself, plays
from ptxlint.flow.ssa import Definition, Definitions, History, Merge
from ptxlint.model.module import Function

CARRY = "the carry"


class State(NamedTuple):
    """A register, the carry flag or a result, and the instructions that use it."""

    name: str
    writers: list[int]
    readers: list[int]
    is_operand: bool = False  # Its readers name it, as they do a register.


class Exposure(NamedTuple):
    """The reads that may come before any write, going by the control flow alone."""

    state: State
    always: list[int]  # No write reaches these.
    sometimes: list[int]


class Unwritten:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.listing
        self._flow = function.once(ControlFlow)
        self._definitions = function.once(Definitions)

    def exposure(self, state: State) -> Exposure | None:
        flow, readers = self._flow, state.readers
        if state.writers and not self._listing.is_guarded(first := state.writers[0]):
            readers = [it for it in readers if it == first or not flow.dominates(first, it)]
        readers = [it for it in readers if flow.block_of(it) in flow.reachable]
        if not readers:
            return None
        history = self._definitions.history_of(state.writers)
        seen = {reader: history.before(reader) for reader in readers}
        lacking = self._lacking(history, set(seen.values()))
        always = [reader for reader in seen if seen[reader] is None]
        sometimes = [reader for reader in seen if seen[reader] in lacking]
        return Exposure(state, always, sometimes) if always or sometimes else None

    def _lacking(self, history: History, seen: set[Definition]) -> set[Definition]:
        """The phi nodes and guarded writes that feed these definitions and may hold no value."""
        passes_to: dict[Definition, list[Definition]] = {}
        pending = list(seen)
        while pending:
            definition = pending.pop()
            for source in self._sources(history, definition):
                passes_to.setdefault(source, []).append(definition)
                if source not in seen:
                    seen.add(source)
                    pending.append(source)
        lacking: set[Definition] = set()
        pending = passes_to.pop(None, [])
        while pending:
            lacking.add(definition := pending.pop())
            pending += passes_to.pop(definition, [])
        return lacking

    def _sources(self, history: History, definition: Definition) -> list[Definition]:
        if isinstance(definition, Merge):
            return history.incoming(definition)
        if definition is not None and self._listing.is_guarded(definition):
            return [history.before(definition)]
        return []


def result_state(function: Function, result: str, returns: list[int]) -> State:
    """A function's result as a `State`. Taking its address counts as writing it."""
    listing = function.listing
    naming = [index for index, words in enumerate(listing.words) if result in words]
    writers = [
        it for it in naming if result in listing.writes(it) or result not in listing.reads(it)
    ]
    return State(f"the result {result}", writers, returns)


def exposed_registers(function: Function) -> list[Exposure]:
    definitions = function.once(Definitions)
    unwritten = function.once(Unwritten)
    exposures = []
    for name, readers in definitions.readers.items():
        state = State(name, definitions.writers.get(name, []), readers, is_operand=True)
        if not definitions.is_input(name) and unwritten.exposure(state):
            readers = [it for it in readers if not _ignores(function, it, name)]
            if exposure := unwritten.exposure(state._replace(readers=readers)):
                exposures.append(exposure)
    return exposures


def _ignores(function: Function, index: int, register: str) -> bool:
    """Whether an instruction's result may well not depend on a register that it reads."""
    listing = function.listing
    shape, reads = listing.shapes[index], listing.reads(index)
    if "async" in shape.match.effects and register in listing.writes(index):
        return True  # An accumulator, which an operand can tell the instruction to discard.
    is_updated = reads[1:2] == listing.writes(index) == [register]
    if is_updated and plays(function, index, "inserts_field"):
        return True  # The register is filled field by field.
    if len(reads) > 1 and plays(function, index, "packs"):
        readers = function.once(Definitions).readers
        users = [
            listing.shapes[it] for name in listing.writes(index) for it in readers.get(name, ())
        ]
        # The whole is only taken apart again.
        return all(it.match.holds("d=sinks") or it.match.opcode == "cvt" for it in users)
    return cancels_itself(function, index)
