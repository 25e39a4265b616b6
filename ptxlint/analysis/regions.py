"""Which bytes of shared memory an event uses, in each thread."""

from collections.abc import Iterator
from typing import NamedTuple

from ptxlint.analysis.accesses import Accesses
from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.decisions import Decisions
from ptxlint.analysis.divergence import Divergence
from ptxlint.analysis.events import Event, Events
from ptxlint.analysis.footprints import ROW, Footprint
from ptxlint.analysis.formulas import PURE
from ptxlint.analysis.launch import Launch
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.nests import Nests
from ptxlint.analysis.numbers import Numbers
from ptxlint.analysis.rounds import Offsets, Round
from ptxlint.analysis.sources import Sources
from ptxlint.analysis.spreads import UNKNOWN
from ptxlint.analysis.values import Value, Values
from ptxlint.isa.match import Binding
from ptxlint.model.instructions import facts_of
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

DYNAMIC = "dynamic shared memory"  # All arrays without a size start at one address.
_DESCRIPTOR_ADDRESS = 0x3FFF
_GRAIN = 8  # The size of a block is taken to be a multiple of this.
_MOST_ROUNDS = 32  # Each has its own tables.


class Region(NamedTuple):
    event: Event
    variable: str  # Empty if it is not known.
    base: Value
    offset: int
    width: int
    loops: frozenset[int]  # Those that move it.


class Regions:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.once(Listing)
        self._values = function.once(Values)
        self._sources = function.once(Sources)
        self._regions: dict[tuple[int, str], Region] = {}
        self._rounds: dict[tuple[int, bool], Round] = {}
        self._kinds: dict[str, dict[str, list[Region]]] = {}
        self._footprints: dict[object, Footprint] = {}
        self._plausible: dict[str, set[int]] = {}

    def of(self, event: Event) -> list[Region]:
        """What an event may use of shared memory."""
        regions = []
        for binding in event.operands:
            key = (event.at, binding.name)
            if key not in self._regions:
                self._regions[key] = self._locate(event, binding)
            regions.append(self._regions[key])
        return regions

    def of_kind(self, kinds: str) -> dict[str, list[Region]]:
        """The regions of some events by their variable, in the order of the text."""
        if kinds not in self._kinds:
            found = self._kinds[kinds] = {}
            for _, event in sorted(self._function.once(Events).of(kinds).items()):
                for region in self.of(event):
                    found.setdefault(region.variable, []).append(region)
        return self._kinds[kinds]

    def loops_around(self, region: Region) -> list[int]:
        block = self._function.once(ControlFlow).block_of(region.event.at)
        return list(self._function.once(Nests).around(block))

    def loop_of(self, region: Region) -> int | None:
        """The innermost loop whose round decides where an access goes, or whether it is made."""
        deciding = region.loops | self._function.once(Decisions).skipping_loops(region.event.at)
        return next((it for it in self.loops_around(region) if it in deciding), None)

    def footprint(self, region: Region, loop: int | None, is_second: bool = False) -> Footprint:
        """In any round; or, with a loop, in its first or second."""
        function, event = self._function, region.event
        if round_ := None if loop is None else self._round(loop, is_second):
            spread, reach = round_.offsets.of(region.base), round_.at(event.at)
        else:
            spread = function.once(Offsets).of(region.base)
            reach = function.once(Divergence).at(event.at)
            if function.once(Decisions).skipping_loops(event.at):
                spread = UNKNOWN
        if "descriptors" in event.entry:
            starts = [(it & _DESCRIPTOR_ADDRESS) * ROW for it in spread.table]
            spread = spread._replace(table=starts) if spread.is_exact else UNKNOWN
        if "lanes" in event.entry:
            reach = reach._replace(threads=reach.threads & self._addressing(event))
        # Unrolled code repeats a few footprints, and each costs as much as a block has threads.
        key = (id(spread), region.offset, region.width, reach)
        return self._footprints.setdefault(
            key, Footprint(spread, region.offset, region.width, reach)
        )

    def plausible_threads(self, variable: str) -> set[int]:
        """The threads that a block can have, going by how a variable is laid out."""
        if variable not in self._plausible:
            launch = self._function.once(Launch)
            opening = () if launch.is_required else self._opening_fills(variable)
            fills = [it for it in opening if it.spread.is_exact]
            size = min([launch.size, *self._strays(variable, fills)])
            row = launch.extents[0]
            length = min([launch.shorter_row(it.spread.table) or row for it in fills], default=row)
            if _GRAIN < length < row:
                length -= length % _GRAIN  # The rest is padding.
            self._plausible[variable] = {it for it in range(size) if it % row < length}
        return self._plausible[variable]

    def is_outside(self, variable: str, offset: int) -> bool:
        measured = self._function.once(Accesses).variable(variable)
        return bool(measured and measured.size and offset >= measured.size)

    def _strays(self, variable: str, fills: list[Footprint]) -> Iterator[int]:
        """Threads that would write past the end, or where thread 0 does at another time."""
        tables = [it.offsets for it in fills]
        firsts = {table[0] for table in tables if 0 in table}
        for table in tables:
            for thread, offset in table.items():
                is_taken = thread % _GRAIN == 0 and offset in firsts and offset != table.get(0)
                if thread and (is_taken or self.is_outside(variable, offset)):
                    yield thread
                    break

    def _opening_fills(self, variable: str) -> Iterator[Footprint]:
        for region in self.of_kind("fill").get(variable, [])[:_MOST_ROUNDS]:
            loop = self.loop_of(region)
            yield self.footprint(region, loop)
            if loop is not None:
                yield self.footprint(region, loop, is_second=True)

    def _locate(self, event: Event, binding: Binding) -> Region:
        index, leaf = event.at, next(binding.operand.leaves())
        is_plain = leaf.kind == "name"
        base = self._values.base(index, leaf) if is_plain else self._values.operand(index, leaf)
        base = self._low_half(base) if "descriptors" in event.entry else base
        source = self._sources.of(base)
        names = set(map(self._shared_name, source.variables))
        if facts_of(self._listing.shapes[index], leaf).kind == "variable":
            names = {self._shared_name(self._listing.words[index][leaf.word])}
        size = self._listing.operand(index, "size") and self._size(index)
        width = binding.bytes or size or (1 if "by_warp" in event.entry else ROW)
        offset = self._listing.integer(index, leaf) if is_plain else 0
        variable = names.pop() if len(names) == 1 else ""
        return Region(event, variable, base, offset, width, source.loops)

    def _low_half(self, descriptor: Value) -> Value:
        """Of a descriptor that is packed from halves, the one that holds the address."""
        is_packed = descriptor.is_computed and descriptor.operation is PURE
        if is_packed and self._listing.plays(self._listing.shapes[descriptor.index], "packs"):
            return self._values.inputs(descriptor)[0]
        return descriptor

    def _size(self, index: int) -> int | None:
        return self._function.once(Numbers).constant(index, "size")

    def _shared_name(self, name: str) -> str:
        symbol = self._function.symbol(name, placed=False)
        if symbol is None or symbol.facts.space != "shared":
            return ""
        return name if all(symbol.facts.dimensions) else DYNAMIC

    def _addressing(self, event: Event) -> int:
        """The threads whose address is used, where each `.x` takes those of some lanes."""
        repeats = int(self._listing.shapes[event.at].match.modifiers["num"][1:])
        lanes = (1 << event.entry["lanes"] * repeats) - 1
        return sum(
            lanes << first for first in range(0, self._function.once(Launch).size, WARP_SIZE)
        )

    def _round(self, loop: int, is_second: bool) -> Round | None:
        if (loop, is_second) not in self._rounds and len(self._rounds) < _MOST_ROUNDS:
            previous = self._round(loop, False) if is_second else None
            self._rounds[loop, is_second] = Round(self._function, loop, previous)
        return self._rounds.get((loop, is_second))
