"""Unified diffs, for `git apply` and `patch -p1`."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from difflib import Match, SequenceMatcher

from ptxlint.project.git import repository_root

_NO_LINE_END = b"\n\\ No newline at end of file\n"


def diff_folder(paths: Iterable[str]) -> str:
    """The folder in which to apply a diff: `git apply` and `patch` reach no file outside it."""
    here = os.path.realpath(os.curdir)
    folders = {os.path.dirname(os.path.realpath(path)) for path in paths}
    if all(os.path.join(it, "").startswith(os.path.join(here, "")) for it in folders):
        return os.curdir
    common = os.path.commonpath(folders)
    return repository_root(common) or common


def unified_diff(path: str, before: bytes, after: bytes, folder: str = os.curdir) -> bytes:
    """To apply in `folder`, which holds the file. Empty if nothing differs."""
    if before == after:
        return b""
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    # Neither tool takes an absolute path, or patches through a symlink.
    relative = os.path.relpath(os.path.realpath(path), os.path.realpath(folder))
    name = os.fsencode(relative.replace(os.sep, "/"))
    lines = [b"--- %s\n" % _label(b"a/" + name), b"+++ %s\n" % _label(b"b/" + name)]
    for hunk in _NearestMatcher(old, new).get_grouped_opcodes():
        first, last = hunk[0], hunk[-1]
        lines.append(b"@@ -%s +%s @@\n" % (_range(first[1], last[2]), _range(first[3], last[4])))
        for action, old_start, old_end, new_start, new_end in hunk:
            if action == "equal":
                lines += _marked(b" ", old[old_start:old_end])
            else:
                lines += _marked(b"-", old[old_start:old_end])
                lines += _marked(b"+", new[new_start:new_end])
    return b"".join(lines)


class _NearestMatcher(SequenceMatcher[bytes]):
    """After a change, goes on at the nearest common line. difflib's own search is quadratic."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        super().__init__(None, [], [])
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks = []
        i = j = 0
        while common := self._nearest_common(i, j):
            i, j = common
            while i < len(old) and j < len(new) and old[i] == new[j]:
                i, j = i + 1, j + 1
            blocks.append(Match(*common, i - common[0]))
        return [*blocks, Match(len(old), len(new), 0)]

    def _nearest_common(self, old_start: int, new_start: int) -> tuple[int, int] | None:
        old, new = self._old, self._new
        old_seen: dict[bytes, int] = {}
        new_seen: dict[bytes, int] = {}
        for step in range(max(len(old) - old_start, len(new) - new_start)):
            i, j = old_start + step, new_start + step
            if i < len(old):
                if old[i] in new_seen:
                    return i, new_seen[old[i]]
                old_seen.setdefault(old[i], i)
            if j < len(new):
                if new[j] in old_seen:
                    return old_seen[new[j]], j
                new_seen.setdefault(new[j], j)
        return None


def _label(name: bytes) -> bytes:
    """As git writes it: quoted if it holds odd characters, and with a tab to end it if spaces."""
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda odd: b"\\%03o" % ord(odd[0]), name)
    if escaped != name:
        return b'"%s"' % escaped
    return name + b"\t" if b" " in name else name


def _range(start: int, end: int) -> bytes:
    # An empty range is named by the line before it.
    return b"%d,%d" % (start + 1 if end > start else start, end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line if line.endswith(b"\n") else mark + line + _NO_LINE_END
