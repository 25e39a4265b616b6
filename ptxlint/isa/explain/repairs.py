"""The smallest changes that turn a mnemonic into one that spells a form."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from ptxlint.isa.matching.reading import Reading, ignored_words
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.spelling import NOWHERE, Spelling, Words

_MOST_DROPPED = 4
_MOST_FILLINGS = 48  # Ways to fill the gaps of one alignment that are tried.
_MOST_ALIGNMENTS = 40

# What each change costs. A swap of one word for another is cheaper than two changes.
_DROP, _DROP_NAME, _ADD, _SWAP_DISCOUNT, _BROKEN_RULE, _UNDOCUMENTED = 4, 7, 4, 3, 3, 2

Option = tuple[int, str]  # A part of a form's spelling, and a value for it.


class Alignment:
    """Which of the written modifiers one form can use, and which more it needs."""

    def __init__(
        self, form: Form, words: Words, filled: list[int], ignored: Words, name_words: set[str]
    ) -> None:
        self.form = form
        self.words = words
        self.filled = filled  # For each word, its part or NOWHERE.
        self.missing = form.spelling.missing(filled)
        self.dropped: list[int] = []  # The positions of the words that have no part.
        self.cost = _ADD * len(self.missing) + _UNDOCUMENTED * form.undocumented
        unpaired = list(self.missing)
        for position, word in enumerate(words):
            is_repeat = word in words[:position]
            is_harmless = word in ignored or (is_repeat and word in form.spelling.repeatable)
            if filled[position] != NOWHERE or is_harmless:
                continue
            self.dropped.append(position)
            self.cost += _DROP_NAME if word in name_words and not is_repeat else _DROP
            if partners := [part for part in unpaired if self.could_replace(position, part)]:
                unpaired.remove(partners[0])
                self.cost -= _SWAP_DISCOUNT

    def could_replace(self, position: int, part: int) -> bool:
        """Whether a value of that part could naturally stand in for the word at that position."""
        spelling, words = self.form.spelling, self.words
        classes = spelling.ordered_class
        written = classes.get(words[position])
        kinds = [classes.get(value) for value in spelling.parts[part].values]
        if None in kinds:
            return written in (None, *kinds)
        is_stranger = written is None and words[position] not in spelling.places
        return (written == kinds[0] or is_stranger) and all(
            (other < position) == (index < part)
            for other, index in enumerate(self.filled)
            if index != NOWHERE and classes.get(words[other]) == kinds[0]
        )

    def repairs(self) -> Iterator["Respelling"]:
        form, words = self.form, self.words
        kept = {part: word for part, word in zip(self.filled, words, strict=True) if part >= 0}
        gaps = [form.spelling.parts[part].values for part in self.missing]
        if len(gaps) == len(self.dropped) > 1:
            gaps = list(map(self._of_same_width, gaps, self.dropped))
        for added in islice(product(*gaps), _MOST_FILLINGS):
            reading = _in_order(form, kept | dict(zip(self.missing, added, strict=True)))
            yield Respelling(self, added, reading, self.cost + _BROKEN_RULE * len(reading.broken))

    def _of_same_width(self, values: Words, position: int) -> Words:
        """Where several types are wrong, their widths are likely right."""
        types = self.form.common.types
        bits = types[self.words[position]].bits if self.words[position] in types else None
        return tuple(it for it in values if it in types and types[it].bits == bits) or values


class Respelling(NamedTuple):
    """A legal mnemonic close to the written one. The least `cost` is the likeliest."""

    alignment: Alignment
    added: Words  # One for each missing part.
    reading: Reading  # The mnemonic after the change.
    cost: int


def find_repairs(forms: Sequence[Form], words: Words) -> list[Respelling]:
    """The cheapest repairs and those close behind, the cheapest first."""
    ignored = ignored_words(forms, words)
    names = [part for form in forms for part in form.spelling.parts[: form.spelling.name_length]]
    name_words = {part.values[0] for part in names if not part.slot}
    alignments = [
        Alignment(form, words, filled, ignored, name_words)
        for form in forms
        for filled in _align(form.spelling, words, [], _MOST_DROPPED + len(ignored))
    ]
    alignments.sort(key=lambda alignment: alignment.cost)
    close = [it for it in alignments[:_MOST_ALIGNMENTS] if it.cost < alignments[0].cost + _DROP]
    return sorted((repair for it in close for repair in it.repairs()), key=lambda it: it.cost)


def reorder(form: Form, words: Words) -> Reading | None:
    """The same words in the form's own order, if they then spell it."""
    for filled in _align(form.spelling, words, [], 0, keep_order=False):
        if not form.spelling.missing(filled):
            return _in_order(form, dict(zip(filled, words, strict=True)))
    return None


def _align(
    spelling: Spelling, words: Words, filled: list[int], drops: int, keep_order: bool = True
) -> Iterator[list[int]]:
    if len(filled) == len(words):
        yield filled
        return
    word = words[len(filled)]
    free = [it for it in spelling.places.get(word, ()) if spelling.is_free(it, words, filled)]
    free = [it for it in free if not keep_order or spelling.keeps_class_order(it, words, filled)]
    for index in free:
        yield from _align(spelling, words, [*filled, index], drops, keep_order)
    # A word whose order matters may be in the way of a later one.
    if drops and (not free or word in spelling.ordered_class):
        yield from _align(spelling, words, [*filled, NOWHERE], drops - 1)


def _in_order(form: Form, by_part: dict[int, str]) -> Reading:
    filled = sorted(by_part)
    return Reading(form, tuple(by_part[index] for index in filled), filled)


def options_for(form: Form, names: Collection[str]) -> list[Option]:
    """The values of these slots, and these `.modifiers`."""
    parts = enumerate(form.spelling.parts)
    every = ((index, part.slot, value) for index, part in parts for value in part.values)
    return [(index, value) for index, slot, value in every if slot in names or f".{value}" in names]


def changed(reading: Reading, option: Option) -> Reading:
    """With one modifier added, or in place of the one in its part. The others stay as they are."""
    (part, value), words, filled = option, reading.words, reading.filled
    later = (at for at, other in enumerate(filled) if other > part)
    start = filled.index(part) if part in filled else next(later, len(words))
    end = start + (part in filled)
    words, filled = (*words[:start], value, *words[end:]), [*filled[:start], part, *filled[end:]]
    return Reading(reading.form, words, filled)
