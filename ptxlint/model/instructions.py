"""An instruction in its function, with the roles of its operands.

Names here are unique in their function: one that an inner block declares ends in `@` and the
block's number. `Function.symbol` says what such a name is.
"""

from operator import attrgetter

from ptxlint.isa.matching.match import Binding, Match
from ptxlint.isa.symbols import Facts
from ptxlint.model.scopes import UNKNOWN, Scope
from ptxlint.model.shapes import Shape
from ptxlint.problems import Span
from ptxlint.syntax import nodes
from ptxlint.syntax.constants import float_literal
from ptxlint.syntax.nodes import Operand
from ptxlint.syntax.parser import Parser
from ptxlint.syntax.runs import Run

_WORDS = attrgetter("words")


def unique_name(scope: Scope, name: str, at: int) -> str:
    owner = scope.owner(name, at) if scope.number else None
    return name_in(owner, name) if owner else name


def name_in(owner: Scope, name: str) -> str:
    """The unique name of what this scope declares."""
    return f"{name}@{owner.number}" if owner.number else name


def facts_of(shape: Shape, leaf: Operand) -> Facts:
    """What a name in a shape's operands stands for, in each instruction of that shape."""
    attempt = shape.match.attempt
    symbol = attempt.context.symbols.get(leaf.name) if attempt else None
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


def _words_of(statement: nodes.Instruction) -> list[str]:
    """The words of an instruction that was parsed alone, each constant expression being one."""
    words = {}
    for operand in [*statement.operands, *([statement.guard] if statement.guard else [])]:
        for leaf in operand.leaves():
            words[leaf.word] = leaf.name or str(leaf.value)
            if leaf.has_offset:
                words[leaf.word + 1] = str(leaf.value)
    return [words.get(place, "") for place in range(max(words, default=0) + 1)]


class Segment:
    """Instructions that follow each other and see the same names."""

    __slots__ = ("first", "parser", "run", "scope", "shapes", "start")

    def __init__(
        self, scope: Scope, first: int, shapes: list[Shape], run: Run | None, parser: Parser
    ) -> None:
        self.scope = scope
        self.first = first  # The index of its first instruction.
        self.shapes = shapes
        self.run = run  # None for one instruction that was parsed by itself.
        self.start = run.start if run else shapes[0].statement.span.start
        self.parser = parser

    def words(self) -> list[list[str]]:
        """Each instruction's words as written; see `Operand.word`."""
        if self.run is None:
            return [_words_of(self.shapes[0].statement)]
        lines = self.run.words()
        if not all(map(_WORDS, self.shapes)):
            for position, shape in enumerate(self.shapes):
                if shape.words is None:
                    lines[position] = _words_of(shape.statement)
        return lines

    def instructions(self) -> list["Instruction"]:
        shapes, lines = self.shapes, self.words()
        indices = range(self.first, self.first + len(shapes))
        return list(map(Instruction, indices, shapes, lines, [self] * len(shapes)))


class Instruction:
    __slots__ = ("_words", "index", "match", "segment", "shape")

    def __init__(self, index: int, shape: Shape, words: list[str], segment: Segment) -> None:
        self.index = index  # In its function.
        self.shape = shape
        self.match: Match = shape.match
        self.segment = segment
        self._words = words

    def __repr__(self) -> str:
        return f"<{self.index}: {self.mnemonic}>"

    @property
    def mnemonic(self) -> str:
        return self.shape.statement.mnemonic

    @property
    def guard(self) -> Operand | None:
        guard = self.shape.statement.guard
        return self._own(guard) if guard else None

    @property
    def bindings(self) -> list[Binding]:
        return [it._replace(operand=self._own(it.operand)) for it in self.match.bindings]

    def operand(self, name: str) -> Operand | None:
        """The operand that the table calls `name`. For its place, use `locate`."""
        for binding in self.match.bindings:
            if binding.name == name:
                return self._own(binding.operand)
        return None

    @property
    def reads(self) -> list[str]:
        """The registers that it reads, its guard and addresses included."""
        return [self._name(leaf) for leaf in registers_of(self.shape)[0]]

    @property
    def writes(self) -> list[str]:
        return [self._name(leaf) for leaf in registers_of(self.shape)[1]]

    @property
    def span(self) -> Span:
        run = self.segment.run
        if run is None:
            return self.shape.statement.span
        return run.instruction_spans[self.index - self.segment.first]

    @property
    def syntax(self) -> nodes.Instruction:
        """Its own parse, with true spans and names as written. Slow: use it for findings."""
        run = self.segment.run
        if run is None or self.shape.words is None:
            return self.shape.statement
        span = self.span
        statements, _ = self.segment.parser.parse_statements(run.text_of(span), span.start)
        assert isinstance(statements[0], nodes.Instruction)
        return statements[0]

    def locate(self, operand: Operand) -> Span:
        """Where one of its operands, or a part of one, is written."""
        words = [leaf.word for leaf in operand.leaves()]
        syntax = self.syntax
        pending = [*syntax.operands, *([syntax.guard] if syntax.guard else [])]
        while pending:
            written = pending.pop()
            if written.kind == operand.kind and [it.word for it in written.leaves()] == words:
                return written.span
            pending += written.items
        return syntax.mnemonic_span

    def _written(self, leaf: Operand) -> str:
        if self.shape.words is None:
            return leaf.name
        word = self._words[leaf.word]
        return word.partition(".")[0] if leaf.suffix else word

    def _name(self, leaf: Operand) -> str:
        return unique_name(self.segment.scope, self._written(leaf), self.segment.start)

    def _own(self, operand: Operand) -> Operand:
        """An operand of the shape, with this instruction's names and numbers."""
        if operand.items:
            operand = operand._replace(items=tuple([self._own(it) for it in operand.items]))
        if operand.kind == "name" or operand.kind == "element":
            offset = self._number(operand.word + 1, operand.value) if operand.has_offset else 0
            return operand._replace(name=self._name(operand), value=offset)
        if operand.kind == "integer" or operand.kind == "float":
            name = operand.name if self.shape.words is None else self._words[operand.word]
            return operand._replace(name=name, value=self._number(operand.word, operand.value))
        return operand

    def _number(self, word: int, shapes_value: int | float) -> int | float:
        return number_at(self.shape, self._words, word, shapes_value)
