"""A mnemonic that spells no form, and what could be done about it."""

from functools import cached_property

from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.mnemonics.repairs import Respelling, could_replace
from ptxlint.isa.explain.phrases import clause, clauses, dotted, mnemonic
from ptxlint.isa.matching.reading import read_as
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.spelling import Words
from ptxlint.messages.suggestions import rewrite
from ptxlint.problems import Edit, Fix, Span

StandIns = dict[
    str, list[Respelling]
]  # Each word that would be right, and the repairs that use it.


class Misspelling:
    def __init__(self, case: Case, forms: list[Form], repairs: list[Respelling]) -> None:
        self.case = case
        self.words = case.words
        self.forms = forms
        self.repairs = repairs
        self.types = forms[0].common.types
        self.best = min(filter(self._is_close, repairs), key=self._distance, default=None)

    def _is_close(self, repair: Respelling) -> bool:
        """Whether a repair costs about as little as the best, so that the operands must decide."""
        cheapest = self.repairs[0]
        if repair.cost != cheapest.cost + 1:
            return repair.cost == cheapest.cost
        swaps = zip(repair.alignment.dropped, repair.added, strict=False)
        is_other_value = any(self.are_rivals(self.words[at], word) for at, word in swaps)
        return is_other_value or bool(cheapest.alignment.dropped)

    def _distance(self, repair: Respelling) -> tuple[bool, bool]:
        counts = [len(layout.places) for layout in repair.reading.form.layouts]
        return len(self.case.instruction.operands) not in counts, not self.case.fits(repair.reading)

    @cached_property
    def unwritten(self) -> list[str]:
        """The instruction's documented modifiers that are not there."""
        parts = [
            part for form in self.forms if not form.undocumented for part in form.spelling.parts
        ]
        values = [value for part in parts if not part.tolerated for value in part.values]
        return [value for value in dict.fromkeys(values) if value not in self.words]

    def name(self, *leaving_out: str) -> str:
        """The instruction's name, as far as it is written."""
        kept = []
        for word in self.best.reading.name.split(".")[1:] if self.best else ():
            if word not in self.words or word in leaving_out:
                break
            kept.append(word)
        return mnemonic(self.case.opcode, kept)

    def has_form_with(self, *words: str) -> bool:
        return any(form.spelling.places.keys() >= set(words) for form in self.forms)

    def are_rivals(self, first: str, second: str) -> bool:
        """Whether both are values of a slot of one name, though perhaps in different forms."""
        first_slots, second_slots = (
            {
                part.slot
                for form in self.forms
                for part in form.spelling.parts
                if word in part.values
            }
            for word in (first, second)
        )
        return bool(first_slots & second_slots - {""})

    def is_legal(self, words: Words) -> bool:
        return any(not reading.broken for reading in read_as(self.forms, words, len(words)))

    def without(self, position: int) -> Words:
        return self.words[:position] + self.words[position + 1 :]

    def replaced(self, position: int, word: str) -> Words:
        return (*self.words[:position], word, *self.words[position + 1 :])

    def span(self, position: int) -> Span:
        return self.case.instruction.modifiers[position].span

    def removal(self, position: int, safe: bool = False) -> Fix:
        return Fix(f"remove `.{self.words[position]}`", (Edit(self.span(position), ""),), safe)

    def replacement(self, position: int, word: str) -> Fix:
        return rewrite(self.span(position), f".{word}")

    def stand_ins(self, position: int) -> StandIns:
        """The words that would be right in the place of the one at that position."""
        found: StandIns = {}
        least = None
        for repair in self.repairs:
            form, filled, dropped, missing, _ = repair.alignment
            if position not in dropped or (least is not None and repair.cost > least):
                continue
            for part, word in zip(missing, repair.added, strict=True):
                if could_replace(form.spelling, self.words, filled, position, part):
                    found.setdefault(word, []).append(repair)
                    least = repair.cost
                    break
        return found

    def fitting(self, options: StandIns) -> list[str]:
        """Those of the options that the operands suit."""
        fits = self.case.fits
        return [word for word, row in options.items() if any(fits(it.reading) for it in row)]

    def advice(self, options: StandIns) -> str | None:
        """The table's hint, and what the operands say if they narrow the options down."""
        fitting = self.fitting(options)
        narrowed = f"these operands suit {dotted(fitting)}" * (0 < len(fitting) < len(options))
        return clauses(self.hint(options), narrowed) or None

    def hint(self, options: StandIns) -> str:
        """What the table says about the slot that these options are for."""
        for word, (repair, *_) in options.items():
            form = repair.alignment.form
            part = repair.alignment.missing[repair.added.index(word)]
            if hint := form.hints.get(form.spelling.parts[part].slot):
                return clause(hint)
        return ""

    def closest(self) -> str | None:
        """Help that names the best repair."""
        if self.best is None or self.best.reading.broken:
            return None
        if len(self.best.alignment.dropped) == 1 and not self.best.added:
            return f"remove `.{self.words[self.best.alignment.dropped[0]]}`"
        return f"the closest legal spelling is `{self.best.reading.mnemonic}`"
