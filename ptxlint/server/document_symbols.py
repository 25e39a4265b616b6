"""A document's outline: its variables and functions, and the labels in those."""

from collections.abc import Iterator

from lsprotocol.types import DocumentSymbol, SymbolKind

from ptxlint.model.module import Function, Module
from ptxlint.problems import Span
from ptxlint.server.buffer import Buffer
from ptxlint.syntax.nodes import Word


def document_symbols(module: Module, buffer: Buffer) -> list[DocumentSymbol]:
    def symbol(name: Word, kind: SymbolKind, span: Span, detail: str | None) -> DocumentSymbol:
        return DocumentSymbol(name.text, kind, buffer.range(span), buffer.range(name.span), detail)

    found = [
        symbol(declarator.name, SymbolKind.Variable, declarator.span, f".{it.space.text}")
        for it in module.declarations
        for declarator in it.declarators
    ]
    defined = {it.header.span: it for it in module.functions if it.header}
    for header in module.headers:
        function = defined.get(header.span)
        span = Span(header.span.start, function.span.end) if function else header.span
        found.append(symbol(header.name, SymbolKind.Function, span, f".{header.kind.text}"))
        if function:
            labels = sorted(_labels(function), key=lambda label: label.span)
            found[-1].children = [symbol(it, SymbolKind.Key, it.span, None) for it in labels]
    return sorted(found, key=lambda it: (it.range.start.line, it.range.start.character))


def _labels(function: Function) -> Iterator[Word]:
    for scope in function.body.scopes:
        for name in scope.labels:
            yield Word(name, scope.label_span(name))
