"""Puts what a check of PTX says of a template into the terms of the template's author."""

import re

from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.inputs.hosts.fragments.placeholders import UNIQUE
from ptxlint.inputs.hosts.templates.asm import CONSTANT, LLVM_REGISTERS, Asm, Constraint
from ptxlint.problems import Problem, Related
from ptxlint.syntax.source import Source


def in_host_terms(fragment: Fragment, problem: Problem) -> Problem:
    """`problem` has spans in the fragment's module; the result has them in the host file."""
    moved = problem.moved(fragment.place)
    related = tuple(
        Related(placed.span, _reworded(fragment, placed.message, raw.span.start < 0))
        for raw, placed in zip(problem.related, moved.related, strict=True)
    )
    advice = moved.help and _reworded(fragment, moved.help)
    if fragment.asm.dialect != "cute" and re.search(
        r"must be an immediate.*the register `[%$]_*\d", moved.message
    ):
        advice = f"bind a constant with {fragment.spelt(Constraint(CONSTANT, 'in'))}"
    reworded = moved._replace(
        message=_reworded(fragment, moved.message), help=advice, related=related
    )
    return with_plain_fix(fragment.file.source, reworded)


def with_plain_fix(source: Source, problem: Problem) -> Problem:
    """The problem, without its fix unless both old and new text need no escapes in a string."""
    texts = (it.text + source.excerpt(it.span) for it in (problem.fix.edits if problem.fix else ()))
    is_barred = any(re.search(r"""["'\\%${}\n]""", text) for text in texts)
    return problem._replace(fix=None) if is_barred else problem


def with_fitting_fix(asm: Asm, problem: Problem) -> Problem:
    """The problem, without its fix if that would touch text that the statement has reserved."""
    for (start, end), text in problem.fix.edits if problem.fix else ():
        patterns = (it for span, it in asm.reserved if span.start <= end and start <= span.end)
        if any(re.search(it, text) for it in patterns):
            return problem._replace(fix=None)
    return problem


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
    return message.replace(UNIQUE, fragment.dialect["unique"])
