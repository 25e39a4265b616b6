"""Messages for an opcode and modifiers that spell no form."""

import re

from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.phrases import clauses, ordinal, respell
from ptxlint.isa.explain.repairs import Respelling, reorder
from ptxlint.isa.matching.reading import Reading, ignored_words, read_as
from ptxlint.isa.tables.spelling import Words
from ptxlint.messages.suggestions import rewrite, similar
from ptxlint.messages.wording import counted, dotted, series
from ptxlint.problems import Edit, Fix, Problem, Related

_FEW_OPTIONS = 4  # With no more than these, a hint that explains each is help enough.

# Each word that would be right, and the mnemonics that use it.
StandIns = dict[str, list[Respelling]]


class Misspelling:
    """Picks the likeliest repair, and reports the fault that it mends."""

    def __init__(self, case: Case, repairs: list[Respelling]) -> None:
        self.case = case
        self.words = case.words
        self.repairs = repairs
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

    def explain(self) -> Problem:
        case, best = self.case, self.best
        ignored = ignored_words(case.forms, self.words)
        for position, word in enumerate(self.words):
            if word not in ignored and not case.has_form_with(word):
                stray = _Stray(self, position)
                return stray.misused() if case.isa.has_modifier(word) else stray.unknown()
        if reading := self._reordering():
            return self._misplaced(reading)
        if best is None:
            message = f"most of these modifiers cannot stand together on `{case.opcode}`"
            help = f"`ptxlint --explain {case.opcode}` lists its forms"
            return Problem(case.span_of(""), message, help, rule="conflicting-modifiers")
        if best.alignment.dropped:
            return _Stray(self, best.alignment.dropped[0]).unwanted(best)
        return self._missing(best) if best.added else self._misplaced(best.reading)

    def _reordering(self) -> Reading | None:
        case, best = self.case, self.best
        readings = (reorder(form, self.words) for form in case.forms)
        reading = max((it for it in readings if it and not it.broken), key=case.fits, default=None)
        if not (reading and best) or self.types_in(reading.words) == self.types_in(self.words):
            return reading
        # Types in another order mean something else, so any simple repair is likelier.
        is_simple = len(best.alignment.dropped) <= 1 and case.fits(best.reading)
        is_other = sorted(best.reading.words) != sorted(self.words)
        return reading if case.fits(reading) and not (is_simple and is_other) else None

    def _misplaced(self, reading: Reading) -> Problem:
        instruction, words = self.case.instruction, self.words
        for position, word in enumerate(reading.name_words):
            if words[position] != word or position >= instruction.joined:
                return self._broken_name(reading, position)
        span, order = instruction.mnemonic_span, reading.words
        classes = reading.common.ordered_class
        for kind in dict.fromkeys(classes[word] for word in words if word in classes):
            wanted = tuple(word for word in reading.words if classes.get(word) == kind)
            written = [it for it in instruction.modifiers if classes.get(it.text) == kind]
            if wrong := [it for it, word in zip(written, wanted, strict=False) if it.text != word]:
                span, order = wrong[0].span, wanted
                break
        message = f"`{reading.name}` takes these modifiers in the order `.{'.'.join(order)}`"
        fix = respell(instruction, reading.words)
        return Problem(span, message, fix.title, fix, rule="misplaced-modifier")

    def _broken_name(self, reading: Reading, position: int) -> Problem:
        name, rest = reading.name_words, list(self.words)
        for word in name:
            rest.remove(word)
        word, before = name[position], ".".join([self.case.opcode, *name[:position]])
        how = "with no space between" if self.words[position] == word else "directly"
        is_enough = self.is_legal((*name, *rest))
        fix = respell(self.case.instruction, name + rest if is_enough else reading.words, is_enough)
        message = f"`.{word}` must follow `{before}` {how}"
        help = f"ptxas reads `{reading.name}` as one word: {fix.title}"
        return Problem(self.case.span_of(word), message, help, fix, rule="misplaced-modifier")

    def _missing(self, best: Respelling) -> Problem:
        instruction, types = self.case.instruction, self.case.types
        gaps: list[StandIns] = [{} for _ in best.added]
        for repair in self.repairs:
            is_alike = [it in types for it in repair.added] == [it in types for it in best.added]
            if is_alike and repair.cost == best.cost and not repair.alignment.dropped:
                for gap, word in zip(gaps, repair.added, strict=True):
                    gap.setdefault(word, []).append(repair)
        help, fix = clauses(*map(_hint, gaps)), None
        if all(len(gap) == 1 for gap in gaps) and not best.reading.broken:
            fix = respell(instruction, best.reading.words, self._is_certain(best))
            help = fix.title
        elif len(gaps) == 1 and (not help or len(gaps[0]) > _FEW_OPTIONS):
            help = self.advice(gaps[0])
        if not help and not best.reading.broken:
            help = f"for example, `{best.reading.mnemonic}`"
        message = f"`{instruction.mnemonic}` needs {self._wanted([list(gap) for gap in gaps])}"
        return Problem(instruction.mnemonic_span, message, help, fix, rule="missing-modifier")

    def _wanted(self, gaps: list[list[str]]) -> str:
        phrases = [dotted(words) for words in gaps if words[0] not in self.case.types]
        type_gaps = [words for words in gaps if words[0] in self.case.types]
        written = len(self.types_in(self.words))
        if len(type_gaps) == 1 and not written:
            article = "the type" if len(type_gaps[0]) == 1 else "a type:"
            phrases.append(f"{article} {dotted(type_gaps[0])}")
        elif type_gaps:
            phrases.append(f"{written + len(type_gaps)} types (it has {written or 'none'})")
        is_fixed = all(len(words) == 1 for words in gaps)
        return series(phrases, "and") if is_fixed else ", and also ".join(phrases)

    def _is_certain(self, repair: Respelling) -> bool:
        """Whether the writer can only have meant to add this, and not to drop another modifier."""
        words, named = self.words, set(repair.added).intersection(repair.reading.name_words)
        is_in_all = all(form.spelling.places.keys() >= named for form in self.case.forms)
        could_drop = any(self.is_legal(words[:at] + words[at + 1 :]) for at in range(len(words)))
        return is_in_all and not could_drop and self.case.fits(repair.reading)

    def types_in(self, words: Words) -> list[str]:
        return [word for word in words if word in self.case.types]

    def is_legal(self, words: Words) -> bool:
        return any(not reading.broken for reading in read_as(self.case.forms, words, len(words)))

    def are_rivals(self, first: str, second: str) -> bool:
        """Whether both are values of a slot of one name, though perhaps in different forms."""
        parts = [part for form in self.case.forms for part in form.spelling.parts if part.slot]
        slots = {part.slot for part in parts if first in part.values}
        return any(part.slot in slots and second in part.values for part in parts)

    def name(self, *leaving_out: str) -> str:
        """The instruction's name, as far as it is written."""
        name = self.case.opcode
        for word in self.best.reading.name_words if self.best else ():
            if word not in self.words or word in leaving_out:
                break
            name += f".{word}"
        return name

    def stand_ins(self, position: int) -> StandIns:
        """The words that would be right in the place of the one at that position."""
        found: StandIns = {}
        least = None
        for repair in self.repairs:
            alignment = repair.alignment
            if position in alignment.dropped and least in (None, repair.cost):
                for part, word in zip(alignment.missing, repair.added, strict=True):
                    if alignment.could_replace(position, part):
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
        narrows = 0 < len(fitting) < len(options)
        return clauses(_hint(options), f"these operands suit {dotted(fitting)}" if narrows else "")

    def closest(self) -> str | None:
        """Help that names the best repair."""
        if self.best is None or self.best.reading.broken:
            return None
        if len(self.best.alignment.dropped) == 1 and not self.best.added:
            return f"remove `.{self.words[self.best.alignment.dropped[0]]}`"
        return f"the closest legal spelling is `{self.best.reading.mnemonic}`"


def _hint(options: StandIns) -> str:
    """What the table says about the slot that these options are for."""
    for word, (repair, *_) in options.items():
        form, part = repair.reading.form, repair.alignment.missing[repair.added.index(word)]
        if hint := form.hints.get(form.spelling.parts[part].slot):
            return hint
    return ""


class _Stray:
    """A modifier that is unknown, or does not belong beside the others."""

    def __init__(self, fault: Misspelling, position: int) -> None:
        self.fault = fault
        self.case = case = fault.case
        self.position = position
        self.word, self.span = case.instruction.modifiers[position]
        self.others = case.words[:position] + case.words[position + 1 :]
        self.rest = ".".join([case.opcode, *self.others])
        self.options = fault.stand_ins(position)
        self.removal = Fix(f"remove `.{self.word}`", (Edit(self.span, ""),), safe=False)

    def _problem(
        self, rule: str, message: str, help: str | None, fix: Fix | None = None
    ) -> Problem:
        return Problem(self.span, message, help, fix, rule=rule)

    def _replacement(self, words: list[str]) -> Fix | None:
        return rewrite(self.span, f".{words[0]}") if words else None

    def unknown(self) -> Problem:
        """No instruction has it."""
        message = f"unknown modifier `.{self.word}` on `{self.fault.name()}`"
        problem = self._problem("unknown-modifier", message, None)
        if advised := self.case.common.foreign_advice(problem, "modifiers", self.word):
            return advised
        if guesses := self._legal(self._guesses()) or self._guesses():
            message += f"; did you mean `.{guesses[0]}`?"
            return problem._replace(message=message, fix=self._replacement(guesses))
        help = f"it needs {dotted(self.options)}" if self._must_be_replaced() else self._instead()
        return problem._replace(help=help)

    def misused(self) -> Problem:
        """Only other instructions have it."""
        if self.word in self.case.types:
            return self._wrong_type()
        if self._must_be_replaced():
            return self._wrong_value()
        message = f"`{self.fault.name()}` does not take `.{self.word}`"
        if guesses := self._legal(self._guesses()):
            help, fix = f"did you mean `.{guesses[0]}`?", self._replacement(guesses)
            return self._problem("illegal-modifier", message, help, fix)
        fix = None if self._kin() else self.removal
        return self._problem("illegal-modifier", message, self._instead(), fix)

    def unwanted(self, best: Respelling) -> Problem:
        """This instruction has it, but not with the others that are written."""
        fault, word, form, filled = self.fault, self.word, best.reading.form, best.alignment.filled
        has_stand_in = word in form.common.ordered_class and best.added and self.options
        if word in self.others and not has_stand_in:
            return self._repeated(best)
        if word in self.case.types:
            return self._wrong_type()
        kept = {at: part for at, part in enumerate(filled) if part >= 0}
        rivals = [at for at, part in kept.items() if word in form.spelling.parts[part].values]
        if not rivals and not best.added:
            rivals = [at for at in kept if fault.are_rivals(word, fault.words[at])]
        if not rivals or has_stand_in:
            return self._wrong_value() if best.added and self.options else self._clash(best)
        modifiers = self.case.instruction.modifiers
        first, second = (modifiers[at] for at in sorted((self.position, rivals[0])))
        pair = (first.text, second.text)
        message = f"`{fault.name(*pair)}` takes only one of {dotted(pair, 'and')}"
        help = clauses(form.hints.get(form.spelling.parts[filled[rivals[0]]].slot))
        related = (Related(first.span, f"`.{first.text}` is here"),)
        return Problem(second.span, message, help, None, related, "conflicting-modifiers")

    def _repeated(self, best: Respelling) -> Problem:
        fault, words, word = self.fault, self.case.words, self.word
        position = max(at for at in best.alignment.dropped if words[at] == word)
        last = _Stray(fault, position + (words[position + 1 : position + 2] == (word,)))
        how = "twice" if words.count(word) == 2 else f"more often than `{fault.name()}` takes it"
        # Of a word whose order matters, another may be the one too many.
        outcomes = {it.reading.words for it in fault.repairs if it.cost == best.cost}
        is_ordered = word in self.case.common.ordered_class
        fix = last.removal._replace(safe=not is_ordered or (len(outcomes) == 1 and not best.added))
        return last._problem("repeated-modifier", f"`.{word}` is written {how}", None, fix)

    def _wrong_type(self) -> Problem:
        fault, word, name, best = self.fault, self.word, self.fault.name(), self.fault.best
        options = {it: row for it, row in self.options.items() if it in self.case.types}
        count = len(fault.types_in(fault.words))
        if not options:
            wanted = len(fault.types_in(best.reading.words)) if best else count
            message = f"`{name}` does not take `.{word}`"
            if 0 < wanted < count:
                message = f"`{name}` takes {counted(wanted, 'type')} here; found {count}"
            elif not wanted:
                message = f"`{name}` takes no type; found `.{word}`"
            return self._problem("wrong-type", message, fault.closest())
        dropped = tuple(fault.words[at] for at in best.alignment.dropped) if best else ()
        if best and len(wrong := fault.types_in(dropped)) > 1:
            message = f"`{name}` does not take {dotted(wrong, 'and')} as its types"
            closest = fault.closest() if self.case.fits(best.reading) else None
            return self._problem("wrong-type", message, clauses(_hint(options), closest))
        message = f"`{self.rest}` does not take `.{word}`; its type must be {dotted(options)}"
        if count > 1:
            which = ordinal(len(fault.types_in(fault.words[: self.position])))
            message = f"the {which} type of `{name}` cannot be `.{word}` here"
            message += f"; it must be {dotted(options)}"
        fix = self._replacement(_only(fault.fitting(options)))
        return self._problem("wrong-type", message, fault.advice(options), fix)

    def _wrong_value(self) -> Problem:
        options, fitting = self.options, self.fault.fitting(self.options)
        message = f"`{self.rest}` needs {dotted(options)}, not `.{self.word}`"
        choices = _only(list(options)) or _only(fitting) or similar(self.word, fitting)
        fix = self._replacement(choices)
        return self._problem("illegal-modifier", message, self.fault.advice(options), fix)

    def _clash(self, best: Respelling) -> Problem:
        fault, word, name = self.fault, self.word, self.fault.name()
        has_form_with = self.case.has_form_with
        clashing = [it for it in self.others if has_form_with(it) and not has_form_with(word, it)]
        help, fix = fault.closest(), None if best.added else self.removal
        if not clashing or any(other in name.split(".") for other in clashing):
            message = f"`{name if clashing else self.rest}` does not take `.{word}`"
            return self._problem("illegal-modifier", message, help, fix)
        other = clashing[0]
        if partners := fault.stand_ins(fault.words.index(other)):
            help = clauses(f"`.{word}` goes with {dotted(partners)}", help)
        message = f"`.{word}` cannot be used with `.{other}` on `{fault.name(other)}`"
        rule = "illegal-modifier" if other in self.case.types else "conflicting-modifiers"
        return self._problem(rule, message, help, fix)

    def _must_be_replaced(self) -> bool:
        return bool(self.options) and not self.fault.is_legal(self.others)

    def _legal(self, words: list[str]) -> list[str]:
        """Those that would be legal in its place."""
        before, after = self.others[: self.position], self.others[self.position :]
        return [word for word in words if self.fault.is_legal((*before, word, *after))]

    def _instead(self) -> str | None:
        legal = self._legal(self._kin())
        return f"in its place it takes {dotted(legal)}" if legal else self.fault.closest()

    def _unwritten(self) -> list[str]:
        """The instruction's documented modifiers that are not there."""
        forms = [form for form in self.case.forms if not form.undocumented]
        parts = [part for form in forms for part in form.spelling.parts if not part.tolerated]
        values = dict.fromkeys(value for part in parts for value in part.values)
        return [value for value in values if value not in self.case.words]

    def _kin(self) -> list[str]:
        """Those of them that are of the word's class, or differ from it only in their digits."""
        classes = self.case.common.ordered_class
        pattern = re.sub(r"\d+", "0", self.word)
        return [
            it
            for it in self._unwritten()
            if re.sub(r"\d+", "0", it) == pattern or classes.get(it, "") == classes.get(self.word)
        ]

    def _guesses(self) -> list[str]:
        if kin := self._kin():
            # Spelling says nothing about which number or which space was meant; the operands may.
            options = {it: self.options[it] for it in kin if it in self.options}
            return _only(self.fault.fitting(options))
        return similar(self.word, self.options) or similar(self.word, self._unwritten())


def _only(words: list[str]) -> list[str]:
    return words if len(words) == 1 else []
