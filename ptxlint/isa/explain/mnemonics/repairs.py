"""The smallest changes that turn a mnemonic into one that spells a form."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.spelling import NOWHERE, Spelling, Words

MOST_DROPPED = 4
_MOST_FILLINGS = 48  # Ways to fill the gaps of one alignment that are tried.
_MOST_ALIGNMENTS = 40

# What each change costs. A swap of one word for another is cheaper than two changes.
_DROP, _DROP_NAME, _ADD, _SWAP_DISCOUNT, _BROKEN_RULE, _UNDOCUMENTED = 4, 7, 4, 3, 3, 2


class Alignment(NamedTuple):
    """Which of the written modifiers one form can use, and which more it needs."""

    form: Form
    filled: list[int]  # For each word, its part or NOWHERE.
    dropped: tuple[int, ...]  # The positions of the words that have no part.
    missing: list[int]
    cost: int


class Respelling(NamedTuple):
    """A legal mnemonic close to the written one. The least `cost` is the likeliest."""

    alignment: Alignment
    added: Words  # One for each missing part.
    reading: Reading  # The mnemonic after the change.
    cost: int


def find_repairs(forms: list[Form], words: Words, ignored: Words) -> list[Respelling]:
    """The cheapest repairs and those close behind, the cheapest first."""
    name_words = {
        value
        for form in forms
        for part in form.spelling.parts[: form.spelling.name_length]
        for value in part.values
        if not part.slot
    }
    alignments = [
        _measure(form, words, filled, ignored, name_words)
        for form in forms
        for filled in _align(form.spelling, words, [], MOST_DROPPED + len(ignored))
    ]
    alignments.sort(key=lambda alignment: alignment.cost)
    close = [it for it in alignments[:_MOST_ALIGNMENTS] if it.cost < alignments[0].cost + _DROP]
    repairs = [repair for alignment in close for repair in _fill(alignment, words)]
    return sorted(repairs, key=lambda repair: repair.cost)


def reorder(form: Form, words: Words) -> Reading | None:
    """The same words in the form's own order, if they then spell it."""
    spelling = form.spelling
    if len(words) > len(spelling.parts) or not spelling.places.keys() >= set(words):
        return None
    for filled in _align(spelling, words, [], 0, keep_order=False):
        if not spelling.missing(filled):
            return _read(form, dict(zip(filled, words, strict=True)))
    return None


def _align(
    spelling: Spelling, words: Words, filled: list[int], drops: int, keep_order: bool = True
) -> Iterator[list[int]]:
    if len(filled) == len(words):
        yield filled
        return
    word = words[len(filled)]
    free = [
        index
        for index in spelling.places.get(word, ())
        if spelling.is_free(index, words, filled)
        and (not keep_order or spelling.keeps_class_order(index, words, filled))
    ]
    for index in free:
        yield from _align(spelling, words, [*filled, index], drops, keep_order)
    # A word whose order matters may be in the way of a later one.
    if drops and (not free or word in spelling.ordered_class):
        yield from _align(spelling, words, [*filled, NOWHERE], drops - 1)


def _measure(
    form: Form, words: Words, filled: list[int], ignored: Words, name_words: set[str]
) -> Alignment:
    spelling = form.spelling
    dropped = tuple(
        position
        for position, word in enumerate(words)
        if filled[position] == NOWHERE
        and word not in ignored
        and not (word in spelling.repeatable and word in words[:position])
    )
    missing = spelling.missing(filled)
    is_first = [words[it] in name_words and words[it] not in words[:it] for it in dropped]
    cost = sum(_DROP_NAME if is_name else _DROP for is_name in is_first) + _ADD * len(missing)
    cost -= _SWAP_DISCOUNT * _count_swaps(spelling, words, filled, dropped, missing)
    return Alignment(form, filled, dropped, missing, cost + _UNDOCUMENTED * form.undocumented)


def _count_swaps(
    spelling: Spelling,
    words: Words,
    filled: list[int],
    dropped: tuple[int, ...],
    missing: list[int],
) -> int:
    unpaired = list(missing)
    for position in dropped:
        partner = next(
            (it for it in unpaired if could_replace(spelling, words, filled, position, it)), None
        )
        if partner is not None:
            unpaired.remove(partner)
    return len(missing) - len(unpaired)


def could_replace(
    spelling: Spelling, words: Words, filled: list[int], position: int, part: int
) -> bool:
    """Whether a value of that part would be a natural stand-in for the word at that position."""
    classes = spelling.ordered_class
    written = classes.get(words[position])
    kinds = {classes.get(value) for value in spelling.parts[part].values}
    if None in kinds:
        return written is None or written in kinds
    wanted = classes[spelling.parts[part].values[0]]
    peers = [
        (other < position, index < part)
        for other, index in enumerate(filled)
        if index != NOWHERE and classes.get(words[other]) == wanted
    ]
    is_stranger = written is None and words[position] not in spelling.places
    return (written == wanted or is_stranger) and all(before == first for before, first in peers)


def _fill(alignment: Alignment, words: Words) -> Iterator[Respelling]:
    form = alignment.form
    parts = form.spelling.parts
    kept = {index: word for index, word in zip(alignment.filled, words, strict=True) if index >= 0}
    gaps = [parts[index].values for index in alignment.missing]
    if len(gaps) == len(alignment.dropped) > 1:
        gaps = [
            _of_same_width(form, gap, words[at])
            for gap, at in zip(gaps, alignment.dropped, strict=True)
        ]
    for added in islice(product(*gaps), _MOST_FILLINGS):
        reading = _read(form, kept | dict(zip(alignment.missing, added, strict=True)))
        yield Respelling(
            alignment, added, reading, alignment.cost + _BROKEN_RULE * len(reading.broken)
        )


def _of_same_width(form: Form, values: Words, written: str) -> Words:
    """The values of the written width: where several types are wrong, widths are likely right."""
    types = form.common.types
    bits = types[written].bits if written in types else None
    return tuple(it for it in values if it in types and types[it].bits == bits) or values


def _read(form: Form, by_part: dict[int, str]) -> Reading:
    """These words, in the form's own order."""
    filled = sorted(by_part)
    return Reading(form, tuple(by_part[index] for index in filled), filled)
