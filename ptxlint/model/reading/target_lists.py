"""`.branchtargets` and `.calltargets`."""

from collections.abc import Iterator

from ptxlint.isa.symbols import Facts
from ptxlint.model.scopes import Scope, unique_name
from ptxlint.problems import Problem
from ptxlint.syntax.nodes import Directive, Operand

_MOST_TARGETS = 1 << 16


def read_target_list(
    directive: Directive, scope: Scope, at: int
) -> tuple[Facts, list[str], list[Problem]]:
    """What the list's name stands for, the unique names in it, and what is wrong with those."""
    is_calls = directive.name.text == "calltargets"
    kinds = ("func", "entry", "unknown") if is_calls else ("label", "unknown")
    signature = None
    names, problems = [], []
    for argument in directive.arguments:
        for name in _expand(argument):
            symbol = scope.lookup(name, at, placed=False)
            if symbol is None or symbol.facts.kind not in kinds:
                problems.append(_not_a_target(name, argument, is_calls))
                break
            signature = signature or symbol.facts.signature
            names.append(unique_name(scope, name, at))
    return (
        Facts("calltargets" if is_calls else "branchtargets", signature=signature),
        names,
        problems,
    )


def _expand(argument: Operand) -> Iterator[str]:
    """`L<3>` lists L0, L1 and L2."""
    if not argument.has_offset:
        yield argument.name
    for number in range(min(int(argument.value), _MOST_TARGETS)):
        yield f"{argument.name}{number}"


def _not_a_target(name: str, argument: Operand, is_calls: bool) -> Problem:
    if is_calls:
        message = f"`{name}` is not a `.func` that is declared before this list"
        return Problem(argument.span, message, rule="call-mismatch")
    return Problem(argument.span, f"there is no label `{name}` here", rule="undefined-label")
