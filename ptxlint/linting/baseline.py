"""The findings that a team has accepted for now, known by their code and not by their line."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import dropwhile

from ptxlint.findings import Finding
from ptxlint.folding import HABITS, USES, repeats
from ptxlint.inputs.hosts import host_suffix
from ptxlint.project.settings import SettingsError

_VERSION = 2

_Counts = dict[str, dict[str, int]]  # Of one file: by rule, then by code.


class Baseline:
    """Paths in it are relative to its own folder.

    Version 1 recorded only the first of a file's repeats. Such a file stays `folded` until its
    entries are written again.
    """

    def __init__(self, path: str, *, missing_ok: bool = False) -> None:
        self._path = path
        self._folder = os.path.dirname(os.path.realpath(path))
        self._files: dict[str, _Counts] = {}
        self._folded: set[str] = set()
        self._content = b""
        try:
            with open(path, "rb") as file:
                self._content = file.read()
            if self._content.strip() or not missing_ok:
                self._files, self._folded = _validated(json.loads(self._content))
        except FileNotFoundError:
            if not missing_ok:
                raise SettingsError(
                    f"{path}: no such baseline; --write-baseline makes one"
                ) from None
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise SettingsError(f"{path}: it is not a ptxlint baseline: {error}") from error

    def is_exact(self, path: str) -> bool:
        return self._name(path) not in self._folded

    def new(self, path: str, findings: Sequence[Finding]) -> list[Finding]:
        """Those of one file's findings that it does not hold. Each entry excuses only one."""
        counts = self._files.get(self._name(path), {})
        seen: Counter[tuple[str, str]] = Counter()
        known = set()
        for index, it in enumerate(findings):
            seen[it.rule, it.code] += 1
            if seen[it.rule, it.code] <= counts.get(it.rule, {}).get(it.code, 0):
                known.add(index)
        for indices in () if self.is_exact(path) else repeats(findings):
            if _may_be_folded(path, findings[indices[0]].rule, counts):
                known.update(list(dropwhile(lambda index: index not in known, indices)))
        return [it for index, it in enumerate(findings) if index not in known]

    def write(self, checked: Mapping[str, Sequence[Finding]]) -> None:
        """Record the findings of the checked files. Other files that still exist keep theirs."""
        from ptxlint.project.writing import write_safely

        files = {
            name: counts
            for name, counts in self._files.items()
            if os.path.exists(os.path.join(self._folder, name))
        }
        folded = self._folded.intersection(files).difference(map(self._name, checked))
        files.update({self._name(path): _counted(found) for path, found in checked.items()})
        content = {"version": _VERSION, "files": {name: it for name, it in files.items() if it}}
        if folded:
            content["folded"] = sorted(folded)
        os.makedirs(self._folder, exist_ok=True)
        open(self._path, "ab").close()
        text = json.dumps(content, indent=2, sort_keys=True) + "\n"
        write_safely(self._path, text.encode(), was=self._content)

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


def _may_be_folded(path: str, rule: str, counts: _Counts) -> bool:
    """Whether an entry of version 1 for this rule may stand for the repeats after it too."""
    if rule in HABITS:
        return sum(counts.get(rule, {}).values()) == 1
    return rule in USES and not host_suffix(path)


def _validated(content: object) -> tuple[dict[str, _Counts], set[str]]:
    """The counts of each file, and the files whose counts may be folded."""
    if not isinstance(content, dict) or content.get("version") not in (1, _VERSION):
        raise ValueError(f'expected "version": 1 or {_VERSION}')
    files, folded = content.get("files", ()), content.get("folded", [])
    if not _holds_counts(files, depth=3):
        raise ValueError('"files" must hold counts by path, rule and code')
    if not isinstance(folded, list):
        raise ValueError('"folded" must be a list of paths')
    return files, {
        name
        for name in (files if content["version"] == 1 else map(str, folded))
        if any(_may_be_folded(name, rule, files[name]) for rule in files.get(name, ()))
    }


def _holds_counts(value: object, depth: int) -> bool:
    if depth == 0:
        return isinstance(value, int)
    return isinstance(value, dict) and all(_holds_counts(it, depth - 1) for it in value.values())
