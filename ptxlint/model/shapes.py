"""Matching once for all the instructions that have one shape.

A shape's key is an instruction's tokens, with a code for each name and number. Equal keys mean
an equal verdict.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import compress, count
from operator import not_
from sys import intern

from ptxlint.isa.catalog import Isa
from ptxlint.isa.match import Match
from ptxlint.isa.targets import Platform
from ptxlint.model.analysable import Analysable
from ptxlint.model.codes import NUMBER_STARTS, Codebook, Codes
from ptxlint.model.directives import Directives
from ptxlint.syntax import nodes
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.runs import Run, words_of

_FOLDED = re.compile(r" -|WARP_SZ| [.\d]\S* [+|]|[!(] [.\d]")
_PORTIONS_PER_PROCESS = 20  # Fewer do not repay a fork.


class Shape:
    """A matched instruction, which stands for all those with its key."""

    __slots__ = ("match", "registers", "statement", "words")

    def __init__(self, statement: nodes.Instruction, match: Match, words: list[str] | None) -> None:
        self.statement = statement
        self.match = match
        self.words = words  # None if it stands only for itself.
        # The operands that are registers: those read, and those written.
        self.registers: tuple[tuple[nodes.Operand, ...], tuple[nodes.Operand, ...]] | None = None


class Session(Analysable):
    """What one run keeps from file to file: the parsers, the tables and the shapes met so far."""

    def __init__(self) -> None:
        super().__init__()
        self.parser = Parser()
        self.isa = Isa()
        self._shapes: dict[str, Shape | None] = {}
        self._legal: dict[Platform, dict[str, Shape]] = {}

    @cached_property
    def directives(self) -> Directives:
        return Directives(self.isa)

    @cached_property
    def opcodes(self) -> frozenset[str]:
        return frozenset(self.isa.opcodes())

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook(self.opcodes)

    def legal_shapes(
        self, run: Run, codes: Codes, platform: Platform, processes: int
    ) -> tuple[list[Shape | None], dict[int, str]]:
        """The shape of each instruction, and the keys of those that must be checked in place."""
        legal = self._legal.setdefault(platform, {})
        shapes: list[Shape | None] = []
        others: dict[int, str] = {}
        for code, keys in zip(run.portions, _keys(run.portions, codes, processes), strict=True):
            found = list(map(legal.get, keys))
            if not all(found):
                texts = code.split(";")
                for index in compress(count(), map(not_, found)):
                    key = keys[index]
                    found[index] = legal.get(key) or self._judge(key, texts[index], codes, platform)
                    if found[index] is None:
                        others[len(shapes) + index] = key
            shapes += found
        return shapes, others

    def _judge(self, key: str, text: str, codes: Codes, platform: Platform) -> Shape | None:
        legal = self._legal[platform]
        shape = self._shape(key, text, codes)
        if shape and shape.match.depends_on_values and self._is_spelt_right(shape.statement):
            numbers = [word for word in words_of(text) if word[0] in NUMBER_STARTS]
            key = " ".join([key, "=", *numbers])
            if key in legal:
                return legal[key]
            shape = self._shape(key, text, codes)
        if shape is None or not _fits(shape, platform):
            return None
        legal[key] = shape
        return shape

    def _is_spelt_right(self, statement: nodes.Instruction) -> bool:
        """If not, no number can make it legal."""
        words = tuple([modifier.text for modifier in statement.modifiers])
        return bool(self.isa.readings(statement.opcode.text, words, statement.joined))

    def _shape(self, key: str, text: str, codes: Codes) -> Shape | None:
        if key not in self._shapes:
            self._shapes[key] = None if is_folded(key) else self._match(text, codes)
        return self._shapes[key]

    def _match(self, text: str, codes: Codes) -> Shape | None:
        parsed = self.parser.parse_strictly(text + ";", 0)
        if not parsed or parsed[1] or not isinstance(statement := parsed[0][0], nodes.Instruction):
            return None
        return Shape(statement, self.isa.match(statement, codes.names), words_of(text))


def _keys(portions: list[str], codes: Codes, processes: int) -> Iterable[list[str]]:
    processes = min(processes, len(portions) // _PORTIONS_PER_PROCESS)
    if processes < 2:
        return map(codes.keys_of, portions)
    from ptxlint.parallel.forks import shared_map

    # Equal keys become one object, which is pickled once.
    return shared_map(lambda code: list(map(intern, codes.keys_of(code))), portions, processes)


def is_folded(key: str) -> bool:
    """Whether words and operands are not one to one: a negated name, or arithmetic on numbers."""
    return bool(_FOLDED.search(key.partition("=")[0]))


def _fits(shape: Shape, platform: Platform) -> bool:
    match = shape.match
    return not match.problems and all(need.met(platform) for need in match.needs)
