"""Puts what a check of PTX says of a template into the terms of the template's author."""

import re

from ptxlint.inline.fragment import Fragment
from ptxlint.inline.placeholders import UNIQUE
from ptxlint.inline.statement import CONSTANT, LLVM_REGISTERS, Constraint
from ptxlint.problems import Edit, Problem, Related


def in_host_terms(fragment: Fragment, problem: Problem) -> Problem:
    """`problem` has spans in the fragment's module; the result has them in the host file."""
    moved = problem.moved(fragment.place)
    related = tuple(
        Related(placed.span, _reworded(fragment, placed.message, raw.span.start < 0))
        for raw, placed in zip(problem.related, moved.related, strict=True)
    )
    is_fixable = moved.fix and all(_is_plain(fragment, edit) for edit in moved.fix.edits)
    advice = moved.help and _reworded(fragment, moved.help)
    if re.search(r"must be an immediate.*the register `[%$]_*\d", moved.message):
        advice = f"bind a constant with {fragment.spelt(Constraint(CONSTANT, 'in'))}"
    message, fix = _reworded(fragment, moved.message), moved.fix if is_fixable else None
    return Problem(moved.span, message, advice, fix, related, moved.rule)


def _is_plain(fragment: Fragment, edit: Edit) -> bool:
    """Whether the text, old and new, means the same in the host's string as in PTX."""
    return not re.search(r"""["'\\%${}\n]""", edit.text + fragment.file.source.excerpt(edit.span))


def _reworded(fragment: Fragment, message: str, is_of_operand: bool = False) -> str:
    asm, written = fragment.asm, fragment.expansion.written

    def bound(found: re.Match[str]) -> str:
        if found[2] not in fragment.numbers:
            return found[0]
        constraint = asm.operands[fragment.numbers[found[2]]].constraint
        register = LLVM_REGISTERS[constraint.letter]
        return f"{found[1]}, a `.{register}` register bound with {fragment.spelt(constraint)}"

    message = re.sub(r"(`[!-]?([%$]\w+)[^`]*`), declared `[^`]*` on line \d+", bound, message)
    message = message.replace("is declared here", "is bound here") if is_of_operand else message
    message = re.sub(r"[%$]\w+", lambda it: written.get(it[0], it[0]), message)
    message = message.replace("end of the file", "end of the template")
    return message.replace(UNIQUE, "%=" if asm.language == "cuda" else "${:uid}")
