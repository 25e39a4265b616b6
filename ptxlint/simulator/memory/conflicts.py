"""Names the fault behind two accesses that nothing orders, and mends it so that it is told once."""

from bisect import bisect_right
from collections import defaultdict
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from ptxlint.simulator.machine import Machine
from ptxlint.simulator.memory.shadow import Access, Conflict, Shadow
from ptxlint.simulator.program import Op
from ptxlint.simulator.values import Array, Lanes
from ptxlint.syntax.constants import WARP_SIZE

_RING = 64  # More groups than this are never left pending by a wait.


class Groups:
    """The commits and waits of one kind of asynchronous work, for each thread."""

    def __init__(self, threads: int) -> None:
        self._times = np.zeros((_RING, threads), np.int32)
        self.counts = np.zeros(threads, np.intp)
        self.is_handed_over = False  # An mbarrier tracks some of the work.
        self.starts: list[tuple[int, Op, Lanes]] = []
        self.commits: list[tuple[int, Op, Lanes]] = []
        self.waits: list[tuple[int, Op, Lanes]] = []

    def commit(self, op: Op, lanes: Lanes, time: int) -> None:
        self._times[self.counts[lanes.ids] % _RING, lanes.ids] = time
        self.counts[lanes.ids] += 1
        self.commits.append((time, op, lanes))

    def closed_by(self, lanes: Lanes, pending: int) -> Array:
        """For each thread, the time of the latest commit that such a wait completes."""
        latest = self.counts[lanes.ids] - 1 - min(pending, _RING - 1)
        times: Array = self._times[latest % _RING, lanes.ids] * (latest >= 0)
        return times


class Pipelines(defaultdict[str, Groups]):
    def __init__(self, machine: Machine) -> None:
        super().__init__(partial(Groups, machine.threads))
        self.ignored_wait: Op | None = None  # The last `try_wait` whose result nothing reads.


def shortfall_of_wait(machine: Machine, agent: str, time: int, thread: int) -> dict[str, Any]:
    """Why a thread's last wait has not completed the work that it started at this time."""
    groups = machine.once(Pipelines)[agent]
    waits = _since(time, groups.waits, thread)
    if not waits or "tensor" in agent:
        return {}
    end, wait = waits[-1]
    commits = sum(at < end for at, _ in _since(time, groups.commits, thread))
    return {"wait": wait, "most_pending": commits - 1}


def _since(time: int, steps: list[tuple[int, Op, Lanes]], thread: int) -> list[tuple[int, Op]]:
    later = steps[bisect_right(steps, time, key=itemgetter(0)) :]
    return [(at, op) for at, op, lanes in later if lanes.mask[thread]]


def report_conflict(
    machine: Machine, shadow: Shadow, access: Access, conflict: Conflict, place: dict[str, Any]
) -> None:
    clocks, earlier = machine.clocks, conflict.earlier
    event = access.event(machine, conflict.thread)
    other = earlier.event(machine, conflict.earlier_thread)
    agent = earlier.agent if isinstance(earlier.agent, str) else "mbarrier"
    facts = {**place, "role": access.role, "other_role": earlier.role, "agent": agent}
    facts["depends_on_data"] = access.is_tentative or earlier.is_tentative
    is_pending = agent == "mbarrier"
    is_pending = is_pending or clocks.done[clocks.agents[agent][other.thread]] < earlier.time
    if conflict.lacks_fence:
        kind = "unfenced"
    elif is_pending:
        kind = f"pending-{agent}"
        facts |= shortfall_of_wait(machine, agent, earlier.time, other.thread)
    elif "initialize" in earlier.op.tags:
        kind = "early-mbarrier"
    else:
        kind = "race" if agent in ("thread", "warp") else "race-after-wait"
    if ignored := machine.once(Pipelines).ignored_wait:
        facts["ignored_wait"] = ignored
    if machine.conflicting.isdisjoint(ops := (access.op, earlier.op)):
        machine.conflicting.update(ops)
        roles = access.role, earlier.role
        # If wrong sizes had made two arrays overlap, the stores of both would have met in the cell.
        is_meant = "read" in roles and shadow.has_one_source(conflict.cell)
        placed_by = 0 if is_meant else access.placed_by | earlier.placed_by
        machine.report(kind, event, other, placed_by, may_overlap=not is_meant, **facts)
        is_in_warp = event.thread // WARP_SIZE == other.thread // WARP_SIZE
        if kind == "race" and is_in_warp and "read" in roles and not placed_by:
            shadow.lockstep_race = shadow.lockstep_race or access.op
    # Go on as if the missing barrier, wait or fence stood here.
    everyone = Lanes(machine.live.mask | True)
    clocks.acquire(machine.live, clocks.everything() if is_pending else clocks.release(everyone))
    if conflict.lacks_fence:
        clocks.fence_proxy(machine.live)
