"""The server's life and the open documents: what the client tells us, and the diagnostics."""

import asyncio
import logging
import sys
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.language_server import lsp_method

from ptxlint import __version__
from ptxlint.formatting import UnsafeResultError
from ptxlint.problems import InputError
from ptxlint.project.finder import SettingsFinder
from ptxlint.server.diagnostics import diagnostics
from ptxlint.server.document import Document
from ptxlint.server.features import Features
from ptxlint.server.project import Project
from ptxlint.server.registrations import registrations
from ptxlint.server.renaming import RenameError

_BURST_SECONDS = 0.002  # Edits that follow each other this closely are checked together.


class _Protocol(LanguageServerProtocol):
    _server: "Server"

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls would drop a request that it cannot take, and the client would wait for ever."""
        is_request = data.keys() >= {"jsonrpc", "id", "method"}
        refusal: JsonRpcException
        if is_request and self._shutdown:
            refusal = JsonRpcInvalidRequest("the server has been shut down")
        elif is_request and data["jsonrpc"] != self.VERSION:
            refusal = JsonRpcInvalidRequest(f"the server speaks JSON-RPC {self.VERSION}")
        elif is_request and self._workspace is None and data["method"] != types.INITIALIZE:
            refusal = JsonRpcServerNotInitialized()
        else:
            try:
                return super().structure_message({"params": None} | data if is_request else data)
            except JsonRpcException:
                if not is_request:
                    raise
                refusal = JsonRpcInvalidParams(f"the parameters do not suit {data['method']}")
        self._send_response(data["id"], error=refusal.to_response_error())
        return None

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result: types.InitializeResult = yield from super().lsp_initialize(params)
        offer = result.capabilities
        self._server.registrations = [*registrations(params.capabilities, offer)]
        return result

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """pygls keeps no copy of a document up to date: that would cost more than the check."""
        self._server.did_change(params)


class Server(LanguageServer):
    def __init__(self, new_finder: Callable[[], SettingsFinder]) -> None:
        super().__init__("ptxlint", __version__, protocol_cls=_Protocol)
        self._project = Project(new_finder, self._show_error)
        self._documents: dict[str, Document] = {}
        self._due: dict[str, asyncio.TimerHandle] = {}
        self._is_shut_down = False
        self.registrations: list[types.Registration] = []
        self._on(types.INITIALIZED, self._register)
        self._on(types.SHUTDOWN, self._shut_down)
        self._on(types.TEXT_DOCUMENT_DID_OPEN, self._did_open)
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, self._did_close)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, self._reload)
        self._on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._reload)
        for method, answer, options in Features(self._project.session).table():
            self._on(method, partial(self._answer, answer), options)

    def run(self) -> int:
        # pygls would log a traceback for each refusal. Faults reach the client in any case.
        logging.getLogger("pygls").setLevel(logging.CRITICAL)
        # pygls closes the stream that it writes to.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            self.start_io(stdout=output)
        return 0 if self._is_shut_down else 1

    def _on(self, method: str, handler: Callable[..., object], options: object = None) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.feature(method, options)(lambda params: handler(params))

    def _answer(self, answer: Callable[..., object], params: Any) -> object:
        document = self._documents.get(params.text_document.uri)
        try:
            return document and answer(document, params)
        except (RenameError, UnsafeResultError) as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from error
        except InputError:
            return None  # The diagnostics say what is wrong with the text.

    def _register(self, _params: types.InitializedParams) -> None:
        if self.registrations:
            self.client_register_capability(types.RegistrationParams(self.registrations))

    def _shut_down(self, _params: None) -> None:
        self._is_shut_down = True
        for timer in self._due.values():
            timer.cancel()

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item, encoding = params.text_document, self.workspace.position_encoding
        self._documents[item.uri] = Document(item, encoding or "utf-16", self._project)
        self._publish_soon(item.uri)

    def did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.edit(change)
            document.version = params.text_document.version
            self._publish_soon(document.uri)

    def _did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        if timer := self._due.pop(uri, None):
            timer.cancel()
        self._documents.pop(uri, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _reload(self, _params: object) -> None:
        self._project.forget_baselines()
        for uri, document in self._documents.items():
            document.forget_sources()
            self._publish_soon(uri)

    def _publish_soon(self, uri: str) -> None:
        if timer := self._due.get(uri):
            timer.cancel()
        self._due[uri] = asyncio.get_running_loop().call_later(_BURST_SECONDS, self._publish, uri)

    def _publish(self, uri: str) -> None:
        del self._due[uri]
        document = self._documents[uri]
        try:
            found = diagnostics(document)
        except Exception as error:
            # A fault of ours must not leave the findings of an older text on show.
            found = []
            self._show_error(f"{document.path}: internal error: {error!r}")
        params = types.PublishDiagnosticsParams(uri, found, document.version)
        self.text_document_publish_diagnostics(params)

    def _show_error(self, message: str) -> None:
        params = types.ShowMessageParams(types.MessageType.Error, f"ptxlint: {message}")
        self.window_show_message(params)
