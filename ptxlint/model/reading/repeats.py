"""A fault in a mnemonic is explained once for all the instructions of its shape.

A wrong `.target`, or a compiler's bug, repeats one fault thousands of times.
"""

import re

from ptxlint.model.shapes import Shape, is_folded
from ptxlint.problems import Problem, Span
from ptxlint.syntax.runs import words_of


class RepeatedFaults:
    def __init__(self, text: str, problems: list[Problem]) -> None:
        self._text = text
        self._problems = problems  # Where repeats are reported.
        self._known: dict[str, tuple[Shape, list[Problem]]] = {}

    def remember(self, key: str, shape: Shape, problems: list[Problem]) -> None:
        """Keep the problems, unless they say something that holds only for this instruction."""
        statement, match = shape.statement, shape.match
        if not problems or is_folded(key) or (match.form and match.depends_on_values):
            return
        words = words_of(self._text[statement.span.start : statement.span.end - 1])
        own = {word.partition(".")[0] for word in words if word != statement.mnemonic}
        if all(_is_about_mnemonic(it, statement.mnemonic_span, own) for it in problems):
            self._known[key] = Shape(statement, match, words), problems

    def recall(self, key: str, span: Span) -> Shape | None:
        """Report the same problems for the instruction at `span`, if its key has some."""
        if key not in self._known:
            return None
        shape, problems = self._known[key]
        # A guard ends with white space, and the mnemonic follows.
        guard = re.compile(r"@\S+\s+").match(self._text, span.start)
        start, (opcode, first) = guard.end() if guard else span.start, shape.statement.opcode
        # Where any name may be declared elsewhere, all unknown opcodes have one key.
        if not re.compile(rf"{re.escape(opcode)}\b").match(self._text, start):
            return None
        shift = start - first.start
        self._problems += [problem.shifted(shift) for problem in problems]
        return shape


def _is_about_mnemonic(problem: Problem, mnemonic: Span, operand_words: set[str]) -> bool:
    edits = problem.fix.edits if problem.fix else ()
    spans = [problem.span, *(edit.span for edit in edits), *(it.span for it in problem.related)]
    quoted = re.findall(r"[-\w$%]+", f"{problem.message} {problem.help}")
    is_inside = all(mnemonic.start <= span.start and span.end <= mnemonic.end for span in spans)
    return is_inside and problem.rule != "missing-semicolon" and operand_words.isdisjoint(quoted)
