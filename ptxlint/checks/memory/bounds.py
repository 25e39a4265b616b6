"""Accesses that fall outside their variable."""

from ptxlint.checks._witnesses import other_than, witnessed
from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.memory_accesses import MemoryAccess, Variable, traced_accesses
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related


@rule("out-of-bounds", "warning", "function", in_fragments=True)
def out_of_bounds(function: Function) -> list[Problem]:
    """An access falls outside its array or parameter.

    An offset that is outside whatever the input is found in any function. One that depends on the
    thread is found by running the kernel.

    Example:
        .shared .u32 values[32];
      - ld.shared.u32 %r1, [values+128];
      + ld.shared.u32 %r1, [values+124];
    """
    strays = function.once(_strays)
    return strays + other_than(strays, witnessed(function, "out-of-bounds"))


@rule("loop-out-of-bounds", "warning", "function")
def loop_out_of_bounds(function: Function) -> list[Problem]:
    """A loop runs past an end of the shared or local array that it steps through.

    Example:
        .local .u32 values[8];
        mov.u64 %rd1, values;
        mov.u32 %r1, 0;
        CLEAR:
        mad.wide.u32 %rd2, %r1, 4, %rd1;
        st.local.u32 [%rd2], 0;
        add.u32 %r1, %r1, 1;
      - setp.le.u32 %p1, %r1, 8;
      + setp.lt.u32 %p1, %r1, 8;
        @%p1 bra CLEAR;
    """
    return other_than(function.once(_strays), witnessed(function, "loop-out-of-bounds"))


def _strays(function: Function) -> list[Problem]:
    """The accesses that are always outside.

    Unrolling leaves copies that never run. So one that only some threads may run counts only if
    it is its variable's first access, and no other is surely outside.
    """
    certain, doubtful, seen = [], [], set()
    for access in function.once(traced_accesses):
        if access.variable and (problem := _overrun(access, access.variable)):
            if access.space == "param" or function.once(ControlFlow).is_certain(access.at):
                certain.append(problem)
            elif access.variable not in seen:
                doubtful.append(problem)
        seen.add(access.variable)
    return certain + other_than(certain, doubtful)


def _overrun(access: MemoryAccess, variable: Variable) -> Problem | None:
    if not (variable.size and access.size):
        return None
    low, high = access.number.low + access.offset, access.number.high + access.offset
    last = variable.size - access.size  # The greatest offset at which it fits.
    if low <= last and high >= 0:
        return None
    when, offset = "at best, " if access.number.stride else "", low if low > last else high
    side = "before the start" if offset < 0 else "past the end"
    too_small = f"this access needs a variable of at least {access.size} bytes"
    return Problem(
        access.span,
        f"{when}this {access.size}-byte access at offset {offset} goes {side} of `{variable.name}`",
        f"offsets count bytes, from 0 to {last} here" if last >= 0 else too_small,
        related=(Related(variable.symbol.span, f"`{variable.name}` has {variable.size} bytes"),),
    )
