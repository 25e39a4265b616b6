"""Names that are declared and never used, and results that nothing reads."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain

from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.graphs import walk
from ptxlint.flow.parameters import parameter_names, result_names
from ptxlint.flow.ssa import Definition, Definitions
from ptxlint.messages.wording import all_names
from ptxlint.model.module import Function
from ptxlint.model.scopes import name_in, split_index, written_name
from ptxlint.model.shapes import Shape, registers_of
from ptxlint.problems import Problem


@rule("unused-register", "note", "function", handwritten_only=True)
def unused_register(function: Function) -> Iterator[Problem]:
    """No instruction names a register, or any register of a range such as `%r<8>`.

    Example:
        .reg .b32 delay;
      + mov.u32 delay, 100;
      + nanosleep.u32 delay;
    """
    used, ranges = function.once(_used_names), function.once(_used_ranges)
    parameters = {*parameter_names(function), *result_names(function)}
    for scope in function.body.scopes:
        for name, symbol in scope.names.items():
            unique = name_in(scope, name)
            if symbol.facts.kind == "register" and unique not in used and unique not in parameters:
                yield Problem(symbol.span, f"the register `{name}` is never used", "remove it")
        for name, symbol in scope.ranges.items():
            if symbol.facts.kind == "register" and name_in(scope, name) not in ranges:
                message = f"no register of `{name}<{symbol.size}>` is used"
                yield Problem(symbol.span, message, "remove the declaration")


@rule("unused-parameter", "note", "function", handwritten_only=True)
def unused_parameter(function: Function) -> Iterator[Problem]:
    """A function never reads one of its parameters.

    Often another parameter is read twice by mistake.

    Example:
      - nanosleep.u32 100;
      + ld.param.u64 %rd1, [data];
      + st.u32 [%rd1], 0;
    """
    used = function.once(_used_names)
    for parameter in function.header.parameters if function.header else ():
        name = parameter.declarators[0].name
        if name.text not in used and name.text != "_":
            message = f"the parameter `{name.text}` is never used"
            yield Problem(name.span, message, "read it, or remove it here and from the callers")


@rule("unused-label", "note", "function", handwritten_only=True)
def unused_label(function: Function) -> Iterator[Problem]:
    """No branch goes to a label.

    A file with debug sections is left alone, since they refer to labels too.

    Example:
      + bra DONE;
        DONE:
    """
    if function.module.sections:
        return
    used = function.once(_used_names).union(*function.body.branch_targets.values())
    for scope in function.body.scopes:
        for name in scope.labels:
            if name_in(scope, name) not in used:
                message = f"nothing branches to `{name}`"
                yield Problem(scope.label_span(name), message, "remove it, or make it a comment")


def _used_names(function: Function) -> set[str]:
    return set(chain.from_iterable(function.listing.words))


def _used_ranges(function: Function) -> set[str]:
    """`%r` for `%r12`, with the mark of its block."""
    return {
        split_index(written_name(name))[0] + name.removeprefix(written_name(name))
        for name in function.once(_used_names)
    }


@rule("dead-write", "note", "function", handwritten_only=True)
def dead_write(function: Function) -> Iterator[Problem]:
    """An instruction does nothing but write registers, and nothing reads what it wrote.

    ptxas removes it, so it costs nothing; but another register may have been meant.

    Example:
        mov.u32 %r1, 100;
      - mov.u32 %r1, 200;
      + add.u32 %r1, %r1, 200;
        nanosleep.u32 %r1;
    """
    listing, flow = function.listing, function.once(ControlFlow)
    returned = result_names(function)
    reads_see = cache(partial(_read_definitions, function))
    for index in listing.where(_only_computes):
        names = listing.writes(index)
        is_read = any(name in returned or index in reads_see(name) for name in names)
        if not is_read and flow.dominators.reaches(flow.block_of(index)):
            message = f"the value written to {all_names(map(written_name, names))} is never read"
            yield Problem(listing.span(index), message, "remove this, or use its result")


def _only_computes(shape: Shape) -> bool:
    match = shape.match
    stores = any(it.is_address and it.role in ("write", "update") for it in match.bindings)
    return bool(registers_of(shape)[1]) and not stores and match.effects <= {"carry-in"}


def _read_definitions(function: Function, name: str) -> set[Definition]:
    """The writes of a register that some read may see."""
    listing, definitions = function.listing, function.once(Definitions)
    writers, readers = definitions.writers[name], definitions.readers.get(name, [])
    if len(writers) == 1 or not readers:
        return set(writers if readers else ())
    history = definitions.history(name)

    def shown_through(definition: Definition) -> list[Definition]:
        if isinstance(definition, int) and _writes_part(listing.shapes[definition]):
            return [history.before(definition)]
        return history.sources(definition)

    return set(walk(map(history.before, readers), shown_through))


def _writes_part(shape: Shape) -> bool:
    return any(leaf.suffix for leaf in registers_of(shape)[1])
