"""The findings that a team has accepted for now, known by their code and not by their line."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import dropwhile

from ptxlint.findings import Finding
from ptxlint.folding import HABITS, USES, repeats
from ptxlint.inputs.hosts import host_suffix
from ptxlint.project.settings import SettingsError

_VERSION = 2

_Counts = dict[str, dict[str, int]]  # Of one file: by rule, then by code.
_Section = dict[str, _Counts]  # By path.


class Baseline:
    """Paths in it are relative to its own folder.

    `files` has the findings in the checked files themselves. `compiled` has those that lead to the
    user's source, under the file of their kernel, so that they outlast any rebuild.

    Version 1 recorded only the first of a file's repeats. Such a file stays `folded` until its
    entries are written again.
    """

    def __init__(self, path: str, *, missing_ok: bool = False) -> None:
        self._path = path
        self._folder = os.path.dirname(os.path.realpath(path))
        self._files: _Section = {}
        self._compiled: _Section = {}
        self._folded: set[str] = set()
        self._content = b""
        try:
            with open(path, "rb") as file:
                self._content = file.read()
            if self._content.strip() or not missing_ok:
                self._files, self._compiled, self._folded = _validated(json.loads(self._content))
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

    def known(self, path: str, findings: Sequence[Finding]) -> list[Finding]:
        """Which of one file's findings the baseline holds. Each entry excuses only one."""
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
        return [findings[index] for index in known]

    def compiled_count(self, finding: Finding) -> int:
        """How many findings `compiled` holds with the rule and the source lines of this one."""
        counts = self._compiled.get(self._name(finding.frames[-1].path), {})
        return counts.get(finding.rule, {}).get(finding.source_code, 0)

    def write(self, checked: Mapping[str, Sequence[Finding]], sources: Iterable[str]) -> int:
        """Record the findings of some files, which were compiled from `sources`, and count them.

        Other files that still exist keep their entries.
        """
        from ptxlint.project.writing import write_safely

        files, compiled = self._kept(self._files, checked), self._kept(self._compiled, sources)
        folded = self._folded.intersection(files)
        first_copies: dict[object, Finding] = {}
        for path, findings in checked.items():
            for it in findings:
                first_copies.setdefault(it.copy_key, it)
            own = [(it.rule, it.code) for it in findings if not it.frames]
            _record(files, self._name(path), own)
        for it in first_copies.values():
            if it.frames:
                _record(compiled, self._name(it.frames[-1].path), [(it.rule, it.source_code)])
        extras = {"compiled": compiled, "folded": sorted(folded)}
        content = {"version": _VERSION, "files": files} | {k: it for k, it in extras.items() if it}
        os.makedirs(self._folder, exist_ok=True)
        open(self._path, "ab").close()
        text = json.dumps(content, indent=2, sort_keys=True) + "\n"
        write_safely(self._path, text.encode(), was=self._content)
        return len(first_copies)

    def _kept(self, section: _Section, replaced: Iterable[str]) -> _Section:
        names = set(section).difference(map(self._name, replaced))
        return {it: section[it] for it in names if os.path.exists(os.path.join(self._folder, it))}

    def _name(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(path), self._folder).replace(os.sep, "/")


def _record(section: _Section, name: str, entries: Iterable[tuple[str, str]]) -> None:
    for rule, code in entries:
        counts = section.setdefault(name, {}).setdefault(rule, {})
        counts[code] = counts.get(code, 0) + 1


def _may_be_folded(path: str, rule: str, counts: _Counts) -> bool:
    """Whether an entry of version 1 for this rule may stand for the repeats after it too."""
    if rule in HABITS:
        return sum(counts.get(rule, {}).values()) == 1
    return rule in USES and not host_suffix(path)


def _validated(content: object) -> tuple[_Section, _Section, set[str]]:
    """The two sections, and the files whose counts may be folded."""
    if not isinstance(content, dict) or content.get("version") not in (1, _VERSION):
        raise ValueError(f'expected "version": 1 or {_VERSION}')
    files, compiled = content.get("files", ()), content.get("compiled", {})
    if not _holds_counts(files, depth=3) or not _holds_counts(compiled, depth=3):
        raise ValueError('"files" and "compiled" must hold counts by path, rule and code')
    folded = content.get("folded", [])
    if not isinstance(folded, list):
        raise ValueError('"folded" must be a list of paths')
    inexact = {
        name
        for name in (files if content["version"] == 1 else map(str, folded))
        if any(_may_be_folded(name, rule, files[name]) for rule in files.get(name, ()))
    }
    return files, compiled, inexact


def _holds_counts(value: object, depth: int) -> bool:
    if depth == 0:
        return isinstance(value, int)
    return isinstance(value, dict) and all(_holds_counts(it, depth - 1) for it in value.values())
