"""Names that are declared and never used."""

from collections.abc import Iterator
from itertools import chain

from ptxlint.checks.rule import rule
from ptxlint.flow.parameters import parameter_names, result_names
from ptxlint.model.module import Function
from ptxlint.model.scopes import Scope, split_index, written_name
from ptxlint.problems import Problem


@rule(
    "unused-register",
    "note",
    "function",
    bad=".reg .b32 spare;",
    good="""
        .reg .b32 delay;
        mov.u32 delay, 100;
        nanosleep.u32 delay;
    """,
    handwritten_only=True,
)
def unused_register(function: Function) -> Iterator[Problem]:
    """No instruction names a register, or any register of a range such as `%r<8>`."""
    used, ranges = function.once(_used_names), function.once(_used_ranges)
    parameters = {*parameter_names(function), *result_names(function)}
    for scope in function.body.scopes:
        for name, symbol in scope.names.items():
            unique = _unique(scope, name)
            if symbol.facts.kind == "register" and unique not in used and unique not in parameters:
                yield Problem(symbol.span, f"the register `{name}` is never used", "remove it")
        for name, symbol in scope.ranges.items():
            if symbol.facts.kind == "register" and _unique(scope, name) not in ranges:
                message = f"no register of `{name}<{symbol.size}>` is used"
                yield Problem(symbol.span, message, "remove the declaration")


@rule(
    "unused-parameter",
    "note",
    "function",
    bad="nanosleep.u32 100;",
    good="""
        ld.param.u64 %rd1, [data];
        st.u32 [%rd1], 0;
    """,
    handwritten_only=True,
)
def unused_parameter(function: Function) -> Iterator[Problem]:
    """A function never reads one of its parameters.

    Often another parameter is read twice by mistake.
    """
    used = function.once(_used_names)
    for parameter in function.header.parameters if function.header else ():
        name = parameter.declarators[0].name
        if name.text not in used and name.text != "_":
            message = f"the parameter `{name.text}` is never used"
            yield Problem(name.span, message, "read it, or remove it here and from the callers")


@rule(
    "unused-label",
    "note",
    "function",
    bad="DONE:",
    good="""
        bra DONE;
        DONE:
    """,
    handwritten_only=True,
)
def unused_label(function: Function) -> Iterator[Problem]:
    """No branch goes to a label.

    A file with debug sections is left alone, since they refer to labels too.
    """
    if function.module.sections:
        return
    used = function.once(_used_names).union(*function.body.branch_targets.values())
    for scope in function.body.scopes:
        for name in scope.labels:
            if _unique(scope, name) not in used:
                message = f"nothing branches to `{name}`"
                yield Problem(scope.label_span(name), message, "remove it, or make it a comment")


def _unique(scope: Scope, name: str) -> str:
    return f"{name}@{scope.number}" if scope.number else name


def _used_names(function: Function) -> set[str]:
    return set(chain.from_iterable(function.listing.words))


def _used_ranges(function: Function) -> set[str]:
    """`%r` for `%r12`, with the mark of its block."""
    return {
        split_index(written_name(name))[0] + name.removeprefix(written_name(name))
        for name in function.once(_used_names)
    }
