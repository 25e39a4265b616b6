"""Prepares the items of a block for reading: parses statements, and joins runs."""

from typing import NamedTuple

from ptxlint.model.body import Placed
from ptxlint.model.declarations import names_in
from ptxlint.model.pieces import PieceReader
from ptxlint.problems import Problem, Span, record
from ptxlint.syntax.nodes import Label, Word
from ptxlint.syntax.outline import TRIVIA, Block, Piece, PlainBlock
from ptxlint.syntax.runs import Run

NAMED_LISTS = ("branchtargets", "calltargets", "callprototype")


class NamedList(NamedTuple):
    name: Word
    placed: Placed


class Steps:
    """Neighbouring runs and labels become one run, since each has a fixed cost.

    With `skims`, plain blocks do not part runs: they come as one list after the run around them.
    """

    def __init__(self, pieces: PieceReader, block: Block, skims: bool) -> None:
        self.steps: list[Run | Block | list[Block] | Placed | NamedList] = []
        self.labelled: list[Run | Word] = []  # What holds the block's labels.
        self.problems: list[Problem] = []
        self.broken: list[tuple[list[str], Span]] = []  # Names that a broken piece may declare.
        self._pieces = pieces
        self._text = pieces.text
        self._spans: list[tuple[int, int]] = []
        self._skims = skims
        self._plain_blocks: list[Block] = []
        self._read([item for item in block.items if item.kind not in TRIVIA])

    def _read(self, items: list[Piece | Block]) -> None:
        name = None
        for index, item in enumerate(items, 1):
            kind = item.kind
            if kind == "run":
                self._spans.append((item.start, item.end))
            elif self._skims and isinstance(item, PlainBlock):
                self._plain_blocks.append(item)
            elif isinstance(item, Block):
                self._end_run()
                self.steps.append(item)
            elif kind != "label":
                self._add(item, name)
                name = None
            elif index < len(items) and self._text.startswith(NAMED_LISTS, items[index].start + 1):
                name = self._label_name(item)
            elif self._is_plain_label(item):
                self._spans.append((item.start, item.end + 1))
            else:
                self._add(item, None)
        self._end_run()

    def _is_plain_label(self, label: Piece) -> bool:
        before, after = self._text[label.end - 2], self._text[label.end : label.end + 1]
        return before not in " \t\r\n/" and after.isspace()

    def _label_name(self, label: Piece) -> Word | None:
        statements, _ = self._pieces.parse(label)
        return statements[0].name if statements and isinstance(statements[0], Label) else None

    def _end_run(self) -> None:
        if self._spans:
            run = Run(self._text, self._spans)
            self._spans = []
            self.steps.append(run)
            if run.labels:
                self.labelled.append(run)
        if self._plain_blocks:
            self.steps.append(self._plain_blocks)
            self._plain_blocks = []

    def _add(self, piece: Piece, name: Word | None) -> None:
        statements, problems, shift = self._pieces.parse_shared(piece)
        if problems:
            self._note(problems, piece, name)
        self._end_run()
        for statement in statements:
            placed = record(Placed, (statement, shift))
            self.steps.append(NamedList(name, placed) if name else placed)
            name = None
            if isinstance(statement, Label):
                self.labelled.append(statement.name)

    def _note(self, problems: list[Problem], piece: Piece, name: Word | None) -> None:
        self.problems += problems
        if any(problem.rule == "syntax-error" for problem in problems):
            text = self._pieces.text_of(piece)
            names = names_in(text) if text[0] == "." else []
            self.broken.append(([*names, name.text] if name else names, Span(*piece[1:])))
