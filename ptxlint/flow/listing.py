"""A function's instructions as columns, which cost far less than an object for each."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import compress, count

from ptxlint.flow.formulas import Formulas
from ptxlint.isa.matching.match import Binding
from ptxlint.model.instructions import Instruction, Segment, number_at, registers_of, unique_name
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Span
from ptxlint.syntax.nodes import Operand


class Listing:
    """An operand here is one of `shapes[index]`, so its own names and numbers mean nothing."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self.shapes = function.shapes

    def where(self, test: Callable[[Shape], object]) -> list[int]:
        """The instructions whose shape passes a test, which is made once for each shape."""
        wanted = {shape for shape in self._function.distinct_shapes if test(shape)}
        return list(compress(count(), map(wanted.__contains__, self.shapes))) if wanted else []

    def plays(self, shape: Shape, part: str) -> bool:
        """Whether a shape has one of the `parts` of `rules/operations.toml`."""
        return self._function.module.session.once(Formulas).plays(shape, part)

    def playing(self, part: str) -> list[int]:
        return self.where(lambda shape: self.plays(shape, part))

    def computing(self, *operations: str) -> list[int]:
        """The instructions whose first result comes from one of these operations."""
        formulas = self._function.module.session.once(Formulas)
        return self.where(lambda shape: formulas.main(shape) in operations)

    def with_effect(self, *effects: str) -> list[int]:
        if self._function.triggers.isdisjoint(effects):
            return []
        return self.where(lambda shape: not shape.match.effects.isdisjoint(effects))

    @cached_property
    def words(self) -> list[list[str]]:
        """`words[index][leaf.word]` is a name's unique name, with no `.x` if it is a register."""
        words: list[list[str]] = []
        for segment in self._function.body.segments:
            words += _unique_words(segment)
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
        words = self.words[index]
        return [words[leaf.word] for leaf in registers_of(self.shapes[index])[0]]

    def writes(self, index: int) -> list[str]:
        words = self.words[index]
        return [words[leaf.word] for leaf in registers_of(self.shapes[index])[1]]

    def cancels_itself(self, index: int) -> bool:
        """Whether its only sources are one register twice, which has no effect on the result."""
        reads = self.reads(index)
        is_repeated = len(reads) == 2 and reads[0] == reads[1]
        return is_repeated and self.plays(self.shapes[index], "cancels_itself")

    def is_copy(self, index: int) -> bool:
        """Whether it moves one register to another, which ptxas does by renaming."""
        shape = self.shapes[index]
        is_move = self._function.module.session.once(Formulas).main(shape) == "copy"
        return is_move and len(registers_of(shape)[0]) == 1 and not self.is_guarded(index)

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

    def span(self, index: int, operand: Operand | None = None) -> Span:
        """Where an instruction, or one of its operands, is written."""
        instruction = self.instruction(index)
        return instruction.locate(operand) if operand else instruction.span

    def instruction(self, index: int) -> Instruction:
        """One instruction as an object, which knows its place in the text."""
        segments = self._function.body.segments
        segment = segments[bisect_right(segments, index, key=lambda it: it.first) - 1]
        words = [written_name(word) for word in self.words[index]]
        return Instruction(index, self.shapes[index], words, segment)


def written_name(unique: str) -> str:
    """A unique name as its author wrote it."""
    return unique.partition("@")[0]


def _without_suffix(word: str) -> str:
    name, mark, block = word.partition("@")
    return name.partition(".")[0] + mark + block


def _selects_from_register(shape: Shape) -> bool:
    read, written = registers_of(shape)
    return any(leaf.suffix for leaf in read + written)


def _unique_words(segment: Segment) -> list[list[str]]:
    lines = segment.words()
    scope = segment.scope
    if not scope.number:
        return lines
    inner = [it for it in scope.chain() if it.number]
    stems = tuple([name for it in inner for name in (*it.names, *it.ranges, *it.labels)])
    for words in lines if stems else ():
        for place, word in enumerate(words):
            if word.startswith(stems):
                words[place] = unique_name(scope, word.partition(".")[0], segment.start)
    return lines
