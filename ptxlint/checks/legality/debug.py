"""References between `.file`, `.loc` and the debug sections."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ptxlint.checks.rule import HEADER, rule
from ptxlint.model.module import Module
from ptxlint.problems import Problem, Related, Span
from ptxlint.syntax.constants import ConstantError, integer_literal
from ptxlint.syntax.nodes import Label
from ptxlint.syntax.trivia import blank_comments, without_comments

_PLACE = r"\s++(\d\w*+\s++\d\w*+\s++\d\w*+)"  # A file, a line and a column.
_LOC = rf"\.loc{_PLACE}(?:\s*+,\s*+function_name\s++([\w$%.]++)[^,]*+,\s*+inlined_at{_PLACE})?"
# All of a `.loc`, and quicker to find: its line, and any further lines that can only continue it.
_LOC_TEXT = r"\.loc\s.*(?:\n\s*+(?:[\d,+]|function_name|inlined_at|[\w$%.]++\s*+[,+]).*)*"
_DECIMAL_PLACE = re.compile(r"[1-9]\d* [1-9]\d* [1-9]\d*")  # As compilers write it.
_NAME, _CALLER = 2, 3  # Its groups.
_Loc = tuple[str, ...]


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
    for start, label in module.once(_section_labels):
        named.append((f"the label `{label}`", Span(start, start + len(label))))
    first: dict[str, Span] = {}
    for name, span in named:
        if first.setdefault(name, span) != span:
            line = module.line_of(first[name].start)
            cause = Related(first[name], "first here")
            yield Problem(span, f"{name} is already defined on line {line}", related=(cause,))


def _section_labels(module: Module) -> list[tuple[int, str]]:
    """Each with its start. Those after a syntax error are parsed, and the rest only outlined."""
    text, name = module.source.text, re.compile(r"[\w$%]+", re.ASCII)
    starts = [it.start for block in module.sections for it in block.pieces() if it.kind == "label"]
    for statement, shift in module.section_statements:
        if isinstance(statement, Label):
            starts.append(statement.span.start + shift)
    return [(start, found[0]) for start in sorted(starts) if (found := name.match(text, start))]


@rule("invalid-inlined-loc", "error", "module")
def invalid_inlined_loc(module: Module) -> Iterator[Problem]:
    """The `.loc` of inlined code refers to a place or a name that is not there.

    `inlined_at` repeats an earlier `.loc`, and `function_name` is a label in a debug section.

    Example:
      - .loc 1 3 1, function_name name, inlined_at 1 20 5
      + .loc 1 3 1
        mov.u32 %r1, 0;
    """
    text = module.source.text
    if "inlined_at" not in text:
        return
    pattern = re.compile(_LOC, re.ASCII)
    distinct = dict.fromkeys(pattern.findall(_distinct_loc_texts(module)))
    faults = dict(_loc_faults(distinct, {label for _, label in module.once(_section_labels)}))
    for loc in pattern.finditer(blank_comments(text)) if faults else ():
        if fault := faults.pop(loc.groups(""), None):
            group, message = fault
            yield Problem(Span(*loc.span(group)), message)


def _distinct_loc_texts(module: Module) -> str:
    """Half the lines of a `-lineinfo` build are `.loc` lines, but few of them differ."""
    text = module.source.text
    bodies = (without_comments(text[it.block.start : it.block.end]) for it in module.functions)
    return "\n".join(dict.fromkeys(chain.from_iterable(map(re.compile(_LOC_TEXT).findall, bodies))))


def _loc_faults(locs: Iterable[_Loc], labels: set[str]) -> Iterator[tuple[_Loc, tuple[int, str]]]:
    """Each wrong `.loc`, with the group of `_LOC` that is at fault and the message."""
    named: set[str] = set()
    for loc in locs:
        place, name, caller = loc
        if caller and caller not in named and _in_decimal(caller) not in named:
            yield loc, (_CALLER, f"no earlier `.loc` names `{_in_decimal(caller)}`")
        elif name and name[0] != "." and name not in labels:
            yield loc, (_NAME, f"no debug section has the label `{name}`")
        if place not in named:
            named.add(_in_decimal(place))


def _in_decimal(place: str) -> str:
    if _DECIMAL_PLACE.fullmatch(place):
        return place
    try:
        return " ".join([str(integer_literal(number).value) for number in place.split()])
    except (ConstantError, ValueError):
        return place  # The parser reports it.
