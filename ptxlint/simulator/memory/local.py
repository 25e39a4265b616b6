"""Local memory and the `.param` variables of calls, which each thread has to itself."""

from bisect import bisect_right

from ptxlint.flow.arithmetic import wrapped
from ptxlint.flow.memory_accesses import Variable, measure
from ptxlint.model.module import Function, Module
from ptxlint.model.scopes import name_in
from ptxlint.simulator.machine import LocalWords
from ptxlint.simulator.values import UNSET, ZERO, Value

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
        gap = _GAP + (size + -size % _GAP) * is_local
        self._addresses[function, name] = start = self._bounds[-1] + gap
        self._variables.append((variable, range(start, start + size)))
        self._bounds.append(start + size + -size % _GAP + gap)


def read_words(words: LocalWords, address: int, width: int) -> Value:
    if width == 8:
        (low, low_grade), (high, high_grade) = (
            words.get(address, UNSET),
            words.get(address + 4, UNSET),
        )
        return wrapped(low | high << 32, 64), low_grade | high_grade
    if width > 8:
        return UNSET
    bits, grade = word = words.get(address & -4, UNSET)
    return word if width == 4 else (wrapped(bits >> 8 * (address & 3), 8 * width), grade)


def write_words(words: LocalWords, address: int, width: int, value: Value) -> None:
    bits, grade = value
    if width >= 4:
        for offset in range(0, width, 4):
            words[address + offset] = (
                (bits >> 8 * offset & 0xFFFF_FFFF, grade) if width <= 8 else UNSET
            )
        return
    old, old_grade = words.get(address & -4, ZERO)
    mask = (1 << 8 * width) - 1 << 8 * (address & 3)
    words[address & -4] = old & ~mask | bits << 8 * (address & 3) & mask, old_grade | grade


def forget_words(words: LocalWords, addresses: range) -> None:
    for address in [it for it in words if it in addresses]:
        del words[address]
