"""An open document, and what is known of its present text."""

import os
from collections.abc import Iterable
from functools import partial

from lsprotocol import types
from pygls.uris import to_fs_path
from tree_sitter import Tree

from ptxlint.inputs.hosts import host_suffix
from ptxlint.inputs.line_markers import Line, LineMap
from ptxlint.inputs.modules import is_one_module, split_modules
from ptxlint.linting.checker import Checked, Checker
from ptxlint.model.reading.top_level import read_module
from ptxlint.problems import Edit, Span
from ptxlint.project.settings import LANGUAGES
from ptxlint.server.buffer import Buffer, BufferSource
from ptxlint.server.incremental import IncrementalChecker
from ptxlint.server.name_index import NameIndex
from ptxlint.server.project import Profile, Project
from ptxlint.syntax.source import Source, decoded

# For a document whose name does not tell its language.
_SUFFIX_OF_LANGUAGE = {**LANGUAGES, "cuda-cpp": ".cu", "ptx": ""}


class Document:
    def __init__(self, item: types.TextDocumentItem, encoding: str, project: Project) -> None:
        self.uri = item.uri
        self.version = item.version
        self.path = to_fs_path(item.uri) or os.path.abspath("untitled")
        name = project.profile(self.path).settings.read_as(self.path)
        if not host_suffix(name) and not name.lower().endswith(".ptx"):
            self.path += _SUFFIX_OF_LANGUAGE.get(item.language_id, "")
        self.buffer = Buffer(item.text, encoding)
        self._project = project
        self._tree: Tree | None = None  # It is up to date only if there is a `_source`.
        self._source: Source | None = None
        self._names: NameIndex | None = None
        self._incremental: IncrementalChecker | None = None
        self._checked: tuple[Checker, Checked] | None = None

    def edit(self, event: types.TextDocumentContentChangeEvent) -> None:
        if isinstance(event, types.TextDocumentContentChangePartial):
            span = self.buffer.span(event.range)
        else:
            span = Span(0, len(self.buffer.data))
        change = self.buffer.replace(span, event.text)
        if self._tree:
            self._tree.edit(*change)
        if self._incremental:
            self._incremental.edit(change)
        if self._names:
            self._names.module.discard()
        self._source = self._names = self._checked = None

    def forget_sources(self) -> None:
        """The files that it was compiled from may have new launch or suppression comments."""
        if b".file" in self.buffer.data:
            self._incremental = self._checked = None

    def profile(self) -> Profile:
        return self._project.profile(self.path)

    def check(self, checker: Checker) -> Checked:
        """Raises `InputError`."""
        if self._checked is None or self._checked[0] is not checker:
            self._checked = checker, self._check(checker)
        return self._checked[1]

    def _check(self, checker: Checker) -> Checked:
        if checker.suffix:
            return checker.check(checker.source(bytes(self.buffer.data)))
        if not is_one_module(data := bytes(self.buffer.data)):
            self._incremental = None
            return self._check_modules(checker, data)
        # It is kept only if it gets through the check.
        incremental, self._incremental = self._incremental, None
        if incremental is None or incremental.checker is not checker:
            incremental = IncrementalChecker(checker)
        checked = incremental.check(*self._parsed())
        self._incremental = incremental
        return checked

    def _check_modules(self, checker: Checker, data: bytes) -> Checked:
        """Such a text is a tool's output, which is seldom edited. So each edit checks all of it."""
        problems = []
        for text in split_modules(self.path, data):
            lines = LineMap(b"", Line(self.path, data.count(b"\n", 0, text.start) + 1))
            reword = partial(lines.renumbered, own_path=self.path)
            for it in checker.check(checker.source(text.data)).problems:
                it = it._replace(message=reword(it.message), help=it.help and reword(it.help))
                problems.append(it.shifted(text.start))
        return Checked(Source(data), None, problems, checker.engine)

    def _parsed(self) -> tuple[Source, Tree]:
        if self._source is None or self._tree is None:
            self._source = BufferSource(self.buffer)
            self._tree = self._project.session.parser.outline_tree(self._source.data, self._tree)
        return self._source, self._tree

    def names(self) -> NameIndex | None:
        """`None` for another language. Raises `InputError`."""
        checker = self.profile().checker
        if self._names is None and not checker.suffix:
            source, tree = self._parsed()
            self._names = NameIndex(read_module(checker.session, source, checker.build, tree))
        return self._names

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri, self.buffer.range(span))

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        """The text of an `Edit` has a character for each byte."""
        changes = [types.TextEdit(self.buffer.range(span), decoded(text)) for span, text in edits]
        return types.WorkspaceEdit({self.uri: changes})
