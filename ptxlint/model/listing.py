"""A function's instructions. All checks and analyses read them from here.

An instruction is known by its index in the function. It is stored as a shape, which it shares with
all that differ only in names and numbers, and as its own words.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, compress, count, repeat

from ptxlint.isa.matching.match import Binding
from ptxlint.model.body import Segment
from ptxlint.model.shapes import Shape, number_at, registers_of
from ptxlint.problems import Span
from ptxlint.syntax.nodes import InstructionNode, Operand
from ptxlint.syntax.parser import Parser


class Listing:
    """An operand here is one of `shapes[index]`: its own names, numbers and spans mean nothing.

    `words`, `integer` and `span` give those of the instruction.
    """

    def __init__(self, segments: list[Segment], parser: Parser) -> None:
        self._segments, self._parser = segments, parser
        self.shapes = list(chain.from_iterable([it.shapes for it in segments]))
        self.distinct_shapes = list(dict.fromkeys(self.shapes))

    def __getitem__(self, index: int) -> "Instruction":
        return Instruction(self, index)

    def __iter__(self) -> Iterator["Instruction"]:
        return map(Instruction, repeat(self), range(len(self.shapes)))

    @cached_property
    def triggers(self) -> set[str]:
        """The opcodes, effects and special registers that occur; see `Shape.triggers`."""
        return set().union(*[shape.triggers for shape in self.distinct_shapes])

    def where(self, test: Callable[[Shape], object]) -> list[int]:
        """The instructions whose shape passes a test, which is made once for each shape."""
        wanted = {shape for shape in self.distinct_shapes if test(shape)}
        return list(compress(count(), map(wanted.__contains__, self.shapes))) if wanted else []

    def with_effect(self, *effects: str) -> list[int]:
        if self.triggers.isdisjoint(effects):
            return []
        return self.where(lambda shape: not shape.match.effects.isdisjoint(effects))

    @cached_property
    def words(self) -> list[list[str]]:
        """`words[index][leaf.word]` is a name's unique name, with no `.x` if it is a register."""
        words: list[list[str]] = []
        for segment in self._segments:
            words += segment.words()
        for index in self.where(_selects_from_register):
            for registers in registers_of(self.shapes[index]):
                for leaf in registers:
                    words[index][leaf.word] = _without_suffix(words[index][leaf.word])
        return words

    def integer(self, index: int, leaf: Operand) -> int:
        """The value of an integer operand, or the offset that is added to a name."""
        place = leaf.word + leaf.has_offset
        if leaf.kind != "integer" and not leaf.has_offset:
            return 0
        return int(number_at(self.shapes[index], self.words[index], place, leaf.value))

    def reads(self, index: int) -> list[str]:
        """The registers that an instruction reads, its guard and addresses included."""
        words = self.words[index]
        return [words[leaf.word] for leaf in registers_of(self.shapes[index])[0]]

    def writes(self, index: int) -> list[str]:
        words = self.words[index]
        return [words[leaf.word] for leaf in registers_of(self.shapes[index])[1]]

    def is_guarded(self, index: int) -> bool:
        return self.shapes[index].statement.guard is not None

    def operand(self, index: int, name: str) -> Operand | None:
        """The operand that the table calls `name`."""
        bindings = self.shapes[index].match.bindings
        return next((binding.operand for binding in bindings if binding.name == name), None)

    def address(self, index: int) -> Binding:
        """The first address operand of an instruction that has one."""
        return next(it for it in self.shapes[index].match.bindings if it.is_address)

    def callee(self, index: int) -> str:
        """The function, or the register, that a call names."""
        operand = self.operand(index, "callee")
        return self.words[index][operand.word] if operand else ""

    def filled(self, index: int, operand: Operand) -> Operand:
        """An operand of the shape, with the names and numbers of this instruction."""
        shape, words = self.shapes[index], self.words[index]
        if operand.items:
            items = [self.filled(index, it) for it in operand.items]
            operand = operand._replace(items=tuple(items))
        if operand.kind == "name" or operand.kind == "element":
            name = _without_suffix(words[operand.word])
            return operand._replace(name=name, value=self.integer(index, operand))
        if shape.words and (operand.kind == "integer" or operand.kind == "float"):
            value = number_at(shape, words, operand.word, operand.value)
            return operand._replace(name=words[operand.word], value=value)
        return operand

    def span(self, index: int, operand: Operand | None = None) -> Span:
        """Where an instruction is written, or one of its operands, or a part of one."""
        if operand:
            return _operand_span(self.syntax(index), operand)
        segment = self._segment(index)
        if segment.run is None:
            return self.shapes[index].statement.span
        return segment.run.instruction_spans[index - segment.first]

    def syntax(self, index: int) -> InstructionNode:
        """An instruction's own parse, with true spans. This is slow, so use it for findings."""
        run, shape = self._segment(index).run, self.shapes[index]
        if run is None or shape.words is None:
            return shape.statement
        span = self.span(index)
        statements, _ = self._parser.parse_statements(run.text_of(span), span.start)
        assert isinstance(statements[0], InstructionNode)
        return statements[0]

    def _segment(self, index: int) -> Segment:
        return self._segments[bisect_right(self._segments, index, key=lambda it: it.first) - 1]


class Instruction:
    """One row of a listing, for code that passes a few instructions around."""

    __slots__ = ("index", "listing", "match", "shape")

    def __init__(self, listing: Listing, index: int) -> None:
        self.listing, self.index = listing, index
        self.shape = listing.shapes[index]
        self.match = self.shape.match

    @property
    def mnemonic(self) -> str:
        return self.shape.statement.mnemonic

    @property
    def bindings(self) -> list[Binding]:
        """Those of its match, with its own names and numbers in the operands."""
        filled = self.listing.filled
        return [it._replace(operand=filled(self.index, it.operand)) for it in self.match.bindings]

    def operand(self, name: str) -> Operand | None:
        return next((it.operand for it in self.bindings if it.name == name), None)

    @property
    def guard(self) -> Operand | None:
        guard = self.shape.statement.guard
        return guard and self.listing.filled(self.index, guard)

    @property
    def writes(self) -> list[str]:
        return self.listing.writes(self.index)

    @property
    def span(self) -> Span:
        return self.listing.span(self.index)

    @property
    def syntax(self) -> InstructionNode:
        return self.listing.syntax(self.index)


def _operand_span(syntax: InstructionNode, operand: Operand) -> Span:
    words = [leaf.word for leaf in operand.leaves()]
    pending = [*syntax.operands, *([syntax.guard] if syntax.guard else [])]
    while pending:
        written = pending.pop()
        if written.kind == operand.kind and [it.word for it in written.leaves()] == words:
            return written.span
        pending += written.items
    return syntax.mnemonic_span


def _without_suffix(word: str) -> str:
    name, mark, block = word.partition("@")
    return name.partition(".")[0] + mark + block


def _selects_from_register(shape: Shape) -> bool:
    read, written = registers_of(shape)
    return any(leaf.suffix for leaf in read + written)
