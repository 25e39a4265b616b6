"""Cuts a text into its modules, of which ptxas takes one at a time, each with a map of its lines.

A text has several if it is a dump, as `cuobjdump -ptx` prints, or if files were joined with `cat`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ptxlint.problems import InputError
from ptxlint.syntax.trivia import blank_comments, unescaped_path

# A line of a heading starts with a letter, as the first line of a module never does.
_HEADING = rb"Fatbin(?<![^\n]Fatbin) (\w+) code:[ \t\r]*\n=+[ \t\r]*\n((?:[a-zA-Z].*\n)*)"
# What cuobjdump prints between the end of a module and the next heading.
_INTERLUDE = rb"\n(?:member .*:|cuobjdump \w+ *:.*|)[ \t\r]*\n"
_MARKER = r'(?m)^[ \t]*#[ \t]*(?:line)?[ \t]*(\d{1,9})[ \t]+"([^"\n]*)"[ \t\d\r]*\n'
_QUOTED_LINE = r"\bline (\d{1,9})\b"
NO_PTX = (
    "it holds no PTX; nvcc keeps it with `-arch=sm_80` or `-gencode arch=compute_80,"
    "code=compute_80`, for example, but not in a cubin or with `code=sm_80` alone"
)


class Line(NamedTuple):
    path: str
    number: int

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"


class LineMap:
    """For each line of a text, from 1, the one that the user knows it as.

    It goes by cpp's markers, such as `# 12 "k.ptx"`, and opens no file.
    """

    def __init__(self, data: bytes, first: Line) -> None:
        self._data, self._first = data, first

    def __getitem__(self, line: int) -> Line:
        stretches = self._stretches
        start, (path, number) = stretches[bisect_right(stretches, line, key=lambda it: it[0]) - 1]
        return Line(path, max(1, number + line - start))

    @property
    def has_markers(self) -> bool:
        return len(self._stretches) > 1

    def renumbered(self, message: str, own_path: str) -> str:
        """The message with the user's number for each line that it quotes."""

        def quoted(found: re.Match[str]) -> str:
            path, number = self[max(1, int(found[1]))]
            return f"line {number}" if path == own_path else f"line {number} of {path}"

        is_plain = self._first.number == 1 and not self.has_markers
        return message if is_plain else re.sub(_QUOTED_LINE, quoted, message)

    @cached_property
    def _stretches(self) -> list[tuple[int, Line]]:
        """The first line, and each that follows a marker."""
        stretches, line, counted = [(1, self._first)], 1, 0
        code = blank_comments(self._data.decode("latin-1")) if b"#" in self._data else ""
        for marker in re.finditer(_MARKER, code):
            line, counted = line + code.count("\n", counted, marker.end()), marker.end()
            is_file = marker[2] and not marker[2].startswith("<")  # As `<stdin>` is not.
            path = unescaped_path(marker[2]) if is_file else self._first.path
            stretches.append((line, Line(path, int(marker[1]))))
        return stretches


class FatbinEntry(NamedTuple):
    """A fatbin holds the code of one source file: an entry for each target and kind."""

    kind: str  # `ptx`, `elf` for a cubin, or `nvvm` for link-time optimization.
    target: str
    source: str  # Empty without line information.
    is_relocatable: bool  # It was built for nvlink.


class ModuleText(NamedTuple):
    path: str  # Of its file or, in a binary, a name of its own.
    data: bytes
    first_line: Line
    start: int = 0  # Its offset in the whole text.
    entry: FatbinEntry | None = None  # What a dump says of it,
    fatbin: tuple[FatbinEntry, ...] = ()  # and of all that its fatbin holds.
    binary: str = ""  # The path of the one that holds it, if any.
    is_host: bool = False  # It is a whole file of another language, whose `#` lines are its own.

    @classmethod
    def named(cls, path: str) -> "ModuleText":
        """For findings that are to keep the lines of the text that was checked."""
        return cls(path, b"", Line(path, 1))

    @property
    def lines(self) -> LineMap:
        return LineMap(b"" if self.is_host else self.data, self.first_line)


def split_modules(path: str, data: bytes) -> list[ModuleText]:
    """Raises `InputError` for a dump with no PTX in it."""
    if is_dump(data):
        if dumped := dumped_modules(path, data):
            return dumped
        raise InputError(NO_PTX)
    texts: list[ModuleText] = []
    line = Line(path, 1)
    for start, end in pairwise([0, *_cuts(data), len(data)]):
        if texts:
            line = texts[-1].lines[texts[-1].data.count(b"\n") + 1]
        texts.append(ModuleText(path, data[start:end], line, start))
    return texts


def is_one_module(data: bytes) -> bool:
    """Whether `split_modules` would leave the text as it is."""
    return not is_dump(data) and not any(_cuts(data))


def spliced(data: bytes, texts: Iterable[ModuleText], contents: Iterable[bytes]) -> bytes:
    """The text with new content for each of its modules."""
    parts: list[bytes] = []
    done = 0
    for text, new in zip(texts, contents, strict=True):
        parts += data[done : text.start], new
        done = text.start + len(text.data)
    return b"".join([*parts, data[done:]])


def _cuts(data: bytes) -> Iterator[int]:
    """Where each later module starts. The comments above its header belong to it."""
    if data.count(b".version") < 2:
        return
    text = data.decode("latin-1")
    code = blank_comments(text)
    if re.search(r"(?m)^[ \t]*#[ \t]*if", code):
        return  # The preprocessor may choose one of the headers.
    headers = re.finditer(r"\.version(?<!\S\.version)\s+[\d.]+\s+(?:#.*\s+)*\.target\b", code)
    for before, header in pairwise(headers):
        between = code[before.end() : header.start()]
        # With no code and no compiler's banner between them, the header is merely repeated.
        if ";" in between or "}" in between or "Generated by" in text[before.end() : header.end()]:
            end = before.end() + len(between.rstrip())
            yield code.find("\n", end, header.start()) + 1 or end


def is_dump(data: bytes) -> bool:
    opens_like_one = data[:100].lstrip().startswith((b"Fatbin ", b"member ", b"cuobjdump "))
    return opens_like_one and bool(re.search(_HEADING, data))


def dumped_modules(path: str, dump: bytes) -> list[ModuleText]:
    headings = list(re.finditer(_HEADING, dump))
    ends = [it.start() for it in headings[1:]] + [len(dump)]
    entries = list(map(_entry, headings))
    fatbins = [fatbin for fatbin in _fatbins(entries) for _ in fatbin]
    texts, line, counted = [], 1, 0
    for heading, end, entry, fatbin in zip(headings, ends, entries, fatbins, strict=False):
        if entry.kind == "ptx":
            start = heading.end()
            line, counted = line + dump.count(b"\n", counted, start), start
            data = dump[start : _before_interlude(dump, start, end)]
            texts.append(ModuleText(path, data, Line(path, line), start, entry, fatbin))
    return texts


def _before_interlude(dump: bytes, start: int, end: int) -> int:
    while (last := dump.rfind(b"\n", start, end - 1)) >= 0:
        if not re.compile(_INTERLUDE).fullmatch(dump, last, end):
            break
        end = last + 1
    return end


def _entry(heading: re.Match[bytes]) -> FatbinEntry:
    fields = dict(re.findall(r"(\w+) = (.*)", heading[2].decode("utf-8", "replace")))
    target, source = re.sub(r"\W", "", fields.get("arch", "")), fields.get("identifier", "").strip()
    is_relocatable = "--compile-only" in fields.get("ptxasOptions", "")
    return FatbinEntry(heading[1].decode(), target, source, is_relocatable)


def _fatbins(entries: list[FatbinEntry]) -> list[tuple[FatbinEntry, ...]]:
    """A dump does not mark where one ends, but none has two sources or the same entry twice."""
    fatbins: list[tuple[FatbinEntry, ...]] = []
    for it in entries:
        if fatbins and it.source == fatbins[-1][0].source and it not in fatbins[-1]:
            fatbins[-1] += (it,)
        else:
            fatbins.append((it,))
    return fatbins
