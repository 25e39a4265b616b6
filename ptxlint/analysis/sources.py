"""What a value is made from. Conditions with no source in common are independent."""

from typing import NamedTuple

from ptxlint.analysis.definitions import Merge
from ptxlint.analysis.formulas import LOAD, UNKNOWN
from ptxlint.analysis.launch import Launch
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.nests import Nests
from ptxlint.analysis.solver import Solver
from ptxlint.analysis.values import SPECIAL, VARIABLE, Value, Values
from ptxlint.model.module import Function

_MOST = 16  # Of one sort, which keeps a long chain of values linear.
_OUTSIDE = ("param", "global", "const")


class Source(NamedTuple):
    variables: frozenset[str] = frozenset()  # Those whose address it holds.
    loops: frozenset[int] = frozenset()  # Those that change it from round to round.
    inputs: frozenset[str] = frozenset()  # Parameters, loads and the block's place in the grid.
    is_by_thread: bool = False
    holds_thread: bool = False  # The thread's number goes into it other than through a load.
    is_murky: bool = False  # There is more to it, such as what shared memory holds.

    def meets(self, other: "Source") -> bool:
        """Whether they may depend on each other, other than through the thread's number."""
        are_apart = self.loops.isdisjoint(other.loops) and self.inputs.isdisjoint(other.inputs)
        return not are_apart or (self.is_murky and other.is_murky)


NOTHING = Source()
_MURKY = Source(is_murky=True)
_THREAD = Source(is_by_thread=True, holds_thread=True)


class Sources(Solver[Value, Source]):
    def __init__(self, function: Function) -> None:
        super().__init__(_MURKY)
        self._function = function
        self._listing = function.once(Listing)
        self._values = function.once(Values)

    def needs(self, node: Value) -> list[Value]:
        return [] if node.operation is UNKNOWN else self._values.inputs(node)

    def derive(self, node: Value, facts: list[Source | None], earlier: Source | None) -> Source:
        source = joined([it for it in facts if it]) if facts else self._leaf(node)
        if node.operation is LOAD:
            return self._loaded(node, source)
        if isinstance(node.source, Merge):
            if node.source.block in self._function.once(Nests).latches:
                return source._replace(loops=source.loops | {node.source.block})
            return source._replace(is_murky=True)  # The branch that chose is not followed.
        return source

    def _leaf(self, value: Value) -> Source:
        name = str(value.source)
        if value.operation is VARIABLE:
            return Source(variables=frozenset([name]))
        if value.operation is SPECIAL:
            special = self._function.module.isa.special(name.partition(".")[0])
            is_common = special and special.same_in not in ("thread", "warp")
            if not is_common:
                return _THREAD
            is_fixed = self._function.once(Launch).special(name) is not None
            return NOTHING if is_fixed else Source(inputs=frozenset([name]))
        if value.operation.name == "elected":
            return _THREAD
        return _MURKY if value.operation.name in ("unknown", "agreed") else NOTHING

    def _loaded(self, value: Value, address: Source) -> Source:
        space = self._listing.address(value.index).space
        loaded = address._replace(variables=frozenset(), holds_thread=False)
        is_outside = space.startswith(_OUTSIDE) or (not space and not address.variables)
        if not is_outside:
            return loaded._replace(is_murky=True)
        return loaded._replace(inputs=address.inputs | address.variables)


def joined(sources: list[Source]) -> Source:
    telling = [it for it in sources if it is not NOTHING]
    if len(telling) < 2:
        return telling[0] if telling else NOTHING
    variables, loops, inputs, by_thread, holds_thread, murky = zip(*telling, strict=True)
    source = Source(
        frozenset().union(*variables),
        frozenset().union(*loops),
        frozenset().union(*inputs),
        any(by_thread),
        any(holds_thread),
        any(murky),
    )
    return source if max(map(len, source[:3])) <= _MOST else _MURKY
