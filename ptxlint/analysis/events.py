"""The instructions that take part in the protocols of `rules/protocols.toml`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from ptxlint.analysis.definitions import Definitions
from ptxlint.analysis.listing import Listing
from ptxlint.isa.match import Binding, Match
from ptxlint.model.instructions import facts_of
from ptxlint.model.module import Function
from ptxlint.model.shapes import Session, Shape
from ptxlint.resources import load_table

Entry = dict[str, Any]  # One way to be an event.
_PLACES = ("shared", "descriptors", "tensor")


class Event(NamedTuple):
    at: int  # The instruction's index; -1 for the kernel's start.
    entry: Entry
    operands: list[Binding]  # Those that say which memory it uses.


class EventTable:
    def __init__(self, _session: Session) -> None:
        table = load_table("protocols.toml")
        self.entries: dict[str, list[Entry]] = table["events"]
        self.protocols: dict[str, list[dict[str, Any]]] = table["protocols"]
        self._named: dict[tuple[str, str], list[Entry]] = {}
        self._kinds: dict[str, dict[Shape, tuple[Entry, list[Binding]] | None]] = {}

    def select(self, kind: str, shapes: list[Shape]) -> dict[Shape, tuple[Entry, list[Binding]]]:
        """The shapes that are events of a kind, each with its entry and operands."""
        known = self._kinds.setdefault(kind, {})
        for shape in shapes:
            if shape not in known:
                known[shape] = self._fit(kind, shape.match)
        return {shape: fit for shape in shapes if (fit := known[shape])}

    def _fit(self, kind: str, match: Match) -> tuple[Entry, list[Binding]] | None:
        if (kind, match.name) not in self._named:
            self._named[kind, match.name] = [it for it in self.entries[kind] if _names(it, match)]
        for entry in self._named[kind, match.name]:
            if _holds(entry, match):
                operands = _operands(entry, match)
                if operands or entry.keys().isdisjoint(_PLACES):
                    return entry, operands
        return None


class Events:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.once(Listing)
        self._table = function.module.session.once(EventTable)
        self._events: dict[str, dict[int, Event]] = {}

    def of(self, kinds: str) -> dict[int, Event]:
        """The events of one or more kinds, by their instructions."""
        if kinds not in self._events:
            names = kinds.split()
            parts = [self._find(kinds)] if names == [kinds] else map(self.of, names)
            self._events[kinds] = {at: event for part in parts for at, event in part.items()}
        return self._events[kinds]

    def count(self, event: Event) -> int:
        """How many of the latest groups a wait leaves pending."""
        operand = self._listing.operand(event.at, event.entry.get("count", ""))
        return self._listing.integer(event.at, operand) if operand else 0

    def registers(self, event: Event, key: str) -> list[str]:
        """The registers in the operand that an event `updates` or `holds`."""
        operand = self._listing.operand(event.at, event.entry.get(key, ""))
        shape, words = self._listing.shapes[event.at], self._listing.words[event.at]
        leaves = operand.leaves() if operand else ()
        return [words[it.word] for it in leaves if facts_of(shape, it).kind == "register"]

    @cached_property
    def is_bystander(self) -> bool:
        kinds = [kind for kind, ways in self._table.entries.items() if "touches" not in ways[0]]
        return not self._has(it for it in kinds if it != "exit")

    def _find(self, kind: str) -> dict[int, Event]:
        entry = self._table.entries[kind][0]
        if "touches" in entry:
            return {it: Event(it, entry, []) for it in self._touching(self.of(entry["touches"]))}
        fits = self._table.select(kind, self._function.distinct_shapes)
        fits = {shape: fit for shape, fit in fits.items() if self._has_partner(fit[0])}
        shapes = self._listing.shapes
        indices = self._listing.where(fits.__contains__) if fits else []
        if kind == "call" and not self._function.module.is_compiled:
            indices = [it for it in indices if not self._calls_bystander(it)]
        return {index: Event(index, *fits[shapes[index]]) for index in indices}

    def _has(self, kinds: Iterable[str]) -> bool:
        return any(self._table.select(it, self._function.distinct_shapes) for it in kinds)

    def _has_partner(self, entry: Entry) -> bool:
        return "partner" not in entry or self._has([entry["partner"], "call"])

    def _calls_bystander(self, index: int) -> bool:
        """Whether the callee is in the module, and has no part in any protocol."""
        functions = self._function.module.functions_by_name
        callees = [functions[it] for it in self._listing.words[index] if it in functions]
        return any(it.once(Events).is_bystander for it in callees)

    def _touching(self, owners: dict[int, Event]) -> set[int]:
        """The other instructions that use what these update, or write what they hold."""
        definitions = self._function.once(Definitions)
        updated = {it for owner in owners.values() for it in self.registers(owner, "updates")}
        held = {it for owner in owners.values() for it in self.registers(owner, "holds")}
        found = {index for it in updated | held for index in definitions.writers.get(it, ())}
        found.update(*[definitions.readers.get(it, ()) for it in updated])
        return found - owners.keys()


def _names(entry: Entry, match: Match) -> bool:
    return any(fnmatchcase(match.name, it) for it in entry.get("names", "*").split())


def _holds(entry: Entry, match: Match) -> bool:
    if "effect" in entry and entry["effect"] not in match.effects:
        return False
    if "unless" in entry and match.holds(entry["unless"]):
        return False
    return "when" not in entry or match.holds(entry["when"])


def _operands(entry: Entry, match: Match) -> list[Binding]:
    names = [name for key in _PLACES for name in entry.get(key, "").split()]
    operands = [binding for binding in match.bindings if binding.name in names]
    if "shared" in entry:
        return [it for it in operands if it.is_address and it.space[:6] in ("", "shared")]
    return operands
