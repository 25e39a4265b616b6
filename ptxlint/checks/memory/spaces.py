"""Addresses that are used in the wrong state space."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ptxlint.checks.memory._accesses_of_interest import place, traced_accesses
from ptxlint.checks.rule import rule
from ptxlint.flow.formulas import CONVERSIONS, playing, plays
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

if TYPE_CHECKING:
    from ptxlint.flow.ranges import Pointee
    from ptxlint.flow.value_graph import ValueNode

_CHOICES = ("merge", "guarded", "select")
_GENERIC_LOAD = """
    .shared .u32 count;
    {} %rd1, count;
    ld.u32 %r1, [%rd1];
"""
_CONVERTED = """
    .local .u32 spill;
    cvta.local.u64 %rd1, spill;
    {}st.u32 [%rd1], 0;
"""


@rule(
    "wrong-address-space",
    "warning",
    "function",
    bad=_GENERIC_LOAD.format("mov.u64"),
    good=_GENERIC_LOAD.format("cvta.shared.u64"),
    in_fragments=True,
)
def wrong_address_space(function: Function) -> Iterator[Problem]:
    """An address of one state space, or a generic one, goes to an instruction for another.

    `mov` of a variable gives an offset in its space, and `cvta` gives a generic address; the two
    are different numbers. Global addresses are the same in both, and may be mixed.
    """
    blamed = set()
    for access in function.once(traced_accesses):
        if access.is_direct:
            continue
        known = access.number.origin
        origins = [known] if known else _origins_by_path(function, access.at, access.base)
        origin = next((it for it in origins if not _suits(function, it, access.space)), None)
        if origin and (origin, access.space) not in blamed:
            blamed.add((origin, access.space))
            name = function.listing.shapes[access.at].statement.mnemonic
            verb = "is" if known else "can be"
            yield Problem(
                place(function, access),
                f"`{name}` needs {_kind(access.space)}, and this {verb} {_described(origin)}",
                _advice(origin, access.space),
                related=_source(function, origin),
            )


@rule(
    "wrong-conversion",
    "warning",
    "function",
    bad=_CONVERTED.format("cvta.local.u64 %rd1, %rd1;\n    "),
    good=_CONVERTED.format(""),
    triggers=["cvta"],
    in_fragments=True,
)
def wrong_conversion(function: Function) -> Iterator[Problem]:
    """`cvta` is applied to an address that is already converted, or that is in another space.

    Each conversion adds or subtracts the start of a window, so the result points elsewhere.
    """
    listing = function.listing
    from ptxlint.flow.numbers import Addresses, base_space
    from ptxlint.flow.value_graph import Values

    values, numbers = function.once(Values), function.once(Addresses)
    for index in playing(function, "converts_address"):
        source = values.named(index, "a")
        origin = numbers.of(source).origin if source else None
        if source and not origin and (origins := _origins_by_path(function, index, source)):
            origin = origins[-1]  # In a loop, this is what the round before left.
        match = listing.shapes[index].match
        space, makes_generic = base_space(match.modifiers["space"]), "to" not in match.written
        if origin is None:
            continue
        wanted = space if makes_generic else ""
        is_converted = plays(function, origin.cause, "converts_address")
        is_repeated = is_converted and origin.is_generic == makes_generic
        if is_repeated and origin.space == space and not _is_harmless(source, space):
            message, help = f"this is already {_described(origin)}", "convert an address only once"
        elif not _suits(function, origin, wanted) or _is_elsewhere(function, origin, space):
            needed = _kind(space) if makes_generic else f"a generic address of {space} memory"
            message = f"`{listing.shapes[index].statement.mnemonic}` needs {needed},"
            message += f" and this is {_described(origin)}"
            help = "`cvta.SPACE` makes a generic address, and `cvta.to.SPACE` takes one"
        else:
            continue
        span = listing.span(index, listing.operand(index, "a"))
        yield Problem(span, message, help, related=_source(function, origin))


def _is_harmless(source: "ValueNode | None", space: str) -> bool:
    """Global addresses are generic, so a second `cvta` is a slip only right after the first."""
    return space == "global" and (source is None or source.operation.name not in CONVERSIONS)


def _origins_by_path(function: Function, index: int, pointer: "ValueNode") -> list["Pointee"]:
    """What an operand points into, on each path to its instruction."""
    if pointer.operation.name not in _CHOICES:
        return []
    from ptxlint.flow.control import ControlFlow
    from ptxlint.flow.numbers import Addresses
    from ptxlint.flow.ssa import Merge
    from ptxlint.flow.value_graph import Values

    numbers, source = function.once(Addresses), pointer.source
    # A later condition may sort the paths out again.
    flow = function.once(ControlFlow)
    choice = source.block if isinstance(source, Merge) else flow.block_of(pointer.index)
    is_certain = flow.post_dominators.dominates(flow.block_of(index), choice)
    if not is_certain or function.listing.is_guarded(index):
        return []
    origins = [numbers.of(it).origin for it in function.once(Values).inputs(pointer)]
    return [origin for origin in origins if origin]


def _suits(function: Function, origin: "Pointee", space: str) -> bool:
    """Whether an address is one of this state space, or generic if none is named."""
    if not origin.space or (origin.space == "global" and not space):
        return True
    if not space:
        return origin.is_generic
    is_alike = not origin.is_generic or origin.space == "global"
    return is_alike and not _is_elsewhere(function, origin, space)


def _is_elsewhere(function: Function, origin: "Pointee", space: str) -> bool:
    # Code that asks which space it has may hold a path for each.
    return origin.space not in (space, "") and not function.once(_asks_for_space)


def _asks_for_space(function: Function) -> bool:
    return bool(playing(function, "tests_space"))


def _kind(space: str) -> str:
    return f"a `.{space}` address" if space else "a generic address"


def _described(origin: "Pointee") -> str:
    return (
        f"a generic address of {origin.space} memory" if origin.is_generic else _kind(origin.space)
    )


def _advice(origin: "Pointee", space: str) -> str:
    if not space:
        return f"add `.{origin.space}` to the instruction, or convert with `cvta.{origin.space}`"
    if origin.space == space:
        return f"drop `.{space}` from the instruction, or convert with `cvta.to.{space}`"
    return f"the memory is `.{origin.space}`, and no conversion makes it `.{space}`"


def _source(function: Function, origin: "Pointee") -> tuple[Related]:
    span = function.listing.span(origin.cause)
    return (Related(span, f"this gives {_described(origin)}"),)
