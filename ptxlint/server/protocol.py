"""What the client tells and asks us, and what we offer it."""

import asyncio
import gc
import logging
import sys
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from lsprotocol import types
from pygls import exceptions
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.language_server import lsp_method

from ptxlint import __version__
from ptxlint.formatting import UnsafeResultError
from ptxlint.problems import InputError
from ptxlint.project.finder import SETTINGS_FILES, SettingsFinder
from ptxlint.server import navigation
from ptxlint.server.completion import completions
from ptxlint.server.diagnostics import code_actions, diagnostics
from ptxlint.server.document import Document
from ptxlint.server.hover import hover
from ptxlint.server.layout import layout_edits
from ptxlint.server.project import Project
from ptxlint.server.tokens import LEGEND, semantic_tokens

_BURST_SECONDS = 0.002  # Edits that follow each other this closely are checked together.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# The requests about an open document: what answers each, and the options to announce.
_REQUESTS: dict[str, tuple[Callable[[Document, Any], object], object]] = {
    "codeAction": (code_actions, types.CodeActionOptions([types.CodeActionKind.QuickFix])),
    "formatting": (layout_edits, None),
    "rangeFormatting": (layout_edits, None),
    "hover": (hover, None),
    "completion": (completions, types.CompletionOptions([".", "%"])),
    "definition": (navigation.definition, None),
    "references": (navigation.references, None),
    "prepareRename": (navigation.prepare_rename, None),
    "rename": (navigation.rename, None),
    "documentSymbol": (navigation.document_symbols, None),
    "semanticTokens/full": (semantic_tokens, LEGEND),
    "semanticTokens/range": (semantic_tokens, LEGEND),
}
# An editor binds its keys to whichever server offers these, so they must not be offered for a host
# language. Each has its name among the client's capabilities, and among the server's.
_FOR_PTX_ONLY = {
    "formatting": ("formatting", "document_formatting_provider"),
    "rangeFormatting": ("range_formatting", "document_range_formatting_provider"),
    "hover": ("hover", "hover_provider"),
    "definition": ("definition", "definition_provider"),
    "rename": ("rename", "rename_provider"),
}


def serve(new_finder: Callable[[], SettingsFinder]) -> int:
    """Speak LSP on the standard streams until the client leaves. Returns the exit status."""
    # At Python's own pace, full collections cost many edits a tenth of a second or more.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    # pygls would log a traceback for each refusal. Faults reach the client in any case.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = LanguageServer("ptxlint", __version__, protocol_cls=_Protocol)
    assert isinstance(server.protocol, _Protocol)
    return server.protocol.run(new_finder)


class _Protocol(LanguageServerProtocol):
    """Its handlers replace those of pygls, whose documents would cost more than the checks."""

    def run(self, new_finder: Callable[[], SettingsFinder]) -> int:
        self._project = Project(new_finder, self._show_error)
        self._documents: dict[str, Document] = {}
        self._due: dict[str, asyncio.TimerHandle] = {}
        self._registrations: list[types.Registration] = []
        for name, (answer, options) in _REQUESTS.items():
            self._server.feature(f"textDocument/{name}", options)(partial(self._answer, answer))
        # pygls closes the stream that it writes to.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            self._server.start_io(stdout=output)
        return 0 if self._shutdown else 1

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls would drop a request that it cannot take, and the client would wait for ever."""
        refusal: exceptions.JsonRpcException
        if not data.keys() >= {"jsonrpc", "id", "method"}:
            return super().structure_message(data)
        if self._shutdown:
            refusal = exceptions.JsonRpcInvalidRequest("the server has been shut down")
        elif data["jsonrpc"] != self.VERSION:
            refusal = exceptions.JsonRpcInvalidRequest(f"the server speaks JSON-RPC {self.VERSION}")
        elif self._workspace is None and data["method"] != types.INITIALIZE:
            refusal = exceptions.JsonRpcServerNotInitialized()
        else:
            try:
                return super().structure_message({"params": None} | data)
            except exceptions.JsonRpcException:
                message = f"the parameters do not suit {data['method']}"
                refusal = exceptions.JsonRpcInvalidParams(message)
        self._send_response(data["id"], error=refusal.to_response_error())
        return None

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, Any]:
        """A client that can tell files apart is offered some features later, for PTX only."""
        result = yield from super().lsp_initialize(params)
        if _is_dynamic(params.capabilities.workspace, "did_change_watched_files"):
            watchers = [{"globPattern": f"**/{name}"} for name in SETTINGS_FILES]
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            self._registrations += [types.Registration("settings", method, {"watchers": watchers})]
        for name, (capability, provider) in _FOR_PTX_ONLY.items():
            if _is_dynamic(params.capabilities.text_document, capability):
                setattr(result.capabilities, provider, None)
                method = f"textDocument/{name}"
                options = {"documentSelector": [{"language": "ptx"}, {"pattern": "**/*.ptx"}]}
                renaming = {"prepareProvider": True} if name == "rename" else {}
                self._registrations += [types.Registration(method, method, options | renaming)]
        return result

    @lsp_method(types.INITIALIZED)
    def lsp_initialized(self, _params: object) -> None:
        if self._registrations:
            self._server.client_register_capability(types.RegistrationParams(self._registrations))

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item, encoding = params.text_document, self.workspace.position_encoding
        self._documents[item.uri] = Document(item, encoding or "utf-16", self._project)
        self._publish_soon(item.uri)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.edit(change)
            document.version = params.text_document.version
            self._publish_soon(document.uri)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._documents.pop(uri, None)
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    @lsp_method(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(self, _params: object) -> None:
        self._project.checkers.baselines.clear()
        for uri, document in self._documents.items():
            document.forget_sources()
            self._publish_soon(uri)

    @lsp_method(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_settings(self, params: object) -> None:
        self.did_save(params)

    def _answer(self, answer: Callable[[Document, Any], object], params: Any) -> object:
        document = self._documents.get(params.text_document.uri)
        try:
            return document and answer(document, params)
        except (navigation.RenameError, UnsafeResultError) as error:
            code = types.LSPErrorCodes.RequestFailed
            raise exceptions.JsonRpcException(str(error), code) from error
        except InputError:
            return None  # It is not PTX, or the diagnostics say what is wrong with it.

    def _publish_soon(self, uri: str) -> None:
        if timer := self._due.get(uri):
            timer.cancel()
        self._due[uri] = asyncio.get_running_loop().call_later(_BURST_SECONDS, self._publish, uri)

    def _publish(self, uri: str) -> None:
        del self._due[uri]
        if self._shutdown or not (document := self._documents.get(uri)):
            return
        try:
            found = diagnostics(document)
        except Exception as error:
            # A fault of ours must not leave the findings of an older text on show.
            found = []
            self._show_error(f"{document.path}: internal error: {error!r}")
        params = types.PublishDiagnosticsParams(uri, found, document.version)
        self._server.text_document_publish_diagnostics(params)

    def _show_error(self, message: str) -> None:
        params = types.ShowMessageParams(types.MessageType.Error, f"ptxlint: {message}")
        self._server.window_show_message(params)


def _is_dynamic(capabilities: object, name: str) -> bool:
    return bool(getattr(getattr(capabilities, name, None), "dynamic_registration", False))
