"""The tokenizer for runs of plain instructions.

It lifts out names and numbers with a few passes over a whole run, so that no Python runs for each
instruction. It decides nothing: the outline grammar vouches for the commas, and the full grammar
parses one instruction of each shape.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from ptxlint.problems import Span

_COMMENT = re.compile(r"//.*")
_LOC = re.compile(r"\.loc[ \t]+\d+[ \t]+\d+[ \t]+\d+")
_LABEL_END = re.compile(r":\s")
_ITEM = rf"{_COMMENT.pattern}|{_LOC.pattern}|([\w$%]+):\s|([@a-z][^;]*;)"
_MARKS = ";[]{}()+|!@"
_BLANK_MARKS = str.maketrans(_MARKS + ",", ";" + " " * len(_MARKS))


class Run:
    """One or more runs of the outline, as a single stretch of instructions and labels."""

    def __init__(self, text: str, spans: list[tuple[int, int]]) -> None:
        self._text = text
        self._spans = spans
        self.start, self.end = spans[0][0], spans[-1][1]
        code = "".join([text[start:end] for start, end in spans])
        if "/" in code:
            code = _COMMENT.sub("", code)
        *labelled, tail = _LABEL_END.split(_LOC.sub("", code))
        # Each of these ends with a label's name.
        cuts = [("; " + stretch).rsplit(None, 1) for stretch in labelled]
        self._stretches = [cut[0][1:] for cut in cuts]
        self.labels = [cut[1] for cut in cuts]
        self.code = " ".join([*self._stretches, tail])

    def text_of(self, span: Span) -> str:
        return self._text[span.start : span.end]

    def tokens(self) -> list[str]:
        """Names, numbers, mnemonics and every mark but the comma."""
        code = self.code.replace(",", " ")
        for mark in _MARKS:
            if mark in code:
                code = code.replace(mark, f" {mark} ")
        return code.split()

    @cached_property
    def statements(self) -> list[str]:
        """The text of each instruction, without its `;`."""
        return self.code.split(";")[:-1]

    def words(self) -> list[list[str]]:
        """The guard, mnemonic, names and numbers of each instruction; see `Operand.word`."""
        return list(map(str.split, self.code.translate(_BLANK_MARKS).split(";")[:-1]))

    def label_positions(self) -> Iterator[tuple[str, int]]:
        """Each label, and how many instructions stand before it."""
        before = 0
        for label, stretch in zip(self.labels, self._stretches, strict=True):
            before += stretch.count(";")
            yield label, before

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


def words_of(statement: str) -> list[str]:
    return statement.translate(_BLANK_MARKS).split()
