"""Messages for a modifier that is unknown, or does not belong beside the others."""

import re

from ptxlint.isa.explain.mnemonics.misspelling import Misspelling, StandIns
from ptxlint.isa.explain.mnemonics.repairs import Respelling
from ptxlint.isa.explain.phrases import clause, clauses, dotted, mnemonic, ordinal, similar
from ptxlint.messages.wording import counted
from ptxlint.problems import Problem, Related


def explain_unknown(fault: Misspelling, position: int) -> Problem:
    """The problem for a modifier that no instruction has."""
    message = f"unknown modifier `.{fault.words[position]}` on `{fault.name()}`"
    problem = Problem(fault.span(position), message, rule="unknown-modifier")
    if advised := fault.forms[0].common.foreign.advise(problem, "modifiers", fault.words[position]):
        return advised
    if guess := _guess(fault, position, must_be_legal=False):
        message += f"; did you mean `.{guess}`?"
        return problem._replace(message=message, fix=fault.replacement(position, guess))
    needed = _needed(fault, position)
    help = f"it needs {dotted(needed)}" if needed else _instead(fault, position)
    return problem._replace(help=help)


def explain_misused(fault: Misspelling, position: int) -> Problem:
    """The problem for a modifier that only other instructions have."""
    word, span = fault.words[position], fault.span(position)
    if word in fault.types:
        return _wrong_type(fault, position)
    message = f"`{fault.name()}` does not take `.{word}`"
    guess = _guess(fault, position, must_be_legal=True)
    if needed := _needed(fault, position):
        message += f"; it needs {dotted(needed)}"
        help, guess = fault.advice(needed), next(iter(needed)) if len(needed) == 1 else guess
    else:
        help = f"did you mean `.{guess}`?" if guess else _instead(fault, position)
    fix = fault.replacement(position, guess) if guess else None
    if not (guess or needed or _kin(fault, word)):
        fix = fault.removal(position)
    return Problem(span, message, help, fix, rule="illegal-modifier")


def _needed(fault: Misspelling, position: int) -> StandIns:
    """The modifiers, one of which must replace this one."""
    return {} if fault.is_legal(fault.without(position)) else fault.stand_ins(position)


def _instead(fault: Misspelling, position: int) -> str | None:
    kin = _kin(fault, fault.words[position])
    legal = [word for word in kin if fault.is_legal(fault.replaced(position, word))]
    return f"in its place it takes {dotted(legal)}" if legal else fault.closest()


def _kin(fault: Misspelling, word: str) -> list[str]:
    """The instruction's modifiers of the same class as the word, or with other digits."""
    classes = fault.forms[0].common.ordered_class
    return [
        other
        for other in fault.unwritten
        if _without_digits(other) == _without_digits(word)
        or (word in classes and classes.get(other) == classes[word])
    ]


def _without_digits(word: str) -> str:
    return re.sub(r"\d+", "0", word)


def _guess(fault: Misspelling, position: int, must_be_legal: bool) -> str | None:
    word, options = fault.words[position], fault.stand_ins(position)
    if kin := _kin(fault, word):
        # Spelling says nothing about which number or which space was meant; the operands may.
        fitting = fault.fitting({it: options[it] for it in kin if it in options})
        return fitting[0] if len(fitting) == 1 else None
    guesses = similar(word, options) or similar(word, fault.unwritten)
    legal = [it for it in guesses if fault.is_legal(fault.replaced(position, it))]
    return next(iter(legal if must_be_legal else legal or guesses), None)


def explain_unwanted(fault: Misspelling, best: Respelling) -> Problem:
    """The problem for a modifier that this instruction has, but not with the others written."""
    form, filled, dropped, _, _ = best.alignment
    position = dropped[0]
    word = fault.words[position]
    is_type = word in fault.types
    has_stand_in = word in form.common.ordered_class and best.added and fault.stand_ins(position)
    if fault.words.count(word) > 1 and not has_stand_in:
        return _repeated(fault, best)
    if is_type:
        return _wrong_type(fault, position)
    rivals = [at for at, part in enumerate(filled) if part in form.spelling.places.get(word, ())]
    if not rivals and not best.added:
        rivals = [
            at
            for at, it in enumerate(fault.words)
            if filled[at] >= 0 and fault.are_rivals(word, it)
        ]
    if not rivals or has_stand_in:
        return _clash(fault, best, position)
    first, second = sorted((position, rivals[0]))
    pair = (fault.words[first], fault.words[second])
    message = f"`{fault.name(*pair)}` takes only one of {dotted(pair, 'and')}"
    related = (Related(fault.span(first), f"`.{pair[0]}` is here"),)
    hint = form.hints.get(form.spelling.parts[filled[rivals[0]]].slot)
    help = clause(hint) if hint else None
    return Problem(fault.span(second), message, help, None, related, "conflicting-modifiers")


def _repeated(fault: Misspelling, best: Respelling) -> Problem:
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
    if fault.best and len(wrong := _wrong_types(fault, fault.best)) > 1:
        message = f"`{name}` does not take {dotted(wrong, 'and')} as its types"
        closest = fault.closest() if fault.case.fits(fault.best.reading) else None
        help = clauses(fault.hint(options), closest)
        return Problem(span, message, help or None, rule="wrong-type")
    if len(places) == 1:
        subject = mnemonic(fault.case.opcode, fault.without(position))
        message = f"`{subject}` does not take `.{word}`; its type must be {dotted(options)}"
    else:
        subject = f"the {ordinal(places.index(position))} type of `{name}`"
        message = f"{subject} cannot be `.{word}` here; it must be {dotted(options)}"
    fitting = fault.fitting(options)
    fix = fault.replacement(position, fitting[0]) if len(fitting) == 1 else None
    return Problem(span, message, fault.advice(options), fix, rule="wrong-type")


def _wrong_types(fault: Misspelling, repair: Respelling) -> list[str]:
    return [fault.words[at] for at in repair.alignment.dropped if fault.words[at] in fault.types]


def _wrong_value(fault: Misspelling, position: int, options: StandIns) -> Problem:
    subject = mnemonic(fault.case.opcode, fault.without(position))
    message = f"`{subject}` needs {dotted(options)}, not `.{fault.words[position]}`"
    guesses = similar(fault.words[position], options) if len(options) > 1 else []
    fitting = fault.fitting(options)
    choice = fitting if len(fitting) == 1 else [it for it in guesses if it in fitting]
    fix = fault.replacement(position, choice[0]) if choice else None
    return Problem(
        fault.span(position), message, fault.advice(options), fix, (), "illegal-modifier"
    )


def _clash(fault: Misspelling, best: Respelling, position: int) -> Problem:
    word, span, name = fault.words[position], fault.span(position), fault.name()
    others = [it for it in fault.words if it != word and fault.has_form_with(it)]
    clashing = [other for other in others if not fault.has_form_with(word, other)]
    options = fault.stand_ins(position) if best.added else {}
    help = fault.closest()
    if options:
        return _wrong_value(fault, position, options)
    fix = None if best.added else fault.removal(position)
    if not clashing or any(other in name.split(".") for other in clashing):
        subject = name if clashing else mnemonic(fault.case.opcode, fault.without(position))
        return Problem(
            span, f"`{subject}` does not take `.{word}`", help, fix, (), "illegal-modifier"
        )
    other = clashing[0]
    if partners := fault.stand_ins(fault.words.index(other)):
        help = clauses(f"`.{word}` goes with {dotted(partners)}", help)
    message = f"`.{word}` cannot be used with `.{other}` on `{fault.name(other)}`"
    rule = "illegal-modifier" if other in fault.types else "conflicting-modifiers"
    return Problem(span, message, help, fix, rule=rule)
