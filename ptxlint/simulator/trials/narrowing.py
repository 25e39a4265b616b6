"""The blocks that the faults of wrong blocks point to."""

from collections.abc import Iterable, Iterator
from operator import ge

from ptxlint.model.launches import MOST_THREADS, Dimensions
from ptxlint.simulator.trials.blocks import least_threads
from ptxlint.simulator.trials.indexing import indexing
from ptxlint.simulator.trials.trial import Trial
from ptxlint.syntax.constants import WARP_SIZE


def with_cuts(blocks: Iterable[Dimensions], misfits: list[Trial]) -> Iterator[Dimensions]:
    """The blocks in turn. One that overruns is followed by its warps that stay in bounds.

    The caller adds each block that has failed to `misfits`, before it asks for the next.
    """
    pending, tried = [*blocks][::-1], set()
    while pending:
        block = pending.pop()
        if block in tried or any(_overruns_too(block, it) for it in misfits):
            continue
        tried.add(block)
        yield block
        if misfits and misfits[-1].machine.inputs.block == block:
            pending += _cut_short(misfits[-1])


def narrowed(misfits: list[Trial]) -> Iterator[Dimensions]:
    """Rows of any length, by bisection between those that overrun and those that leave gaps.

    Templates such as CUB's are built for sizes like 80, which nothing in their code spells out.
    """
    tried = set()
    while True:
        rows = [it for it in misfits if it.machine.inputs.block[0] == it.machine.threads]
        most = min(map(_threads_in_bounds, rows), default=0)
        short = [it.machine.threads for it in rows if _has_only_gaps(it)]
        least = max([it for it in short if it <= most], default=0) + 1
        size = (least + most) // 2 if most in tried else most
        if not least <= size <= most < MOST_THREADS or size in tried:
            return
        if size < WARP_SIZE and rows[0].machine.program.function.once(indexing).counts_warps:
            return
        tried.add(size)
        yield size, 1, 1


def _threads_in_bounds(trial: Trial) -> int:
    """How many threads come before the first that overruns."""
    strays = [it.event.thread for it in trial.machine.faults if it.kind == "outside"]
    return min(strays, default=MOST_THREADS)


def _has_only_gaps(trial: Trial) -> bool:
    return all(it.fault.kind == "unwritten" for it in trial.misfits)


def _cut_short(trial: Trial) -> list[Dimensions]:
    """The whole warps that come before the first overrun, if they make a block."""
    (x, y, _), count = trial.machine.inputs.block, _threads_in_bounds(trial)
    count -= count % least_threads(trial.machine.program)
    if y == 1:
        return [(count, 1, 1)] if 0 < count <= x else []
    return [(x, count // x, 1)] if 0 < count <= x * y and not count % x else []


def _overruns_too(block: Dimensions, trial: Trial) -> bool:
    """Whether a block has every thread of one that goes out of bounds with its first access."""
    is_larger = all(map(ge, block, trial.machine.inputs.block))
    return is_larger and any(it.fault.kind == "outside" for it in trial.witnesses)
