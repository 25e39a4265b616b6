"""Happens-before, by vector clocks.

An *agent* is something that accesses memory in an order of its own: a thread, a warp that runs
`ldmatrix`, or the asynchronous work of one kind that a thread or a warp has started. Time is one
counter for the whole run. A clock says, for each agent, up to what time its accesses are known to
be over, so a missing wait and a missing barrier are both just a race.
"""

from collections.abc import Callable

import numpy as np

from ptxlint.simulator.values import Array, Lanes

NEVER = 2**31 - 1
MBARRIERS = 128  # The bulk copies that complete on one mbarrier are one agent.
_THREAD, _WARP = 0, 5
# Each kind of agent, and by how much a thread's number is shifted to give its agent's.
_KINDS = {
    "thread": _THREAD,
    "warp": _WARP,
    "copy": _THREAD,
    "bulk": _THREAD,
    "wgmma": _WARP,
    "tensor-load": _WARP,
    "tensor-store": _WARP,
    "tensor-core": _THREAD,
}
# These write through the generic proxy. Each has a twin, whose time is that of its last access
# that a proxy fence has followed.
_GENERIC = ("thread", "warp", "copy")
_ROWS = 64


class Clocks:
    """The threads' vector clocks. Those that have met share one row, which makes barriers cheap."""

    def __init__(self, threads: int, tags: frozenset[str]) -> None:
        self._ids = np.arange(threads)
        kinds = [it for it in _KINDS if it in tags or it in ("thread", "warp")]
        generic = [it for it in kinds if it in _GENERIC]
        has_proxy = not tags.isdisjoint(("bulk", "wgmma", "tensor-core", "copy_in"))
        twins = [f"fenced {it}" for it in generic] if has_proxy else []
        self.agents: dict[str, Array] = {}  # For each kind, each thread's agent.
        shifts: list[Array] = []
        owners: list[Array] = []
        for kind in [*generic, *twins, *kinds[len(generic) :]]:
            shift = _KINDS[kind.removeprefix("fenced ")]
            self.agents[kind] = sum(map(len, owners)) + (self._ids >> shift)
            owners.append(self._ids[: (threads - 1 >> shift) + 1])
            shifts.append(np.full(len(owners[-1]), shift))
        self.twin = int(self.agents["fenced thread"][0]) if has_proxy else 0
        self.first_mbarrier = sum(map(len, owners))
        extra = np.zeros(MBARRIERS if "copy_in" in tags else 0, np.intp)  # No thread owns these.
        self._shifts = np.concatenate([*shifts, extra])
        self._owners = np.concatenate([*owners, extra - 1])
        self._own = np.stack(list(self.agents.values()))
        self.now = 1
        # Up to when an agent's own threads know it to be done. Program order needs no wait.
        self.done = np.zeros(len(self._owners), np.int32)
        self.done[: self.agents["warp"][-1] + 1] = NEVER
        self._rows = np.zeros((_ROWS, len(self._owners)), np.int32)
        self._row_of = np.zeros(threads, np.intp)
        self._used = 1

    def tick(self) -> int:
        self.now += 1
        return self.now

    def blank(self) -> Array:
        return np.zeros_like(self.done)

    def everything(self) -> Array:
        """A clock by which all work so far is over."""
        return np.full_like(self.done, self.now)

    def unknown(self, threads: Array | int, agents: Array, times: Array | int) -> Array:
        """Which of these accesses do not happen before these threads' next step."""
        unknown: Array = self._rows[self._row_of[threads], agents] < times
        if np.count_nonzero(unknown):
            is_own = threads >> self._shifts[agents] == self._owners[agents]
            unknown &= ~(is_own & (self.done[agents] >= times))
        return unknown

    def release(self, lanes: Lanes) -> Array:
        """A clock with all that these threads know and have done."""
        rows = self._distinct_rows(lanes)
        clock: Array = self._rows[rows[0]].copy() if len(rows) == 1 else self._rows[rows].max(0)
        own = self._own if lanes.is_all else self._own[:, lanes.ids]
        clock[own] = np.maximum(clock[own], np.minimum(self.done[own], self.now))
        return clock

    def acquire(self, lanes: Lanes, clock: Array) -> None:
        self._update(lanes, lambda known: np.maximum(known, clock))

    def join(self, lanes: Lanes) -> Array:
        clock = self.release(lanes)
        if lanes.is_all:
            self._used = 0
        self._reserve(1)
        self._assign(lanes.mask, clock)
        return clock

    def join_teams(self, lanes: Lanes, leaders: Array) -> None:
        """Join each set of threads that has one of them as its leader."""
        rows = self._row_of[lanes.ids]
        for leader in set(leaders[rows != self._row_of[leaders]].tolist()):
            self.join(Lanes(lanes.spread(leaders == leader)))
        heads = lanes.ids[leaders == lanes.ids]
        self._reserve(len(heads))
        first, self._used = self._used, self._used + len(heads)
        self._rows[first : self._used] = self._rows[self._row_of[heads]]
        self._row_of[lanes.ids] = rows = first + np.searchsorted(heads, leaders)
        own = self._own[:, lanes.ids]
        known = np.minimum(self.done[own], self.now)
        self._rows[rows, own] = np.maximum(self._rows[rows, own], known)

    def fence_proxy(self, lanes: Lanes) -> None:
        """Show the async proxy each write that these threads know of."""
        twin = self.twin
        if not twin:
            return

        def fenced(clock: Array) -> Array:
            known = np.maximum(clock[:twin], clock[twin : 2 * twin])
            return np.concatenate([clock[:twin], known, clock[2 * twin :]])

        self._update(lanes, fenced)
        own = self._own[self._own[:, 0] < twin][:, lanes.ids]
        self.done[own + twin] = np.minimum(self.done[own], self.now)

    def _update(self, lanes: Lanes, change: Callable[[Array], Array]) -> None:
        self._reserve(len(self._distinct_rows(lanes)))
        for row in self._distinct_rows(lanes):
            self._assign(lanes.mask & (self._row_of == row), change(self._rows[row]))

    def _distinct_rows(self, lanes: Lanes) -> list[int]:
        rows = lanes.pick(self._row_of)
        return [int(rows[0])] if not np.count_nonzero(rows != rows[0]) else list(set(rows.tolist()))

    def _assign(self, mask: Array, clock: Array) -> None:
        self._rows[self._used] = clock
        self._row_of[mask] = self._used
        self._used += 1

    def _reserve(self, count: int) -> None:
        """Make room for this many new rows, dropping those that no thread has any more."""
        if self._used + count > len(self._rows):
            live, self._row_of = np.unique(self._row_of, return_inverse=True)
            rows = np.zeros((2 * (len(live) + count) + _ROWS, len(self.done)), np.int32)
            rows[: len(live)] = self._rows[live]
            self._rows, self._used = rows, len(live)
