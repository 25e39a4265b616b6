"""The findings that a team has accepted for now, known by their code and not by their line."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence

from ptxlint.findings import Finding
from ptxlint.project.settings import SettingsError

_VERSION = 1

_Counts = dict[str, dict[str, int]]  # Of one file: by rule, then by code.


class Baseline:
    """Paths in it are relative to its own folder."""

    def __init__(self, path: str, *, missing_ok: bool = False) -> None:
        self._path = path
        self._folder = os.path.dirname(os.path.realpath(path))
        self._files: dict[str, _Counts] = {}
        try:
            with open(path, encoding="utf-8-sig") as file:
                text = file.read()
            if text.strip() or not missing_ok:
                self._files = _validated(json.loads(text))
        except FileNotFoundError:
            if not missing_ok:
                raise SettingsError(
                    f"{path}: no such baseline; --write-baseline makes one"
                ) from None
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise SettingsError(f"{path}: it is not a ptxlint baseline: {error}") from error

    def new(self, path: str, findings: Sequence[Finding]) -> list[Finding]:
        """Those of one file's findings that it does not hold. Each entry excuses only one."""
        known = self._files.get(self._name(path), {})
        seen: Counter[tuple[str, str]] = Counter()
        new = []
        for finding in findings:
            rule, code = finding.rule, finding.code
            seen[rule, code] += 1
            if seen[rule, code] > known.get(rule, {}).get(code, 0):
                new.append(finding)
        return new

    def write(self, checked: Mapping[str, Sequence[Finding]]) -> None:
        """Record the findings of the checked files. Other files that still exist keep theirs."""
        from ptxlint.system.writing import write_safely

        files = {
            name: counts
            for name, counts in self._files.items()
            if os.path.exists(os.path.join(self._folder, name))
        }
        files.update({self._name(path): _counted(found) for path, found in checked.items()})
        content = {"version": _VERSION, "files": {name: it for name, it in files.items() if it}}
        os.makedirs(self._folder, exist_ok=True)
        open(self._path, "ab").close()
        write_safely(self._path, json.dumps(content, indent=2, sort_keys=True).encode() + b"\n")

    def _name(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(path), self._folder).replace(os.sep, "/")


class Baselines(dict[str, Baseline]):
    """Reads each baseline once."""

    def __missing__(self, path: str) -> Baseline:
        self[path] = Baseline(path)
        return self[path]


def _counted(findings: Sequence[Finding]) -> _Counts:
    counts: _Counts = {}
    for (rule, code), count in Counter((it.rule, it.code) for it in findings).items():
        counts.setdefault(rule, {})[code] = count
    return counts


def _validated(content: object) -> dict[str, _Counts]:
    if not isinstance(content, dict) or content.get("version") != _VERSION:
        raise ValueError(f'expected "version": {_VERSION}')
    if not _holds_counts(content.get("files"), depth=3):
        raise ValueError('"files" must hold counts by path, rule and code')
    files: dict[str, _Counts] = content["files"]
    return files


def _holds_counts(value: object, depth: int) -> bool:
    if depth == 0:
        return isinstance(value, int)
    return isinstance(value, dict) and all(_holds_counts(it, depth - 1) for it in value.values())
