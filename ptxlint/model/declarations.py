"""The symbols that declarations and function headers bring in."""

import re
from typing import Literal

from ptxlint.isa.symbols import Facts, Signature, Symbol, SymbolKind
from ptxlint.syntax.nodes import Declaration, Declarator, Directive, FunctionHeader, Operand
from ptxlint.syntax.trivia import blank_comments

Role = Literal["", "kernel-input", "input", "result"]
VECTORS = {"v2": 2, "v4": 4}
_NOT_TYPES = ("align", "attribute", "bank", "v2", "v3", "v4", "v8")
_FUNCTION_KINDS: dict[str, SymbolKind] = {
    "entry": "entry",
    "func": "func",
    "callprototype": "callprototype",
}


def type_of(declaration: Declaration) -> Directive | None:
    """The qualifier that stands where the type belongs."""
    for qualifier in declaration.qualifiers:
        if qualifier.name.text not in _NOT_TYPES:
            return qualifier
    return None


def element_facts(declaration: Declaration, role: Role = "") -> Facts:
    """What all the names of a declaration have in common."""
    vector = align = 0
    type_word = type_of(declaration)
    for qualifier in declaration.qualifiers:
        name = qualifier.name.text
        # After `.ptr`, an alignment is that of what the parameter points to.
        if name == "ptr":
            break
        if name == "align":
            align = int(qualifier.arguments[0].value)
        vector = VECTORS.get(name, vector)
    space = declaration.space.text
    kind: SymbolKind = "register" if space == "reg" else "variable"
    return Facts(kind, space, type_word.name.text if type_word else "", vector, (), align, role)


def element_count(value: Operand) -> int:
    """How many elements a braced initializer lists."""
    return sum(int(item.value) if item.kind == "integers" else 1 for item in value.items)


def _dimensions(declarator: Declarator) -> tuple[int | None, ...]:
    sizes, value = declarator.dimensions, declarator.initializer
    return (element_count(value), *sizes[1:]) if value and not sizes[0] else sizes


def declared_symbols(declaration: Declaration, role: Role = "") -> list[Symbol]:
    facts = element_facts(declaration, role)
    return [
        Symbol(
            declarator.name.text,
            facts._replace(dimensions=_dimensions(declarator)) if declarator.dimensions else facts,
            declarator.name.span,
            declarator.size,
        )
        for declarator in declaration.declarators
    ]


def parameter_symbols(header: FunctionHeader) -> list[Symbol]:
    """The results, then the inputs."""
    symbols = []
    for result in header.results:
        symbols += declared_symbols(result, "result")
    role: Role = "kernel-input" if header.kind.text == "entry" else "input"
    for parameter in header.parameters:
        symbols += declared_symbols(parameter, role)
    return symbols


def function_facts(header: FunctionHeader, parameters: list[Symbol]) -> Facts:
    facts = tuple([symbol.facts for symbol in parameters])
    results = sum([it.role == "result" for it in facts])
    signature = Signature(facts[:results], facts[results:])
    return Facts(_FUNCTION_KINDS[header.kind.text], signature=signature)


def names_in(text: str) -> list[str]:
    """Every word that could be a name, in text that does not parse."""
    return re.findall(r"(?<![.\w$%])[a-zA-Z_$%][\w$]*", blank_comments(text))
