"""Recognises kernels that run alike, as the instantiations of one template often do."""

from bisect import bisect_left
from collections.abc import Hashable

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.parameters import parameter_names
from ptxlint.model.module import Function
from ptxlint.model.shapes import Session, Shape, facts_of
from ptxlint.simulator.decoding.slicing import slice_of


class _NamePlaces(dict[Shape, list[int]]):
    """Which words of an instruction are names that its author was free to choose."""

    def __init__(self, _session: Session) -> None:
        pass

    def __missing__(self, shape: Shape) -> list[int]:
        statement = shape.statement
        leaves = [
            leaf for it in (statement.guard, *statement.operands) if it for leaf in it.leaves()
        ]
        kinds = ("register", "variable", "label")
        self[shape] = [it.word for it in leaves if facts_of(shape, it).kind in kinds]
        return self[shape]


def fingerprint(function: Function) -> Hashable:
    """Equal for two functions whose slices differ in nothing but the names that they use."""
    listing, flow = function.listing, function.once(ControlFlow)
    places, kept = function.module.session.once(_NamePlaces), slice_of(function, "faults").kept
    numbers = {name: str(number) for number, name in enumerate(parameter_names(function))}
    order, parts = sorted(kept), list[Hashable]()
    for index in order:
        shape, words = listing.shapes[index], listing.words[index].copy()
        for place in places[shape]:
            words[place] = numbers.setdefault(words[place], str(len(numbers)))
        parts += shape, " ".join(words)
    for index, targets in flow.jumps.items():
        here, *there = (bisect_left(order, it) for it in (index, *targets))
        if index in kept or there != [here]:
            are_jumps = [it in flow.jumps for it in targets]
            parts.append((here, index in kept, listing.is_guarded(index), *there, *are_jumps))
    return tuple(parts)
