"""Makes PTX of a template with holes, and tells which errors stand whatever fills them."""

import re

from ptxlint.inputs.hosts.text import HOLE, NUMBER
from ptxlint.model.shapes import Session
from ptxlint.problems import Problem, Span
from ptxlint.syntax.trivia import blank_comments

_NAME = "Q"  # A name that is not declared fits any operand.
_HOLES = HOLE + NUMBER
_STATEMENT = rf"""(?x)
    (?P<lead>(?>(?: [\s{{}}] | [\w$%{_HOLES}]+:(?!:)  # Braces and labels,
        | @[^\s{_HOLES}]+\s | @\S+\s+(?=(?:OPCODES)\b)  # a guard,
        | {HOLE}+(?=\s*\}}(?!\s*[,;])|\s*\{{\s*\.|\s+(?:@|\.reg\b|(?:OPCODES)\.\w))  # or code.
    )*))
    (?P<mnemonic>[^\s;\[{{}},(]*(?:\s+\.[^\s;]*|\s+{HOLE}+(?=\s+[^\s,;]))*) (?P<operands>[^;]*);?"""
_WHOLE_OPERAND = rf"(?:(?<=[,{{\[])|^)\s*[{_HOLES}](?=\s*(?:[,}}\]]|$))"
_NUMBER_IN_SUM = rf"(?<![\w.:$%{_HOLES}]){NUMBER}(?![\w.{_HOLES}])"


class Filling:
    """A template with its holes filled in. `text` keeps its length, so that offsets agree."""

    def __init__(self, session: Session, template: str) -> None:
        self._session = session
        self.is_exact = HOLE not in template  # At most the values of numbers are unknown.
        self.lost: int | None = None  # The first hole that hides which instruction is meant.
        self._doubted: list[Span] = []  # What is found here may come from a stand-in,
        self._faults: list[Span] = []  # unless it starts here.
        self.text = template
        if not self.is_exact or NUMBER in template:
            pattern = _STATEMENT.replace("OPCODES", "|".join(sorted(session.opcodes)))
            self.text = re.sub(pattern, self._filled, blank_comments(template))

    @property
    def is_guess(self) -> bool:
        """Whether values or effects that follow from the text may not be the template's."""
        return bool(self._doubted) or not self.is_exact

    def trusts(self, problem: Problem, shift: int) -> bool:
        """Whether an error stands whatever fills the holes. `text` starts at `shift` for it."""
        start, end = problem.span.shifted(-shift)
        if any(it.start <= start < it.end for it in self._faults):
            return True
        return not any(it.start < max(end, start + 1) and start < it.end for it in self._doubted)

    def _filled(self, statement: re.Match[str]) -> str:
        lead, mnemonic, operands = statement.groups()
        if not _has_hole(statement[0]):
            return statement[0]
        if whole := re.search(rf"(?<![^\s{{}}]){HOLE}+(?![^\s{{}}])", lead):
            self._lose(statement.start() + whole.start())
        if _has_hole(lead):  # A guard may belong to an instruction in the hole.
            lead = re.sub(rf"@\S+|[^\s{{}}]*[{_HOLES}][^\s{{}}]*", _blank, lead)
        if not _has_hole(mnemonic + operands):
            return lead + statement[0][len(lead) :]
        filled = re.sub(_WHOLE_OPERAND, lambda it: it[0][:-1] + _NAME, operands)
        filled = re.sub(_NUMBER_IN_SUM, "1", filled)
        start, end = statement.start("mnemonic"), statement.end()
        is_paired = all(filled.count(a) == filled.count(b) for a, b in ("{}", "[]"))
        if _has_hole(mnemonic + filled) or mnemonic.startswith(".") or not is_paired:
            self.is_exact = False
            self._doubted.append(Span(start, end))
            kept = self._judged(mnemonic, start)
            lead = re.sub(r"@\S+", _blank, lead)
            return lead + (kept and f"{kept};")[: end - start].ljust(end - start)
        at = statement.start("operands")
        if HOLE in operands:  # It may hold several operands, and so choose among the forms.
            self._doubted += Span(start, at), Span(at + operands.index(HOLE), end)
            self._judged(mnemonic, start)
        guessed = [n for n, it in enumerate(operands) if it == NUMBER and filled[n] != _NAME]
        self._doubted += [Span(at + n, at + n + 1) for n in guessed]
        return lead + mnemonic + filled + statement[0][at + len(filled) - statement.start() :]

    def _judged(self, mnemonic: str, at: int) -> str:
        """Note what is surely wrong with a mnemonic. If anything is, returns its known words."""
        isa, words = self._session.isa, list(re.finditer(r"^[^.\s]+|\.[^.\s]*", mnemonic))
        opcode = words[0][0] if words else HOLE
        if opcode.startswith("."):
            return ""  # What a declaration with a hole declares is left undeclared.
        if _has_hole(opcode):
            self._lose(at + len(re.split(f"[{_HOLES}]", mnemonic)[0]))
            return ""
        modifiers = tuple(it[0][1:] for it in words[1:])
        if opcode not in self._session.opcodes:
            faults = words[:1]
        elif _has_hole(mnemonic):
            known = {word for form in isa.forms(opcode) for word in form.spelling.places}
            known.update(isa.common.ignored)
            faults = [it for it in words[1:] if not _has_hole(it[0]) and it[0][1:] not in known]
        else:
            is_legal = any(not it.broken for it in isa.readings(opcode, modifiers, len(modifiers)))
            faults = [] if is_legal else words
        self._faults += [Span(*it.span()).shifted(at) for it in faults]
        unknown = rf"\.?[^.\s]*[{_HOLES}][^.\s]*"
        return re.sub(unknown, _blank, mnemonic) if faults else ""

    def _lose(self, at: int) -> None:
        self.lost = at if self.lost is None else self.lost


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _has_hole(text: str) -> bool:
    return HOLE in text or NUMBER in text
