"""Shared memory: where its variables lie, what they hold, and the checks of each access."""

from bisect import bisect_right
from typing import Any

import numpy as np

from ptxlint.flow.arithmetic import scrambled, signed
from ptxlint.flow.memory_accesses import Variable, measure
from ptxlint.simulator.inputs import SMALL_DATA
from ptxlint.simulator.machine import Machine
from ptxlint.simulator.memory.conflicts import report_conflict
from ptxlint.simulator.memory.shadow import Access, Shadow, extended
from ptxlint.simulator.ops import Op
from ptxlint.simulator.state import Fault, Group, Stop
from ptxlint.simulator.values import DATA, GUESSED, SIZES, VARIABLES, Array, Value

BLOCK_WINDOW = 1 << 24  # In a cluster, each block's addresses start at a multiple of this.
_RESERVED = 1024  # As on the hardware, so that no variable is at address 0.
_LARGEST = 232_448  # The most that a block can have on any target.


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
        self._by_flag = {it.flag: it for it in self.regions}
        if len(self.regions) > VARIABLES.count:
            self._by_flag = {}
        self._shift = machine.program.narrowest.bit_length() - 1
        cells = min(self.regions[-1].start, _LARGEST) >> self._shift
        self.shadow = Shadow(machine, cells)
        self._bits = np.zeros(cells, np.int64)
        self._grades = np.zeros(cells, np.int64)  # With DATA flipped, so that zero means data.
        self.unwritten_reads: dict[Op, Fault] = {}

    def _lay_out(self) -> None:
        machine, end, dynamic = self._machine, _RESERVED, []
        for function, name in machine.program.shared_names:
            variable = measure(function, name)
            if variable and variable.symbol not in self._addresses and variable.size:
                start = end + -end % max(variable.alignment, 16)
                self._add(variable, start, variable.size, [variable])
                end = start + variable.size
            elif variable and not variable.size:
                dynamic.append(variable)
        size = machine.parameters.launch.shared
        start = end + -end % max([_RESERVED, *[it.alignment for it in dynamic]])
        self._add(
            dynamic[0] if dynamic else None,
            start,
            size if dynamic and size is not None else _LARGEST,
            dynamic,
        )

    def _add(self, variable: Variable | None, start: int, size: int, names: list[Variable]) -> None:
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
        cells = (
            (times == times[0]).nonzero()[0] if len(times) and times[0] else np.zeros(1, np.intp)
        )
        return start + (cells << self._shift), 1 << self._shift

    def access(
        self,
        group: Group,
        op: Op,
        role: str,
        threads: Array,
        starts: Array,
        width: int,
        flags: int,
        agent: str | int = "thread",
        values: list[Value] | None = None,
    ) -> Access | None:
        """Each thread uses `width` bytes from its start. Stray ones are reported and dropped."""
        machine = self._machine
        machine.placing |= flags & SIZES.all
        low, high = int(starts.min()), int(starts.max()) + width
        if high >> 31:  # A negative offset, in a 32-bit register.
            starts = signed(starts, 32)
            low, high = int(starts.min()), int(starts.max()) + width
        region = self.region_of(flags, low)
        machine.used_variables.add(region.variable)
        region.may_be_filled |= role == "write" and bool(flags & GUESSED)
        alignment = min(width & -width, 16)
        if low < region.start or high > region.end or np.bitwise_or.reduce(starts) & alignment - 1:
            fits = self._check(group, op, region, threads, starts, width, flags)
            if not fits.any():
                return None
            threads, starts = threads[fits], starts[fits]
            low, high = int(starts.min()), int(starts.max()) + width
        if high > BLOCK_WINDOW:
            raise Stop("it uses more shared memory than any GPU has")
        if high >> self._shift > len(self._bits):
            self._grow(min(2 * high, region.end) >> self._shift)
        cells = (starts >> self._shift)[:, None]
        if width >> self._shift > 1:
            cells = cells + np.arange(width >> self._shift)
        access = Access(group, op, role, threads, cells, flags, agent)
        access.span = low >> self._shift, high - 1 >> self._shift
        if role != "write" and not (region.may_be_filled or machine.has_guessed):
            self._note_unwritten(group, access, flags)
        old = self._store(access, values) if role == "write" else None
        if conflict := self.shadow.record(access, old):
            report_conflict(
                machine, self.shadow, access, conflict, self.at(conflict.cell << self._shift)
            )
        return access

    def _grow(self, cells: int) -> None:
        """Dynamic shared memory is tracked only as far as it is used."""
        self.shadow.grow(cells)
        self._bits, self._grades = extended(self._bits, cells), extended(self._grades, cells)

    def _check(
        self,
        group: Group,
        op: Op,
        region: Region,
        threads: Array,
        starts: Array,
        width: int,
        flags: int,
    ) -> Array:
        machine = self._machine
        outside = (starts < region.start) | (starts + width > region.end)
        askew = starts % min(width & -width, 16) != 0
        if flags & GUESSED or group.is_tentative:
            if outside.any() and not flags & DATA:
                machine.shrink(flags, lambda size: size // 8)
            machine.has_guessed = True
        elif flags & VARIABLES.all:
            row = (outside if outside.any() else askew).argmax()
            event, offset = machine.event(group, op, threads[row]), int(starts[row]) - region.start
            size = region.end - region.start
            machine.report_stray(bool(outside.any()), event, region.variable, offset, width, size)
            region.may_be_filled = True
        fits: Array = ~(outside | askew)
        return fits

    def _note_unwritten(self, group: Group, access: Access, flags: int) -> None:
        """Record a read of unwritten cells.

        A later, unsliced run tells whether its value is used.
        """
        op = access.op
        if op in self.unwritten_reads:
            return
        times = self.shadow.when[access.cells]
        if times.all():
            return
        # Compilers load a struct's padding with the field before it, so only whole elements count.
        span = max(times.shape[1] // op.elements, 1)
        for row, column in np.argwhere(~times.reshape(len(times), -1, span).any(axis=2))[:1]:
            event = self._machine.event(group, op, access.threads[row])
            place = self.at(int(access.cells[row, column * span]) << self._shift)
            self.unwritten_reads[op] = Fault("unwritten", event, None, place, flags & SIZES.all)

    def _store(self, access: Access, values: list[Value] | None) -> Array | None:
        """Write the values of an access, and return what the cells held before."""
        cells = access.cells
        if not values:
            if self._machine.program.loads_shared:
                self._grades[cells] = 0
                self._bits[cells] = scrambled(cells) >> 8 & SMALL_DATA * (self._shift == 2)
            return None
        old, span, step = self._bits[cells], cells.shape[1] // len(values), 8 << self._shift
        bits, grades = np.zeros_like(cells), np.zeros_like(cells)
        for number, (element, grade) in enumerate(values):
            columns = slice(number * span, (number + 1) * span)
            picked = element[access.threads, None] if type(element) is np.ndarray else element
            bits[:, columns] = picked >> np.arange(span) * step % 64 & (1 << step) - 1
            grades[:, columns] = grade[access.threads, None] if type(grade) is np.ndarray else grade
        grades |= DATA * access.is_tentative
        self._bits[cells], self._grades[cells] = bits, grades ^ DATA
        access.values, access.is_data = bits, bool((grades & DATA).any())
        return old

    def load(self, access: Access, count: int, unwritten: int) -> list[tuple[Array, Array]]:
        """The bits and grades of each element, for the threads of an access.

        `unwritten` is the flag of an element that nothing has written.
        """
        cells, span = access.cells, access.cells.shape[1] // count
        shape, shifts = (len(cells), count, span), np.arange(span) * (8 << self._shift) % 64
        bits = np.bitwise_or.reduce(self._bits[cells].reshape(shape) << shifts, axis=2)
        grades = np.bitwise_or.reduce(self._grades[cells].reshape(shape) ^ DATA, axis=2)
        if unwritten:
            times = self.shadow.when[cells].reshape(shape)
            grades |= ((times == 0) | (times == access.time) & (grades[..., None] == DATA)).all(
                axis=2
            ) * unwritten
        return [(bits[:, it], grades[:, it]) for it in range(count)]

    def overwrite(self, access: Access, bits: Array, grades: Array) -> None:
        """What an atomic leaves behind."""
        step = 8 << self._shift
        shifts = np.arange(access.cells.shape[1]) * step % 64
        self._bits[access.cells] = bits[:, None] >> shifts & (1 << step) - 1
        self._grades[access.cells] = grades[:, None] & ~DATA

    def forget_values(self) -> None:
        self._grades[:] = 0
        self._machine.has_guessed = True
