"""Reads a settings file, and says what is wrong in it."""

import os
from typing import Any

import tomli

from ptxlint.messages.suggestions import suggestion
from ptxlint.problems import SEVERITIES
from ptxlint.project.settings import LINE_LENGTHS, Settings, SettingsError

_RULES = [str], 'a list of rules or groups, such as ["unused"]'
_FLAG = bool, "true or false"
# For each key: the shape of its value, as `_fits` takes it, and that in words.
KEYS: dict[str, tuple[object, str]] = {
    "select": _RULES,
    "extend-select": _RULES,
    "ignore": _RULES,
    "severity": (SEVERITIES, '"error", "warning" or "note"'),
    "per-file-ignores": ({str: [str]}, 'a table of lists, such as { "old/*" = ["unused"] }'),
    "exclude": ([str], 'a list of patterns, such as ["vendor/"]'),
    "respect-gitignore": _FLAG,
    "languages": ({str: str}, 'a table of languages, such as { ".tpp" = "cuda" }'),
    "arch": ([str], 'a list of targets, such as ["sm_80", "sm_90a"]'),
    "cuda": (str, 'a release in quotes, such as "12.4"'),
    "per-file-arch": ({str: [str]}, 'a table of lists, such as { "hopper/" = ["sm_90a"] }'),
    "per-file-cuda": ({str: str}, 'a table of releases, such as { "old/" = "11.8" }'),
    "declared-elsewhere": ([str], 'a list of names or patterns, such as ["_rt_*"]'),
    "handwritten": _FLAG,
    "baseline": (str, "a path in quotes"),
    "launch": ([dict], "a list of tables, each under a `[[launch]]` heading"),
    "source-map": ({str: str}, 'a table of folders, such as { "/build/src" = "." }'),
    "keep-lines": _FLAG,
    "line-length": (LINE_LENGTHS, f"a number from {LINE_LENGTHS[0]} to {LINE_LENGTHS[-1]}"),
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
    shape, expected = KEYS[key]
    if not _fits(value, shape) or (key == "baseline" and not value):
        raise SettingsError(f"`{key}` must be {expected}")


def _fits(value: object, shape: Any) -> bool:
    """A shape is a type, a list or a table of one shape, or the values that are allowed."""
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(it, shape[0]) for it in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(it, shape[str]) for it in value.values())
    if isinstance(shape, type):
        return isinstance(value, shape) and not (isinstance(value, str) and "\0" in value)
    return isinstance(value, int | str) and value in shape
