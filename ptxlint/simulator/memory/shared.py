"""Shared memory: where its variables lie, what they hold, and the checks of each access."""

from bisect import bisect_right
from typing import Any

import numpy as np

from ptxlint.flow.arithmetic import Bits, scrambled, signed
from ptxlint.flow.memory_accesses import Variable
from ptxlint.simulator.machine import Machine
from ptxlint.simulator.memory.conflicts import report_conflict
from ptxlint.simulator.memory.footprints import Footprints
from ptxlint.simulator.memory.shadow import Access, Pointer, Shadow, extended
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Fault, Stop
from ptxlint.simulator.values import DATA, GUESSED, SIZES, UNDEFINED, VARIABLES, Array, Value

BLOCK_WINDOW = 1 << 24  # In a cluster, each block's addresses start at a multiple of this.
_RESERVED = 1024  # As on the hardware, so that no variable is at address 0.
_LARGEST = 232_448  # The most that a block can have on any target.
_WIDEST_VECTOR = 32  # The most bytes that one thread loads or stores at once.
_CELLS_PER_STEP = 256  # Checking this many takes as long as one instruction does.


class Region:
    """A variable's place. All the `.extern` arrays are one region, of dynamic shared memory."""

    def __init__(self, variable: Variable | None, start: int, size: int, flag: int) -> None:
        self.variable = variable
        self.start, self.end = start, start + size
        self.flag = flag
        self.may_be_filled = False  # By a write whose place is not known.


class SharedMemory:
    """Shared memory, in cells as wide as the kernel's narrowest access and at most four bytes."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.regions: list[Region] = []
        self._addresses: dict[object, Value] = {}
        self._lay_out()
        self._starts = [it.start for it in self.regions]
        has_own_flags = len(self.regions) <= VARIABLES.count
        self._by_flag = {it.flag: it for it in self.regions if has_own_flags}
        self._shift = machine.program.narrowest.bit_length() - 1
        # A mask for the values that we make up, where a store's real value is outside the slice.
        self._data = machine.inputs.data if self._shift == 2 else 0
        cells = min(self.regions[-1].start, _LARGEST) >> self._shift
        self._footprints = machine.program.once(Footprints)
        self.shadow = Shadow(machine, cells)
        self._bits = np.zeros(cells, np.int64)
        self._grades = np.zeros(cells, np.int64)  # With DATA flipped, so that zero means data.
        self.unwritten_reads: dict[Op, Fault] = {}

    def _lay_out(self) -> None:
        machine, end, dynamic = self._machine, _RESERVED, []
        for variable in machine.program.shared_variables:
            if not variable.size:
                dynamic.append(variable)
            elif variable.symbol not in self._addresses:
                start = end + -end % max(variable.alignment, 16)
                self._add(start, variable.size, [variable])
                end = start + variable.size
        given = machine.parameters.launch.shared if dynamic else None
        start = end + -end % max([_RESERVED, *[it.alignment for it in dynamic]])
        self._add(start, _LARGEST if given is None else given, dynamic)

    def _add(self, start: int, size: int, names: list[Variable]) -> None:
        variable = names[0] if names else None
        self.regions.append(Region(variable, start, size, VARIABLES.nth(len(self.regions))))
        self._addresses.update({it.symbol: (start, self.regions[-1].flag) for it in names})

    def address_of(self, variable: Variable | None) -> Value:
        return self._addresses[variable.symbol] if variable else (0, DATA)

    def region_of(self, flags: int, address: int) -> Region:
        """The variable that an address was taken from, or else the one that it falls in."""
        found = self._by_flag.get(flags & VARIABLES.all)
        return found or self.regions[max(bisect_right(self._starts, address) - 1, 0)]

    def at(self, address: int) -> dict[str, Any]:
        """What a message says of an address."""
        region = self.region_of(0, address)
        return {"variable": region.variable, "offset": address - region.start}

    def written_with(self, start: int, size: int) -> tuple[Array, int]:
        """The cells of these bytes that were written with the first, and a cell's width."""
        times = self.shadow.when[max(start, 0) >> self._shift : max(start + size, 0) >> self._shift]
        cells = np.flatnonzero(times == times[0]) if times[:1].any() else np.zeros(1, np.intp)
        return start + (cells << self._shift), 1 << self._shift

    def access(
        self,
        pointer: Pointer,
        threads: Array,
        starts: Bits,
        width: int,
        values: list[Value] | None = None,
    ) -> Access | None:
        """Each thread uses `width` bytes from its start. Stray ones are reported and dropped."""
        machine, shift, role, flags = self._machine, self._shift, pointer.role, pointer.flags
        machine.placing |= flags & SIZES.all
        if width > _WIDEST_VECTOR and not self._admit_bulk(pointer, threads, starts, width):
            return None
        footprint, base = self._footprints.of(threads, starts, width, shift)
        if base + footprint.high >> 31:  # A negative offset, in a 32-bit register.
            starts = signed(starts, 32)
            footprint, base = self._footprints.of(threads, starts, width, shift)
        region = self.region_of(flags, base + footprint.low)
        machine.used_variables.add(region.variable)
        region.may_be_filled |= role == "write" and bool(flags & GUESSED)
        is_inside = region.start - footprint.low <= base <= region.end - footprint.high
        if not is_inside or (base | footprint.bits) % min(width & -width, 16):
            starts = np.broadcast_to(starts, len(threads))
            if not (fits := self._check(pointer, region, threads, starts, width)).any():
                return None
            footprint, base = self._footprints.of(threads[fits], starts[fits], width, shift)
        if (high := base + footprint.high) > BLOCK_WINDOW:
            raise Stop("it uses more shared memory than any GPU has")
        if high >> shift > len(self._bits):
            self._grow(min(2 * high, self.regions[-1].end) >> shift)
        access = Access(pointer, footprint, base >> shift)
        if role != "write" and not (region.may_be_filled or machine.has_guessed):
            self._note_unwritten(access)
        old = self.store(access, values) if role == "write" else None
        if conflict := self.shadow.record(access, old):
            place = self.at(conflict.cell << shift)
            report_conflict(machine, self.shadow, access, conflict, place)
        return access

    def _admit_bulk(self, pointer: Pointer, threads: Array, starts: Bits, width: int) -> bool:
        """Pay for a wide access before its cells are listed, unless no GPU has room for it."""
        if width <= _LARGEST:
            cost = (len(threads) * width >> self._shift) // _CELLS_PER_STEP
            self._machine.spend(min(cost, self._machine.budget + 1))
            return True
        starts = np.broadcast_to(starts, len(threads))
        self._check(pointer, self.region_of(pointer.flags, int(starts[0])), threads, starts, width)
        return False

    def _grow(self, cells: int) -> None:
        """Dynamic shared memory is tracked only as far as it is used."""
        self.shadow.grow(cells)
        self._bits, self._grades = extended(self._bits, cells), extended(self._grades, cells)

    def _check(
        self, pointer: Pointer, region: Region, threads: Array, starts: Array, width: int
    ) -> Array:
        machine, group, flags = self._machine, pointer.group, pointer.flags
        # Threads may choose between arrays, and the flags are those of all their choices.
        regions = [it for flag, it in self._by_flag.items() if flag & flags] or [region]
        outside = np.all([(starts < it.start) | (starts + width > it.end) for it in regions], 0)
        askew = starts % min(width & -width, 16) != 0
        fits: Array = ~(outside | askew)
        if fits.all():
            return fits
        if flags & GUESSED or group.is_tentative:
            if outside.any() and not flags & DATA:
                machine.shrink(flags, lambda size: size // 8)
            machine.has_guessed = True
        elif flags & VARIABLES.all:
            row = (outside if outside.any() else askew).argmax()
            region = self.region_of(flags, int(starts[row]))
            event, offset = group.event(pointer.op, threads[row]), int(starts[row]) - region.start
            size = region.end - region.start
            machine.report_stray(event, region.variable, offset=offset, width=width, size=size)
            region.may_be_filled = True
            machine.spend(15)  # A loop that has missed its end strays in every round.
        return fits

    def _note_unwritten(self, access: Access) -> None:
        """Record a read of unwritten cells.

        A later, unsliced run tells whether its value is used.
        """
        op = access.op
        if op in self.unwritten_reads:
            return
        times = self.shadow.when[access.cells]
        if np.count_nonzero(times) == times.size:
            return
        # Compilers load a struct's padding with the field before it, so only whole elements count.
        span = max(times.shape[1] // op.elements, 1)
        for row, column in np.argwhere(~times.reshape(len(times), -1, span).any(axis=2))[:1]:
            event = access.event(self._machine, access.threads[row])
            place = self.at(int(access.cells[row, column * span]) << self._shift)
            self.unwritten_reads[op] = Fault("unwritten", event, None, place, access.placed_by)

    def store(self, access: Access, values: list[Value] | None) -> Array | None:
        """Write the values of an access, and return what the cells held before."""
        cells = access.cells
        if not values:
            if self._machine.program.loads_shared:
                self._grades[cells] = 0
                self._bits[cells] = scrambled(cells) >> 8 & self._data
            return None
        old: Array = self._bits[cells]
        shifts = np.arange(cells.shape[1] // len(values)) * (8 << self._shift) % 64
        bits, grades = np.empty((2, len(cells), len(values), len(shifts)), np.int64)
        flags = DATA if access.is_tentative else 0
        for number, (element, grade) in enumerate(values):
            for table, it in (bits, element), (grades, (grade | flags) ^ DATA):
                table[:, number] = it[access.footprint.column] if type(it) is np.ndarray else it
        if len(shifts) > 1:
            bits >>= shifts
        access.values = bits.reshape(cells.shape) & (1 << (8 << self._shift)) - 1
        self._bits[cells] = access.values
        self._grades[cells] = grades.reshape(cells.shape)
        access.is_data = bool(np.count_nonzero(grades & DATA) < grades.size)
        return old

    def load(self, access: Access, count: int) -> list[Value]:
        """The value of each element of an access.

        If the read is watched, an element that nothing has written gets its flag.
        """
        watched, key = self._machine.inputs.watched, (access.op.function, access.op.index)
        span, values = access.cells.shape[1] // count, list[Value]()
        for element in access.cells.T.reshape(count, span, -1):
            bits, grades = self._bits[element[0]], self._grades[element[0]] ^ DATA
            for number in range(1, span):
                bits |= self._bits[element[number]] << (number * 8 << self._shift) % 64
                grades |= self._grades[element[number]] ^ DATA
            if key in watched:
                times = self.shadow.when[element]
                is_fresh = (times == 0) | (times == access.time) & (grades == DATA)
                grades |= is_fresh.all(axis=0) * UNDEFINED.nth(watched.index(key))
            union = int(np.bitwise_or.reduce(grades))
            each = access.spread(grades) if union & UNDEFINED.all else union
            values.append((access.spread(bits), each))
        return values

    def forget_values(self) -> None:
        self._grades[:] = 0
        self._machine.has_guessed = True
