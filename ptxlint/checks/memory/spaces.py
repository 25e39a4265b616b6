"""Addresses that belong to another state space, or that cannot be pointers at all."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import CONVERSIONS, playing, plays
from ptxlint.flow.memory_accesses import traced_accesses
from ptxlint.flow.numbers import NARROW, Addresses, Widths, base_space
from ptxlint.flow.ranges import Pointee
from ptxlint.flow.value_graph import ValueNode, Values
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

_CHOICES = ("merge", "guarded", "select")


@rule("wrong-address-space", "warning", "function", in_fragments=True)
def wrong_address_space(function: Function) -> Iterator[Problem]:
    """An address of one state space, or a generic one, goes to an instruction for another.

    `mov` of a variable gives an offset in its space, and `cvta` gives a generic address; the two
    are different numbers. Global addresses are the same in both, and may be mixed.

    Example:
        .shared .u32 count;
      - mov.u64 %rd1, count;
      + cvta.shared.u64 %rd1, count;
        ld.u32 %r1, [%rd1];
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
                access.span,
                f"`{name}` needs {_kind(access.space)}, and this {verb} {_described(origin)}",
                _advice(origin, access.space),
                related=_source(function, origin),
            )


@rule("wrong-conversion", "warning", "function", triggers=["cvta"], in_fragments=True)
def wrong_conversion(function: Function) -> Iterator[Problem]:
    """`cvta` is applied to an address that is already converted, or that is in another space.

    Each conversion adds or subtracts the start of a window, so the result points elsewhere.

    Example:
        .local .u32 spill;
        cvta.local.u64 %rd1, spill;
      - cvta.local.u64 %rd1, %rd1;
        st.u32 [%rd1], 0;
    """
    listing, values, numbers = function.listing, function.once(Values), function.once(Addresses)
    for index in playing(function, "converts_address"):
        if (source := values.named(index, "a")) is None:
            continue
        known = numbers.of(source).origin
        if not (origins := [known] if known else _origins_by_path(function, index, source)):
            continue
        origin = origins[-1]  # In a loop, this is what the round before left.
        match = listing.shapes[index].match
        space, makes_generic = base_space(match.modifiers["space"]), "to" not in match.written
        wanted = space if makes_generic else ""
        is_converted = plays(function, origin.cause, "converts_address")
        is_repeated = is_converted and (origin.space, origin.is_generic) == (space, makes_generic)
        # Global addresses are generic, so a second `cvta` is a slip only right after the first.
        if is_repeated and (space != "global" or source.operation.name in CONVERSIONS):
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


@rule("missing-pointer", "warning", "function", handwritten_only=True)
def missing_pointer(function: Function) -> Iterator[Problem]:
    """A global address is made only of values that are too narrow to be a pointer.

    Often an offset is used in place of its sum with the base, or half of a pointer is loaded.

    Example:
        ld.param.u64 %rd1, [data];
        mov.u32 %r1, %tid.x;
        mul.wide.u32 %rd2, %r1, 4;
        add.u64 %rd3, %rd1, %rd2;
      - st.global.u32 [%rd2], %r1;
      + st.global.u32 [%rd3], %r1;
    """
    listing, blamed = function.listing, set()
    for access in function.once(traced_accesses):
        if access.space not in ("global", "") or access.variable:
            continue
        kind, cause = function.once(Widths).of(access.base)
        if kind != NARROW or cause in blamed:
            continue
        if not listing.shapes[access.at].match.holds(f"{listing.address(access.at).name}=32-bit"):
            blamed.add(cause)
            yield Problem(
                access.span,
                "no 64-bit pointer goes into this address",
                "add the base of the array, and load a pointer as `.u64`",
                related=(Related(listing.span(cause), "this gives at most 32 bits"),),
            )


def _origins_by_path(function: Function, index: int, pointer: ValueNode) -> list[Pointee]:
    """What an operand points into, on each path to its instruction."""
    if pointer.operation.name not in _CHOICES:
        return []
    flow, values = function.once(ControlFlow), function.once(Values)
    # A later condition may sort the paths out again.
    is_certain = flow.post_dominators.dominates(flow.block_of(index), values.block_of(pointer))
    if not is_certain or function.listing.is_guarded(index):
        return []
    origins = [function.once(Addresses).of(it).origin for it in values.inputs(pointer)]
    return [origin for origin in origins if origin]


def _suits(function: Function, origin: Pointee, space: str) -> bool:
    """Whether an address is one of this state space, or generic if none is named."""
    if not origin.space or (origin.space == "global" and not space):
        return True
    if not space:
        return origin.is_generic
    is_alike = not origin.is_generic or origin.space == "global"
    return is_alike and not _is_elsewhere(function, origin, space)


def _is_elsewhere(function: Function, origin: Pointee, space: str) -> bool:
    # Code that asks which space it has may hold a path for each.
    return origin.space not in (space, "") and not function.once(_asks_for_space)


def _asks_for_space(function: Function) -> bool:
    return bool(playing(function, "tests_space"))


def _kind(space: str) -> str:
    return f"a `.{space}` address" if space else "a generic address"


def _described(origin: Pointee) -> str:
    return (
        f"a generic address of {origin.space} memory" if origin.is_generic else _kind(origin.space)
    )


def _advice(origin: Pointee, space: str) -> str:
    if not space:
        return f"add `.{origin.space}` to the instruction, or convert with `cvta.{origin.space}`"
    if origin.space == space:
        return f"drop `.{space}` from the instruction, or convert with `cvta.to.{space}`"
    return f"the memory is `.{origin.space}`, and no conversion makes it `.{space}`"


def _source(function: Function, origin: Pointee) -> tuple[Related]:
    span = function.listing.span(origin.cause)
    return (Related(span, f"this gives {_described(origin)}"),)
