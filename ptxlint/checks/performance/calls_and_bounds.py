"""Calls and launches that leave ptxas less to work with."""

from collections.abc import Iterator

from ptxlint.checks.performance._builds import and_others, candidates, is_debug_build
from ptxlint.checks.rule import rule
from ptxlint.model.module import Function, Module
from ptxlint.problems import Problem

_BOUNDS = ("maxntid", "reqntid", "maxnreg")


@rule("call-not-inlined", "note", "function", triggers=["call"])
def call_not_inlined(function: Function) -> Iterator[Problem]:
    """A function that the file defines is called, not inlined.

    ptxas may still inline it. If it does not, the call takes registers and a stack frame, and
    nothing is scheduled across it.

    Example:
      - .func pause()
      - {
      -     nanosleep.u32 100;
      -     ret;
      - }
        .visible .entry example()
        {
          - call pause;
          + nanosleep.u32 100;
            ret;
        }
    """
    listing, external = function.listing, function.module.once(_external_names)
    calls: dict[str, list[int]] = {}
    for index in candidates(function, lambda shape: "call" in shape.match.effects):
        name = listing.callee(index)
        symbol = function.symbol(name, placed=False)
        if symbol and symbol.facts.kind == "func" and name not in external:
            calls.setdefault(name, []).append(index)
    calls.pop(function.name, None)  # Recursion cannot be inlined.
    for name, indices in calls.items():
        yield Problem(
            listing.span(indices[0]),
            f"this call of `{name}` was not inlined{and_others(len(indices))}",
            "if it is on a hot path, inline it; in CUDA, mark it `__forceinline__`",
        )


@rule("missing-launch-bounds", "note", "function")
def missing_launch_bounds(function: Function) -> Iterator[Problem]:
    """A kernel has none of `.maxntid`, `.reqntid` and `.maxnreg`.

    ptxas must then guess how many registers a thread may have. A large block can fail to launch.

    Example:
      - .visible .entry example()
      + .visible .entry example() .maxntid 256
        {
            ret;
        }
    """
    is_bounded = any(map(function.directive, _BOUNDS))
    if function.header and function.is_kernel and not is_bounded and not is_debug_build(function):
        yield Problem(
            function.header.name.span,
            "this kernel does not say how large its blocks are",
            "add `.maxntid` or `.reqntid`; in CUDA, `__launch_bounds__`",
        )


def _external_names(module: Module) -> set[str]:
    return {it.name.text for it in module.headers if it.linkage and it.linkage.text == "extern"}
