"""What a team chooses once."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ptxlint.printer import DEFAULT_LINE_LENGTH
from ptxlint.problems import SEVERITIES, Severity

LINE_LENGTHS = range(20, 1001)


class SettingsError(Exception):
    """A setting or a flag is wrong; the message says which, and what would be right."""


class Settings:
    """Each argument is the key of the same name in docs/settings.md.

    Patterns are relative to `root`. `origin` is the file that the settings came from.
    """

    def __init__(
        self,
        *,
        select: Iterable[str] | None = None,
        extend_select: Iterable[str] = (),
        ignore: Iterable[str] = (),
        severity: Severity | None = None,
        per_file_ignores: Mapping[str, Iterable[str]] | None = None,
        exclude: Iterable[str] = (),
        respect_gitignore: bool = True,
        arch: Iterable[str] = (),
        cuda: str | None = None,
        declared_elsewhere: Iterable[str] = (),
        handwritten: bool | None = None,
        baseline: str | None = None,
        launch: Iterable[Mapping[str, Any]] = (),
        line_length: int = DEFAULT_LINE_LENGTH,
        keep_lines: bool = False,
        root: str = ".",
        origin: str | None = None,
    ) -> None:
        if severity is not None and severity not in SEVERITIES:
            raise SettingsError(f"`severity` must be one of {', '.join(SEVERITIES)}")
        self.select = None if select is None else _words(select)
        self.extend_select = _words(extend_select)
        self.ignore = _words(ignore)
        self.severity = severity
        self.per_file_ignores = {
            pattern: _words(names) for pattern, names in (per_file_ignores or {}).items()
        }
        self.exclude = _words(exclude)
        self.respect_gitignore = respect_gitignore
        self.arch = _words(arch)
        self.cuda = cuda
        self.declared_elsewhere = _words(declared_elsewhere)
        self.handwritten = handwritten
        self.baseline = baseline
        self.launch = tuple(launch)
        self.line_length = line_length
        self.keep_lines = keep_lines
        self.root = os.path.abspath(root)
        self.origin = origin
        self._flagged: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{key}={it!r}' for key, it in self._values().items())})"

    def _values(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key[0] != "_"}

    def blame(self, key: str, message: str) -> str:
        """A message about a setting, headed by the flag or the file that gave it."""
        if key.replace("-", "_") in self._flagged:
            return f"--{key}: {message}"
        return f"{self.origin}: `{key}`: {message}" if self.origin else f"`{key}`: {message}"

    def overridden(self, flags: Mapping[str, Any]) -> "Settings":
        """These settings with some replaced, as flags do. A flag that is `None` is not given."""
        given = {key: value for key, value in flags.items() if value is not None}
        values, flagged = self._values(), frozenset(given)
        if "select" in given:
            values.update(extend_select=(), ignore=())
        wanted = given.get("extend_select", ())
        values["ignore"] = [name for name in values["ignore"] if name not in wanted]
        for key in "extend_select", "ignore", "declared_elsewhere":
            given[key] = (*values[key], *given.get(key, ()))
        settings = Settings(**values | given)
        settings._flagged = flagged
        return settings


def _words(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
