"""Splits a run, which is a stretch of plain instructions, into tokens.

It makes a few passes of string methods over the whole run, so that no Python runs for each
instruction. It checks nothing: the outline grammar has checked the commas, and the full grammar
parses one instruction of each shape.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, repeat

from ptxlint.problems import Span

_COMMENT = re.compile(r"//.*")
_LOC = re.compile(r"\.loc(?<![^\s;]....)[ \t].*")
_LABEL_END = re.compile(r":\s")
_LINE_END = re.compile(r";[ \t]*(//.*)?\r?\n")
_PRAGMA = '.pragma "nounroll";'
_ITEM = rf"{_COMMENT.pattern}|{_LOC.pattern}|{_PRAGMA}|([\w$%]+):\s|([@a-z][^;]*;)"
_MARKS = ";[]{}()+|!@"
_SPACED_MARKS = [(mark, f" {mark} ") for mark in _MARKS]
_PORTION = 20_000
_BLANK_MARKS = str.maketrans(_MARKS + ",", ";" + " " * len(_MARKS))


Spans = list[tuple[int, int]]


class Run:
    """One or more runs of the outline, as a single stretch of instructions and labels."""

    def __init__(self, text: str, spans: Spans) -> None:
        self._text = text
        self._spans = spans
        self.start = spans[-1][0]  # Of its last part, where all that it names is declared.
        self.labels: list[str] = []
        # Some hundreds of instructions each. One without labels is copied only when it is read.
        self.portions: list[str | Spans] = []
        for portion in _cut(text, spans) if spans[-1][1] - spans[0][0] > _PORTION else [spans]:
            has_colon = text.find(":", portion[0][0], portion[-1][1]) >= 0
            self.portions.append(self._take_labels(portion) if has_colon else portion)

    def _take_labels(self, spans: Spans) -> str:
        *labelled, tail = _LABEL_END.split(self._code(spans))
        if not labelled:
            return tail
        cuts = list(map(str.rpartition, labelled, repeat(";")))
        self.labels += " ".join([cut[2] for cut in cuts]).split()
        return "".join([*[cut[0] + cut[1] for cut in cuts], tail])

    def _code(self, spans: Spans) -> str:
        """The instructions and labels, without comments and directives."""
        text = self._text
        code = " ".join([text[start:end] for start, end in spans])
        if "/" in code:
            code = _COMMENT.sub("", code)
        code = _LOC.sub("", code)
        return code.replace(_PRAGMA, "") if '"' in code else code

    def code_of(self, portion: str | Spans) -> str:
        """Only the instructions of a portion."""
        return portion if isinstance(portion, str) else self._code(portion)

    def text_of(self, span: Span) -> str:
        return self._text[span.start : span.end]

    def words(self) -> list[list[str]]:
        """The guard, mnemonic, names and numbers of each instruction; see `Operand.word`."""
        code = "".join(map(self.code_of, self.portions))
        return list(map(str.split, code.translate(_BLANK_MARKS).split(";")[:-1]))

    def label_positions(self) -> Iterator[tuple[str, int]]:
        """Each label, and how many instructions stand before it."""
        code = self._code(self._spans) if self.labels else ""
        counts = accumulate(map(str.count, _LABEL_END.split(code), repeat(";")))
        return zip(self.labels, counts, strict=False)

    @cached_property
    def _places(self) -> tuple[list[Span], dict[str, list[Span]]]:
        instructions = []
        labels: dict[str, list[Span]] = {}
        item = re.compile(_ITEM)
        for start, end in self._spans:
            for found in item.finditer(self._text, start, end):
                if found[2]:
                    instructions.append(Span(*found.span()))
                elif found[1]:
                    labels.setdefault(found[1], []).append(Span(*found.span(1)))
        return instructions, labels

    @property
    def instruction_spans(self) -> list[Span]:
        return self._places[0]

    @property
    def label_spans(self) -> dict[str, list[Span]]:
        return self._places[1]


def _cut(text: str, spans: Spans) -> list[Spans]:
    """Cut a run into portions that are small enough for their tokens to fit in the CPU's cache."""
    portions: list[Spans] = [[]]
    limit = spans[0][0] + _PORTION
    for start, end in spans:
        while end > limit and (cut := _LINE_END.search(text, max(start, limit), end)):
            portions[-1].append((start, cut.end()))
            portions.append([])
            start, limit = cut.end(), cut.end() + _PORTION
        portions[-1].append((start, end))
    return portions


def tokens_of(code: str) -> list[str]:
    """Names, numbers, mnemonics and every mark but the comma."""
    code = code.replace(",", " ")
    for mark, spaced in _SPACED_MARKS:
        if mark in code:
            code = code.replace(mark, spaced)
    return code.split()


def words_of(statement: str) -> list[str]:
    return statement.translate(_BLANK_MARKS).split()
