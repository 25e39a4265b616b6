"""What a team chooses once."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ptxlint.messages.suggestions import suggestion
from ptxlint.problems import SEVERITIES, Severity

DEFAULT_LINE_LENGTH = 100
LINE_LENGTHS = range(20, 1001)
LANGUAGES = {  # Each with the suffix that stands for it.
    "ptx": ".ptx",
    "cuda": ".cu",
    "c": ".c",
    "cpp": ".cpp",
    "python": ".py",
    "rust": ".rs",
    "julia": ".jl",
    "llvm": ".ll",
}


class SettingsError(Exception):
    """A setting or a flag is wrong; the message says which, and what would be right."""


class Settings:
    """Each argument is the key of the same name in docs/settings.md.

    Patterns are relative to `root`. `origin` is the file that the settings came from.
    `extend_exclude` has the patterns of flags, which are relative to the working folder.
    `link` is `--link`. No settings file has it, as it suits only a run over a whole program.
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
        languages: Mapping[str, str] | None = None,
        arch: Iterable[str] = (),
        cuda: str | None = None,
        per_file_arch: Mapping[str, Iterable[str]] | None = None,
        per_file_cuda: Mapping[str, str] | None = None,
        declared_elsewhere: Iterable[str] = (),
        handwritten: bool | None = None,
        baseline: str | None = None,
        launch: Iterable[Mapping[str, Any]] = (),
        source_map: Mapping[str, str] | None = None,
        line_length: int = DEFAULT_LINE_LENGTH,
        keep_lines: bool = False,
        extend_exclude: Iterable[str] = (),
        link: bool = False,
        root: str = ".",
        origin: str | None = None,
    ) -> None:
        if severity is not None and severity not in SEVERITIES:
            raise SettingsError(f"`severity` must be one of {', '.join(SEVERITIES)}")
        self.select = None if select is None else _words(select)
        self.extend_select = _words(extend_select)
        self.ignore = _words(ignore)
        self.severity = severity
        self.per_file_ignores = _lists(per_file_ignores)
        self.exclude = _words(exclude)
        self.respect_gitignore = respect_gitignore
        self.languages = dict(languages or {})
        self.arch = _words(arch)
        self.cuda = cuda
        self.per_file_arch = _lists(per_file_arch)
        self.per_file_cuda = dict(per_file_cuda or {})
        self.declared_elsewhere = _words(declared_elsewhere)
        self.handwritten = handwritten
        self.baseline = baseline
        self.launch = tuple(launch)
        self.source_map = dict(source_map or {})
        self.extend_exclude = _words(extend_exclude)
        self.link = link
        self.line_length = line_length
        self.keep_lines = keep_lines
        self.root = os.path.abspath(root)
        self.origin = origin
        self._flagged: frozenset[str] = frozenset()
        for suffix, language in self.languages.items():
            if not suffix.startswith(".") or "*" in suffix:
                message = f'`{suffix}` is not a suffix; write one like ".tpp"'
                raise SettingsError(self.blame("languages", message))
            if language not in LANGUAGES:
                message = f"unknown language `{language}`; {suggestion(language, LANGUAGES)}"
                raise SettingsError(self.blame("languages", message))

    def read_as(self, path: str) -> str:
        """The path, with the usual suffix of its language added if `languages` gives it one."""
        suffixes = [it for it in self.languages if path.lower().endswith(it.lower())]
        return path + LANGUAGES[self.languages[max(suffixes, key=len)]] if suffixes else path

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
        if replacing := given.pop("exclude", ()):
            values.update(exclude=(), extend_exclude=replacing)
        values.update({f"per_file_{key}": None for key in ("arch", "cuda") if key in given})
        wanted = given.get("extend_select", ())
        values["ignore"] = [name for name in values["ignore"] if name not in wanted]
        for key in "extend_select", "ignore", "declared_elsewhere", "extend_exclude":
            given[key] = (*values[key], *given.get(key, ()))
        settings = Settings(**values | given)
        settings._flagged = flagged
        return settings


def _words(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _lists(table: Mapping[str, Iterable[str]] | None) -> dict[str, tuple[str, ...]]:
    return {pattern: _words(names) for pattern, names in (table or {}).items()}
