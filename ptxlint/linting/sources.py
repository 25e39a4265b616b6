"""Finds the file that a `.file` line names, if it is the user's own code.

Its lines may end up in a public CI log, and anyone can write a `.file` line. So only source files
are read, and only those that lie in a repository or in the working folder, links resolved.
"""

import os
from pathlib import Path

from ptxlint.inputs.discovery import NEVER_WALKED
from ptxlint.inputs.files import read_file
from ptxlint.inputs.hosts import host_suffix
from ptxlint.model.source_files import SourceFile
from ptxlint.problems import InputError
from ptxlint.project.git import repository_root
from ptxlint.project.patterns import Patterns
from ptxlint.project.settings import Settings
from ptxlint.syntax.source import Source

# The code of others: installed packages, and what CMake has fetched.
_OTHERS_FOLDERS = (*NEVER_WALKED, "dist-packages", "_deps")
# What is at the top of a submodule, of two kinds of environment, and of the toolkit's headers.
_OTHERS_MARKS = (".git", "pyvenv.cfg", "conda-meta", "crt/host_config.h")


def find_source(settings: Settings, folder: str, name: str) -> SourceFile | None:
    """`folder` holds the PTX, and `name` is a path as the compiler saw it."""
    here = os.path.realpath(os.curdir)
    roots = {repository_root(here) or here, repository_root(os.path.realpath(folder)) or here}
    mapped = _mapped(name.replace("\\", "/"), settings)
    for start in here, folder, settings.root:
        try:
            path = os.path.realpath(os.path.join(start, mapped))
            suffix = host_suffix(settings.read_as(path))
            if suffix and _is_own(path, roots, settings) and os.path.isfile(path):
                return SourceFile(os.path.relpath(path, here), suffix, Source(read_file(path)))
        except (OSError, ValueError, InputError):
            continue  # The finding stays on the PTX, and the summary says why.
    return None


def _mapped(name: str, settings: Settings) -> str:
    """The longest prefix in `source-map` that fits wins."""
    for old in sorted(settings.source_map, key=len, reverse=True):
        prefix = old.replace("\\", "/").rstrip("/") + "/"
        if name.startswith(prefix):
            return os.path.join(settings.root, settings.source_map[old], name.removeprefix(prefix))
    return name


def _is_own(path: str, roots: set[str], settings: Settings) -> bool:
    for folder in Path(path).parents:
        if str(folder) in roots:
            return not _is_excluded(path, settings)
        if folder.name in _OTHERS_FOLDERS or any((folder / it).exists() for it in _OTHERS_MARKS):
            break
    return False


def _is_excluded(path: str, settings: Settings) -> bool:
    excludes = (settings.root, settings.exclude), (os.curdir, settings.extend_exclude)
    return any(Patterns(os.path.realpath(root), it).match(path) for root, it in excludes if it)
