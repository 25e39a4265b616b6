"""Runs the protocols that `rules/protocols.toml` gives for a rule."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from ptxlint.analysis.events import Event, Events, EventTable
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.pending import UNCOMMITTED, Remedies, Search
from ptxlint.checks.protocols import _registers, _shared, _tensors, _threads
from ptxlint.checks.protocols._case import Case
from ptxlint.checks.protocols._screen import located, screened
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related, Span

Protocol = dict[str, Any]
CONFLICTS: dict[str, Callable[[Case], str | None]] = {
    "always": _threads.always,
    "never-ended": _threads.never_ended,
    "leaves-out": _threads.leaves_out,
    "shares-register": _registers.shares_register,
    "wrong-direction": _registers.wrong_direction,
    "shares-column": _tensors.shares_column,
    "unreleased": _tensors.unreleased,
    "frees-part": _tensors.frees_part,
    "piles-up": _tensors.piles_up,
    "uses-freed": _tensors.uses_freed,
    "overlaps": _shared.overlaps,
    "reads-result": _shared.reads_result,
    "crosses-threads": _shared.crosses_threads,
    "sole-source": _shared.sole_source,
    "overtakes": _shared.overtakes,
    "unprepared": _shared.unprepared,
}
_MOST_ALLOCATIONS = 16  # Each has a search of its own.


def breaches(function: Function, rule: str) -> Iterator[Problem]:
    """One missing instruction gives one problem, at the first use that suffers from it."""
    blamed: set[int] = set()
    for protocol in function.module.session.once(EventTable).protocols[rule]:
        if "handwritten_only" in protocol and function.module.is_compiled:
            continue
        earliest: dict[object, tuple[Case, str]] = {}
        for case, name in _cases(function, protocol):
            stretch = case.search.stretch(case.use.at)
            if stretch not in earliest or case.use.at < earliest[stretch][0].use.at:
                earliest[stretch] = case, name
        causes: set[object] = set()
        for case, name in sorted(earliest.values(), key=lambda it: it[0].use.at):
            cause = case.search.stretch(case.start.at)
            if cause not in causes and blamed.isdisjoint([case.start.at, case.use.at]):
                yield _problem(case, name)
            causes.add(cause)
        blamed.update(it for case, _ in earliest.values() for it in (case.start.at, case.use.at))


def _cases(function: Function, protocol: Protocol) -> Iterator[tuple[Case, str]]:
    """For each start, the first use with which it conflicts."""
    conflict = CONFLICTS[protocol["conflict"]]
    starts, uses = _participants(function, protocol)
    in_order = [starts[at] for at in sorted(starts)]
    for search, start in _searches(function, protocol, in_order, uses) if starts and uses else ():
        if "by_any_thread" in protocol and search.is_remedied_aside(start.at):
            continue
        reached = search.arrivals(start.at)
        if "across_branches" in protocol and not function.module.is_compiled:
            reached = chain(reached, search.aside(start.at))
        for use, state in reached:
            if "once_committed" in protocol and state.age == UNCOMMITTED:
                continue
            case = Case(function, protocol, search, start, uses[use], state)
            if (name := conflict(case)) is not None:
                yield case, name
                break


def _participants(
    function: Function, protocol: Protocol
) -> tuple[dict[int, Event], dict[int, Event]]:
    """The starts and the uses."""
    events = function.once(Events)
    if not function.is_kernel and ("start" not in protocol or "release" in protocol):
        return {}, {}  # The caller may prepare what it uses, and release what it takes.
    starts = events.of(protocol["start"]) if "start" in protocol else {-1: Event(-1, {}, [])}
    uses = events.of(protocol["use"]) if starts else {}
    if "release" in protocol:
        uses = {**uses, len(function.shapes): Event(len(function.shapes), {}, [])}
    if "screened" in protocol and uses:
        starts, uses = screened(function, starts, uses, f"{protocol['commit']} {protocol['end']}")
    return (located(function, starts), located(function, uses)) if uses else ({}, {})


def _searches(
    function: Function, protocol: Protocol, starts: list[Event], uses: dict[int, Event]
) -> Iterator[tuple[Search, Event]]:
    events = function.once(Events)
    remedies = Remedies(
        set(events.of(protocol.get("commit", ""))),
        {at: events.count(it) for at, it in events.of(protocol.get("wait", "")).items()},
        set(events.of(protocol.get("end", "") + " call")),  # The callee may do what is needed.
    )
    if "wait" in protocol and "once_committed" not in protocol and not remedies.waits:
        remedies.commits.clear()  # No wait counts the groups.
    if "past_guards" in protocol:
        remedies.ends.difference_update(it for it in uses if function.once(Listing).is_guarded(it))
    if "release" not in protocol:
        search = Search(function, remedies, uses)
        yield from [(search, start) for start in starts]
        return
    from ptxlint.analysis.columns import slot_of

    slots = {start.at: slot_of(function, start) for start in starts}
    releases = {at: slot_of(function, it) for at, it in events.of(protocol["release"]).items()}
    for start in starts[:_MOST_ALLOCATIONS]:
        others = set(slots.values()) - {slots[start.at], None} if slots[start.at] else set()
        ends = remedies.ends | {at for at, slot in releases.items() if slot not in others}
        yield Search(function, remedies._replace(ends=ends), uses), start


def _problem(case: Case, name: str) -> Problem:
    function, protocol, state = case.function, case.protocol, case.state
    listing = function.once(Listing)
    use = min(case.use.at, len(listing.shapes) - 1)
    words = {"name": name, "use": listing.shapes[use].match.name}
    related = [Related(_start_span(case), protocol["cause"].format_map(words))]
    help = protocol["help"]
    if state.wait >= 0 and "once_committed" not in protocol:
        if state.age == UNCOMMITTED:
            table = function.module.session.once(EventTable)
            commit = table.entries[protocol["commit"]][0]["names"]
            why = "this waits only for committed groups"
            help = f"put `{commit}` before the wait"
        else:
            why, help = "this leaves its group pending", f"the wait's count must be {state.age}"
            help += " or less" if state.age else ""
        related.append(Related(listing.span(state.wait), why))
    message = protocol["message"].format_map(words)
    return Problem(listing.span(use), message, help, related=tuple(related))


def _start_span(case: Case) -> Span:
    function = case.function
    if case.start.at >= 0:
        return function.once(Listing).span(case.start.at)
    return function.header.name.span if function.header else function.span
