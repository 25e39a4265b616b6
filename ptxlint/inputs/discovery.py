"""Turns the paths that a user names into files, each with its settings."""

import os
import re
import stat
from collections.abc import Iterable, Sequence

from ptxlint.inputs.files import is_binary, read_file
from ptxlint.inputs.hosts import host_suffix
from ptxlint.inputs.modules import Line, ModuleText, split_modules
from ptxlint.project.finder import SettingsFinder
from ptxlint.project.git import ignored_in, is_ignored, repository_root
from ptxlint.project.patterns import Patterns
from ptxlint.project.settings import Settings

PTX_SUFFIXES = (".ptx",)
NEVER_WALKED = (
    *(".git", ".hg", ".svn", ".nox", ".tox", ".venv"),
    *("__pycache__", "node_modules", "site-packages", "venv"),
)
_BUILT = r"\.(?:so(?:\.\d+)*|a|o|fatbin|whl|dll|pyd)$"
EXCLUDED = "`exclude` names it"


class File:
    def __init__(self, path: str, settings: Settings, size: int) -> None:
        self.path = path
        self.settings = settings
        self.size = size
        self.host_suffix = host_suffix(settings.read_as(path))  # `None` for PTX.
        self.is_binary = False

    def read(self) -> bytes:
        """The file's bytes; none for a binary, which may be huge and is left to cuobjdump."""
        return b"" if self.is_binary else read_file(self.path)

    def modules(self, data: bytes, threads: int = 1) -> list[ModuleText]:
        """`data` is what `read` gave. Raises `InputError` or `OSError`."""
        if self.is_binary:
            from ptxlint.inputs.binaries import binary_modules

            return binary_modules(self.path, threads)
        if self.host_suffix:
            return [ModuleText(self.path, data, Line(self.path, 1), is_host=True)]
        return split_modules(self.path, data)


class Discovery:
    """One search. A named path is taken even if it is excluded, unless `force_exclude` is set.

    `exclude` replaces that setting and `extend_exclude` adds to it; both are relative to the
    working folder. With `binaries`, a named file may be one, unless its suffix says otherwise.
    """

    def __init__(
        self,
        finder: SettingsFinder,
        suffixes: Iterable[str] = PTX_SUFFIXES,
        *,
        binaries: bool = False,
        force_exclude: bool = False,
        exclude: Sequence[str] = (),
        extend_exclude: Sequence[str] = (),
    ) -> None:
        self.finder = finder
        self.files: list[File] = []
        self.errors: list[tuple[str, OSError]] = []
        self.left_out: dict[str, str] = {}  # Files and folders that a pattern names, and why.
        self.unread: dict[str, str] = {}  # What looks like a source file and is none, and why.
        self.unopened: list[str] = []  # What a walk met that has the name of a binary.
        self.warnings: list[str] = []
        self._suffixes = tuple(suffixes)
        self._takes_binaries = binaries
        self._force_exclude = force_exclude
        self._replaces_setting = bool(exclude)
        flagged = [*exclude, *extend_exclude]
        self._flagged = [Patterns(os.getcwd(), flagged)] if flagged else []
        self._excludes: dict[Settings, Patterns] = {}
        self._refused_folders: dict[str, bool] = {}
        self._seen: set[str] = set()

    def search(self, paths: Iterable[str]) -> list[File]:
        """The files, each once, in the order of `paths` and by name within a folder."""
        for path in paths:
            is_folder = os.path.isdir(path)
            if path != os.curdir and self.refuses(path, is_folder):
                self.left_out[path] = EXCLUDED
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
        """All the patterns that can exclude an entry of this folder."""
        settings = self.finder.for_folder(folder)
        if self._replaces_setting or not settings.exclude:
            return self._flagged
        if settings not in self._excludes:
            self._excludes[settings] = Patterns(settings.root, settings.exclude)
        return [*self._flagged, self._excludes[settings]]

    def _walk(self, top: str) -> None:
        # Who names an excluded folder wants what is in it.
        start = os.path.abspath(top)
        overruled = [it for it in self._patterns_in(start) if it.match(start, is_folder=True)]
        pending: list[tuple[str, bool, set[str] | None]] = [(top, True, None)]
        while pending:
            path, is_folder, ignored = pending.pop()
            if not is_folder:
                self._add(path, is_named=False)
                continue
            folder = os.path.abspath(path)
            settings = self.finder.for_folder(folder)
            excludes = [it for it in self._patterns_in(folder) if it not in overruled]
            if not settings.respect_gitignore:
                ignored = None
            elif ignored is None or os.path.exists(os.path.join(folder, ".git")):
                ignored = self._ask_git(folder, is_named=folder == start)
            for name, is_folder in reversed(self._entries(path, settings)):
                entry = os.path.join(folder, name)
                shown = os.path.join(path, name).removeprefix(os.curdir + os.sep)
                if any(it.match(entry, is_folder) for it in excludes):
                    self.left_out[shown] = EXCLUDED
                elif ignored and entry in ignored:
                    self.left_out[shown] = "git ignores it"
                elif is_folder or self._is_source(name, settings):
                    pending.append((shown, is_folder, ignored))
                else:
                    self.unopened.append(shown)

    def _ask_git(self, folder: str, is_named: bool) -> set[str]:
        """What to skip under a folder: nothing, if the user named one that git ignores."""
        real = os.path.realpath(folder)
        if not (root := repository_root(real)):
            return set()
        try:
            if root != real and is_ignored(real):
                return set()
            ignored = ignored_in(folder)
            # `build/*` ignores a folder as well as `build/` does, and may spare a `.gitkeep`.
            entries = (os.path.join(folder, it) for it in os.listdir(folder) if it[0] != ".")
            if is_named and root != real and ignored.issuperset(entries):
                return set()
            return set() if folder in ignored else ignored
        except OSError as error:
            if os.path.exists(os.path.join(root, ".gitignore")):
                self.warnings.append(f"git failed in {root}, so .gitignore does not apply: {error}")
            return set()

    def _entries(self, folder: str, settings: Settings) -> list[tuple[str, bool]]:
        """The names worth a look, and whether each is a folder. Linked folders are not."""
        try:
            with os.scandir(folder) as entries:
                found = [(it.name, it.is_dir(follow_symlinks=False)) for it in entries]
        except OSError as error:
            self.errors.append((folder, error))
            return []
        return sorted(it for it in found if self._is_of_interest(*it, settings))

    def _is_of_interest(self, name: str, is_folder: bool, settings: Settings) -> bool:
        if is_folder:
            return name not in NEVER_WALKED
        is_built = self._takes_binaries and re.search(_BUILT, name)
        return bool(is_built) or self._is_source(name, settings)

    def _is_source(self, name: str, settings: Settings) -> bool:
        return settings.read_as(name).lower().endswith(self._suffixes)

    def _add(self, path: str, is_named: bool) -> None:
        try:
            status = os.stat(path)
        except OSError as error:
            # Source trees hold links to headers that only a build makes.
            if os.path.islink(path) and not (is_named or path.lower().endswith(PTX_SUFFIXES)):
                self.unread[path] = "it is a broken link"
            else:
                self.errors.append((path, error))
            return
        if (identity := os.path.realpath(path)) in self._seen:
            return
        self._seen.add(identity)
        if is_named or stat.S_ISREG(status.st_mode):
            self.files.append(file := File(path, self.finder.for_file(path), status.st_size))
            is_text = file.host_suffix or self._is_source(path, file.settings)
            # A look at the start of a pipe would take that from it.
            if self._takes_binaries and not is_text and stat.S_ISREG(status.st_mode):
                file.is_binary = is_binary(path)
        else:
            self.unread[path] = "it is not a regular file"
