"""What all the instructions of one shape have in common, as a run sees them."""

from collections.abc import Callable
from functools import cache, cached_property, partial

from ptxlint.flow.numbers import base_space
from ptxlint.model.shapes import Session, Shape, facts_of, registers_of
from ptxlint.simulator.survey import TraitTable
from ptxlint.syntax.nodes import Operand

# For a slice, memory counts as two more registers, which every store writes and every load reads.
SHARED, LOCAL = " shared", " local"
_MEMORIES = {
    "shared": [SHARED],
    "local": [LOCAL],
    "named-local": [LOCAL],
    "generic": [SHARED, LOCAL],
}


class Usage:
    """What the instructions of one shape read and write, as far as a run cares.

    A `place` is the position of a name among an instruction's words.
    """

    def __init__(self, session: Session, shape: Shape) -> None:
        self._session, self._shape = session, shape
        self.entry, self.tags = session.once(TraitTable)[shape]
        self.bindings = {binding.name: binding for binding in shape.match.bindings}
        self.addresses = [it for it in shape.match.bindings if it.is_address and it.role]
        self.spaces = {it.name: base_space(it.space) for it in self.addresses}
        is_branch, guard = "branch" in shape.match.effects, shape.statement.guard
        self.needs = self.bindings if is_branch else self.entry.get("needs", "").split()
        self.steering_places = [guard.word] if guard else []  # Names that it needs to run.
        self.source_places = [it.word for it in registers_of(shape)[0]]  # And to give results.
        self.parameter_places: list[int] = []  # The `.param` variables that it writes.
        names_parameter = False
        for binding in shape.match.bindings:
            leaves = [it for it in binding.operand.leaves() if it.kind in ("name", "element")]
            is_followed = binding.is_address and binding.space not in ("global", "const")
            if binding.name in self.needs or (is_followed and self.entry):
                self.steering_places += [it.word for it in leaves]
            # The `.param` variables of a call are followed by their names, as registers are.
            named = [it.word for it in leaves if facts_of(shape, it).space == "param"]
            (self.parameter_places if binding.role == "write" else self.source_places).extend(named)
            names_parameter |= bool(named)
        memories = [it for tag in self.tags for it in _MEMORIES.get(tag, ())]
        memories = [LOCAL] if "param" in self.tags and not names_parameter else memories
        roles = {it.role for it in shape.match.bindings if it.is_address}
        is_call = "call" in shape.match.effects
        is_tracked = "stores" in self.entry or "allocate_columns" in self.tags
        self.loads = [SHARED, LOCAL] if is_call else memories if roles - {"write"} else []
        self.stores = [LOCAL] if is_call else memories if is_tracked and roles - {"read"} else []

    @cached_property
    def name_places(self) -> list[int]:
        """The names that its author was free to choose."""
        parts = filter(None, (self._shape.statement.guard, *self._shape.statement.operands))
        leaves = [leaf for it in parts for leaf in it.leaves()]
        kinds = "register", "variable", "label"
        return [it.word for it in leaves if facts_of(self._shape, it).kind in kinds]

    @cached_property
    def operands(self) -> list[tuple[str, list[Operand], int]]:
        """Each operand's name, parts and width."""
        operands = []
        for name, it in self.bindings.items():
            held, leaves = self._session.isa.types.get(it.type), it.operand.leaves()
            bits = min(held.bits, 64) if held else 64
            operands.append((name, [leaf for leaf in leaves if leaf.kind != "list"], bits))
        return operands

    @cached_property
    def result_bytes(self) -> int:
        """The width of the first register that it writes."""
        written = [facts_of(self._shape, it) for it in registers_of(self._shape)[1][:1]]
        return min(sum(map(self._session.directives.element_bytes, written)), 8)


def usages(session: Session) -> Callable[[Shape], Usage]:
    return cache(partial(Usage, session))
