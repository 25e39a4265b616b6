"""Directives outside the header: where they stand, and their arguments."""

from collections.abc import Iterator
from typing import Any

from ptxlint.checks.rule import rule
from ptxlint.messages.suggestions import misspelt
from ptxlint.messages.wording import PLACES, dotted, listing, places
from ptxlint.model.module import Site
from ptxlint.problems import Problem
from ptxlint.syntax.nodes import Declaration, Directive, FunctionHeader, InstructionNode, Operand

_LARGEST_COUNT = 2**32 - 1


def _directives(site: Site) -> list[tuple[Directive, str]]:
    statement = site.statement
    if isinstance(statement, FunctionHeader):
        return [(it, statement.kind.text) for it in statement.directives]
    return [(statement, site.place)] if isinstance(statement, Directive) else []


@rule("unknown-directive", "error", "statement", triggers=["Directive", "FunctionHeader"])
def unknown_directive(site: Site) -> Iterator[Problem]:
    """A function's header has a directive that PTX does not have.

    Example:
      - .entry k() .maxnregs 32 { ret; }
      + .entry k() .maxnreg 32 { ret; }
    """
    entries = site.table.entries
    for directive, place in _directives(site):
        if (name := directive.name.text) not in entries:
            known = [f".{it}" for it, entry in entries.items() if place in entry["in"]]
            message = f"there is no directive `.{name}`"
            yield misspelt(directive.name.span, message, f".{name}", known)


@rule("misplaced-statement", "error", "statement")
def misplaced_statement(site: Site) -> Iterator[Problem]:
    """A directive or a declaration stands where it cannot.

    Launch bounds belong to a kernel's header, `.loc` to a body, and `.file` outside functions.

    Example:
      - .func f() .maxntid 128 { ret; }
      + .entry k() .maxntid 128 { ret; }
    """
    statement = site.statement
    if site.place == "section" and isinstance(
        statement, InstructionNode | Declaration | FunctionHeader
    ):
        yield Problem(statement.span, "a `.section` holds only labels and `.b8` to `.b64` data")
    elif isinstance(statement, FunctionHeader):
        kind = statement.kind
        if (kind.text, site.place) in (("entry", "body"), ("callprototype", "module")):
            yield Problem(kind.span, f"`.{kind.text}` cannot stand {PLACES[site.place]}")
    for directive, place in _directives(site):
        allowed = site.table.entries.get(directive.name.text, {}).get("in", place).split()
        if place not in allowed and not _ends_declaration(site, directive):
            message = f"`.{directive.name.text}` cannot stand {PLACES[place]}"
            yield Problem(directive.name.span, message, f"it belongs {places(allowed)}")


def _ends_declaration(site: Site, directive: Directive) -> bool:
    """A `.func` declaration needs no `;`, so a `.pragma` after one is the module's."""
    return directive.name.text == "pragma" and site.statement.span not in site.module.defined


@rule("invalid-directive", "error", "statement", triggers=["Directive", "FunctionHeader"])
def invalid_directive(site: Site) -> Iterator[Problem]:
    """A directive has the wrong arguments, or conflicts with another of the same function.

    Example:
      - .entry k() .maxntid 256 .reqntid 256 { ret; }
      + .entry k() .reqntid 256 { ret; }
    """
    directives = _directives(site)
    names = [directive.name.text for directive, _ in directives]
    for index, (directive, place) in enumerate(directives):
        entry = site.table.entries.get(directive.name.text)
        if entry and place in entry["in"]:
            if problem := _arguments(directive, entry) or _company(directive, entry, names, index):
                yield problem
            elif directive.name.text == "pragma" and place != "body":
                yield from _pragma(site, directive, place)
    statement = site.statement
    if isinstance(statement, FunctionHeader) and "noreturn" in names:
        yield from _noreturn(statement, names)
    elif isinstance(statement, Directive) and names == ["section"]:
        [name] = statement.arguments
        if name.name[1:] in (*site.module.isa.types, *site.table.spaces, *site.table.entries):
            yield Problem(name.span, f"`{name.name}` is a reserved word")


def _arguments(directive: Directive, entry: dict[str, Any]) -> Problem | None:
    name, arguments = f"`.{directive.name.text}`", directive.arguments
    most = entry.get("counts")
    if most is not None:
        are_numbers = all(argument.kind != "string" for argument in arguments)
        if not (are_numbers and min(1, most) <= len(arguments) <= most):
            wanted = ("no number", "one number", "", "one to three numbers")[most]
            return Problem(directive.span, f"{name} takes {wanted}")
    elif "strings" in entry and not arguments:
        return Problem(directive.span, f"{name} takes a string or a number")
    problems = (_argument(name, argument, entry) for argument in arguments[: entry.get("bounded")])
    return next(filter(None, problems), None)


def _argument(name: str, argument: Operand, entry: dict[str, Any]) -> Problem | None:
    if argument.kind == "integer":
        least, most = entry.get("least", -(2**63)), entry.get("most", _LARGEST_COUNT)
        value = int(argument.value)
        if entry["in"] == "section" and value > 0:
            value &= _LARGEST_COUNT  # ptxas looks only at the low 32 bits of data.
        if not least <= value <= most:
            bound = f"at least {least}" if value < least else f"at most {most}"
            return Problem(argument.span, f"{name} takes a number that is {bound}")
    elif argument.kind == "string" and "strings" in entry:
        known = entry["strings"].split(",")
        if argument.name.lower() not in known:
            return Problem(argument.span, f"{name} takes {listing(known)}")
    elif argument.kind != "invalid" and "most" in entry:
        return Problem(
            argument.span, f"{name} is too narrow for an address; write `.b32` or `.b64`"
        )
    return None


def _company(
    directive: Directive, entry: dict[str, Any], names: list[str], index: int
) -> Problem | None:
    name, span = directive.name
    if entry.get("once") and name in names[:index]:
        return Problem(span, f"`.{name}` is repeated")
    if entry.get("excludes") in names:
        return Problem(span, f"a kernel has `.{name}` or `.{entry['excludes']}`, not both")
    if missing := [it for it in entry.get("requires", "").split() if it not in names]:
        return Problem(span, f"`.{name}` also needs {dotted(missing, 'and')}")
    return None


def _pragma(site: Site, directive: Directive, place: str) -> Iterator[Problem]:
    known = site.table.words("module_pragmas")
    for text in directive.arguments:
        word = text.name.partition(" ")[0]
        if word in site.table.words("body_pragmas"):
            yield Problem(text.span, f"the pragma `{word}` belongs in a function's body")
        elif place == "module" and word not in known and not site.module.is_too_new:
            yield Problem(text.span, f"outside a function, a pragma is {listing(known)}")


def _noreturn(header: FunctionHeader, names: list[str]) -> Iterator[Problem]:
    index = names.index("noreturn")
    span = header.directives[index].span
    if header.results:
        yield Problem(span, "a function with a result cannot be `.noreturn`")
    elif any(name.startswith("abi_") for name in names[:index]):
        yield Problem(span, "`.noreturn` comes before the other directives")
