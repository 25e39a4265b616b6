"""Uniformity: what each thread of a block holds, and so which threads agree."""

from ptxlint.analysis import spreads
from ptxlint.analysis.control import ControlFlow
from ptxlint.analysis.definitions import Merge
from ptxlint.analysis.formulas import CONVERSIONS, LOAD, PURE, RECEIVERS, Formulas
from ptxlint.analysis.launch import Launch
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.solver import Solver
from ptxlint.analysis.spreads import UNIFORM, UNKNOWN, Spread, spread
from ptxlint.analysis.values import (
    CONSTANT,
    GUARDED,
    INITIAL,
    MERGE,
    SELECT,
    SPECIAL,
    VARIABLE,
    Value,
    Values,
)
from ptxlint.isa.types import INTEGER_KINDS
from ptxlint.model.module import Function
from ptxlint.syntax.constants import WARP_SIZE

_COPIES = ("copy", *CONVERSIONS)
_OPAQUE = ("unknown", "ticket", "elected", "agreed", "pooled", *RECEIVERS)
# Each table costs as much as a block has threads. Past this many, further ones are unknown.
_MOST_TABLES = 4000


def threads_may_differ(function: Function) -> bool:
    """Whether anything in a function sets its threads apart. This needs only the shapes."""
    isa, formulas = function.module.isa, function.module.session.once(Formulas)
    for shape in function.distinct_shapes:
        specials = [isa.special(operand.name) for operand in shape.statement.operands]
        if any(special and special.same_in in ("thread", "warp") for special in specials):
            return True
        results = formulas.of(shape).values() if "varying" in shape.match.effects else ()
        if any(result.operation.name in ("ticket", "elected") for result in results):
            return True
    return False


class Threads(Solver[Value, Spread]):
    """`of(value)` is its `Spread` over the threads of `launch`.

    A device function's parameters count as uniform, since nothing shows that they differ.
    """

    def __init__(self, function: Function) -> None:
        super().__init__(UNKNOWN)
        self.launch = function.once(Launch)
        self._function = function
        self._listing = function.once(Listing)
        self._values = function.once(Values)
        self._tables_left = _MOST_TABLES
        self._specials: dict[str, Spread] = {}

    def named(self, index: int, name: str) -> Spread:
        """The spread of the scalar operand that the table calls `name`."""
        value = self._values.named(index, name)
        return self.of(value) if value else UNKNOWN

    def needs(self, node: Value) -> list[Value]:
        if node.operation.name in _OPAQUE:
            return []
        inputs = self._values.inputs(node)
        if isinstance(node.source, Merge):
            inputs = [it for it in inputs if it.operation is not INITIAL]
            choice = self.choice(node.source.block)
            return [*inputs, choice or Value(PURE, 0, 0, [])]
        if node.operation is GUARDED and inputs[1].operation is INITIAL:
            return inputs[:1]
        return inputs

    def derive(
        self, node: Value, facts: list[Spread | None], earlier: Spread | None
    ) -> Spread | None:
        operation = node.operation
        if not facts:
            return self._leaf(node)
        if operation is MERGE:
            return self._merged([it for it in (earlier, *facts[:-1]) if it], facts[-1])
        known = [fact for fact in facts if fact]
        if len(known) < len(facts):
            return None
        if operation.name in _COPIES or (operation is GUARDED and len(known) == 1):
            return known[0]
        if any(len(it.table) > 1 for it in known):
            self._tables_left -= 1
            if self._tables_left < 0:
                return UNKNOWN
        if operation is GUARDED or operation.is_arithmetic:
            return spreads.apply(SELECT if operation is GUARDED else operation, known)
        if operation.name == "broadcast":
            return self._broadcast(*known)
        return self._loaded(node, known) if operation is LOAD else self._unmodelled(node, known)

    def _leaf(self, value: Value) -> Spread:
        operation, source, threads = value.operation, value.source, range(self.launch.size)
        if operation is CONSTANT and isinstance(source, int):
            return Spread([source], 0)
        if operation is VARIABLE:
            return Spread([0], 0, is_offset=True)
        if operation is SPECIAL and isinstance(source, str):
            if source not in self._specials:
                self._specials[source] = self._special(source, value.index)
            return self._specials[source]
        if operation.name == "ticket":
            return spread(list(threads), None, value.index)._replace(load=value.index)
        if operation.name == "elected":
            return spread([int(thread % WARP_SIZE == 0) for thread in threads], None, value.index)
        return UNIFORM if operation is PURE or operation.name == "agreed" else UNKNOWN

    def _special(self, name: str, index: int) -> Spread:
        if table := self.launch.special(name):
            return spread(table, 0, index)
        special = self._function.module.isa.special(name.partition(".")[0])
        if special is None or special.same_in == "thread":
            return UNKNOWN
        if special.same_in == "warp":
            return spread([thread // WARP_SIZE for thread in range(self.launch.size)], None, index)
        return UNIFORM

    def choice(self, block: int) -> Value | None:
        """The condition that decides by which way a thread enters a block, unless it is a loop."""
        flow = self._function.once(ControlFlow)
        if any(flow.is_back_edge(source, block) for source in flow.predecessors[block]):
            return None
        last = flow.last(flow.dominators.parent[block])
        return self._values.guard(last) if last in flow.jumps else None

    def _merged(self, known: list[Spread], choice: Spread | None) -> Spread | None:
        if not known:
            return None
        merged = known[0]
        for other in known[1:]:
            merged = spreads.chosen(merged, other, choice or UNIFORM)
        table, step = merged.table, merged.step
        if step and len(table) > 1 and not self.launch.is_declared:
            # A loop that moves each thread on by whole warps shows how large the block is.
            pitch = (table[1] - table[0]) * WARP_SIZE
            if pitch > 0 and step % pitch == 0:
                return merged._replace(table=[table[0] + (it - table[0]) % step for it in table])
        return merged

    def _broadcast(self, value: Spread, lane: Spread) -> Spread:
        if len(value.table) <= 1:
            return value
        if not lane.is_uniform:
            return UNKNOWN
        chosen = lane.table[0] % WARP_SIZE if lane.is_exact else 0
        table = [value.at(it - it % WARP_SIZE + chosen) for it in range(self.launch.size)]
        result = spread(table, value.step if lane.is_exact else None, value.cause, value.is_offset)
        return result if result.is_uniform else result._replace(load=value.load)

    def _unmodelled(self, value: Value, arguments: list[Spread]) -> Spread:
        """An integer that is made from the thread's number may be that of its warp."""
        result = spreads.mixed(arguments)
        shape = self._listing.shapes[value.index]
        if result.is_uniform or result.load >= 0 or self._listing.plays(shape, "packs"):
            return result
        held = self._function.module.isa.types.get(shape.match.bindings[0].type)
        return UNKNOWN if held and held.kind in INTEGER_KINDS else result

    def _loaded(self, value: Value, address: list[Spread]) -> Spread:
        """At one address, local memory holds another value for each thread."""
        space = self._listing.address(value.index).space
        loaded = spreads.mixed(address)
        if space == "local" or (not space and loaded.is_uniform):
            return UNKNOWN
        is_from_call = space.startswith("param") and not self._reads_input(value)
        if is_from_call:
            return UNKNOWN
        return loaded._replace(load=value.index) if len(loaded.table) > 1 else loaded

    def _reads_input(self, value: Value) -> bool:
        name = self._listing.address(value.index).name
        return self._listing.shapes[value.index].match.holds(f"{name}=kernel-input|input|register")
