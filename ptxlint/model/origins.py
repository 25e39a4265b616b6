"""Where compiled code came from, going by its `.loc` and `.file` lines.

Checks pass over `.loc` lines, so the model keeps none. They are read from the text here, a function
at a time, when a finding or a launch needs them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ptxlint.model.module import Module
from ptxlint.model.source_files import SourceFile
from ptxlint.problems import Problem, Span
from ptxlint.syntax.trivia import unescaped_path

_PLACE = r"\s+(\d{1,10})\s+(\d{1,10})\s+(\d{1,10})\b"
_INLINED_AT = rf"\s*,\s*function_name[^,;]*,\s*inlined_at{_PLACE}"
# Some releases of Triton name the calls only in a comment: `// a.py:9:4 @[ b.py:7:2 ]`.
_REMARK = r"[ \t]*//[^@\n]*(@\[.*)"
_CALL_IN_REMARK = re.compile(r"@\[ ([^@\]]+):(\d{1,10}):(\d{1,10})\b")
_LOC_OR_COMMENT = re.compile(
    rf"\.loc{_PLACE}(?:{_INLINED_AT}|{_REMARK})?|//.*|/\*(?s:.*?)(?:\*/|\Z)"
)
_VARIABLE = re.compile(r"\s*\.(?:shared|local)\b[^;]*")
_MOST_FRAMES = 100  # Real chains of inlined calls are far shorter.


class Loc(NamedTuple):
    """A line of 0 is code that belongs to no line, and a column of 0 is unknown."""

    file: int
    line: int
    column: int


class SourceFrame(NamedTuple):
    """A place in the user's own code."""

    file: SourceFile
    line: int
    column: int


class _Mark(NamedTuple):
    """A `.loc` line."""

    offset: int
    loc: Loc
    caller: "_Mark | None"  # Where its code was inlined.

    def chain(self) -> Iterator[Loc]:
        mark: _Mark | None = self
        while mark:
            yield mark.loc
            mark = mark.caller


def function_spans(module: Module) -> list[Span]:
    """Ask through `Module.once`. The language server sets it for a module that it reads in part."""
    return [function.span for function in module.functions]


class Origins:
    """Ask through `Module.once`."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._marks: dict[Span, list[_Mark]] = {}
        self._sources: dict[int, SourceFile | None] = {}

    @cached_property
    def paths(self) -> dict[int, str]:
        """The path of each file number, as the compiler saw it."""
        files = (it.arguments for it in self._module.directives if it.name.text == "file")
        return {int(it[0].value): unescaped_path(it[1].name) for it in files if len(it) > 1}

    def source(self, file: int) -> SourceFile | None:
        """The file of this number, if it is at hand and the user's own."""
        if file not in self._sources:
            find = self._module.build.find_source
            self._sources[file] = find(self.paths[file]) if find and file in self.paths else None
        return self._sources[file]

    def chain(self, span: Span, calls: Sequence[Span] = ()) -> list[Loc]:
        """Where an instruction came from, and then each call that led there, inlined or not."""
        locs: list[Loc] = []
        for start, _ in (span, *calls) if self.paths else ():
            function = self._function_at(start)
            if function not in self._marks:
                self._marks[function] = list(self._read(function))
            marks = self._marks[function]
            if count := bisect_right(marks, start, key=lambda it: it.offset):
                locs += islice(marks[count - 1].chain(), _MOST_FRAMES)
        return [it for it in locs if it.line and it.file in self.paths]

    def frames(self, span: Span, calls: Sequence[Span] = ()) -> list[SourceFrame]:
        """The user's part of `chain`. Compilers give a variable no line, so it has none."""
        source = self._module.source
        line = source.line_span(source.line_of(span.start))
        variable = _VARIABLE.match(source.text, *line)
        is_variable = variable and span.start < variable.end()
        return [] if is_variable else self._own(self.chain(span, calls))

    def frames_of(self, problem: Problem) -> list[SourceFrame]:
        """What belongs to no line of a function belongs to the function."""
        return self.frames(problem.span, problem.calls) or self.head(problem.span)

    def head(self, span: Span) -> list[SourceFrame]:
        """The line that defines the function around a place, if that is in the user's code."""
        marks = self._read(self._function_at(span.start)) if self.paths else ()
        return self._own([it.loc for it in islice(marks, 1)])

    def _own(self, locs: list[Loc]) -> list[SourceFrame]:
        files = [self.source(it.file) for it in locs]
        return [
            SourceFrame(file, *file.outside_asm(it.line, it.column))
            for it, file in zip(locs, files, strict=True)
            if file and file.has_line(it.line)
        ]

    def _function_at(self, offset: int) -> Span:
        """An empty span for a place outside functions."""
        spans = self._module.once(function_spans)
        count = bisect_right(spans, offset, key=lambda it: it.start)
        return spans[count - 1] if count and offset < spans[count - 1].end else Span(0, 0)

    def _read(self, function: Span) -> Iterator[_Mark]:
        latest: dict[Loc, _Mark] = {}  # `inlined_at` means the last `.loc` with that place.
        is_debug, last_own = "debug" in self._module.platform.options, None
        for found in _LOC_OR_COMMENT.finditer(self._module.source.text, *function):
            if not found[1]:
                continue
            loc, caller = Loc(*map(int, found.group(1, 2, 3))), None
            if found[4]:
                call = Loc(*map(int, found.group(4, 5, 6)))
                caller = latest.get(call) or _Mark(0, call, None)
            elif found[7]:
                caller = self._remarked_caller(found[7])
            elif is_debug and not self.source(loc.file):
                caller = last_own  # `nvcc -G` records no inlining, but keeps the code in order.
            latest[loc] = _Mark(found.start(), loc, caller)
            if is_debug and loc.line and self.source(loc.file):
                last_own = latest[loc]
            yield latest[loc]

    def _remarked_caller(self, remark: str) -> _Mark | None:
        """A remark has no folders, so a name that two files share tells nothing."""
        caller = None
        for name, line, column in reversed(_CALL_IN_REMARK.findall(remark)):
            files = [file for file, path in self.paths.items() if f"/{path}".endswith(f"/{name}")]
            if len(files) == 1:
                caller = _Mark(0, Loc(files[0], int(line), int(column)), caller)
        return caller
