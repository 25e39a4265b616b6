"""The reads of a register, or of other state, that some path reaches before any write."""

from typing import NamedTuple

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import cancels_itself, plays
from ptxlint.flow.graphs import walk
from ptxlint.flow.parameters import parameter_names
from ptxlint.flow.ssa import Definition, Definitions, History, escaping
from ptxlint.model.module import Function

CARRY = "the carry"


class State(NamedTuple):
    """A register, the carry flag or a result, and the instructions that use it."""

    name: str
    writers: list[int]
    readers: list[int]


class Exposure(NamedTuple):
    """The reads that may come before any write, going by the control flow alone."""

    state: State
    always: list[int]  # No write reaches these.
    sometimes: list[int]


def exposure(function: Function, state: State) -> Exposure | None:
    flow, (_, writers, readers) = function.once(ControlFlow), state
    readers = escaping(function, writers[0], readers) if writers else readers
    readers = [it for it in readers if flow.dominators.reaches(flow.block_of(it))]
    if not readers:
        return None
    history = History(function, writers)
    seen = {reader: history.before(reader) for reader in readers}
    passes_to: dict[Definition, list[Definition]] = {}
    for definition in walk(seen.values(), history.sources):
        for source in history.sources(definition):
            passes_to.setdefault(source, []).append(definition)
    lacking = set(walk(passes_to.get(None, ()), lambda it: passes_to.get(it, ())))
    always = [reader for reader in seen if seen[reader] is None]
    sometimes = [reader for reader in seen if seen[reader] in lacking]
    return Exposure(state, always, sometimes) if always or sometimes else None


def result_state(function: Function, result: str, returns: list[int]) -> State:
    """A function's result as a `State`. Taking its address counts as writing it."""
    listing = function.listing
    naming = [index for index, words in enumerate(listing.words) if result in words]
    writers = [
        it for it in naming if result in listing.writes(it) or result not in listing.reads(it)
    ]
    return State(f"the result {result}", writers, returns)


def exposed_registers(function: Function) -> list[Exposure]:
    definitions, inputs = function.once(Definitions), set(parameter_names(function))
    exposures = []
    for name, readers in definitions.readers.items():
        state = State(name, definitions.writers.get(name, []), readers)
        if name not in inputs and exposure(function, state):
            readers = [it for it in readers if not _ignores(function, it, name)]
            exposures.append(exposure(function, state._replace(readers=readers)))
    return [it for it in exposures if it]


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
