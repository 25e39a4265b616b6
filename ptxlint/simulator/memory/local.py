"""Local memory and the `.param` variables of calls, which each thread has to itself."""

from bisect import bisect_right
from itertools import product

from ptxlint.flow.memory_accesses import Variable, measure
from ptxlint.model.module import Function, Module
from ptxlint.model.scopes import name_in
from ptxlint.simulator.memory.shadow import Pointer
from ptxlint.simulator.values import DATA, GUESSED, Lanes, Value, blend

PARAMETERS = 0x1000_0000  # Those of the function that is run lie here, a stride apart.
PARAMETER_STRIDE = 0x1_0000
LOCAL_MEMORY = 0x2000_0000
_GAP = 1024  # On each side of a variable, so that a stray address is still nearest to its own.


class LocalLayout:
    """The addresses of `.local` and `.param` variables, set when their function first runs."""

    def __init__(self, _module: Module) -> None:
        self._bounds = [LOCAL_MEMORY]  # Where the room around each variable starts.
        self._variables: list[tuple[Variable | None, range]] = []
        self._extents: dict[Function, range] = {}
        self._addresses: dict[tuple[Function, str], int] = {}

    def extent(self, function: Function) -> range:
        """Where a function's own variables lie."""
        if function not in self._extents:
            first = self._bounds[-1]
            for scope in function.body.scopes:
                for name, symbol in scope.names.items():
                    if symbol.facts.space in ("local", "param"):
                        self._add(function, name_in(scope, name))
            self._extents[function] = range(first, self._bounds[-1])
        return self._extents[function]

    def address(self, function: Function, name: str) -> int:
        self.extent(function)
        if (function, name) not in self._addresses:  # It is declared outside the function.
            self._add(function, name)
        return self._addresses[function, name]

    def around(self, address: int) -> tuple[Variable | None, range]:
        """The nearest variable, and its bytes."""
        place = min(bisect_right(self._bounds, address), len(self._variables))
        return self._variables[place - 1] if place else (None, range(0))

    def _add(self, function: Function, name: str) -> None:
        variable = measure(function, name)
        size = variable.size or 0 if variable else 0
        is_local = variable is not None and variable.symbol.facts.space == "local"
        gap = _GAP + (size + -size % _GAP if is_local else 0)
        self._addresses[function, name] = start = self._bounds[-1] + gap
        self._variables.append((variable, range(start, start + size)))
        self._bounds.append(start + size + -size % _GAP + gap)


def _places(pointer: Pointer, size: int) -> list[tuple[int, Lanes]]:
    """Each address that the threads use, after a check of it."""
    group, op, machine = pointer.group, pointer.op, pointer.group.machine
    places = group.lanes.by_value(pointer.address)
    machine.spend(len(places))
    if pointer.flags & GUESSED or group.is_tentative or op.tags.isdisjoint(("local", "generic")):
        return places
    variable, extent = op.function.module.once(LocalLayout).around(places[0][0])
    if variable and variable.symbol.facts.space == "local":
        machine.used_variables.add(variable)
        for start, lanes in places:
            if not extent.start <= start <= extent.stop - size or start % min(size, 16):
                facts = {"offset": start - extent.start, "width": size, "size": len(extent)}
                machine.report_stray(group.event(op, lanes.first), variable, **facts)
                break
    return places


def load_local(pointer: Pointer, size: int, offsets: range) -> list[Value]:
    words, doubt = pointer.group.words, pointer.flags & GUESSED
    (first, _), *others = _places(pointer, size)
    values, width = [], offsets.step
    for offset in offsets:
        value = words.read(first + offset, width)
        for start, lanes in others:
            other = words.read(start + offset, width)
            value = blend(lanes.mask, other, (value[0], value[1] | other[1] & DATA))
        values.append((value[0], value[1] | doubt) if doubt else value)
    return values


def store_local(pointer: Pointer, values: list[Value], width: int) -> None:
    words, places = pointer.group.words, _places(pointer, len(values) * width)
    for (start, lanes), (number, (bits, grade)) in product(places, enumerate(values)):
        value, address = (bits, grade | pointer.flags & GUESSED), start + number * width
        if len(places) > 1 or pointer.group.is_guarded:
            value = blend(lanes.mask, value, words.read(address, width))
        words.write(address, width, value)
