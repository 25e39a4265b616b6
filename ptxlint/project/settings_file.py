"""Reads a settings file, and says what is wrong in it."""

import os
from collections.abc import Callable
from typing import Any

import tomli

from ptxlint.messages.suggestions import suggestion
from ptxlint.problems import SEVERITIES
from ptxlint.project.settings import LINE_LENGTHS, Settings, SettingsError


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _is_path(value: object) -> bool:
    return _is_text(value) and value != ""


def _is_flag(value: object) -> bool:
    return isinstance(value, bool)


def _is_list(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_table_of_lists(value: object) -> bool:
    return isinstance(value, dict) and all(map(_is_list, value.values()))


def _is_table_of_texts(value: object) -> bool:
    return isinstance(value, dict) and all(map(_is_text, value.values()))


def _is_list_of_tables(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(it, dict) for it in value)


def _is_line_length(value: object) -> bool:
    return isinstance(value, int) and value in LINE_LENGTHS


_RULES = _is_list, 'a list of rules or groups, such as ["unused"]'
KEYS: dict[str, tuple[Callable[[object], bool], str]] = {
    "select": _RULES,
    "extend-select": _RULES,
    "ignore": _RULES,
    "severity": (SEVERITIES.__contains__, '"error", "warning" or "note"'),
    "per-file-ignores": (_is_table_of_lists, 'a table of lists, such as { "old/*" = ["unused"] }'),
    "exclude": (_is_list, 'a list of patterns, such as ["vendor/"]'),
    "respect-gitignore": (_is_flag, "true or false"),
    "languages": (_is_table_of_texts, 'a table of languages, such as { ".tpp" = "cuda" }'),
    "arch": (_is_list, 'a list of targets, such as ["sm_80", "sm_90a"]'),
    "cuda": (_is_text, 'a release in quotes, such as "12.4"'),
    "per-file-arch": (_is_table_of_lists, 'a table of lists, such as { "hopper/" = ["sm_90a"] }'),
    "per-file-cuda": (_is_table_of_texts, 'a table of releases, such as { "old/" = "11.8" }'),
    "declared-elsewhere": (_is_list, 'a list of names or patterns, such as ["_rt_*"]'),
    "handwritten": (_is_flag, "true or false"),
    "baseline": (_is_path, "a path in quotes"),
    "launch": (_is_list_of_tables, "a list of tables, each under a `[[launch]]` heading"),
    "source-map": (_is_table_of_texts, 'a table of folders, such as { "/build/src" = "." }'),
    "keep-lines": (_is_flag, "true or false"),
    "line-length": (_is_line_length, f"a number from {LINE_LENGTHS[0]} to {LINE_LENGTHS[-1]}"),
}


def read_settings(path: str, root: str) -> Settings | None:
    """`None` for a pyproject.toml without `[tool.ptxlint]`. Raises `SettingsError`."""
    try:
        table = _read_table(path)
        if table is None:
            return None
        for key, value in table.items():
            _check(key, value)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: it is not valid TOML in UTF-8: {error}") from error
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None
    values = {key.replace("-", "_"): value for key, value in table.items()}
    if "baseline" in values:
        values["baseline"] = os.path.join(os.path.dirname(path), values["baseline"])
    return Settings(**values, root=root, origin=path)


def _read_table(path: str) -> dict[str, Any] | None:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read()
    if os.path.basename(path) != "pyproject.toml":
        return tomli.loads(text)
    # Another project's broken pyproject.toml is not our business.
    if not any(name in text.replace("\0", "") for name in ("ptxlint", "ptxfmt")):
        return None
    tools = tomli.loads(text).get("tool")
    if not isinstance(tools, dict):
        return None
    if "ptxfmt" in tools:
        raise SettingsError("ptxfmt reads its settings from `[tool.ptxlint]`, not `[tool.ptxfmt]`")
    table = tools.get("ptxlint")
    if table is not None and not isinstance(table, dict):
        raise SettingsError("`tool.ptxlint` must be a table")
    return table


def _check(key: str, value: object) -> None:
    if key not in KEYS:
        if isinstance(value, dict) and key in ("tool", "ptxlint", "ptxfmt", "lint", "format"):
            raise SettingsError(f"settings stand in no `[{key}]` table; remove that heading")
        # Files are not merged, so ruff's `extend-exclude` is our `exclude`.
        plain = key.removeprefix("extend-")
        advice = suggestion(plain if plain in KEYS else key, KEYS)
        raise SettingsError(f"unknown setting `{key}`; {advice}")
    is_valid, expected = KEYS[key]
    if not is_valid(value):
        raise SettingsError(f"`{key}` must be {expected}")
