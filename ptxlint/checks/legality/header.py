"""`.version`, `.target` and `.address_size`."""

from collections.abc import Iterator

from ptxlint.checks.rule import HEADER, rule
from ptxlint.isa.tables.needs import TARGET_OPTIONS
from ptxlint.isa.targets import format_version
from ptxlint.messages.suggestions import misspelt, set_version
from ptxlint.model.module import Module
from ptxlint.problems import Problem, Span
from ptxlint.syntax.nodes import Directive, Statement
from ptxlint.syntax.outline import TRIVIA

_ORDER = ("version", "target", "address_size")


def _named(module: Module, name: str) -> list[Directive]:
    return [it for it in module.directives if it.name.text == name]


def _keyword(statement: Statement) -> str:
    return statement.name.text if isinstance(statement, Directive) else ""


@rule("missing-header", "error", "module", bad=".version 8.0\n", good=HEADER, in_fragments=True)
def missing_header(module: Module) -> Iterator[Problem]:
    """The file does not start with `.version` and `.target`.

    A fragment's instructions are still checked, as legal if some target has them.
    """
    text = module.source.text
    first = next((it for it in module.outline.root.items if it.kind not in TRIVIA), None)
    # One that is there but does not parse has its own finding.
    broken = "".join(text[it.start : it.end] for it in module.broken_pieces)
    missing = [f"`.{it}`" for it in _ORDER[:2] if not _named(module, it) and f".{it}" not in broken]
    if first and missing:
        line = module.source.line_span(module.line_of(first.start))
        yield Problem(
            Span(first.start, line.end),
            f"the file has no {' and no '.join(missing)}",
            "a module starts like this: `.version 8.0`, `.target sm_80`, `.address_size 64`",
        )


@rule(
    "invalid-header",
    "error",
    "module",
    bad=HEADER.replace("8.0", "7.0") + ".global .u32 count;",
    good=HEADER + ".global .u32 count;",
)
def invalid_header(module: Module) -> Iterator[Problem]:
    """The header's directives are out of order, have no meaning, or contradict each other.

    `.version` comes first, then `.target`, then an optional `.address_size`. Each target came with
    some ISA version, and an older `.version` cannot name it.
    """
    yield from _order(module)
    for directive in _named(module, "version")[:1]:
        yield from _version(module, directive)
    for index, directive in enumerate(_named(module, "target")):
        yield from _target(module, directive, is_first=index == 0)
    for directive in _named(module, "address_size")[:1]:
        yield from _address_size(module, directive)


def _order(module: Module) -> Iterator[Problem]:
    last = -1
    for statement in module.statements:
        name = _keyword(statement)
        rank = _ORDER.index(name) if name in _ORDER else len(_ORDER)
        if name in _ORDER and (rank < last or (rank == last and name != "target")):
            fault = "is repeated" if rank == last else "comes too late"
            yield Problem(
                statement.span,
                f"`.{name}` {fault}",
                "a module starts with `.version`, `.target` and `.address_size`, in that order",
            )
            return
        last = rank


def _version(module: Module, directive: Directive) -> Iterator[Problem]:
    number = directive.arguments[0]
    gap = module.source.text[directive.name.span.end : number.span.start]
    if gap.strip(" \t\r\f\v"):
        yield Problem(directive.span, "only spaces may stand between `.version` and its number")
    elif module.platform.version is None:
        versions = [format_version(it) for it in module.isa.targets.versions]
        near = [it for it in versions if it.split(".")[0] == number.name.split(".")[0]] or versions
        yield Problem(
            number.span,
            f"there is no PTX ISA version {number.name}",
            f"the versions near it run from {near[0]} to {near[-1]}",
        )


def _target(module: Module, directive: Directive, *, is_first: bool) -> Iterator[Problem]:
    targets, platform = module.isa.targets, module.platform
    first = directive.arguments[0]
    if is_first and first.name in TARGET_OPTIONS:
        yield Problem(first.span, "`.target` names an architecture first, such as `sm_80`")
    is_bare = all(_keyword(it) in _ORDER for it in module.statements)
    version = None if is_bare else platform.version  # ptxas checks it at the next statement.
    for word in directive.arguments:
        target = targets.as_ptxas_reads(word.name)
        if target and version and version < target.version:
            yield _too_old(module, word.span, word.name, format_version(target.version))
        elif word.name == "texmode_unified" and "texmode_independent" in platform.options:
            yield Problem(word.span, "`texmode_unified` contradicts `texmode_independent`")
        elif word.name == "debug" and module.functions and not _has_debug_data(module):
            yield Problem(word.span, "`debug` needs debug data, and the file has no `.section`")


def _too_old(module: Module, span: Span, target: str, least: str) -> Problem:
    number = _named(module, "version")[0].arguments[0]
    return Problem(
        span,
        f"`{target}` needs `.version {least}`; this file has {number.name}",
        fix=set_version(number.span, least),
    )


def _has_debug_data(module: Module) -> bool:
    return bool(module.sections or _named(module, "@@DWARF"))


def _address_size(module: Module, directive: Directive) -> Iterator[Problem]:
    size, target = directive.arguments[0], module.platform.target
    if size.value not in (32, 64):
        yield Problem(size.span, f"`.address_size` is 32 or 64, not {size.name}")
    elif size.value == 32 and target and not target.has_narrow_addresses:
        yield Problem(size.span, f"`{target.name}` has no 32-bit addressing; write 64")


@rule("unknown-target", "error", "module", bad=".version 8.0\n.target sm_91\n", good=HEADER)
def unknown_target(module: Module) -> Iterator[Problem]:
    """`.target` names no architecture and no option that ptxas knows."""
    for directive in _named(module, "target"):
        yield from module.session.directives.unknown_targets(directive)


@rule("misread-target", "warning", "module", bad=HEADER.replace("90", "90A"), good=HEADER)
def misread_target(module: Module) -> Iterator[Problem]:
    """`.target` has a name that does not exist, and ptxas silently takes it for another.

    ptxas looks only at the first number and at a last `a` or `f`, so `sm_90A` is `sm_90`.
    """
    targets = module.isa.targets
    for word in (it for directive in _named(module, "target") for it in directive.arguments):
        if not targets.get(word.name) and (taken := targets.as_ptxas_reads(word.name)):
            message = f"there is no target `{word.name}`; ptxas takes it for `{taken}`"
            yield misspelt(word.span, message, word.name.lower(), map(str, targets.all))


@rule("newer-version", "warning", "module", bad=".version 99.0\n.target sm_90\n", good=HEADER)
def newer_version(module: Module) -> Iterator[Problem]:
    """The file's `.version` is newer than ptxlint's tables.

    Opcodes, modifiers, directives and targets that the tables lack are then not errors.
    """
    if module.is_too_new:
        number = _named(module, "version")[0].arguments[0]
        newest = format_version(module.isa.targets.newest_version)
        yield Problem(
            number.span,
            f"`.version {number.name}` is newer than {newest}, the last that ptxlint knows",
            "names that it does not know are not reported; a newer ptxlint may know them",
        )
