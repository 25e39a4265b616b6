"""The answers to requests about an open document."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from lsprotocol import types

from ptxlint.model.shapes import Session
from ptxlint.problems import Span
from ptxlint.server import renaming, tokens
from ptxlint.server.completion import completions
from ptxlint.server.diagnostics import code_actions
from ptxlint.server.document import Document
from ptxlint.server.document_symbols import document_symbols
from ptxlint.server.format_edits import layout_edits
from ptxlint.server.hover import hover
from ptxlint.server.name_index import Mention

# A client asks for all the tokens after each edit. Past this it gets only those that it shows.
MOST_HIGHLIGHTED_BYTES = 128 * 1024


class Features:
    def __init__(self, session: Session) -> None:
        self._session = session

    @cached_property
    def _highlighter(self) -> tokens.Highlighter:
        return tokens.Highlighter(self._session.parser)

    def table(self) -> list[tuple[str, Callable[[Document, Any], object], object]]:
        """Each method, what answers it, and the options to announce."""
        quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
        return [
            (types.TEXT_DOCUMENT_CODE_ACTION, _code_actions, quick_fixes),
            (types.TEXT_DOCUMENT_FORMATTING, _format, None),
            (types.TEXT_DOCUMENT_RANGE_FORMATTING, _format_range, None),
            (types.TEXT_DOCUMENT_HOVER, _hover, None),
            (types.TEXT_DOCUMENT_COMPLETION, _complete, types.CompletionOptions([".", "%"])),
            (types.TEXT_DOCUMENT_DEFINITION, _definition, None),
            (types.TEXT_DOCUMENT_REFERENCES, _references, None),
            (types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename, None),
            (types.TEXT_DOCUMENT_RENAME, _rename, None),
            (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _symbols, None),
            (types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, self._all_tokens, tokens.LEGEND),
            (types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, self._some_tokens, tokens.LEGEND),
        ]

    def _all_tokens(self, document: Document, _params: object) -> types.SemanticTokens | None:
        size = len(document.buffer.data)
        return self._tokens(document, Span(0, size)) if size <= MOST_HIGHLIGHTED_BYTES else None

    def _some_tokens(
        self, document: Document, params: types.SemanticTokensRangeParams
    ) -> types.SemanticTokens | None:
        return self._tokens(document, document.buffer.span(params.range))

    def _tokens(self, document: Document, span: Span) -> types.SemanticTokens | None:
        names = document.names()
        if names is None:
            return None
        return types.SemanticTokens(self._highlighter.encoded(names, document.buffer, span))


def _code_actions(document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    only = params.context.only
    if only and types.CodeActionKind.QuickFix not in only:
        return []
    return code_actions(document, params.range)


def _format(document: Document, _params: object) -> list[types.TextEdit] | None:
    return layout_edits(document, None)


def _format_range(
    document: Document, params: types.DocumentRangeFormattingParams
) -> list[types.TextEdit] | None:
    return layout_edits(document, document.buffer.span(params.range))


def _hover(document: Document, params: types.HoverParams) -> types.Hover | None:
    names = document.names()
    found = names and hover(names, document.buffer.offset(params.position))
    if not found:
        return None
    content = types.MarkupContent(types.MarkupKind.Markdown, found[0])
    return types.Hover(content, document.buffer.range(found[1]))


def _complete(document: Document, params: types.CompletionParams) -> list[types.CompletionItem]:
    names, buffer = document.names(), document.buffer
    return completions(names, buffer, buffer.offset(params.position)) if names else []


def _mention(document: Document, position: types.Position) -> Mention | None:
    names = document.names()
    return names.mention_at(document.buffer.offset(position)) if names else None


def _definition(document: Document, params: types.DefinitionParams) -> types.Location | None:
    names, mention = document.names(), _mention(document, params.position)
    span = names.definition(mention) if names and mention else None
    return document.location(span) if span else None


def _references(document: Document, params: types.ReferenceParams) -> list[types.Location]:
    names, mention = document.names(), _mention(document, params.position)
    return [
        document.location(it.span)
        for it in (names.references(mention) if names and mention else ())
        if params.context.include_declaration or not it.is_declaration
    ]


def _prepare_rename(document: Document, params: types.PrepareRenameParams) -> types.Range | None:
    if not (names := document.names()):
        return None
    mention = renaming.renameable(names, document.buffer.offset(params.position))
    return document.buffer.range(mention.span)


def _rename(document: Document, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if not (names := document.names()):
        return None
    edits = renaming.rename(names, document.buffer.offset(params.position), params.new_name)
    return document.workspace_edit(edits)


def _symbols(document: Document, _params: object) -> list[types.DocumentSymbol] | None:
    names = document.names()
    return document_symbols(names.module, document.buffer) if names else None
