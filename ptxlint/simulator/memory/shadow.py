"""Shadow memory: each cell's last write and its reads since, which is where races show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ptxlint.simulator.machine import Machine
from ptxlint.simulator.ops import Op
from ptxlint.simulator.state import Event, Group
from ptxlint.simulator.values import DATA, SIZES, Array
from ptxlint.syntax.constants import WARP_SIZE

_INDEPENDENT_THREADS = 70  # Before this target, a warp runs in step.


class Access:
    """What one instruction reads or writes. `cells` has a row for each of `threads`."""

    def __init__(
        self,
        group: Group,
        op: Op,
        role: str,
        threads: Array,
        cells: Array,
        flags: int,
        agent: str | int,
    ) -> None:
        machine = group.machine
        self.op = op
        self.role = role  # read, write or update
        self.threads = threads
        self.cells = cells
        self.agent = agent  # A kind of agent, or an mbarrier's own.
        self.time = machine.clocks.tick()
        self.visit = len(machine.visits[op])
        self.stack = group.stack
        self.is_tentative = group.is_tentative or bool(flags & DATA)
        self.placed_by = flags & SIZES.all
        self.span = 0, 0  # Its lowest and highest cell.
        self.values: Array | None = None  # What it writes to each cell, if the run knows.
        self.is_data = True  # Whether those are data.
        self.is_shared_out = False  # Several of its threads write one cell.

    def agents(self, machine: Machine) -> Array:
        if isinstance(self.agent, int):
            return np.full(len(self.threads), self.agent)
        return machine.clocks.agents[self.agent][self.threads]

    def event(self, machine: Machine, thread: int) -> Event:
        calls = tuple([frame.call for frame in self.stack])
        return machine.past_event(self.op, thread, self.visit, calls)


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
        # Where lanes of a warp first raced. To take them to run in step is one mistake, however
        # often it shows, so from then on they do so everywhere else.
        self.lockstep_race: Op | None = None
        self.when = np.zeros(cells, np.int32)  # The time of the last write; 0 for none.
        self._agent = np.zeros(cells, np.int32)
        self._thread = np.zeros(cells, np.int32)
        self._site = np.zeros(cells, np.int32)  # The one instruction that has written it; or -1.
        self._writes: dict[int, Access] = {}
        self._reads: dict[object, Access] = {}
        self._is_settled = True  # Every thread is ordered after every write.
        self._has_asynchronous_writes = False
        self.wants_values = False  # Two writes collided, and it is not known what they wrote.

    def grow(self, cells: int) -> None:
        columns = self.when, self._agent, self._thread, self._site
        self.when, self._agent, self._thread, self._site = (extended(it, cells) for it in columns)

    def settle(self) -> None:
        """After a barrier of the whole block, forget all but asynchronous accesses."""
        self._is_settled = not self._has_asynchronous_writes
        first, machine = self._machine.live.first, self._machine
        self._reads = {
            key: it
            for key, it in self._reads.items()
            if it.agent not in ("thread", "warp")
            and machine.clocks.unknown(np.array([first]), it.agents(machine), it.time).any()
        }

    def record(
        self, access: Access, old_values: Array | None = None, has_proxies: bool = True
    ) -> Conflict | None:
        """Returns the first conflict of an access with an earlier one."""
        machine, cells = self._machine, access.cells
        machine.spend(8 + cells.size // 300)
        conflict = None if self._is_settled else self._after_writes(access, old_values)
        is_proxied = has_proxies and access.agent not in ("thread", "warp", "copy")
        if access.role == "read" and is_proxied and machine.clocks.twin and not conflict:
            conflict = self._unfenced(access)
        if access.role != "read":
            self._write(access)
            conflict = conflict or self._within(access) or self._after_reads(access)
        if access.role != "write":
            # A later read of the same cells by the same threads stands for this one too.
            self._reads[access.op, access.span, cells[:, 0].tobytes(), len(access.threads)] = access
        return conflict

    def has_one_source(self, cell: int) -> bool:
        """Whether one thread of one instruction is all that writes a cell."""
        return self._site[cell] > 0 and not self._writes[int(self.when[cell])].is_shared_out

    def _write(self, access: Access) -> None:
        self.when[access.cells] = access.time
        self._agent[access.cells] = access.agents(self._machine)[:, None]
        self._thread[access.cells] = access.threads[:, None]
        self._writes[access.time] = access
        if access.role == "write" and self._machine.parameters.has_sizes:
            site, sites = access.op.index + 1, self._site[access.cells]
            self._site[access.cells] = np.where((sites == 0) | (sites == site), site, -1)
        self._is_settled = False
        self._has_asynchronous_writes |= access.agent not in ("thread", "warp")

    def _after_writes(self, access: Access, old_values: Array | None) -> Conflict | None:
        cells, threads = access.cells, access.threads[:, None]
        times = self.when[cells]
        unordered = self._machine.clocks.unknown(threads, self._agent[cells], times)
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
        for time in sorted(set(times[chosen].tolist())) if chosen.any() else ():
            self._machine.spend(5)
            yield self._writes[time], chosen & (times == time)

    def _knows_a_writer(self, write: Access, cell: int, thread: int) -> bool:
        """Whether a thread is ordered after any of those that wrote the same value to a cell."""
        self._machine.spend(4)
        agents = write.agents(self._machine)[(write.cells == cell).any(axis=1)]
        return not self._machine.clocks.unknown(np.array([thread]), agents, write.time).all()

    def _differing(
        self, earlier: Access, access: Access, suspects: Array, old: Array | None
    ) -> Array:
        """Which of the suspect writes store different values, since equal ones do not race.

        Unknown data count as equal only if one instruction stored both.
        """
        if access.values is None or earlier.values is None or old is None:
            may_tell = all(
                it.values is not None or "stores" in it.op.entry for it in (earlier, access)
            )
            self.wants_values |= may_tell
            return suspects & (not may_tell)
        if (access.is_data or earlier.is_data) and access.op is not earlier.op:
            return suspects
        differing: Array = suspects & (access.values != old)
        return differing

    def _within(self, access: Access) -> Conflict | None:
        """Two threads of one instruction that write different values to one cell."""
        cells, threads = access.cells, access.threads[:, None]
        lost = self._thread[cells] != threads
        if access.role == "update" or not lost.any():
            return None
        access.is_shared_out = True
        lost &= self._may_race(access, self._thread[cells], access, threads)
        if lost.any():
            kept = None
            if access.values is not None:
                kept = np.zeros(access.span[1] + 1, np.int64)
                kept[cells] = access.values
                kept = kept[cells]
            lost = self._differing(access, access, lost, kept)
        for row, column in zip(*lost.nonzero(), strict=True):
            cell = int(cells[row, column])
            return Conflict(cell, access, int(access.threads[row]), int(self._thread[cell]))
        return None

    def _after_reads(self, access: Access) -> Conflict | None:
        machine, (low, high) = self._machine, access.span
        machine.spend(len(self._reads) // 20)
        for read in self._reads.values():
            if read.span[0] > high or read.span[1] < low or _are_both_strong(read, access):
                continue
            machine.spend(2)
            rows, columns = (self.when[read.cells] == access.time).nonzero()
            if len(rows):
                cells, readers = read.cells[rows, columns], read.threads[rows]
                writers = self._thread[cells]
                racing = machine.clocks.unknown(writers, read.agents(machine)[rows], read.time)
                if (
                    racing.any()
                    and (racing := racing & self._may_race(read, readers, access, writers)).any()
                ):
                    at = racing.argmax()
                    return Conflict(int(cells[at]), read, int(readers[at]), int(writers[at]))
        return None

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
                cell = int(cells[row, column])
                return Conflict(
                    cell, earlier, int(self._thread[cell]), int(access.threads[row]), True
                )
        return None

    def _may_race(self, earlier: Access, its: Array, later: Access, threads: Array) -> Array | bool:
        """Where two accesses that nothing orders are a fault."""
        if (earlier.is_tentative and later.is_tentative) or _are_both_strong(earlier, later):
            return False
        in_order = ("thread", "warp")
        if earlier.agent == later.agent and earlier.agent not in in_order:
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
        if earlier.agent in in_order and is_joint:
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
