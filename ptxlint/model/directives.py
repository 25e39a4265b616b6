"""`rules/directives.toml`, and what each statement needs of `.version` and `.target`."""

from collections.abc import Iterator
from math import prod
from typing import Any

from ptxlint.isa.catalog import Isa
from ptxlint.isa.symbols import Facts
from ptxlint.isa.tables.needs import TARGET_OPTIONS, Need
from ptxlint.isa.targets import Platform, parse_version
from ptxlint.messages.suggestions import misspelt
from ptxlint.model.pieces import PieceReader
from ptxlint.problems import Problem, Span
from ptxlint.resources import load_table
from ptxlint.syntax.nodes import Declaration, Directive, FunctionHeader, Operand, Statement

PlacedNeeds = Iterator[tuple[Need, Span]]


class Directives:
    def __init__(self, isa: Isa) -> None:
        table = load_table("directives.toml")
        self._isa = isa
        self._features: dict[str, str] = table["features"]
        self._words: dict[str, list[str]] = {k: it.split() for k, it in table["words"].items()}
        self._limited_words = {subject.strip("`.") for subject in self._features}
        self._limited_words.update(name for name, it in isa.types.items() if it.needs)
        self.entries: dict[str, dict[str, Any]] = table["directives"]
        self.spaces: dict[str, dict[str, Any]] = table["spaces"]
        self.limits: dict[str, Any] = table["limits"]
        self.attributes: dict[str, int] = table["attributes"]
        self.gated: dict[str, str] = table["gated"]

    def words(self, name: str) -> list[str]:
        return self._words[name]

    def has_abi(self, platform: Platform) -> bool:
        return not platform.version or platform.version >= parse_version(self.limits["abi_version"])

    def element_bytes(self, facts: Facts) -> int:
        type_ = self._isa.types.get(facts.type)
        return (type_.bits // 8 if type_ and type_.kind != "opaque" else 0) * (facts.vector or 1)

    def alignment(self, facts: Facts) -> int:
        return facts.align or self.element_bytes(facts) or 1

    def packed_bytes(self, variables: list[Facts]) -> int:
        """The room that variables take, one after another and each aligned."""
        total = 0
        for facts in variables:
            total += -total % self.alignment(facts)
            total += self.element_bytes(facts) * prod(size or 0 for size in facts.dimensions)
        return total

    def parameter_bytes(self, header: FunctionHeader, pieces: PieceReader) -> int:
        return self.packed_bytes([symbol.facts for symbol in pieces.parameters_of(header)])

    def unknown_targets(self, directive: Directive) -> Iterator[Problem]:
        targets = self._isa.targets
        for word in directive.arguments:
            if word.name not in TARGET_OPTIONS and not targets.as_ptxas_reads(word.name):
                known = [*map(str, targets.all), *TARGET_OPTIONS]
                guess = misspelt(word.span, f"there is no target `{word.name}`", word.name, known)
                yield guess._replace(rule="unknown-target")

    def needs(self, statement: Statement, pieces: PieceReader) -> PlacedNeeds:
        if isinstance(statement, Declaration):
            yield from self._declaration_needs(statement)
        elif isinstance(statement, Directive):
            yield from self._directive_needs(statement)
        elif isinstance(statement, FunctionHeader):
            yield from self._header_needs(statement, pieces)

    def _feature(self, subject: str, span: Span) -> PlacedNeeds:
        if text := self._features.get(subject):
            yield self._isa.need(text, subject), span

    def _declaration_needs(self, declaration: Declaration) -> PlacedNeeds:
        qualifiers = [qualifier.name for qualifier in declaration.qualifiers]
        for word in filter(None, (declaration.linkage, declaration.space, *qualifiers)):
            if word.text in self._limited_words:
                yield from self._feature(f"`.{word.text}`", word.span)
                # ptxas does not ask whether the elements of an array have a type that exists yet.
                type_ = self._isa.types.get(word.text)
                if type_ and not all(it.dimensions for it in declaration.declarators):
                    yield from ((need, word.span) for need in type_.needs)
        for qualifier in declaration.qualifiers:
            if qualifier.name.text == "attribute":
                yield from self._argument_needs(qualifier)
        for declarator in declaration.declarators:
            if declarator.initializer:
                yield from self._value_needs(declarator.initializer)

    def _value_needs(self, value: Operand) -> PlacedNeeds:
        if value.kind == "applied" and value.name == "generic":
            yield from self._feature("`generic()`", value.span)
        elif value.kind == "applied":
            of_number = value.items[0].kind == "integer"
            subject = "a mask of a number" if of_number else "a mask in an initializer"
            yield from self._feature(subject, value.span)
        for item in value.items:
            if item.items:
                yield from self._value_needs(item)

    def _directive_needs(self, directive: Directive) -> PlacedNeeds:
        name = directive.name
        if text := self.entries.get(name.text, {}).get("needs"):
            yield self._isa.need(text, f"`{'.' * name.text[0].isalpha()}{name.text}`"), name.span
        yield from self._argument_needs(directive)

    def _argument_needs(self, directive: Directive) -> PlacedNeeds:
        for argument in directive.arguments:
            if argument.kind == "applied":
                subject = f"`.{argument.name}`"
            elif argument.kind == "string":
                subject = f'`"{argument.name.partition(" ")[0]}"`'
            elif argument.kind == "pair":
                subject = "a difference of labels"
            elif argument.value < 0:
                subject = "a negative number in debug data"
            else:
                subject = f"`{argument.name}`" if directive.name.text == "target" else ""
            yield from self._feature(subject, argument.span)

    def _header_needs(self, header: FunctionHeader, pieces: PieceReader) -> PlacedNeeds:
        for word in filter(None, (header.linkage, header.kind)):
            yield from self._feature(f"`.{word.text}`", word.span)
        for parameter in (*header.results, *header.parameters):
            yield from self._declaration_needs(parameter)
            if None in parameter.declarators[0].dimensions:
                yield from self._feature("an unsized parameter", parameter.span)
        for directive in header.directives:
            yield from self._directive_needs(directive)
        small = self.limits["small_parameter_bytes"]
        if header.kind.text == "entry" and self.parameter_bytes(header, pieces) > small:
            subject = f"more than {small} bytes of kernel parameters"
            yield from self._feature(subject, header.name.span)
