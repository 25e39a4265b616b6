"""Turns the paths that a user names into files, each with its settings."""

import os
import stat
from collections.abc import Iterable, Sequence

from ptxlint.project.finder import SettingsFinder
from ptxlint.project.settings import Settings
from ptxlint.system.patterns import Patterns
from ptxlint.system.repository import Ignores, repository_root

PTX_SUFFIXES = (".ptx",)
NEVER_WALKED = (
    *(".git", ".hg", ".svn", ".nox", ".tox", ".venv"),
    *("__pycache__", "node_modules", "site-packages", "venv"),
)


class File:
    __slots__ = ("is_named", "path", "settings", "size")

    def __init__(self, path: str, settings: Settings, size: int, is_named: bool = True) -> None:
        self.path = path
        self.settings = settings
        self.size = size
        self.is_named = is_named  # The user named it; it was not found in a folder.


class Discovery:
    """One search. A named path is taken even if it is excluded, unless `force_exclude` is set.

    `exclude` replaces that setting and `extend_exclude` adds to it; both are relative to the
    working folder.
    """

    def __init__(
        self,
        finder: SettingsFinder,
        suffixes: Iterable[str] = PTX_SUFFIXES,
        *,
        force_exclude: bool = False,
        exclude: Sequence[str] = (),
        extend_exclude: Sequence[str] = (),
    ) -> None:
        self.finder = finder
        self.files: list[File] = []
        self.errors: list[tuple[str, OSError]] = []
        self.left_out = 0  # Files and folders that a pattern excluded.
        self._suffixes = tuple(suffixes)
        self._force_exclude = force_exclude
        self._replaces_setting = bool(exclude)
        flagged = [*exclude, *extend_exclude]
        self._flagged = [Patterns.of_settings(os.getcwd(), flagged)] if flagged else []
        self._excludes: dict[Settings, Patterns] = {}
        self._refused_folders: dict[str, bool] = {}
        self._seen: set[str] = set()

    def search(self, paths: Iterable[str]) -> list[File]:
        """The files, each once, in the order of `paths` and by name within a folder."""
        for path in paths:
            is_folder = os.path.isdir(path)
            if path != os.curdir and self.refuses(path, is_folder):
                self.left_out += 1
            elif is_folder:
                self._walk(path)
            else:
                self._add(path, is_named=True)
        return self.files

    def refuses(self, path: str, is_folder: bool = False) -> bool:
        """Whether `force_exclude` holds against a named path, or a folder on the way to it."""
        return self._force_exclude and self._is_refused(os.path.abspath(path), is_folder)

    def _is_refused(self, path: str, is_folder: bool) -> bool:
        folder = os.path.dirname(path)
        # Outer folders come first, as in a walk, so no settings file in an excluded one is read.
        if folder not in self._refused_folders:
            is_above_us = os.path.join(os.getcwd(), "").startswith(os.path.join(folder, ""))
            is_top = is_above_us or folder == os.path.dirname(folder)
            self._refused_folders[folder] = not is_top and self._is_refused(folder, True)
        return self._refused_folders[folder] or any(
            it.match(path, is_folder) and not self._excludes_our_repository(it)
            for it in self._patterns_in(folder)
        )

    def _excludes_our_repository(self, patterns: Patterns) -> bool:
        """A project that excludes its submodule does not switch off the submodule's own hooks."""
        root = repository_root(os.getcwd())
        return bool(root and patterns.is_above(root) and patterns.match(root, is_folder=True))

    def _patterns_in(self, folder: str) -> list[Patterns]:
        """All that can exclude an entry of this folder."""
        settings = self.finder.for_folder(folder)
        if self._replaces_setting or not settings.exclude:
            return self._flagged
        if settings not in self._excludes:
            self._excludes[settings] = Patterns.of_settings(settings.root, settings.exclude)
        return [*self._flagged, self._excludes[settings]]

    def _walk(self, top: str) -> None:
        # Who names an excluded or ignored folder wants what is in it.
        start = os.path.abspath(top)
        overruled = [it for it in self._patterns_in(start) if it.match(start, is_folder=True)]
        ignores = Ignores.above(start)
        pending = [(top, True, Ignores() if ignores.cover(start, is_folder=True) else ignores)]
        while pending:
            path, is_folder, ignores = pending.pop()
            if not is_folder:
                self._add(path, is_named=False)
                continue
            folder = os.path.abspath(path)
            settings = self.finder.for_folder(folder)
            excludes = [it for it in self._patterns_in(folder) if it not in overruled]
            ignores = ignores.within(folder)
            for name, is_folder in reversed(self._entries(path)):
                entry = os.path.join(folder, name)
                is_excluded = any(it.match(entry, is_folder) for it in excludes)
                if is_excluded or (settings.respect_gitignore and ignores.cover(entry, is_folder)):
                    self.left_out += 1
                else:
                    shown = os.path.join(path, name).removeprefix(os.curdir + os.sep)
                    pending.append((shown, is_folder, ignores))

    def _entries(self, folder: str) -> list[tuple[str, bool]]:
        """The names worth a look, and whether each is a folder. Linked folders are not."""
        try:
            with os.scandir(folder) as entries:
                found = sorted((it.name, it.is_dir(follow_symlinks=False)) for it in entries)
        except OSError as error:
            self.errors.append((folder, error))
            return []
        return [
            (name, is_folder)
            for name, is_folder in found
            if (name not in NEVER_WALKED if is_folder else name.lower().endswith(self._suffixes))
        ]

    def _add(self, path: str, is_named: bool) -> None:
        try:
            status = os.stat(path)
        except OSError as error:
            if is_named or path.lower().endswith(PTX_SUFFIXES):
                self.errors.append((path, error))
            return
        identity = os.path.realpath(path)
        if identity not in self._seen and (is_named or stat.S_ISREG(status.st_mode)):
            self._seen.add(identity)
            self.files.append(File(path, self.finder.for_file(path), status.st_size, is_named))
