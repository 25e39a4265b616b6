"""Words for what is wrong with names. Only a body that has problems needs this module."""

from itertools import islice
from typing import TYPE_CHECKING

from ptxlint.isa.symbols import Symbol
from ptxlint.model.scopes import UNKNOWN, Scope, split_index
from ptxlint.problems import Edit, Fix, Problem, Related, Span
from ptxlint.wording import misspelt

if TYPE_CHECKING:
    from ptxlint.model.body import Body
    from ptxlint.model.module import Module

_UNDECLARED = ("undeclared-name", "undefined-label")
# Advice compares names with each other, so these keep its cost linear.
_MOST_ADVISED = 50
_MOST_CANDIDATES = 500


def advise(module: "Module", body: "Body", clashes: list[tuple[Symbol, Symbol]]) -> list[Problem]:
    """The body's problems: each missing name once and with advice, and each repeated name."""
    problems = [duplicate(module, *clash) for clash in clashes]
    text = module.source.text
    missing = [text[slice(*it.span)] for it in body.problems if it.rule in _UNDECLARED]
    # One fix widens a range for all the names past its end.
    highest = dict(sorted((stem, index or 0) for stem, index in map(split_index, missing)))
    reported: set[str] = set()
    for problem in body.problems:
        if problem.rule in _UNDECLARED:
            name = text[slice(*problem.span)]
            if name in reported:
                continue
            reported.add(name)
            if len(reported) <= _MOST_ADVISED:
                problem = _with_advice(problem, name, module, body.scopes, highest)
        problems.append(problem)
    return problems


def duplicate(module: "Module", one: Symbol, other: Symbol) -> Problem:
    first, second = sorted((one, other), key=lambda symbol: symbol.span)
    name = second.name if second.size is None else f"{second.name}<{second.size}>"
    line = module.line_of(first.span.start)
    are_labels = first.facts.kind == second.facts.kind == "label"
    if are_labels:
        message = f"the label `{name}` is already defined on line {line}"
    elif first.size is not None and second.size is None:
        message = f"`{name}` is already declared by `{first.name}<{first.size}>` on line {line}"
    else:
        message = f"`{name}` is already declared on line {line}"
    return Problem(
        second.span,
        message,
        "rename one of them, or put each in a block `{ ... }` of its own",
        related=(Related(first.span, "first here"),),
        rule="duplicate-name",
    )


def _with_advice(
    problem: Problem, name: str, module: "Module", scopes: list[Scope], highest: dict[str, int]
) -> Problem:
    at = problem.span.start
    scope = next(it for it in reversed(scopes) if it.span.start <= at <= it.span.end)
    return (
        _past_range(problem, name, module, scope, highest)
        or _out_of_sight(problem, name, module, scope, scopes)
        or _misspelt(problem, name, scope)
    )


def _past_range(
    problem: Problem, name: str, module: "Module", scope: Scope, highest: dict[str, int]
) -> Problem | None:
    stem, index = split_index(name)
    declared = next((it.ranges[stem] for it in scope.chain() if stem in it.ranges), None)
    if declared is None or not declared.size or declared.span.start > problem.span.start:
        return None
    extent = f"`{stem}<{declared.size}>` declares `{stem}0` to `{stem}{declared.size - 1}`"
    problem = problem._replace(
        message=f"`{name}` is not declared: {extent}",
        related=(Related(declared.span, "declared here"),),
    )
    if index is None:
        return problem
    end = module.source.text.index(">", declared.span.end) + 1
    wider = f"{stem}<{highest[stem] + 1}>"
    fix = Fix(f"declare `{wider}`", (Edit(Span(declared.span.start, end), wider),), safe=False)
    return problem._replace(help=f"declare `{wider}`", fix=fix)


def _out_of_sight(
    problem: Problem, name: str, module: "Module", scope: Scope, scopes: list[Scope]
) -> Problem | None:
    visible = list(scope.chain())
    for other in (*visible, *scopes):
        symbol = other.own(name, len(module.source.text))
        if symbol and symbol.facts != UNKNOWN:
            line = module.line_of(symbol.span.start)
            if other in visible:
                advice = f"it is declared on line {line}; move that before this use"
            else:
                advice = f"the `{name}` on line {line} is known only inside its block"
            return problem._replace(help=advice, related=(Related(symbol.span, "declared here"),))
    return None


def _misspelt(problem: Problem, name: str, scope: Scope) -> Problem:
    _, index = split_index(name)
    candidates: list[str] = []
    for outer in scope.chain():
        if problem.rule == "undefined-label":
            candidates += islice(outer.labels, _MOST_CANDIDATES)
            continue
        candidates += islice(outer.names, _MOST_CANDIDATES)
        ranges = islice(outer.ranges.values(), _MOST_CANDIDATES if index is not None else 0)
        candidates += [f"{it.name}{index}" for it in ranges if (index or 0) < (it.size or 0)]
    guess = misspelt(problem.span, problem.message, name, candidates)
    if problem.help or not guess.fix:
        return problem
    return problem._replace(help=guess.help, fix=guess.fix)
