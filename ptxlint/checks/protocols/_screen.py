"""Chooses the events that are worth following, so that most compiled kernels need no analysis."""

from ptxlint.analysis.events import Event, Events
from ptxlint.analysis.listing import Listing
from ptxlint.model.module import Function

_SMALL = 400  # Instructions. A compiled function up to this size is followed in full.
_FEW = 3  # Of a row of like accesses, the first ones show a fault as well as the rest.


def screened(
    function: Function, starts: dict[int, Event], uses: dict[int, Event], remedies: str
) -> tuple[dict[int, Event], dict[int, Event]]:
    """The starts and the uses to follow.

    In a large compiled function, the text must show a start, then no remedy, then a use that
    spells its address in another way.
    """
    if not function.module.is_compiled or len(function.shapes) <= _SMALL:
        return starts, uses
    listing, stops = function.once(Listing), function.once(Events).of(remedies)
    kept: set[int] = set()
    addresses: set[tuple[str, str]] = set()
    waiting: list[int] = []
    count = 0
    for index in sorted([*starts, *uses, *stops]):
        if index in stops:
            addresses, waiting = set(), []
        elif index in starts:
            if starts[index].operands[0].space:
                addresses.add(_address(listing, starts[index]))
                waiting.append(index)
        elif addresses and _address(listing, uses[index]) not in addresses:
            count = 1 if waiting else count + 1
            kept.update([index, *waiting[:_FEW]] if count <= _FEW else ())
            waiting = []
    return _among(starts, kept), _among(uses, kept)


def located(function: Function, events: dict[int, Event]) -> dict[int, Event]:
    """Leave out the accesses through a generic address that is not known to be shared."""
    generic = [it for it in events.values() if "shared" in it.entry and not it.operands[0].space]
    if not generic:
        return events
    from ptxlint.analysis.regions import Regions

    unknown = {it.at for it in generic if not function.once(Regions).of(it)[0].variable}
    return _among(events, events.keys() - unknown)


def _among(events: dict[int, Event], kept: set[int]) -> dict[int, Event]:
    return {at: events[at] for at in events.keys() & kept}


def _address(listing: Listing, event: Event) -> tuple[str, str]:
    leaf, words = next(event.operands[0].operand.leaves()), listing.words[event.at]
    return words[leaf.word], words[leaf.word + leaf.has_offset]
