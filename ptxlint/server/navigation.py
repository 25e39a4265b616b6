"""The outline of a document, where a name is declared and used, and renaming it."""

from lsprotocol import types
from lsprotocol.types import DocumentSymbol, SymbolKind

from ptxlint.model.scopes import split_index
from ptxlint.problems import Edit, Span
from ptxlint.server.document import Document
from ptxlint.server.name_index import Mention, NameIndex
from ptxlint.syntax.nodes import Label, Word


class RenameError(Exception):
    """The message says why the name must stay."""


def document_symbols(document: Document, _params: object) -> list[DocumentSymbol]:
    """The variables and functions, and the labels in those."""
    module, buffer = document.names().module, document.buffer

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
            scopes = function.body.scopes
            labels = sorted((it.label_span(name), name) for it in scopes for name in it.labels)
            found[-1].children = [
                symbol(Word(name, place), SymbolKind.Key, place, None) for place, name in labels
            ]
    return sorted(found, key=lambda it: it.range.start)


def definition(document: Document, params: types.DefinitionParams) -> types.Location | None:
    """Where a name is declared; for a function, that is at its body if it has one."""
    names = document.names()
    if not (target := names.mention_at(document.buffer.offset(params.position))):
        return None
    if target.symbol and target.symbol.facts.kind in ("func", "entry"):
        for function in names.module.functions:
            if function.header and function.name == target.name:
                return document.location(function.header.name.span)
    return target.declaration and document.location(target.declaration)


def references(document: Document, params: types.ReferenceParams) -> list[types.Location]:
    names = document.names()
    target = names.mention_at(document.buffer.offset(params.position))
    return [
        document.location(it.span)
        for it in (names.references(target) if target else ())
        if params.context.include_declaration or not it.is_declaration
    ]


def prepare_rename(document: Document, params: types.PrepareRenameParams) -> types.Range:
    target = _renameable(document.names(), document.buffer.offset(params.position))
    return document.buffer.range(target.span)


def rename(document: Document, params: types.RenameParams) -> types.WorkspaceEdit:
    """Rename a label, a register or any other name, unless that changes what the code means."""
    names, new_name = document.names(), params.new_name
    target = _renameable(names, document.buffer.offset(params.position))
    if new_name == target.name:
        return document.workspace_edit([])
    _check_spelling(names, new_name)
    reach, uses = names.reach(target), names.references(target)
    _check_not_in_series(names, target.name, reach)
    is_taken = any(names.scope_at(it.span.start).lookup(new_name, reach.end) for it in uses)
    is_written = any(it.name == new_name for it in names.mentions(new_name, reach))
    # In a fragment every name has a meaning, since any may be declared elsewhere.
    if is_written or (is_taken and not names.module.is_fragment):
        raise RenameError(f"`{new_name}` is already in use")
    return document.workspace_edit(Edit(it.span, new_name) for it in uses)


def _renameable(names: NameIndex, offset: int) -> Mention:
    if not (target := names.mention_at(offset)):
        raise RenameError("there is no name here")
    name, symbol = target.name, target.symbol
    if symbol is None or target.declaration is None:
        raise RenameError(f"`{name}` is not declared in this file")
    if symbol.size is not None:
        series = f"{symbol.name}<{symbol.size}>"
        raise RenameError(f"`{name}` has no name of its own: `{series}` declares it")
    for section in names.module.sections if symbol.facts.kind == "label" else ():
        if any(it.name == name for it in names.mentions(name, Span(section.start, section.end))):
            raise RenameError(f"a debug section refers to `{name}`")
    return target


def _check_spelling(names: NameIndex, name: str) -> None:
    session = names.module.session
    parsed = session.parser.parse_strictly(f"{name}:", 0) if name.isascii() else None
    label = parsed[0][0] if parsed and parsed[0] else None
    if not isinstance(label, Label) or label.name.text != name or name == "WARP_SZ":
        raise RenameError(f"`{name}` is not a name in PTX")
    if name in session.opcodes:
        raise RenameError(f"`{name}` is an opcode")


def _check_not_in_series(names: NameIndex, name: str, reach: Span) -> None:
    stem, index = split_index(name)
    if index is None:
        return
    for mention in names.mentions(stem, reach):
        if mention.is_series and mention.symbol is None and name.startswith(mention.name):
            raise RenameError(f"a list of targets may name `{name}` as part of `{mention.name}<N>`")
