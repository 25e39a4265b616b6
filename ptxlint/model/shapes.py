"""Matching once for all the instructions that have one shape.

A shape's key is an instruction's tokens, with a code for each name and number. Names with equal
facts have one code, so equal keys mean an equal verdict.
"""

import re
from functools import cached_property

from ptxlint.isa.catalog import Isa
from ptxlint.isa.match import Match
from ptxlint.isa.symbols import Facts, Names
from ptxlint.isa.targets import Platform
from ptxlint.model.directives import Directives
from ptxlint.model.scopes import LABEL, Scope
from ptxlint.syntax import nodes
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.runs import Run, words_of

_NUMBER = re.compile(
    r"(-?(?:0|[1-9]\d{0,17}|0[xX][\da-fA-F]{1,16}))|(0[fF][\da-fA-F]{8})|0[dD][\da-fA-F]{16}"
)
_NAME = re.compile(r"(?!WARP_SZ\b)([a-zA-Z]|[_$%][\w$])[\w$]*(\.[\w.:]+)?")
_NUMBER_CODES = {1: "1", 2: "0f", None: "0d"}
_NUMBER_STARTS = "-.0123456789"
# Here words and operands are not one to one: a negated name, or arithmetic on numbers.
_FOLDED = re.compile(r" -|WARP_SZ| [.\d]\S* [+|]|[!(] [.\d]")


class Shape:
    """A matched instruction, which stands for all those with its key."""

    __slots__ = ("match", "registers", "statement", "words")

    def __init__(self, statement: nodes.Instruction, match: Match, words: list[str] | None) -> None:
        self.statement = statement
        self.match = match
        self.words = words  # None if it stands only for itself.
        # The operands that are registers: those read, and those written.
        self.registers: tuple[tuple[nodes.Operand, ...], tuple[nodes.Operand, ...]] | None = None


class Session:
    """What one run keeps from file to file: the parsers, the tables and the shapes met so far."""

    def __init__(self) -> None:
        self.parser = Parser()
        self.isa = Isa()
        self._codes: dict[Facts, str] = {}
        self._shapes: dict[str, Shape | None] = {}
        self._legal: dict[Platform, dict[str, Shape]] = {}

    @cached_property
    def directives(self) -> Directives:
        return Directives(self.isa)

    @cached_property
    def opcodes(self) -> frozenset[str]:
        return frozenset(self.isa.opcodes())

    def code(self, facts: Facts) -> str:
        return self._codes.setdefault(facts, f"#{len(self._codes)}")

    def legal_shapes(self, run: Run, codes: "Codes", platform: Platform) -> list[Shape | None]:
        """The shape of each instruction; `None` for one that must be checked by itself."""
        keys = " ".join(map(codes.__getitem__, run.tokens())).split("; ")
        # Cut the last `;`, or drop the empty key of a run that has only labels.
        keys[-1:] = [keys[-1][:-1]] if keys[-1] else []
        legal = self._legal.setdefault(platform, {})
        shapes = list(map(legal.get, keys))
        if None not in shapes:
            return shapes
        for key, index in dict(zip(keys, range(len(keys)), strict=True)).items():
            if shapes[index] is None:
                shape = self._shape(key, run.statements[index], codes)
                if shape and not shape.match.depends_on_values and _fits(shape, platform):
                    legal[key] = shape
        shapes = list(map(legal.get, keys))
        for index in [index for index, shape in enumerate(shapes) if shape is None]:
            shapes[index] = self._by_values(keys[index], run.statements[index], codes, platform)
        return shapes

    def _by_values(self, key: str, text: str, codes: "Codes", platform: Platform) -> Shape | None:
        shape = self._shapes[key]
        if shape and shape.match.depends_on_values:
            numbers = [word for word in words_of(text) if word[0] in _NUMBER_STARTS]
            shape = self._shape(" ".join([key, "=", *numbers]), text, codes)
            return shape if shape and not shape.match.problems and _fits(shape, platform) else None
        return None

    def _shape(self, key: str, text: str, codes: "Codes") -> Shape | None:
        if key not in self._shapes:
            folded = _FOLDED.search(key.partition("=")[0])
            self._shapes[key] = None if folded else self._match(text, codes)
        return self._shapes[key]

    def _match(self, text: str, codes: "Codes") -> Shape | None:
        parsed = self.parser.parse_strictly(text + ";", 0)
        if not parsed or parsed[1] or not isinstance(statement := parsed[0][0], nodes.Instruction):
            return None
        return Shape(statement, self.isa.match(statement, codes.names), words_of(text))


def _fits(shape: Shape, platform: Platform) -> bool:
    match = shape.match
    return not match.problems and all(need.met(platform) for need in match.needs)


class Codes(dict[str, str]):
    """The code of each token in one scope, as far as its declarations have been read."""

    def __init__(self, session: Session, scope: Scope, outer: "Codes | None", end: int) -> None:
        self._session = session
        self._scope = scope
        self._outer = outer
        self._end = end
        self.names = Names(lambda name: scope.lookup(name, end, placed=False), lambda _: 0)

    def prefill(self) -> None:
        """Enter a big function's labels and registers together, which is quicker than singly."""
        scope, code = self._scope, self._session.code
        room = (scope.span.end - scope.span.start) // 16
        for stem, symbol in scope.ranges.items():
            size = symbol.size or 0
            if size <= room and stem[0] == "%" and not stem[-1].isdigit():
                room -= size
                self.update(dict.fromkeys([f"{stem}{n}" for n in range(size)], code(symbol.facts)))
        labels = scope.labels.keys() - self._session.opcodes
        self.update(dict.fromkeys(labels, code(LABEL)))
        for name in scope.names:
            self.pop(name, None)

    def __missing__(self, token: str) -> str:
        if token[0] in _NUMBER_STARTS:
            number = _NUMBER.fullmatch(token)
            code = _NUMBER_CODES[number.lastindex] if number else token
        else:
            code = self._name_code(token) if _NAME.fullmatch(token) else token
        self[token] = code
        return code

    def _name_code(self, token: str) -> str:
        name, dot, suffix = token.partition(".")
        if self._outer is not None and not self._scope.own(name, self._end, placed=False):
            return self._outer[token]
        symbol = self._scope.lookup(name, self._end, placed=False)
        if symbol is None:
            return token
        # A register called `add` must not hide which opcode `add.s32` has.
        lead = name if name in self._session.opcodes else ""
        return f"{lead}{self._session.code(symbol.facts)}{dot}{suffix}"
