"""Messages and fixes for undeclared and repeated names. A body without problems needs none."""

from collections.abc import Iterator
from itertools import chain, islice

from ptxlint.isa.symbols import Symbol
from ptxlint.messages.suggestions import misspelt
from ptxlint.model.body import Body
from ptxlint.model.module import Module
from ptxlint.model.scopes import UNKNOWN, Scope, split_index
from ptxlint.problems import Edit, Fix, Problem, Related, Span

_UNDECLARED = ("undeclared-name", "undefined-label")
_ABOUT_LABELS = ("unknown-opcode", "undefined-label")
# Advice compares names with each other, so these keep its cost linear.
_MOST_ADVISED = 50
_MOST_CANDIDATES = 500


def advise(module: Module, body: Body, clashes: list[tuple[Symbol, Symbol]]) -> list[Problem]:
    """The body's problems: each missing name once and with advice, and each repeated name."""
    text = module.source.text
    problems = [duplicate(module, *clash) for clash in clashes]
    missing: dict[str, list[Problem]] = {}
    for problem in _with_lost_colons(text, body.problems):
        if problem.rule in _UNDECLARED:
            missing.setdefault(text[slice(*problem.span)], []).append(problem)
        else:
            problems.append(problem)
    # One fix widens a range for all the names past its end.
    highest = dict(sorted((stem, index or 0) for stem, index in map(split_index, missing)))
    for number, (name, uses) in enumerate(missing.items()):
        problem = uses[0]
        if number < _MOST_ADVISED:
            problem = _with_advice(problem, name, module, body.scopes, highest)
        if problem.fix and (edit := problem.fix.edits[0]).span == problem.span:
            edits = tuple(edit._replace(span=use.span) for use in uses)  # Each has the same slip.
            problem = problem._replace(fix=problem.fix._replace(edits=edits))
        problems.append(problem)
    return problems


def _with_lost_colons(text: str, problems: list[Problem]) -> Iterator[Problem]:
    """A label without its `:` looks like an unknown instruction, and leaves its branches astray."""
    names = {it.span: text[slice(*it.span)] for it in problems if it.rule in _ABOUT_LABELS}
    wanted = {names[it.span] for it in problems if it.rule == "undefined-label"}
    words = [it.span for it in problems if it.rule == "unknown-opcode"]
    labels = {names[it] for it in words if names[it] in wanted and text[it.end : it.end + 1] != "."}
    ends = {it.end for it in words}
    unended = {it.span.end for it in problems if it.rule == "missing-semicolon"}
    for problem in problems:
        name, end = names.get(problem.span), problem.span.end
        if problem.rule == "unknown-opcode" and name in labels:
            colon = Edit(Span(end, end + text.startswith(";", end)), ":")
            fix = Fix("end the label with `:`", (colon,), safe=True)
            message = f"expected `:` after the label `{name}`"
            yield Problem(problem.span, message, fix=fix, rule="syntax-error")
        elif problem.rule == "unknown-opcode" and end in unended:
            help = problem.help or "an instruction ends with `;`, and a label with `:`"
            yield problem._replace(help=help)
        elif name not in labels and not (problem.rule == "missing-semicolon" and end in ends):
            yield problem


def duplicate(module: Module, one: Symbol, other: Symbol) -> Problem:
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
    problem: Problem, name: str, module: Module, scopes: list[Scope], highest: dict[str, int]
) -> Problem:
    at = problem.span.start
    scope = next(it for it in reversed(scopes) if it.span.start <= at <= it.span.end)
    return (
        _past_range(problem, name, module, scope, highest)
        or _out_of_sight(problem, name, module, scope, scopes)
        or module.isa.common.foreign_advice(problem, "names", name)
        or _misspelt(problem, name, module, scope)
    )


def _past_range(
    problem: Problem, name: str, module: Module, scope: Scope, highest: dict[str, int]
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
    problem: Problem, name: str, module: Module, scope: Scope, scopes: list[Scope]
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


def _misspelt(problem: Problem, name: str, module: Module, scope: Scope) -> Problem:
    _, index = split_index(name)
    is_label, at = problem.rule == "undefined-label", problem.span.start
    candidates = [] if is_label else list(module.isa.common.specials)
    for outer in scope.chain():
        if is_label:
            candidates += islice(outer.labels, _MOST_CANDIDATES)
            continue
        symbols = islice(chain(outer.ranges.values(), outer.names.values()), _MOST_CANDIDATES)
        for it in (it for it in symbols if it.facts != UNKNOWN and it.span.start < at):
            if it.size is None or (index or 0) < it.size:
                candidates.append(it.name if it.size is None else f"{it.name}{index or 0}")
    # Spelling says nothing about which number was meant.
    alike = (it for it in candidates if split_index(it)[1] == index)
    guess = misspelt(problem.span, problem.message, name, alike)
    return problem._replace(help=guess.help, fix=guess.fix)
