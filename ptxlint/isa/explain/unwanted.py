"""Messages for a modifier that is unknown, or does not belong beside the others."""

from ptxlint.isa.explain.misspelling import Misspelling
from ptxlint.isa.explain.repairs import Repair
from ptxlint.isa.explain.wording import counted, dotted, mnemonic, ordinal, sentence, similar
from ptxlint.problems import Fix, Problem, Related


def explain_unknown(fault: Misspelling, position: int) -> Problem:
    """A word that no instruction has."""
    message = f"unknown modifier `.{fault.words[position]}` on `{fault.name()}`"
    guesses = _guesses(fault, position)
    legal = [it for it in guesses if fault.is_legal(fault.replaced(position, it))]
    if guess := next(iter(legal or guesses), None):
        message, fix = f"{message}; did you mean `.{guess}`?", fault.replacement(position, guess)
        return Problem(fault.span(position), message, fix=fix, rule="unknown-modifier")
    needed = _needed(fault, position)
    help = f"It needs {dotted(needed)}." if needed else fault.closest()
    return Problem(fault.span(position), message, help, rule="unknown-modifier")


def explain_foreign(fault: Misspelling, position: int) -> Problem:
    """A word that only other instructions have."""
    word = fault.words[position]
    if word in fault.types:
        return _wrong_type(fault, position)
    message = f"`{fault.name()}` does not take `.{word}`"
    needed = _needed(fault, position)
    legal = [it for it in _guesses(fault, position) if fault.is_legal(fault.replaced(position, it))]
    if needed:
        message += f"; it needs {dotted(needed)}"
    fix: Fix | None
    if legal or len(needed) == 1:
        fix = fault.replacement(position, (legal or needed)[0])
        help = None if needed else f"Did you mean `.{legal[0]}`?"
    else:
        fix, help = (None, None) if needed else (fault.removal(position), fault.closest())
    return Problem(fault.span(position), message, help, fix, rule="illegal-modifier")


def _needed(fault: Misspelling, position: int) -> list[str]:
    """The words of which one must stand in that word's place."""
    return [] if fault.is_legal(fault.without(position)) else list(fault.stand_ins(position))


def _guesses(fault: Misspelling, position: int) -> list[str]:
    own = [
        value
        for form in fault.forms
        for part in ([] if form.undocumented else form.spelling.parts)
        for value in part.values
        if not part.tolerated and value not in fault.words
    ]
    word = fault.words[position]
    return similar(word, fault.stand_ins(position)) or similar(word, own)


def explain_unwanted(fault: Misspelling, best: Repair) -> Problem:
    """A word that this instruction has, but not beside the others."""
    form, filled, dropped, _, _ = best.alignment
    position = dropped[0]
    word = fault.words[position]
    is_type = word in fault.types
    if fault.words.count(word) > 1 and not (is_type and fault.stand_ins(position)):
        return _repeated(fault, best)
    if is_type:
        return _wrong_type(fault, position)
    rivals = [at for at, part in enumerate(filled) if part in form.spelling.places.get(word, ())]
    if not rivals:
        return _clash(fault, best, position)
    first, second = sorted((position, rivals[0]))
    pair = (fault.words[first], fault.words[second])
    message = f"`{fault.name(*pair)}` takes only one of {dotted(pair, 'and')}"
    related = (Related(fault.span(first), f"`.{pair[0]}` is here"),)
    hint = form.hints.get(form.spelling.parts[filled[rivals[0]]].slot)
    help = sentence(hint) if hint else None
    return Problem(fault.span(second), message, help, None, related, "conflicting-modifiers")


def _repeated(fault: Misspelling, best: Repair) -> Problem:
    words = fault.words
    word = words[best.alignment.dropped[0]]
    position = max(at for at in best.alignment.dropped if words[at] == word)
    if words[position + 1 : position + 2] == (word,):
        position += 1
    message = f"`.{word}` is written more often than `{fault.name()}` takes it"
    if words.count(word) == 2:
        message = f"`.{word}` is written twice"
    # Of a word whose order matters, another may be the one too many.
    outcomes = {it.reading.words for it in fault.repairs if it.cost == best.cost}
    is_ordered = word in best.alignment.form.common.ordered_class
    is_safe = not is_ordered or (len(outcomes) == 1 and not best.added)
    fix = fault.removal(position, is_safe)
    return Problem(fault.span(position), message, fix=fix, rule="repeated-modifier")


def _wrong_type(fault: Misspelling, position: int) -> Problem:
    word, span, name = fault.words[position], fault.span(position), fault.name()
    options = {it: row for it, row in fault.stand_ins(position).items() if it in fault.types}
    places = [index for index, it in enumerate(fault.words) if it in fault.types]
    if not options:
        wanted = sum(
            it in fault.types for it in (fault.best.reading if fault.best else fault).words
        )
        message = f"`{name}` does not take `.{word}`"
        if 0 < wanted < len(places):
            message = f"`{name}` takes {counted(wanted, 'type')} here; found {len(places)}"
        elif not wanted:
            message = f"`{name}` takes no type; found `.{word}`"
        return Problem(span, message, fault.closest(), rule="wrong-type")
    if len(places) == 1:
        subject = mnemonic(fault.case.opcode, fault.without(position))
        message = f"`{subject}` does not take `.{word}`; its type must be {dotted(options)}"
    else:
        subject = f"the {ordinal(places.index(position))} type of `{name}`"
        message = f"{subject} cannot be `.{word}` here; it must be {dotted(options)}"
    fitting = fault.fitting(options)
    fix = fault.replacement(position, fitting[0]) if len(fitting) == 1 else None
    return Problem(span, message, fault.advice(options), fix, rule="wrong-type")


def _clash(fault: Misspelling, best: Repair, position: int) -> Problem:
    word, span, name = fault.words[position], fault.span(position), fault.name()
    others = [it for it in fault.words if it != word and fault.has_form_with(it)]
    clashing = [other for other in others if not fault.has_form_with(word, other)]
    options = fault.stand_ins(position) if best.added else {}
    help = fault.closest()
    if options:
        help = f"In its place, write {dotted(fault.fitting(options) or options)}."
    fix = None if best.added else fault.removal(position)
    if not clashing or any(other in name.split(".") for other in clashing):
        subject = name if clashing else mnemonic(fault.case.opcode, fault.without(position))
        return Problem(
            span, f"`{subject}` does not take `.{word}`", help, fix, (), "illegal-modifier"
        )
    other = clashing[0]
    if partners := fault.stand_ins(fault.words.index(other)):
        help = f"`.{word}` goes with {dotted(partners)}. {help or ''}".strip()
    message = f"`.{word}` cannot be used with `.{other}` on `{fault.name(other)}`"
    rule = "illegal-modifier" if other in fault.types else "conflicting-modifiers"
    return Problem(span, message, help, fix, rule=rule)
