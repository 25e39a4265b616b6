"""An open document, and what is known of its present text."""

import os
from collections.abc import Iterable
from functools import partial

from lsprotocol import types
from pygls.uris import to_fs_path
from tree_sitter import Tree

from ptxlint.inputs.hosts import host_suffix
from ptxlint.inputs.modules import Line, LineMap, is_one_module, split_modules
from ptxlint.linting.checker import Checked, Checker
from ptxlint.model.reading.top_level import read_module
from ptxlint.problems import Edit, InputError, Span
from ptxlint.project.settings import LANGUAGES
from ptxlint.server.buffer import Buffer, BufferSource
from ptxlint.server.incremental import IncrementalCheck
from ptxlint.server.name_index import NameIndex
from ptxlint.server.project import Project
from ptxlint.syntax.parser import outline_tree
from ptxlint.syntax.source import Source, decoded

# For a document whose name does not tell its language.
_SUFFIX_OF_LANGUAGE = {**LANGUAGES, "cuda-cpp": ".cu", "ptx": ""}


class Document:
    def __init__(self, item: types.TextDocumentItem, encoding: str, project: Project) -> None:
        self.uri, self.version, self.project = item.uri, item.version, project
        self.path = to_fs_path(item.uri) or os.path.abspath("untitled")
        name = project.profile(self.path).checker.settings.read_as(self.path)
        if not host_suffix(name) and not name.lower().endswith(".ptx"):
            self.path += _SUFFIX_OF_LANGUAGE.get(item.language_id, "")
        self.profile = partial(project.profile, self.path)
        self.buffer = Buffer(item.text, encoding)
        self._incremental: IncrementalCheck | None = None
        # These three hold until the next edit.
        self._parse: tuple[Source, Tree] | None = None
        self._names: NameIndex | None = None
        self._checked: tuple[Checker, Checked] | None = None

    def edit(self, event: types.TextDocumentContentChangeEvent) -> None:
        span = Span(0, len(self.buffer.data))
        if isinstance(event, types.TextDocumentContentChangePartial):
            span = self.buffer.span(event.range)
        shift = self.buffer.replace(span, event.text)
        if self._incremental:
            self._incremental.edit(shift)
        if self._names:
            self._names.module.discard()
        self._parse = self._names = self._checked = None

    def forget_sources(self) -> None:
        """The files that it was compiled from may have new launch or suppression comments."""
        if b".file" in self.buffer.data:
            self._incremental = self._checked = None

    def check(self, checker: Checker) -> Checked:
        """Raises `InputError`."""
        if self._checked is None or self._checked[0] is not checker:
            self._checked = checker, self._check(checker, bytes(self.buffer.data))
        return self._checked[1]

    def _check(self, checker: Checker, data: bytes) -> Checked:
        state, self._incremental = self._incremental, None  # It is kept only if all goes well.
        if checker.suffix:
            return checker.check(checker.source(data))
        if not is_one_module(data):
            return self._check_modules(checker, data)
        source, tree = self._parsed()
        if not (state and state.checker is checker and state.follow(source, tree)):
            state = IncrementalCheck(checker, source, tree, earlier=state)
        checked, self._incremental = state.result(source, tree), state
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
        if self._parse is None:
            source = BufferSource(self.buffer)
            self.buffer.tree = outline_tree(source.data, edited=self.buffer.tree)
            self._parse = source, self.buffer.tree
        return self._parse

    def names(self) -> NameIndex:
        """Raises `InputError`, also for another language."""
        checker = self.profile().checker
        if checker.suffix:
            raise InputError("it is not PTX")
        if self._names is None:
            source, tree = self._parsed()
            self._names = NameIndex(read_module(checker.session, source, checker.build, [tree]))
        return self._names

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri, self.buffer.range(span))

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        """The text of an `Edit` has a character for each byte."""
        changes = [types.TextEdit(self.buffer.range(span), decoded(text)) for span, text in edits]
        return types.WorkspaceEdit({self.uri: changes})
