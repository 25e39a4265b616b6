"""Shadow memory: each cell's last write and its reads since, which is where races show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ptxlint.flow.arithmetic import Bits
from ptxlint.simulator.machine import Group, Machine
from ptxlint.simulator.memory.footprints import Footprint, Overlap
from ptxlint.simulator.program import Op
from ptxlint.simulator.record import Event
from ptxlint.simulator.values import DATA, SIZES, Array
from ptxlint.syntax.constants import WARP_SIZE

_INDEPENDENT_THREADS = 70  # Before this target, a warp runs in step.
_IN_ORDER = ("thread", "warp")  # The agents whose work is done when their instruction is.


class Pointer(NamedTuple):
    """An address operand, with who uses it and how."""

    group: Group
    op: Op
    role: str  # read, write or update
    flags: int  # Those of its address.
    agent: str | int = "thread"  # A kind of agent, or an mbarrier's own.
    space: str = "shared"
    address: Bits = 0


class Access:
    """What one instruction reads or writes. `cells` has a row for each of `threads`."""

    values: Array | None = None  # What it writes to each cell, if the run knows.
    is_data = True  # Whether those are data.
    is_shared_out = False  # Several of its threads write one cell.

    def __init__(self, pointer: Pointer, footprint: Footprint, base: int) -> None:
        group, self.op, self.role, flags, self.agent, _, _ = pointer
        self.footprint, self.base = footprint, base
        self.threads, self.cells = footprint.threads, footprint.cells + base
        self.low, self.high = base + footprint.first, base + footprint.last  # Among its cells.
        self.time = group.machine.clocks.tick()
        self.visit = len(group.machine.visits[self.op])
        self.calls, self._block_size = group.calls, group.machine.threads
        self.is_tentative = group.is_tentative or bool(flags & DATA)
        self.placed_by = flags & SIZES.all

    def spread(self, elements: Array) -> Array:
        """An element for each thread of the block, from one for each of its own."""
        if len(elements) == self._block_size:
            return elements
        whole = np.zeros(self._block_size, np.int64)
        whole[self.threads] = elements
        return whole

    def agents(self, machine: Machine, threads: Array) -> Array:
        if isinstance(self.agent, int):
            return np.full_like(threads, self.agent)
        return threads if self.agent == "thread" else machine.clocks.agents[self.agent][threads]

    def event(self, machine: Machine, thread: int) -> Event:
        return machine.past_event(self.op, thread, self.visit, self.calls)


class Conflict(NamedTuple):
    cell: int
    earlier: Access
    earlier_thread: int
    thread: int
    lacks_fence: bool = False  # They are ordered, but not across the two proxies.


class Shadow:
    def __init__(self, machine: Machine, cells: int) -> None:
        self._machine = machine
        target = machine.program.function.module.platform.target
        self._is_in_step = target is not None and target.number < _INDEPENDENT_THREADS
        # Where lanes of a warp first raced. Code that assumes lockstep warps races in many places
        # for that one reason, so after the first, lanes count as being in lockstep.
        self.lockstep_race: Op | None = None
        self.when = np.zeros(cells, np.int32)  # The time of the last write; 0 for none.
        self._agent = np.zeros(cells, np.intp)
        self._thread = np.zeros(cells, np.intp)
        self._writes: dict[int, Access] = {}
        self._reads: dict[object, Access] = {}
        self._unsettled: list[Access] = []  # The writes that some thread may not be ordered after.
        self._low, self._high = cells, 0  # They lie between these cells.
        self.wants_values = False  # Two writes collided, and it is not known what they wrote.

    def grow(self, cells: int) -> None:
        columns = self.when, self._agent, self._thread
        self.when, self._agent, self._thread = (extended(it, cells) for it in columns)

    def settle(self) -> None:
        """After a barrier of the whole block, forget all but unfinished asynchronous accesses."""
        self._reads = {key: it for key, it in self._reads.items() if self._is_unfinished(it)}
        self._unsettled = list(filter(self._is_unfinished, self._unsettled))
        self._low = min([it.low for it in self._unsettled], default=len(self.when))
        self._high = max([it.high for it in self._unsettled], default=0)

    def _is_unfinished(self, access: Access) -> bool:
        if access.agent in _IN_ORDER:
            return False
        machine = self._machine
        machine.spend(1)
        agents = access.agents(machine, access.threads)
        return bool(machine.clocks.unknown(machine.live.first, agents, access.time).any())

    def record(
        self, access: Access, old_values: Array | None = None, has_proxies: bool = True
    ) -> Conflict | None:
        """Returns the first conflict of an access with an earlier one."""
        machine, conflict = self._machine, None
        machine.spend(8 + access.cells.size // 300)
        if self._unsettled and access.low <= self._high and access.high >= self._low:
            conflict = self._after_writes(access, old_values)
        is_proxied = has_proxies and access.agent not in ("thread", "warp", "copy")
        if access.role == "read" and is_proxied and machine.clocks.twin and not conflict:
            conflict = self._unfenced(access)
        if access.role != "read":
            self._write(access)
            conflict = conflict or self._within(access) or self._after_reads(access)
        if access.role != "write":
            # A later read of the same kind, cells and threads stands for this one too.
            kind = access.op.tags, access.agent, access.is_tentative
            self._reads[kind, access.footprint, access.base] = access
        return conflict

    def has_one_source(self, cell: int) -> bool:
        """Whether one thread of one instruction is all that writes a cell."""
        self._machine.spend(len(self._writes) // 100)
        near = (it for it in self._writes.values() if it.low <= cell <= it.high)
        sites = (it.op for it in near if it.role == "write" and cell in it.cells)
        is_one = (first := next(sites, None)) is not None and all(it is first for it in sites)
        return is_one and not self._writes[int(self.when[cell])].is_shared_out

    def _write(self, access: Access) -> None:
        cells, threads = access.cells, access.footprint.column
        self.when[cells] = access.time
        self._agent[cells] = access.agents(self._machine, threads)
        self._thread[cells] = threads
        self._writes[access.time] = access
        self._unsettled.append(access)
        self._low, self._high = min(self._low, access.low), max(self._high, access.high)

    def _after_writes(self, access: Access, old_values: Array | None) -> Conflict | None:
        cells, threads = access.cells, access.footprint.column
        times = self.when[cells]
        if not np.count_nonzero(is_recent := times >= self._unsettled[0].time):
            return None
        agents = self._agent[cells]
        if not np.count_nonzero(is_recent & (agents != threads)):
            return None
        unordered = self._machine.clocks.unknown(threads, agents, times)
        for earlier, suspects in self._by_write(unordered, times):
            suspects = suspects & self._may_race(earlier, self._thread[cells], access, threads)
            if access.role == "write" == earlier.role and suspects.any():
                suspects = self._differing(earlier, access, suspects, old_values)
            for row, column in zip(*suspects.nonzero(), strict=True):
                cell, thread = int(cells[row, column]), int(access.threads[row])
                if not (earlier.is_shared_out and self._knows_a_writer(earlier, cell, thread)):
                    return Conflict(cell, earlier, int(self._thread[cell]), thread)
        return None

    def _by_write(self, chosen: Array, times: Array) -> Iterator[tuple[Access, Array]]:
        for time in sorted(set(times[chosen].tolist())) if np.count_nonzero(chosen) else ():
            self._machine.spend(5)
            yield self._writes[time], chosen & (times == time)

    def _knows_a_writer(self, write: Access, cell: int, thread: int) -> bool:
        """Whether a thread is ordered after any of those that wrote the same value to a cell."""
        self._machine.spend(4)
        agents = write.agents(self._machine, write.threads[(write.cells == cell).any(axis=1)])
        return not self._machine.clocks.unknown(thread, agents, write.time).all()

    def _differing(
        self, earlier: Access, access: Access, suspects: Array, old: Array | None
    ) -> Array:
        """Which of the suspect writes store different values, since equal ones do not race.

        Unknown data count as equal only if one instruction stored both.
        """
        if access.values is None or earlier.values is None or old is None:
            untold = [it for it in (earlier, access) if it.values is None]
            may_tell = all("stores" in it.op.entry for it in untold)
            self.wants_values |= may_tell
            return suspects & (not may_tell)
        if (access.is_data or earlier.is_data) and access.op is not earlier.op:
            return suspects
        differing: Array = suspects & (access.values != old)
        return differing

    def _within(self, access: Access) -> Conflict | None:
        """Two threads of one instruction that write different values to one cell."""
        cells, threads = access.cells, access.footprint.column
        lost = self._thread[cells] != threads
        if access.role == "update" or not np.count_nonzero(lost):
            return None
        access.is_shared_out = True
        lost &= self._may_race(access, self._thread[cells], access, threads)
        if lost.any():
            kept = None
            if access.values is not None:
                kept = np.zeros(access.high + 1, np.int64)
                kept[cells] = access.values
                kept = kept[cells]
            lost = self._differing(access, access, lost, kept)
        for row, column in zip(*lost.nonzero(), strict=True):
            cell = int(cells[row, column])
            return Conflict(cell, access, int(access.threads[row]), int(self._thread[cell]))
        return None

    def _after_reads(self, access: Access) -> Conflict | None:
        machine, low, high = self._machine, access.low, access.high
        machine.spend(len(self._reads) // 20)
        overlaps, is_strong = access.footprint.overlaps, "strong" in access.op.tags
        for read in [it for it in self._reads.values() if it.low <= high and it.high >= low]:
            if is_strong and _are_both_strong(read, access):
                continue
            if (key := (read.footprint, read.base - access.base)) not in overlaps:
                overlaps[key] = self._overlap(read, access)
            overlap = overlaps[key]
            if not overlap or (overlap.is_own and read.agent in _IN_ORDER):
                continue
            machine.spend(2)
            cells, readers, writers, _ = overlap
            racing = machine.clocks.unknown(writers, read.agents(machine, readers), read.time)
            if np.count_nonzero(racing):
                for at in np.flatnonzero(racing & self._may_race(read, readers, access, writers)):
                    cell = int(cells[at]) + access.base
                    return Conflict(cell, read, int(readers[at]), int(writers[at]))
        return None

    def _overlap(self, read: Access, write: Access) -> Overlap | None:
        self._machine.spend(2)
        if not np.count_nonzero(is_hit := self.when[read.cells] == write.time):
            return None
        cells, readers = read.cells[is_hit], read.threads[is_hit.nonzero()[0]]
        writers = self._thread[cells]
        is_own = not np.count_nonzero(readers != writers)
        return Overlap(cells - write.base, readers, writers, is_own)

    def _unfenced(self, access: Access) -> Conflict | None:
        clocks, cells = self._machine.clocks, access.cells
        agents, times = self._agent[cells], self.when[cells]
        is_generic = (agents < clocks.twin) & (times > 0)
        if not is_generic.any():
            return None
        twins = np.where(is_generic, agents + clocks.twin, 0)
        unfenced = is_generic & clocks.unknown(access.threads[:, None], twins, times)
        for earlier, suspects in self._by_write(unfenced, times):
            # CUTLASS and Triton both feed tensor cores from `cp.async` with no fence.
            if not earlier.is_tentative and (earlier.agent != "copy" or access.agent == "bulk"):
                row, column = np.argwhere(suspects)[0]
                cell, thread = int(cells[row, column]), int(access.threads[row])
                return Conflict(cell, earlier, int(self._thread[cell]), thread, lacks_fence=True)
        return None

    def _may_race(self, earlier: Access, its: Array, later: Access, threads: Array) -> Array | bool:
        """Where two accesses that nothing orders are a fault."""
        if (earlier.is_tentative and later.is_tentative) or _are_both_strong(earlier, later):
            return False
        if earlier.agent == later.agent and earlier.agent not in _IN_ORDER:
            # The work of one agent is taken to keep its order.
            if isinstance(earlier.agent, int):
                return False
            agents = self._machine.clocks.agents[earlier.agent]
            differ: Array = agents[its] != agents[threads]
            return differ
        # A warp is together when it runs one of its joint instructions.
        is_joint = "converges" in later.op.tags or self._is_in_step
        if self.lockstep_race and self.lockstep_race is not later.op:
            is_joint |= "read" in (earlier.role, later.role)
        if earlier.agent in _IN_ORDER and is_joint:
            apart: Array = its // WARP_SIZE != threads // WARP_SIZE
            return apart
        return True


def extended(column: Array, size: int) -> Array:
    return np.concatenate([column, np.zeros(size - len(column), column.dtype)])


def _are_both_strong(one: Access, other: Access) -> bool:
    """Atomics do not race with each other, and a volatile or ordered access is meant to race."""
    if any(it.op.tags & {"load", "store"} and "strong" in it.op.tags for it in (one, other)):
        return True
    return "atomic" in one.op.tags and "atomic" in other.op.tags
