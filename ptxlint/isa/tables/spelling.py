"""The modifiers of a form's syntax, and which written word fills which of them."""

from collections.abc import Iterable, Iterator, Sequence

from ptxlint.isa.tables.common import Common

Words = tuple[str, ...]
Braces = tuple[int, ...]  # A number for each optional group around a part, the outermost first.
MOST_MODIFIERS = 24
NOWHERE = -1  # In place of a part's index: the word is a repeat, or one that ptxas ignores.


class Part:
    """A slot, or a word that stands for itself."""

    def __init__(self, slot: str, values: Words, braces: Braces, tolerated: bool = False) -> None:
        self.slot = slot
        self.values = values
        self.braces = braces
        self.tolerated = tolerated


def split_parts(text: str) -> Iterator[tuple[str, Braces]]:
    """The words of `.a{.b.c}`, each with the braces around it."""
    pieces = text.replace("{", " { ").replace("}", " } ").replace(".", " ").split()
    braces: Braces = ()
    for position, piece in enumerate(pieces):
        if piece == "{":
            braces = (*braces, position)
        elif piece == "}":
            braces = braces[:-1]
        else:
            yield piece, braces


class Spelling:
    """The modifiers that a form takes. A slot is a place with several values, such as `.type`."""

    def __init__(self, parts: list[Part], name_length: int, repeats: Words, common: Common) -> None:
        self.parts = parts
        self.name_length = name_length  # So many of the first parts belong to the name.
        self.repeatable = {*common.repeatable, *repeats}
        self.ordered_class = common.ordered_class
        self.places: dict[str, list[int]] = {}  # For each word, the parts that take it.
        for index, part in enumerate(parts):
            for value in part.values:
                self.places.setdefault(value, []).append(index)

    def beginnings(self, words: Words, joined: int, ignored: Words) -> Iterable[list[int]]:
        """Each way for the words to fill parts, though other parts may still be missing."""
        for word in words:
            if word not in self.places and word not in ignored:
                return ()
        return self._extend(words, joined, []) if len(words) <= MOST_MODIFIERS else ()

    def can_finish(self, words: Words, filled: list[int]) -> bool:
        """Whether each missing part could still be written after these words."""
        return all(
            self._may_fill(index, (*words, self.parts[index].values[0]), len(words) + 1, filled)
            for index in self.missing(filled)
        )

    def missing(self, filled: Sequence[int]) -> list[int]:
        """The parts that must be written beside those that are."""
        opened = {brace for index in filled if index >= 0 for brace in self.parts[index].braces}
        return [
            index
            for index, part in enumerate(self.parts)
            if (not part.braces or part.braces[-1] in opened) and index not in filled
        ]

    def is_free(self, index: int, words: Words, filled: Sequence[int]) -> bool:
        """Whether the next word may fill that part; a slot that stands twice has one value."""
        if index in filled:
            return False
        slot, word = self.parts[index].slot, words[len(filled)]
        return not slot or all(
            other < 0 or self.parts[other].slot != slot or earlier == word
            for earlier, other in zip(words, filled, strict=False)
        )

    def keeps_class_order(self, index: int, words: Words, filled: Sequence[int]) -> bool:
        ordered_class = self.ordered_class.get(words[len(filled)])
        return ordered_class is None or not any(
            other > index
            and self.ordered_class.get(earlier) == ordered_class
            and not self.parts[other].tolerated
            for earlier, other in zip(words, filled, strict=False)
        )

    def _may_fill(self, index: int, words: Words, joined: int, filled: list[int]) -> bool:
        if index < self.name_length:
            in_order = len(filled) < joined and (not filled or 0 <= filled[-1] < index)
        else:
            in_order = self.keeps_class_order(index, words, filled)
        return in_order and self.is_free(index, words, filled)

    def _extend(self, words: Words, joined: int, filled: list[int]) -> Iterator[list[int]]:
        if len(filled) == len(words):
            yield filled
            return
        word = words[len(filled)]
        for index in self.places.get(word, ()):
            if self._may_fill(index, words, joined, filled):
                yield from self._extend(words, joined, [*filled, index])
        if word not in self.places or (word in self.repeatable and word in words[: len(filled)]):
            yield from self._extend(words, joined, [*filled, NOWHERE])
