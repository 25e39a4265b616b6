"""Messages for modifiers that are right, but in the wrong place."""

from ptxlint.isa.explain.mnemonics.misspelling import Misspelling
from ptxlint.isa.explain.mnemonics.repairs import reorder
from ptxlint.isa.explain.phrases import mnemonic, respell
from ptxlint.isa.matching.reading import Reading
from ptxlint.problems import Problem


def find_reordering(fault: Misspelling) -> Reading | None:
    readings = [it for form in fault.forms if (it := reorder(form, fault.words)) and not it.broken]
    reading = next((it for it in readings if fault.case.fits(it)), next(iter(readings), None))
    if reading is None or not _changes_meaning(fault, reading):
        return reading
    is_doubtful = fault.best and not fault.case.fits(reading)
    return None if is_doubtful or _has_simple_repair(fault) else reading


def _changes_meaning(fault: Misspelling, reading: Reading) -> bool:
    """Whether reordering changes the meaning, as from `cvt.rn.s32.f32` to `cvt.rn.f32.s32`."""
    written, wanted = (
        [word for word in words if word in fault.types] for words in (fault.words, reading.words)
    )
    return written != wanted


def _has_simple_repair(fault: Misspelling) -> bool:
    best = fault.best
    if best is None or len(best.alignment.dropped) > 1 or best.reading.broken:
        return False
    return sorted(best.reading.words) != sorted(fault.words) and fault.case.fits(best.reading)


def explain_order(fault: Misspelling, reading: Reading) -> Problem:
    name = reading.name.split(".")[1:]
    for position, word in enumerate(name):
        if fault.words[position] != word or position >= fault.case.instruction.joined:
            return _broken_name(fault, reading, position)
    return _wrong_order(fault, reading)


def _broken_name(fault: Misspelling, reading: Reading, position: int) -> Problem:
    opcode, *name = reading.name.split(".")
    word, rest = name[position], list(fault.words)
    for it in name:
        rest.remove(it)
    how = "with no space between" if fault.words[position] == word else "directly"
    message = f"`.{word}` must follow `{mnemonic(opcode, name[:position])}` {how}"
    is_enough = fault.is_legal((*name, *rest))
    words = (*name, *rest) if is_enough else reading.words
    help = f"ptxas reads `{reading.name}` as one word: write `{mnemonic(opcode, words)}`"
    fix = respell(fault.case.instruction, words, safe=is_enough)
    return Problem(fault.case.span_of(word), message, help, fix, rule="misplaced-modifier")


def _wrong_order(fault: Misspelling, reading: Reading) -> Problem:
    classes, words = reading.form.common.ordered_class, fault.words
    span, order = fault.case.instruction.mnemonic_span, reading.words
    for kind in dict.fromkeys(classes[word] for word in words if word in classes):
        wanted = tuple(word for word in reading.words if classes.get(word) == kind)
        places = [index for index, word in enumerate(words) if classes.get(word) == kind]
        if wrong := [at for at, word in zip(places, wanted, strict=False) if words[at] != word]:
            span, order = fault.span(wrong[0]), wanted
            break
    message = f"`{reading.name}` takes these modifiers in the order `.{'.'.join(order)}`"
    fix = respell(fault.case.instruction, reading.words)
    return Problem(span, message, f"write `{reading.mnemonic}`", fix, rule="misplaced-modifier")
