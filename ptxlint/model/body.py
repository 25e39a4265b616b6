"""A function's body as it was read: stretches of matched instructions, and the other statements."""

from operator import attrgetter
from typing import NamedTuple

from ptxlint.model.scopes import Scope, unique_name
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem
from ptxlint.syntax.nodes import InstructionNode, Statement
from ptxlint.syntax.runs import Run

_WORDS = attrgetter("words")


class Placed(NamedTuple):
    """A statement whose spans must be moved by `shift`: equal texts share one parse."""

    statement: Statement
    shift: int


class Segment:
    """Instructions that follow each other and see the same names."""

    __slots__ = ("first", "run", "scope", "shapes", "start")

    def __init__(self, scope: Scope, first: int, shapes: list[Shape], run: Run | None) -> None:
        self.scope = scope
        self.first = first  # The index of its first instruction.
        self.shapes = shapes
        self.run = run  # None for one instruction that was parsed by itself.
        self.start = run.start if run else shapes[0].statement.span.start

    def words(self) -> list[list[str]]:
        """The words of each instruction, with unique names; see `Operand.word`."""
        lines = self._written_words()
        inner = [it for it in self.scope.chain() if it.number]
        stems = tuple([name for it in inner for name in (*it.names, *it.ranges, *it.labels)])
        for words in lines if stems else ():
            for place, word in enumerate(words):
                if word.startswith(stems):
                    words[place] = unique_name(self.scope, word.partition(".")[0], self.start)
        return lines

    def _written_words(self) -> list[list[str]]:
        if self.run is None:
            return [_words_of(self.shapes[0].statement)]
        lines = self.run.words()
        if not all(map(_WORDS, self.shapes)):
            for position, shape in enumerate(self.shapes):
                if shape.words is None:
                    lines[position] = _words_of(shape.statement)
        return lines


class Body:
    """What reading a function's body gives."""

    def __init__(self) -> None:
        self.scopes: list[Scope] = []  # By their numbers.
        self.segments: list[Segment] = []
        self.statements: list[Placed] = []  # Declarations, directives and prototypes.
        self.lone_labels: dict[str, int] = {}  # Those outside runs; see `Function.labels`.
        self.branch_targets: dict[str, list[str]] = {}  # By unique names.
        self.problems: list[Problem] = []
        self.is_whole = True  # If not, see `Function.skimmed_body`.


def _words_of(statement: InstructionNode) -> list[str]:
    """The words of an instruction that was parsed alone, each constant expression being one."""
    words = {}
    for operand in [*statement.operands, *([statement.guard] if statement.guard else [])]:
        for leaf in operand.leaves():
            words[leaf.word] = leaf.name or str(leaf.value)
            if leaf.has_offset:
                words[leaf.word + 1] = str(leaf.value)
    return [words.get(place, "") for place in range(max(words, default=0) + 1)]
