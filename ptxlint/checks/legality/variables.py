"""Declarations of variables and parameters."""

from collections.abc import Iterator
from itertools import islice

from ptxlint.checks.rule import rule
from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.messages.suggestions import misspelt, rewrite
from ptxlint.messages.wording import PLACES, dotted, places
from ptxlint.model.declarations import VECTORS, element_facts, type_of
from ptxlint.model.module import Site
from ptxlint.problems import Problem
from ptxlint.syntax.nodes import Declaration, Declarator, Directive, FunctionHeader

_LARGEST_RANGE = 2**32 - 1
_HEADERS = ("entry", "func", "callprototype")


@rule(
    "invalid-declaration",
    "error",
    "statement",
    bad=".reg .u32 table[4];",
    good=".local .u32 table[4];",
    in_fragments=True,
    triggers=["Declaration", "FunctionHeader"],
)
def invalid_declaration(site: Site) -> Iterator[Problem]:
    """A variable or a parameter has a state space, type, alignment or shape that it cannot have."""
    statement = site.statement
    if isinstance(statement, FunctionHeader):
        if statement.name.text in site.table.words("reserved"):
            yield Problem(statement.name.span, f"`{statement.name.text}` is a reserved word")
        for parameter in (*statement.results, *statement.parameters):
            yield from _first_fault(Site(parameter, statement.kind.text, site.module), parameter)
        if statement.span in site.module.defined:
            yield from _unallocatable(site, site.module.pieces.parameters_of(statement))
        for directive in statement.directives:
            if directive.name.text == "attribute":
                yield from _attribute(site, directive, None)
    elif isinstance(statement, Declaration):
        yield from _first_fault(site, statement)


def _first_fault(site: Site, declaration: Declaration) -> Iterator[Problem]:
    facts = element_facts(declaration)
    checks = (_place, _type, _qualifiers, _type_in_space, _shapes)
    return islice((it for check in checks for it in check(site, declaration, facts)), 1)


def _place(site: Site, declaration: Declaration, facts: Facts) -> Iterator[Problem]:
    if site.module.is_fragment or site.place == "section":
        return
    entry, linkage = site.table.spaces[facts.space], declaration.linkage
    allowed = entry["in"].split()
    is_legacy = entry.get("legacy") == site.place and not site.table.has_abi(site.module.platform)
    if site.place not in allowed and not is_legacy:
        message = f"a `.{facts.space}` variable cannot stand {PLACES[site.place]}"
        advice = "write `.param`" if site.place in _HEADERS else f"it belongs {places(allowed)}"
        yield Problem(declaration.space.span, message, advice)
    if linkage and site.place != "module":
        yield Problem(linkage.span, f"an `.{linkage.text}` variable belongs outside functions")
    if linkage and linkage.text == "common" and facts.space != "global":
        yield Problem(linkage.span, "only a `.global` variable can be `.common`")


def _type(site: Site, declaration: Declaration, facts: Facts) -> Iterator[Problem]:
    types, written = site.module.isa.types, type_of(declaration)
    if written is None:
        yield Problem(declaration.span, "expected a type such as `.u32` in this declaration")
    elif facts.type not in types:
        known = [f".{name}" for name, it in types.items() if it.declarable]
        guess = misspelt(written.span, f"`.{facts.type}` is not a type", f".{facts.type}", known)
        yield site.module.isa.common.foreign_advice(guess, "modifiers", facts.type) or guess
    elif not types[facts.type].declarable:
        holder = f".b{max(8, types[facts.type].bits)}"
        yield Problem(
            written.span,
            f"`.{facts.type}` is a type of instructions, not of variables",
            f"declare it `{holder}`",
            rewrite(written.span, holder),
        )


def _qualifiers(site: Site, declaration: Declaration, facts: Facts) -> Iterator[Problem]:
    """In order: alignment and attributes, a vector length, the type, then `.ptr` and its words."""
    split = declaration.qualifiers.index(type_of(declaration))
    before, after = declaration.qualifiers[:split], declaration.qualifiers[split + 1 :]
    for qualifier in declaration.qualifiers:
        if qualifier.name.text == "attribute":
            yield from _attribute(site, qualifier, facts.space)
        elif qualifier.name.text == "align":
            [number] = qualifier.arguments
            if number.kind == "integer" and int(number.value).bit_count() != 1:
                yield Problem(qualifier.span, "an alignment is a power of two")
            elif number.value > _LARGEST_RANGE:
                yield Problem(qualifier.span, "an alignment must fit in 32 bits")
    for qualifier in before:
        name = qualifier.name.text
        if name[0] == "v" and name not in VECTORS:
            yield Problem(qualifier.span, f"a variable is `.v2` or `.v4`, not `.{name}`")
        elif name in VECTORS and qualifier is not before[-1]:
            yield Problem(qualifier.span, f"`.{name}` belongs directly before the type")
    if after:
        yield from _after_type(site, list(after))


def _after_type(site: Site, words: list[Directive]) -> Iterator[Problem]:
    if words[0].name.text == "ptr":
        if site.place != "entry":
            yield Problem(words[0].span, "only a kernel's parameter can be `.ptr`")
        del words[0]
        if words and words[0].name.text in site.table.words("pointer_targets"):
            del words[0]
    if site.place in _HEADERS and words and words[0].name.text == "align":
        del words[0]
    if words:
        name = words[0].name.text
        is_early = name in ("align", "attribute", *VECTORS)
        advice = f"`.{name}` belongs before the type" if is_early else None
        yield Problem(words[0].span, f"expected the variable's name, found `.{name}`", advice)


def _attribute(site: Site, directive: Directive, space: str | None) -> Iterator[Problem]:
    """`space` is None on a function."""
    counts = site.table.attributes
    for item in directive.arguments:
        if item.name not in counts:
            yield Problem(item.span, f"an attribute is {dotted(counts)}")
        elif len(item.items) != counts[item.name]:
            yield Problem(item.span, f"`.{item.name}` takes {counts[item.name] or 'no'} numbers")
        elif space != "global" and (space or not item.items):
            yield Problem(item.span, f"only a `.global` variable can be `.{item.name}`")


def _type_in_space(site: Site, declaration: Declaration, facts: Facts) -> Iterator[Problem]:
    type_, span = site.module.isa.types[facts.type], declaration.span
    most = site.table.limits["vector_bits"]
    if type_.kind == "pred" and facts.space != "reg":
        yield Problem(span, f"a predicate lives in `.reg`, not `.{facts.space}`; store a `.u8`")
    if facts.vector and type_.kind in ("pred", "opaque"):
        yield Problem(span, f"there are no vectors of `.{facts.type}`")
    if facts.vector * type_.bits > most:
        bits = facts.vector * type_.bits
        yield Problem(span, f"a vector variable holds at most {most} bits; this has {bits}")
    if facts.space == "param" and site.place == "body":
        yield from _unallocatable(site, site.module.symbols_of(declaration))
    is_global = (site.place, facts.space) == ("module", "global") or site.module.is_fragment
    if type_.kind == "opaque" and not is_global and site.place != "entry":
        message = f"a `.{facts.type}` is a `.global` outside functions, or a kernel's parameter"
        yield Problem(span, message)


def _unallocatable(site: Site, symbols: list[Symbol]) -> Iterator[Problem]:
    """A prototype's parameters take up no memory, so this holds only for all others."""
    types = site.table.words("array_only_parameters")
    for _, facts, span, _ in symbols:
        is_packed = facts.vector or facts.type in types
        if is_packed and facts.space == "param" and not facts.dimensions:
            what = "a vector" if facts.vector else f"`.{facts.type}`"
            yield Problem(span, f"a `.param` cannot be {what}", "declare an aligned array of `.b8`")


def _shapes(site: Site, declaration: Declaration, facts: Facts) -> Iterator[Problem]:
    is_extern = declaration.linkage is not None and declaration.linkage.text == "extern"
    for declarator in declaration.declarators:
        name, span, sizes = declarator.name.text, declarator.span, declarator.dimensions
        if name in site.table.words("reserved"):
            yield Problem(declarator.name.span, f"`{name}` is a reserved word")
        if site.place == "module" and site.module.isa.special(name):
            yield Problem(declarator.name.span, f"`{name}` is a special register")
        if (declarator.size or 0) > _LARGEST_RANGE:
            yield Problem(span, f"`{name}<N>` declares at most {_LARGEST_RANGE} names")
        if sizes and facts.space == "reg":
            yield Problem(span, "registers form no arrays", f"write `{name}<N>`, or use `.local`")
        if not all(sizes[1:]):
            yield Problem(span, f"only the first size of `{name}` may be left out or be 0")
        if sizes and not (sizes[0] or is_extern or site.place in _HEADERS or _fills(declarator)):
            yield Problem(
                span,
                f"the array `{name}` needs a size",
                "only an `.extern` array, or one with an initializer, goes without",
            )


def _fills(declarator: Declarator) -> bool:
    value = declarator.initializer
    return value is not None and (value.kind != "vector" or bool(value.items))
