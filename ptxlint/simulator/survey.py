"""What the shapes of a function's instructions say of a run: whether it needs one, and of what."""

import re
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ptxlint.flow.numbers import base_space
from ptxlint.model.listing import Listing
from ptxlint.model.module import Function, Module
from ptxlint.model.shapes import Session, Shape, facts_of
from ptxlint.resources import load_table

# A function that has one of these tags is run.
EVENTS = frozenset({"shared", "event", "converges", "local"})


class Traits(NamedTuple):
    entry: dict[str, Any]  # Of `rules/actions.toml`; empty for an instruction that only computes.
    # The state spaces that it accesses ("generic" for none), its action and its agent, and:
    #   event      it synchronises, or starts or ends asynchronous work
    #   converges  several threads must run it together
    #   strong     it is an atomic, volatile or ordered access
    #   remote     it can reach into another block
    #   window     it makes a generic address of shared memory
    tags: frozenset[str]


def _is_named(name: str, pattern: str) -> bool:
    # `fnmatchcase` compiles each pattern that it gets, which would be 4% of a small file's time.
    return name.startswith(pattern.partition("*")[0]) and fnmatchcase(name, pattern)


class TraitTable(dict[Shape, Traits]):
    def __init__(self, session: Session) -> None:
        self.table = load_table("actions.toml")
        self._by_name: dict[str, list[dict[str, Any]]] = {}

    def is_system_call(self, name: str) -> bool:
        return any(fnmatchcase(name, it) for it in self.table["system_calls"].split())

    def __missing__(self, shape: Shape) -> Traits:
        match = shape.match
        if match.name not in self._by_name:
            self._by_name[match.name] = [
                entry
                for entry in self.table["instruction"]
                if any(_is_named(match.name, it) for it in entry["names"].split())
            ]
        entries = self._by_name[match.name]
        entry = next((it for it in entries if "when" not in it or match.holds(it["when"])), {})
        self[shape] = Traits(entry, frozenset(self._tags(shape, entry)))
        return self[shape]

    def _tags(self, shape: Shape, entry: dict[str, Any]) -> set[str]:
        match = shape.match
        tags = {entry[key].rpartition(".")[2] for key in ("action", "agent") if key in entry}
        for binding in match.bindings if entry else ():
            if binding.is_address and binding.role:
                facts = facts_of(shape, next(binding.operand.leaves()))
                space = base_space(binding.space) or (facts.kind == "variable" and facts.space)
                # What names a local variable has a fixed offset, which needs no run to be checked.
                is_named = space == "local" and facts.kind == "variable"
                tags.add("named-local" if is_named else space or "generic")
        if entry and "kind" not in entry:
            tags.add("event")
        is_promised = "uni" in match.written and "branch" in match.effects and shape.statement.guard
        if is_promised or not match.effects.isdisjoint(("aligned", "collective", "barrier")):
            tags.add("converges")
        is_ordered = match.modifiers.get("sem", "weak") != "weak" or "mmio" in match.written
        if "atomic" in tags or (is_ordered and entry.get("kind") == "access"):
            tags.add("strong")
        if "map_to_block" in tags or (entry and any(map(match.holds, self.table["remote"]))):
            tags.add("remote")
        if match.opcode == "cvta" and match.modifiers["space"].startswith("shared"):
            tags.add("window")
        return tags


def own_tags(function: Function) -> frozenset[str]:
    traits = function.module.session.once(TraitTable)
    return frozenset().union(*[traits[shape].tags for shape in function.listing.distinct_shapes])


def callees(function: Function) -> dict[int, Function]:
    """For each call whose function has a sound body in the file, that function."""
    if "call" not in function.listing.triggers:
        return {}
    listing, functions = function.listing, function.module.functions_by_name
    named = {index: functions.get(listing.callee(index)) for index in listing.with_effect("call")}
    return {index: it for index, it in named.items() if it and not it.has_problems}


def reached_tags(function: Function) -> frozenset[str]:
    """The tags of a function and of all that it calls, directly or not."""
    known = function.module.once(_reached_tags)
    pending, entered = [function], set()
    while function not in known:
        called = (current := pending[-1]).once(callees).values()
        if current not in entered:
            entered.add(current)
            pending += [it for it in called if it not in entered and it not in known]
        elif pending.pop() not in known:
            known[current] = current.once(own_tags).union(*[known.get(it, ()) for it in called])
    return known[function]


def _reached_tags(_module: Module) -> dict[Function, frozenset[str]]:
    return {}


def has_events(tags: frozenset[str]) -> bool:
    return not EVENTS.isdisjoint(tags) or {"generic", "window"} <= tags


def needs_run(function: Function) -> bool:
    """A device function is run by itself only if nothing in its file calls it."""
    if function.header is None or not has_events(reached_tags(function)):
        return False
    return function.is_kernel or function.name not in function.module.once(called_names)


def called_names(module: Module) -> set[str]:
    return set(re.findall(r"\bcall[.\w]*\s*(?:\([^()]*\)\s*,)?\s*([\w$%]+)", module.source.text))


def fault_table(_session: Session) -> dict[str, Any]:
    return load_table("faults.toml")


def held_registers(listing: Listing, index: int) -> list[str]:
    """The accumulator and the fragments that an asynchronous instruction works with."""
    vectors = [it for it in listing.shapes[index].statement.operands if it.kind == "vector"]
    return [listing.words[index][leaf.word] for it in vectors for leaf in it.leaves()]
