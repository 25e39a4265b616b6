"""Addresses that cannot be pointers."""

from collections.abc import Iterator

from ptxlint.checks.memory._accesses_of_interest import place, traced_accesses
from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related

_EXAMPLE = """
    ld.param.u64 %rd1, [data];
    mov.u32 %r1, %tid.x;
    mul.wide.u32 %rd2, %r1, 4;
    add.u64 %rd3, %rd1, %rd2;
    st.global.u32 [{}], %r1;
"""


@rule(
    "missing-pointer",
    "warning",
    "function",
    bad=_EXAMPLE.format("%rd2"),
    good=_EXAMPLE.format("%rd3"),
    handwritten_only=True,
)
def missing_pointer(function: Function) -> Iterator[Problem]:
    """A global address is made only of values that are too narrow to be a pointer.

    Often an offset is used in place of its sum with the base, or half of a pointer is loaded.
    """
    from ptxlint.flow.pointers import NARROW, Widths

    blamed = set()
    for access in function.once(traced_accesses):
        if access.space not in ("global", "") or access.variable:
            continue
        origin = function.once(Widths).of(access.base)
        if origin.kind == NARROW and origin.cause not in blamed and _is_wide(function, access.at):
            blamed.add(origin.cause)
            yield Problem(
                place(function, access),
                "no 64-bit pointer goes into this address",
                "add the base of the array, and load a pointer as `.u64`",
                related=(
                    Related(function.listing.span(origin.cause), "this gives at most 32 bits"),
                ),
            )


def _is_wide(function: Function, index: int) -> bool:
    return not function.listing.shapes[index].match.holds(
        f"{function.listing.address(index).name}=32-bit"
    )
