"""Messages for a mnemonic that spells no form."""

from collections.abc import Callable

from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.repairs import Repair, could_replace, reorder
from ptxlint.isa.explain.wording import (
    counted,
    dotted,
    listing,
    mnemonic,
    ordinal,
    respell,
    similar,
)
from ptxlint.isa.forms import Form
from ptxlint.isa.reading import Reading, read_as
from ptxlint.isa.spelling import Words
from ptxlint.problems import Edit, Fix, Problem, Related, Span


class Misspelling:
    def __init__(
        self,
        case: Case,
        forms: list[Form],
        repairs: list[Repair],
        is_known: Callable[[str], bool],
    ) -> None:
        self.case = case
        self.words = case.words
        self.forms = forms
        self.repairs = repairs
        self.is_known = is_known  # Whether any instruction at all has this modifier.
        self.types = forms[0].common.types

    def explain(self) -> Problem:
        for position, word in enumerate(self.words):
            if not self._forms_with(word) and word not in self.forms[0].common.ignored:
                return self._foreign(position)
        if problem := self._misplaced():
            return problem
        if not self.repairs:
            message = f"`{self.case.opcode}` has no form with all of these modifiers"
            help = f"`ptxlint --explain {self.case.opcode}` lists its forms."
            return Problem(
                self.case.instruction.mnemonic_span, message, help, rule="conflicting-modifiers"
            )
        best = self._best(self.repairs)
        if best.alignment.dropped:
            return self._unwanted(best)
        return self._missing(best) if best.added else self._out_of_place(best.reading)

    def _forms_with(self, *words: str) -> list[Form]:
        return [form for form in self.forms if form.spelling.places.keys() >= set(words)]

    def _best(self, repairs: list[Repair]) -> Repair:
        """Of the cheapest repairs, one that suits the operands."""
        close = [it for it in repairs if it.cost <= repairs[0].cost + 1]
        return next((it for it in close if self.case.fits(it.reading)), close[0])

    def _span(self, position: int) -> Span:
        return self.case.instruction.modifiers[position].span

    def _name(self, repair: Repair | None) -> str:
        """The instruction's name, as far as it is written."""
        name = repair.reading.name.split(".")[1:] if repair else []
        return mnemonic(self.case.opcode, [word for word in name if word in self.words])

    def _without(self, position: int) -> Words:
        return self.words[:position] + self.words[position + 1 :]

    def _removal(self, position: int, safe: bool = False) -> Fix:
        return Fix(f"Remove `.{self.words[position]}`", (Edit(self._span(position), ""),), safe)

    def _replacement(self, position: int, word: str) -> Fix:
        return Fix(f"Write `.{word}`", (Edit(self._span(position), f".{word}"),), safe=False)

    def _stand_ins(self, position: int) -> dict[str, list[Repair]]:
        """The words that would be right in that word's place."""
        found: dict[str, list[Repair]] = {}
        for repair in self.repairs:
            form, filled, dropped, missing, _ = repair.alignment
            is_cheapest = not found or repair.cost <= next(iter(found.values()))[0].cost
            if position in dropped and is_cheapest:
                for part, word in zip(missing, repair.added, strict=True):
                    if could_replace(form.spelling, self.words, filled, position, part):
                        found.setdefault(word, []).append(repair)
                        break
        return found

    def _foreign(self, position: int) -> Problem:
        """A word that no form of this instruction has."""
        word = self.words[position]
        if word in self.types:
            return self._wrong_type(position)
        best = self._best(self.repairs) if self.repairs else None
        name, stand_ins = self._name(best), self._stand_ins(position)
        own = [it for form in self.forms for it in documented_words(form) if it not in self.words]
        guesses = similar(word, stand_ins) or similar(word, own)
        legal = [it for it in guesses if self._is_legal(self._with(position, it))]
        guess = next(iter(legal or guesses), None)
        fix = self._replacement(position, guess) if guess else None
        needed = f"It needs {dotted(stand_ins)}." if stand_ins else None
        if not self.is_known(word):
            message = f"unknown modifier `.{word}` on `{name}`"
            if guess:
                message += f"; did you mean `.{guess}`?"
            help = None if guess else needed or self._closest(best)
            return Problem(self._span(position), message, help, fix, rule="unknown-modifier")
        message = f"`{name}` does not take `.{word}`"
        if stand_ins:
            message += f"; it needs {dotted(stand_ins)}"
        help = f"Did you mean `.{guess}`?" if guess in legal and len(stand_ins) != 1 else None
        if not stand_ins and not legal:
            fix, help = self._removal(position), self._closest(best)
        return Problem(self._span(position), message, help, fix, rule="illegal-modifier")

    def _with(self, position: int, word: str) -> Words:
        return (*self.words[:position], word, *self.words[position + 1 :])

    def _is_legal(self, words: Words) -> bool:
        return any(not reading.broken for reading in read_as(self.forms, words, len(words)))

    def _closest(self, repair: Repair | None) -> str | None:
        if repair is None or repair.reading.broken:
            return None
        return f"The closest legal spelling is `{repair.reading.mnemonic}`."

    def _wrong_type(self, position: int) -> Problem:
        word, span = self.words[position], self._span(position)
        stand_ins = {it: row for it, row in self._stand_ins(position).items() if it in self.types}
        places = [index for index, it in enumerate(self.words) if it in self.types]
        best = self._best(self.repairs) if self.repairs else None
        if not stand_ins:
            wanted = sum(it in self.types for it in best.reading.words) if best else len(places)
            message = f"`{self._name(best)}` does not take `.{word}`"
            if wanted < len(places):
                takes = counted(wanted, "type") if wanted else "no type"
                message = f"`{self._name(best)}` takes {takes} here; found {len(places)}"
            return Problem(span, message, self._closest(best), rule="wrong-type")
        if len(places) == 1:
            subject = f"`{mnemonic(self.case.opcode, self._without(position))}`"
            message = f"{subject} does not take `.{word}`; its type must be {dotted(stand_ins)}"
        else:
            name = self._name(next(iter(stand_ins.values()))[0])
            message = (
                f"the {ordinal(places.index(position))} type of `{name}` cannot be `.{word}` here; "
                f"it must be {dotted(stand_ins)}"
            )
        fitting = [
            it for it, row in stand_ins.items() if any(self.case.fits(r.reading) for r in row)
        ]
        if not fitting or len(stand_ins) == 1:
            fix = self._replacement(position, fitting[0]) if fitting else None
            return Problem(span, message, fix=fix, rule="wrong-type")
        fix = self._replacement(position, fitting[0]) if len(fitting) == 1 else None
        return Problem(
            span, message, f"These operands suit {dotted(fitting)}.", fix, rule="wrong-type"
        )

    def _misplaced(self) -> Problem | None:
        readings = [
            it for form in self.forms if (it := reorder(form, self.words)) and not it.broken
        ]
        fitting = [reading for reading in readings if self.case.fits(reading)]
        return self._out_of_place((fitting or readings)[0]) if readings else None

    def _out_of_place(self, reading: Reading) -> Problem:
        instruction, opcode = self.case.instruction, self.case.opcode
        name = tuple(reading.name.split(".")[1:])
        rest = list(self.words)
        for word in name:
            rest.remove(word)
        for position, word in enumerate(name):
            is_in_order = self.words[position] == word
            if not is_in_order or position >= instruction.joined:
                where = "with no space between" if is_in_order else "directly"
                message = f"`.{word}` must follow `{mnemonic(opcode, name[:position])}` {where}"
                is_enough = self._is_legal((*name, *rest))
                words = (*name, *rest) if is_enough else reading.words
                help = (
                    f"ptxas reads `{reading.name}` as one word: write `{mnemonic(opcode, words)}`."
                )
                fix = respell(instruction, words, safe=is_enough)
                return Problem(
                    self.case.span_of(word), message, help, fix, rule="misplaced-modifier"
                )
        return self._out_of_order(reading)

    def _out_of_order(self, reading: Reading) -> Problem:
        classes = reading.form.common.ordered_class
        span, order = self.case.instruction.mnemonic_span, reading.words
        for kind in dict.fromkeys(classes[word] for word in self.words if word in classes):
            wanted = tuple(word for word in reading.words if classes.get(word) == kind)
            places = [index for index, word in enumerate(self.words) if classes.get(word) == kind]
            wrong = [at for at, word in zip(places, wanted, strict=False) if self.words[at] != word]
            if wrong:
                span, order = self._span(wrong[0]), wanted
                break
        message = f"`{reading.name}` takes these modifiers in the order `.{'.'.join(order)}`"
        fix = respell(self.case.instruction, reading.words)
        return Problem(
            span, message, f"Write `{reading.mnemonic}`.", fix, rule="misplaced-modifier"
        )

    def _missing(self, best: Repair) -> Problem:
        instruction = self.case.instruction
        peers = [
            repair
            for repair in self.repairs
            if repair.cost == best.cost
            and not repair.alignment.dropped
            and [it in self.types for it in repair.added] == [it in self.types for it in best.added]
        ]
        options = [
            list(dict.fromkeys(column)) for column in zip(*(it.added for it in peers), strict=True)
        ]
        phrases = [dotted(words) for words in options if words[0] not in self.types]
        if missing_types := [words for words in options if words[0] in self.types]:
            phrases.append(self._missing_types(missing_types))
        conjunction = "and" if all(len(words) == 1 for words in options) else "and also"
        message = f"`{instruction.mnemonic}` needs {listing(phrases, conjunction)}"
        form = best.alignment.form
        hints = [form.hints.get(form.spelling.parts[it].slot) for it in best.alignment.missing]
        is_only = len({repair.reading.words for repair in peers}) == 1
        fix = None
        if is_only and not best.reading.broken:
            # If dropping a word is as good as adding one, the writer may have meant that.
            could_drop = any(self._is_legal(self._without(it)) for it in range(len(self.words)))
            fix = respell(
                instruction, best.reading.words, self.case.fits(best.reading) and not could_drop
            )
        example = f"{'Write' if is_only else 'For example:'} `{best.reading.mnemonic}`."
        help = " ".join(filter(None, hints)) or (None if best.reading.broken else example)
        return Problem(instruction.mnemonic_span, message, help, fix, rule="missing-modifier")

    def _missing_types(self, options: list[list[str]]) -> str:
        written = sum(word in self.types for word in self.words)
        if written:
            return f"{written + len(options)} types, but has {written}"
        return f"a type: {dotted(options[0])}" if len(options) == 1 else f"{len(options)} types"

    def _unwanted(self, best: Repair) -> Problem:
        """A word that this instruction has, but not beside the others."""
        form, filled, dropped, _, _ = best.alignment
        position = dropped[0]
        word = self.words[position]
        if (
            self.words.count(word) > 1
            and not self._stand_ins(position)
            and word in best.reading.written
        ):
            return self._repeated(best)
        if word in self.types and self._stand_ins(position):
            return self._wrong_type(position)
        if self.words.count(word) > 1 and word not in self.types:
            return self._repeated(best)
        if word in self.types:
            return self._wrong_type(position)
        rivals = [
            at for at, part in enumerate(filled) if part in form.spelling.places.get(word, ())
        ]
        if rivals:
            first, second = sorted((position, rivals[0]))
            pair = dotted((self.words[first], self.words[second]), "and")
            message = f"`{self._name(best)}` takes only one of {pair}"
            related = (Related(self._span(first), f"`.{self.words[first]}` is here"),)
            hint = form.hints.get(form.spelling.parts[filled[rivals[0]]].slot)
            return Problem(
                self._span(second), message, hint, None, related, "conflicting-modifiers"
            )
        return self._clash(best, position)

    def _repeated(self, best: Repair) -> Problem:
        word = self.words[best.alignment.dropped[0]]
        position = max(at for at in best.alignment.dropped if self.words[at] == word)
        if self.words[position + 1 : position + 2] == (word,):
            position += 1
        outcomes = {it.reading.words for it in self.repairs if it.cost == best.cost}
        is_safe = word not in self.types or len(outcomes) == 1
        message = f"`.{word}` is written more often than `{self._name(best)}` takes it"
        if self.words.count(word) == 2:
            message = f"`.{word}` is written twice"
        fix = self._removal(position, is_safe)
        return Problem(self._span(position), message, fix=fix, rule="repeated-modifier")

    def _clash(self, best: Repair, position: int) -> Problem:
        word, name = self.words[position], self._name(best)
        others = [it for it in self.words if it != word and self._forms_with(it)]
        clashing = [other for other in others if not self._forms_with(word, other)]
        stand_ins = self._stand_ins(position)
        help = f"In its place, write {dotted(stand_ins)}." if stand_ins else self._closest(best)
        fix = None if best.added else self._removal(position)
        if not clashing or any(other in name.split(".") for other in clashing):
            subject = name if clashing else mnemonic(self.case.opcode, self._without(position))
            message = f"`{subject}` does not take `.{word}`"
            return Problem(self._span(position), message, help, fix, rule="illegal-modifier")
        other = clashing[0]
        if partners := self._stand_ins(self.words.index(other)):
            help = f"`.{word}` goes with {dotted(partners)}. {help if stand_ins else ''}".strip()
        message = f"`.{word}` cannot be used with `.{other}` on `{name}`"
        rule = "illegal-modifier" if other in self.types else "conflicting-modifiers"
        return Problem(self._span(position), message, help, fix, rule=rule)


def documented_words(form: Form) -> list[str]:
    parts = [] if form.undocumented else form.spelling.parts
    return [value for part in parts if not part.tolerated for value in part.values]
