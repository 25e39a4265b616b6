"""References between `.file`, `.loc` and the debug sections."""

import re
from collections.abc import Iterator

from ptxlint.checks.rule import HEADER, rule
from ptxlint.model.module import Module, Site
from ptxlint.problems import Problem, Related, Span
from ptxlint.syntax.nodes import Directive, Label, Word
from ptxlint.syntax.trivia import blank_comments

_PLACE = 3  # A file, a line and a column.


@rule(
    "duplicate-debug-name",
    "error",
    "module",
    bad=HEADER + '.file 1 "a.cu"\n.file 1 "b.cu"',
    good=HEADER + '.file 1 "a.cu"\n.file 2 "b.cu"',
)
def duplicate_debug_name(module: Module) -> Iterator[Problem]:
    """Two `.file` lines have one number, or two labels in debug sections have one name."""
    numbers = [it.arguments[0] for it in module.directives if it.name.text == "file"]
    named = [(f"file number {number.value}", number.span) for number in numbers]
    named += [(f"the label `{label.text}`", label.span) for label in _section_labels(module)]
    first: dict[str, Span] = {}
    for name, span in named:
        if first.setdefault(name, span) != span:
            line = module.line_of(first[name].start)
            cause = Related(first[name], "first here")
            yield Problem(span, f"{name} is already defined on line {line}", related=(cause,))


def _section_labels(module: Module) -> list[Word]:
    return [it.name for it, _ in module.section_statements if isinstance(it, Label)]


def _section_label_names(module: Module) -> set[str]:
    return {label.text for label in _section_labels(module)}


def _first_locs(module: Module) -> dict[tuple[str, ...], int]:
    """Where each source place is first named. Runs hide their `.loc` lines from the tree."""
    locs = re.finditer(r"\.loc\s+(\d+)\s+(\d+)\s+(\d+)", blank_comments(module.source.text))
    return {loc.groups(): loc.start() for loc in reversed(list(locs))}


@rule(
    "invalid-inlined-loc",
    "error",
    "statement",
    bad=".loc 1 3 1, function_name name, inlined_at 1 20 5\nmov.u32 %r1, 0;",
    good=".loc 1 3 1\nmov.u32 %r1, 0;",
    triggers=["Directive"],
)
def invalid_inlined_loc(site: Site) -> Iterator[Problem]:
    """The `.loc` of inlined code refers to a place or a name that is not there.

    `inlined_at` repeats an earlier `.loc`, and `function_name` is a label in a debug section.
    """
    loc, module = site.statement, site.module
    if not isinstance(loc, Directive) or loc.name.text != "loc" or len(loc.arguments) == _PLACE:
        return
    name, *caller = loc.arguments[_PLACE:]
    place = tuple(number.name for number in caller)
    is_decimal = all(number.name == str(number.value) for number in caller)
    if is_decimal and module.once(_first_locs).get(place, loc.span.end) > loc.span.start:
        span = Span(caller[0].span.start, caller[-1].span.end)
        yield Problem(span, f"no earlier `.loc` names `{' '.join(place)}`")
    elif name.name[0] != "." and name.name not in module.once(_section_label_names):
        yield Problem(name.span, f"no debug section has the label `{name.name}`")
