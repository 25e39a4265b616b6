"""Shapes, which let thousands of instructions share one parse and one match with the tables.

Instructions have one shape if they differ only in names with equal facts and in numbers. `codes`
makes the key by which a shape is found.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import compress, count
from operator import not_
from sys import intern

from ptxlint.isa.catalog import Isa
from ptxlint.isa.matching.match import Match
from ptxlint.isa.symbols import Facts
from ptxlint.isa.targets import Platform
from ptxlint.model.analysable import Analysable
from ptxlint.model.codes import NUMBER_STARTS, UNDECLARED, Codebook, Codes
from ptxlint.model.directives import Directives
from ptxlint.model.scopes import UNKNOWN
from ptxlint.project.workers import Workers
from ptxlint.syntax.constants import float_literal
from ptxlint.syntax.nodes import InstructionNode, Operand
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.runs import Run, Spans, words_of

_FOLDED = re.compile(r" -|WARP_SZ| [.\d]\S* [+|]|[!(] [.\d]")
_PORTIONS_PER_PROCESS = 20  # Fewer do not repay a fork.


class Shape:
    """The parse and the match of the first instruction with some key. It stands for all."""

    __slots__ = ("match", "registers", "statement", "triggers", "words")

    def __init__(self, statement: InstructionNode, match: Match, words: list[str] | None) -> None:
        self.statement = statement
        self.match = match
        self.words = words  # None if it stands only for itself.
        self.triggers = _triggers(statement, match)
        # The operands that are registers: those read, and those written.
        self.registers: tuple[tuple[Operand, ...], tuple[Operand, ...]] | None = None


def _triggers(statement: InstructionNode, match: Match) -> set[str]:
    """Its opcode, effects and special registers; and `guarded-global` for `@p ld.global`."""
    triggers = {match.opcode, *match.effects}
    for symbol in match.symbols.values():
        if symbol.facts.special:
            triggers.add(symbol.facts.special)
    for binding in match.bindings if statement.guard else ():
        if binding.is_address:
            triggers.add(f"guarded-{binding.space.partition('::')[0]}")
    return triggers


def facts_of(shape: Shape, leaf: Operand) -> Facts:
    """What a name in a shape's operands stands for, in each instruction of that shape."""
    symbol = shape.match.symbols.get(leaf.name)
    return symbol.facts if symbol else UNKNOWN


def registers_of(shape: Shape) -> tuple[tuple[Operand, ...], tuple[Operand, ...]]:
    """The registers among a shape's operands: those read, and those written."""
    if shape.registers is None:
        guard = shape.statement.guard
        read, written = [guard] if guard else [], []
        for binding in shape.match.bindings:
            is_result = binding.role in ("write", "update") and not binding.is_address
            leaves = [
                leaf
                for leaf in binding.operand.leaves()
                if leaf.kind == "name" and facts_of(shape, leaf).kind == "register"
            ]
            written += leaves if is_result else []
            read += leaves if not is_result or binding.role == "update" else []
        shape.registers = (tuple(read), tuple(written))
    return shape.registers


def number_at(shape: Shape, words: list[str], place: int, shapes_value: int | float) -> int | float:
    """The number that an instruction has at the place where its shape has `shapes_value`."""
    if shape.words is None or words[place] == shape.words[place]:
        return shapes_value
    text = words[place]
    return float_literal(text).value if isinstance(shapes_value, float) else int(text, 0)


class Session(Analysable):
    """What one run keeps from file to file: the parsers, the tables and the shapes met so far."""

    def __init__(self) -> None:
        super().__init__()
        self.parser = Parser()
        self.isa = Isa()
        self.triggers: set[str] = set()  # Of all its shapes.
        self._shapes: dict[str, Shape | None] = {}
        self._legal: dict[Platform, LegalShapes] = {}

    @cached_property
    def directives(self) -> Directives:
        return Directives(self.isa)

    @cached_property
    def opcodes(self) -> frozenset[str]:
        return frozenset(self.isa.opcodes())

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook(self.opcodes)

    def legal_shapes(self, platform: Platform) -> "LegalShapes":
        if platform not in self._legal:
            self._legal[platform] = LegalShapes(self, platform)
        return self._legal[platform]

    def shape(self, key: str, text: str, codes: Codes) -> Shape | None:
        """The shape with this key, of which `text` is an example. None if it cannot be shared."""
        if UNDECLARED in key:
            return None
        if key not in self._shapes:
            self._shapes[key] = None if is_folded(key) else self._match(text, codes)
        return self._shapes[key]

    def _match(self, text: str, codes: Codes) -> Shape | None:
        parsed = self.parser.parse_strictly(text + ";", 0)
        if not parsed or parsed[1] or not isinstance(statement := parsed[0][0], InstructionNode):
            return None
        return self.new_shape(statement, self.isa.match(statement, codes.names), words_of(text))

    def new_shape(self, statement: InstructionNode, match: Match, words: list[str] | None) -> Shape:
        shape = Shape(statement, match, words)
        self.triggers |= shape.triggers
        return shape


class LegalShapes:
    """The shapes that one `.version` and `.target` allow."""

    def __init__(self, session: Session, platform: Platform) -> None:
        self._session = session
        self._platform = platform
        self._by_key: dict[str, Shape] = {}
        self._valued: set[str] = set()  # Keys whose verdict depends on the numbers.

    def of_run(
        self, run: Run, codes: Codes, processes: int
    ) -> tuple[list[Shape | None], dict[int, str]]:
        """The shape of each instruction, and the keys of those that must be checked in place."""
        known, portions = self._by_key.get, run.portions
        if processes > 1 and len(portions) >= 2 * _PORTIONS_PER_PROCESS:
            keyed = _shared_keys(run, codes, processes)
        else:
            keyed = map(codes.keys_of, map(run.code_of, portions))
        shapes: list[Shape | None] = []
        others: dict[int, str] = {}
        for number, keys in enumerate(keyed):
            found = list(map(known, keys))
            if not all(found):
                texts = run.code_of(portions[number]).split(";")
                for index in compress(count(), map(not_, found)):
                    key = keys[index]
                    found[index] = known(key) or self._judge(key, texts[index], codes)
                    if found[index] is None:
                        others[len(shapes) + index] = key
            shapes += found
        return shapes, others

    def _judge(self, key: str, text: str, codes: Codes) -> Shape | None:
        if key not in self._valued:
            shape = self._session.shape(key, text, codes)
            if not (shape and shape.match.depends_on_values):
                return self._admit(key, shape)
            self._valued.add(key)
        key = " ".join([key, "=", *[word for word in words_of(text) if word[0] in NUMBER_STARTS]])
        return self._by_key.get(key) or self._admit(key, self._session.shape(key, text, codes))

    def _admit(self, key: str, shape: Shape | None) -> Shape | None:
        if shape is None or shape.match.problems:
            return None
        for need in shape.match.needs:
            if not need.met(self._platform):
                return None
        self._by_key[key] = shape
        return shape


def _shared_keys(run: Run, codes: Codes, processes: int) -> Iterator[list[str]]:
    def keys_of(portion: str | Spans) -> list[str]:
        return list(map(intern, codes.keys_of(run.code_of(portion))))  # Each is then pickled once.

    processes = min(processes, len(run.portions) // _PORTIONS_PER_PROCESS)
    return Workers(processes).map(keys_of, run.portions, processes)


def is_folded(key: str) -> bool:
    """Whether an operand is made of several words, as `-%r1` and `1+2` are. It is not shared."""
    return bool(_FOLDED.search(key.partition("=")[0]))
