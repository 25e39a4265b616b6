"""Messages for a mnemonic that lacks modifiers."""

from ptxlint.isa.explain.mnemonics.misspelling import Misspelling, StandIns
from ptxlint.isa.explain.mnemonics.repairs import Respelling
from ptxlint.isa.explain.phrases import clauses, dotted, respell
from ptxlint.messages.wording import series
from ptxlint.problems import Problem

_FEW_OPTIONS = 4  # With no more than these, a hint that explains each is help enough.


def explain_missing(fault: Misspelling, best: Respelling) -> Problem:
    instruction, types = fault.case.instruction, fault.types
    peers = [
        repair
        for repair in fault.repairs
        if repair.cost == best.cost
        and not repair.alignment.dropped
        and [word in types for word in repair.added] == [word in types for word in best.added]
    ]
    gaps: list[StandIns] = [{} for _ in best.added]
    for repair in peers:
        for gap, word in zip(gaps, repair.added, strict=True):
            gap.setdefault(word, []).append(repair)
    message = f"`{instruction.mnemonic}` needs {_wanted(fault, [list(gap) for gap in gaps])}"
    help, fix = clauses(*map(fault.hint, gaps)), None
    if all(len(gap) == 1 for gap in gaps) and not best.reading.broken:
        fix = respell(instruction, best.reading.words, _is_certain(fault, best))
        help = fix.title
    elif len(gaps) == 1 and (not help or len(gaps[0]) > _FEW_OPTIONS):
        help = fault.advice(gaps[0]) or ""
    if not help and not best.reading.broken:
        help = f"for example, `{best.reading.mnemonic}`"
    return Problem(instruction.mnemonic_span, message, help or None, fix, rule="missing-modifier")


def _wanted(fault: Misspelling, gaps: list[list[str]]) -> str:
    phrases = [dotted(words) for words in gaps if words[0] not in fault.types]
    type_gaps = [words for words in gaps if words[0] in fault.types]
    written = sum(word in fault.types for word in fault.words)
    if len(type_gaps) == 1 and not written:
        article = "the type" if len(type_gaps[0]) == 1 else "a type:"
        phrases.append(f"{article} {dotted(type_gaps[0])}")
    elif type_gaps:
        phrases.append(f"{written + len(type_gaps)} types (it has {written or 'none'})")
    if all(len(words) == 1 for words in gaps):
        return series(phrases, "and")
    return ", and also ".join(phrases)


def _is_certain(fault: Misspelling, repair: Respelling) -> bool:
    """Whether the writer can only have meant to add this, and not to drop another modifier."""
    chooses_instruction = any(
        word in repair.reading.name.split(".") and word not in form.spelling.places
        for word in repair.added
        for form in fault.forms
    )
    could_drop = any(fault.is_legal(fault.without(at)) for at in range(len(fault.words)))
    return fault.case.fits(repair.reading) and not could_drop and not chooses_instruction
