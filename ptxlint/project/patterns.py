"""The patterns of `exclude` and the `per-file-` settings, which are written as in .gitignore."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Patterns:
    """Patterns in the syntax of `.gitignore`, relative to `root`. All paths are absolute."""

    def __init__(self, root: str, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._prefix = os.path.join(root, "")
        patterns: list[Any] = []
        for line in lines:
            # People also write `./vendor`, which in a .gitignore names nothing.
            pattern = re.sub(r"^(!?)\./", r"\1/", line)
            # To pathspec `a/**` and `a/**/` name `a` too, where git means only what is in it.
            pattern = re.sub(r"/\*\*(/?)$", r"/**/*\1", pattern)
            with suppress(ValueError):  # For git, a malformed pattern matches nothing.
                patterns += GitIgnoreSpec.from_lines([pattern]).patterns
        self._spec = GitIgnoreSpec(patterns)

    def is_above(self, path: str) -> bool:
        """Whether the path is `root`, or lies under it."""
        return os.path.join(path, "").startswith(self._prefix)

    def match(self, path: str, is_folder: bool = False) -> bool | None:
        """True if a pattern names the path, False if a `!` pattern does, else None."""
        relative = path[len(self._prefix) :] if self.is_above(path) else os.path.basename(path)
        if not relative:
            return None
        return self._spec.check_file(relative + "/" if is_folder else relative).include


class PerFile(Generic[T]):
    """A table by pattern. One that starts with `!` names all other files."""

    def __init__(self, root: str, table: Mapping[str, T]) -> None:
        self._rows = [
            (Patterns(root, ["*", pattern] if pattern[:1] == "!" else [pattern]), value)
            for pattern, value in table.items()
        ]

    def values_for(self, path: str) -> list[T]:
        return [value for patterns, value in self._rows if patterns.match(os.path.abspath(path))]
