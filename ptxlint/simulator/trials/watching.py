"""Tells which of many unwritten values a kernel uses, with the few flags that a run has for it."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from ptxlint.simulator.record import Event
from ptxlint.simulator.values import UNDEFINED

T = TypeVar("T")


def used_among(
    watched: list[T],
    run: Callable[[list[T]], dict[int, Event]],
    matters: Callable[[T], bool] = lambda _: True,
) -> Iterator[tuple[T, Event]]:
    """Each watched value that is used, with its first use. `run` gives those by flag.

    In the first run the values may share flags. Where a shared flag is used, further runs tell
    apart those of its values that still matter.
    """
    by_flag = run(watched)
    flagged = [(it, UNDEFINED.nth(number)) for number, it in enumerate(watched)]
    uses = [(it, by_flag[flag]) for it, flag in flagged if flag in by_flag]
    if len(watched) <= UNDEFINED.count:
        yield from (it for it in uses if matters(it[0]))
        return
    suspects = (it for it, _ in uses if matters(it))
    while batch := list(islice(suspects, UNDEFINED.count)):
        yield from used_among(batch, run, matters)
