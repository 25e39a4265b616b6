"""Results that nothing reads."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.parameters import result_names
from ptxlint.flow.ssa import Definition, Definitions, Merge
from ptxlint.messages.wording import all_names
from ptxlint.model.module import Function
from ptxlint.model.scopes import written_name
from ptxlint.model.shapes import Shape, registers_of
from ptxlint.problems import Problem

_DELAY = """
    mov.u32 %r1, 100;
    {}
    nanosleep.u32 %r1;
"""


@rule(
    "dead-write",
    "note",
    "function",
    bad=_DELAY.format("mov.u32 %r1, 200;"),
    good=_DELAY.format("add.u32 %r1, %r1, 200;"),
    handwritten_only=True,
)
def dead_write(function: Function) -> Iterator[Problem]:
    """An instruction does nothing but write registers, and nothing reads what it wrote.

    ptxas removes it, so it costs nothing; but another register may have been meant.
    """
    listing, flow = function.listing, function.once(ControlFlow)
    returned = result_names(function)
    read: dict[str, set[Definition]] = {}
    for index in listing.where(_only_computes):
        names = listing.writes(index)
        for name in names:
            if name not in read:
                read[name] = _read_definitions(function, name)
        is_read = any(name in returned or index in read[name] for name in names)
        if not is_read and flow.block_of(index) in flow.reachable:
            message = f"the value written to {all_names(map(written_name, names))} is never read"
            yield Problem(listing.span(index), message, "remove this, or use its result")


def _only_computes(shape: Shape) -> bool:
    match = shape.match
    stores = any(it.is_address and it.role in ("write", "update") for it in match.bindings)
    return bool(registers_of(shape)[1]) and not stores and match.effects <= {"carry-in"}


def _read_definitions(function: Function, name: str) -> set[Definition]:
    """The writes of a register that some read may see."""
    listing, definitions = function.listing, function.once(Definitions)
    writers, readers = definitions.writers[name], definitions.readers.get(name, [])
    if len(writers) == 1 or not readers:
        return set(writers if readers else ())
    history = definitions.history(name)
    seen: set[Definition] = set()
    pending = [history.before(index) for index in readers]
    while pending:
        definition = pending.pop()
        if definition is None or definition in seen:
            continue
        seen.add(definition)
        if isinstance(definition, Merge):
            pending += history.incoming(definition)
        elif listing.is_guarded(definition) or _writes_part(listing.shapes[definition]):
            pending.append(history.before(definition))
    return seen


def _writes_part(shape: Shape) -> bool:
    return any(leaf.suffix for leaf in registers_of(shape)[1])
