"""Arithmetic that is much slower than it looks."""

from collections.abc import Iterator

from ptxlint.checks.performance._builds import and_others, candidates
from ptxlint.checks.rule import rule
from ptxlint.flow.formulas import Formulas
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.ssa import Definitions
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem, Related


@rule("double-precision", "note", "function", triggers=["cvt"])
def double_precision(function: Function) -> Iterator[Problem]:
    """A function whose data are `.f32` widens them, computes in `.f64`, and narrows the result.

    Most GPUs run `.f64` 32 or 64 times slower. In CUDA, a literal without `f` is the usual cause.

    Example:
        ld.param.f32 %f1, [data];
      - cvt.f64.f32 %fd1, %f1;
      - mul.f64 %fd2, %fd1, 0.1;
      - cvt.rn.f32.f64 %f2, %fd2;
      + mul.f32 %f2, %f1, 0.1;
    """
    listing, shapes = function.listing, function.listing.distinct_shapes
    if any(map(_moves_doubles, shapes)) or ["f32", "f64"] not in map(_types, shapes):
        return
    readers = function.once(Definitions).readers
    found = {
        user: widening
        for widening in candidates(function, lambda shape: _types(shape) == ["f64", "f32"])
        for name in listing.writes(widening)
        for user in readers.get(name, ())
        if set(_types(listing.shapes[user])) == {"f64"}
    }
    if found:
        first = min(found)
        yield Problem(
            listing.span(first),
            f"this computes in `.f64` on `.f32` data{and_others(len(found))}",
            "use `.f32`, unless the precision is needed; in CUDA, write `0.5f` for `0.5`",
            related=(Related(listing.span(found[first]), "this widens the value"),),
        )


@rule("integer-division", "note", "function", triggers=["div", "rem"])
def integer_division(function: Function) -> Iterator[Problem]:
    """An integer is divided by a value that is not a constant.

    There is no such hardware instruction: ptxas writes a long sequence, and a longer one for
    64 bits. It turns a division by a constant into a multiplication.

    Example:
        ld.param.u32 %r1, [data];
        mov.u32 %r2, %tid.x;
      - div.u32 %r3, %r2, %r1;
      + div.u32 %r3, %r2, 24;
    """
    formulas, numbers = function.module.session.once(Formulas), function.once(Numbers)
    divisions = candidates(function, lambda shape: formulas.main(shape) in ("divide", "remainder"))
    if slow := [index for index in divisions if numbers.constant(index, "b") is None]:
        yield Problem(
            function.listing.span(slow[0]),
            f"integer division by a variable is slow{and_others(len(slow))}",
            "divide by a constant, shift by a power of two, or pass in a precomputed multiplier",
        )


def _types(shape: Shape) -> list[str]:
    """Those of its operands, the result first."""
    return [binding.type for binding in shape.match.bindings]


def _moves_doubles(shape: Shape) -> bool:
    """Whether it loads or stores them, other than from a table of constants."""
    spaces = {binding.space for binding in shape.match.bindings if binding.is_address}
    return bool(spaces - {"const"}) and "f64" in shape.match.written
