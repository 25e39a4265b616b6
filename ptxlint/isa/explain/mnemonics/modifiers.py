"""Which fault to report for a mnemonic that spells no form."""

from collections.abc import Callable

from ptxlint.isa.explain.mnemonics.missing import explain_missing
from ptxlint.isa.explain.mnemonics.misspelling import Misspelling
from ptxlint.isa.explain.mnemonics.order import explain_order, find_reordering
from ptxlint.isa.explain.mnemonics.unwanted import (
    explain_misused,
    explain_unknown,
    explain_unwanted,
)
from ptxlint.isa.matching.reading import ignored_words
from ptxlint.problems import Problem


def explain_misspelling(fault: Misspelling, is_known: Callable[[str], bool]) -> Problem:
    """`is_known` says whether any instruction at all has a modifier."""
    ignored = ignored_words(fault.forms, fault.words)
    for position, word in enumerate(fault.words):
        if word not in ignored and not fault.has_form_with(word):
            return (explain_misused if is_known(word) else explain_unknown)(fault, position)
    if reading := find_reordering(fault):
        return explain_order(fault, reading)
    best = fault.best
    if best is None:
        opcode, span = fault.case.opcode, fault.case.instruction.mnemonic_span
        message = f"most of these modifiers cannot stand together on `{opcode}`"
        help = f"`ptxlint --explain {opcode}` lists its forms"
        return Problem(span, message, help, rule="conflicting-modifiers")
    if best.alignment.dropped:
        return explain_unwanted(fault, best)
    return explain_missing(fault, best) if best.added else explain_order(fault, best.reading)
