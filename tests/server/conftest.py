"""An editor, as far as tests need one: pygls's client on a real `ptxlint --server` process."""

import asyncio
import re
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE = 60  # Seconds, so that a silent server fails a test and does not hang it.
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, encoding="utf-16", arguments=()):
        self.encoding = encoding
        self.messages = []
        self.registrations = []
        self.published = {}
        self.exit_status = None
        self._loop = asyncio.new_event_loop()
        self._news = asyncio.Event()
        self.client = client = LanguageClient("tests", "1")
        client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda it: self._receive(it))
        client.feature(types.WINDOW_SHOW_MESSAGE)(lambda it: self.messages.append(it.message))
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(
            lambda it: self.registrations.extend(it.registrations)
        )
        client.server_exit = self._note_exit
        self.wait(client.start_io(sys.executable, "-m", "ptxlint", "--server", *arguments))
        watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
        capabilities = types.ClientCapabilities(
            general=types.GeneralClientCapabilities(position_encodings=[encoding]),
            workspace=types.WorkspaceClientCapabilities(did_change_watched_files=watching),
        )
        started = self.wait(client.initialize_async(types.InitializeParams(capabilities)))
        self.capabilities = started.capabilities
        client.initialized(types.InitializedParams())

    def _receive(self, params):
        self.published[params.uri] = params
        self._news.set()

    async def _note_exit(self, process):
        self.exit_status = process.returncode

    def wait(self, awaitable):
        return self._loop.run_until_complete(asyncio.wait_for(awaitable, PATIENCE))

    def diagnostics(self, uri, version):
        while uri not in self.published or self.published[uri].version != version:
            self._news.clear()
            self.wait(self._news.wait())
        return list(self.published[uri].diagnostics)

    def open(self, uri, text, language="ptx"):
        return File(self, uri, text, language)

    def quit(self, *, politely=True):
        if politely:
            self.wait(self.client.shutdown_async(None))
        self.client.exit(None)
        self.wait(self.client.stop())
        self._loop.close()


class File:
    """An open document. It works out positions by itself, to check the server's."""

    def __init__(self, editor, uri, text, language):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)
        self._codec, self._unit = CODECS[editor.encoding]
        editor.published.pop(uri, None)
        item = types.TextDocumentItem(uri, language, self.version, text)
        editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self):
        self.editor.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))
        self.version = None

    @property
    def diagnostics(self):
        return self.editor.diagnostics(self.uri, self.version)

    @property
    def findings(self):
        """Each as its rule and the text that it marks."""
        return [(it.code, self.text_in(it.range)) for it in self.diagnostics]

    def position(self, index):
        lines = re.split(r"\r\n|\r|\n", self.text[:index])
        return types.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._unit)

    def index(self, position):
        starts = [0, *(it.end() for it in re.finditer(r"\r\n|\r|\n", self.text))]
        start = starts[position.line]
        before = self.text[start:].encode(self._codec)[: position.character * self._unit]
        return start + len(before.decode(self._codec))

    def text_in(self, region):
        return self.text[self.index(region.start) : self.index(region.end)]

    def at(self, marked):
        """The position of `^` in a piece of the text."""
        return self.position(self.text.index(marked.replace("^", "")) + marked.index("^"))

    def range_of(self, piece):
        start = self.text.index(piece)
        return types.Range(self.position(start), self.position(start + len(piece)))

    def replace(self, old, new):
        self.apply([types.TextEdit(self.range_of(old), new)])

    def apply(self, edits):
        changes = []
        for edit in sorted(edits, key=lambda it: self.index(it.range.start), reverse=True):
            start, end = self.index(edit.range.start), self.index(edit.range.end)
            self.text = self.text[:start] + edit.new_text + self.text[end:]
            changes.append(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
        self.send(changes)

    def send(self, changes):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        params = types.DidChangeTextDocumentParams(document, changes)
        self.editor.client.text_document_did_change(params)

    def ask(self, method, **arguments):
        method = f"textDocument/{method}"
        params = types.METHOD_TO_TYPES[method][2](text_document=self.id, **arguments)

        async def request():
            return await self.editor.client.protocol.send_request_async(method, params)

        return self.editor.wait(request())


@pytest.fixture(scope="session")
def editor():
    editor = Editor()
    yield editor
    editor.quit()


@pytest.fixture
def new_editor():
    return Editor


@pytest.fixture
def open_file(editor, tmp_path):
    """Opens a text in the shared server, which must have nothing unexpected to say."""
    files = []

    def open_file(text, name="kernel.ptx", language="ptx"):
        files.append(editor.open((tmp_path / name).as_uri(), text, language))
        return files[-1]

    yield open_file
    for file in files:
        file.close()
        assert file.diagnostics == []
    messages = editor.messages[:]
    editor.messages.clear()
    assert messages == []
