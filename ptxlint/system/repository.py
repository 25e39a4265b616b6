"""The git repository around a path: its root, and what it ignores."""

import os
from functools import cached_property

from ptxlint.system.patterns import Patterns


def repository_root(folder: str) -> str | None:
    """`folder` is absolute. In a worktree or a submodule `.git` is a file."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


class RepositoryPaths(dict[str, str]):
    """Paths as CI services want them: from the repository's root, with `/` and no symlinks."""

    @cached_property
    def _root(self) -> str:
        here = os.path.realpath(".")
        return repository_root(here) or here

    def __missing__(self, path: str) -> str:
        prefix = os.path.join(self._root, "")
        self[path] = os.path.realpath(path).removeprefix(prefix).replace(os.sep, "/")
        return self[path]


class Ignores:
    """The .gitignore files that apply in one folder, the nearest first."""

    def __init__(self, files: tuple[Patterns, ...] = ()) -> None:
        self._files = files

    @classmethod
    def above(cls, folder: str) -> "Ignores":
        """Those of the folders between the repository's root and this one."""
        root = repository_root(folder)
        if root is None or root == folder:
            return cls()
        parent = os.path.dirname(folder)
        return cls.above(parent).within(parent)

    def within(self, folder: str) -> "Ignores":
        """These and a folder's own. Another repository starts afresh."""
        files = self._files
        if os.path.exists(os.path.join(folder, ".git")):
            files = _read(folder, ".git/info/exclude")
        return Ignores(_read(folder, ".gitignore") + files)

    def cover(self, path: str, is_folder: bool) -> bool:
        for patterns in self._files:
            if (verdict := patterns.match(path, is_folder)) is not None:
                return verdict
        return False


def _read(folder: str, name: str) -> tuple[Patterns, ...]:
    try:
        with open(os.path.join(folder, name), encoding="utf-8-sig", errors="replace") as file:
            lines = [line for line in file.read().split("\n") if line and line[0] != "#"]
    except OSError:
        return ()
    return (Patterns(folder, lines),) if lines else ()
