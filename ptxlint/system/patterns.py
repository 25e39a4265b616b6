"""Patterns as in .gitignore, which `exclude` and `per-file-ignores` use too."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any


class Patterns:
    """They are relative to `root`. All paths are absolute."""

    def __init__(self, root: str, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._prefix = os.path.join(root, "")
        patterns: list[Any] = []
        for line in lines:
            # To pathspec `a/**` names the folder too, so `!a/keep` would never be reached.
            pattern = f"{line}/*" if line.endswith("/**") else line
            with suppress(ValueError):  # For git, a malformed pattern matches nothing.
                patterns += GitIgnoreSpec.from_lines([pattern]).patterns
        self._spec = GitIgnoreSpec(patterns)

    @classmethod
    def of_settings(cls, root: str, patterns: Iterable[str]) -> "Patterns":
        """People also write `./vendor`, which in a .gitignore names nothing."""
        return cls(root, (re.sub(r"^(!?)\./", r"\1/", it) for it in patterns))

    def is_above(self, path: str) -> bool:
        """Whether the path is `root`, or lies under it."""
        return os.path.join(path, "").startswith(self._prefix)

    def match(self, path: str, is_folder: bool = False) -> bool | None:
        """True if a pattern names the path, False if a `!` pattern does, else None."""
        relative = path[len(self._prefix) :] if self.is_above(path) else os.path.basename(path)
        if not relative:
            return None
        return self._spec.check_file(relative + "/" if is_folder else relative).include
