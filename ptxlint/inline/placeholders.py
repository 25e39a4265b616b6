"""Turns a template into the PTX that its compiler would write, with a name for each operand."""

import re
from typing import Literal, NamedTuple

from ptxlint.inline.statement import CONSTANT, LLVM_REGISTERS, Asm, Language
from ptxlint.inline.text import MappedText
from ptxlint.problems import Span
from ptxlint.syntax.trivia import blank_comments

# Stands for what the compiler makes unique in each copy of the statement.
UNIQUE = "0_uid"
UNBOUND = "_unbound"  # In the name of an operand that does not exist.
_UNKNOWN_NUMBER = "1"
# In each language an operand's name is a legal one in PTX, and one that the user does not write.
_NAMES: dict[Language, str] = {"cuda": "%{}", "triton": "${}", "rust": "%__{}"}
_PATTERNS: dict[Language, str] = {
    "cuda": r"%(?:(?P<key>\d{1,9})|(?P<escaped>%)|(?P<unique>=)|\[(?P<named>\w+)\]"
    r"|(?P<invalid>[a-zA-Z]\d+)|(?P<unescaped>\w*))",
    "triton": r"\$(?:(?P<key>\d{1,9})|\{(?P<braced>\d{1,9})(?::\w)?\}|(?P<escaped>\$)"
    r"|(?P<unique>\{:uid\})|(?P<invalid>\w*))",
    "rust": r"(?P<escaped>\{\{|\}\})|\{\s*(?P<braced>\w{0,80})\s*(?::\w?\s*)?\}|(?P<invalid>[{}])",
}

SlipKind = Literal["out-of-range", "invalid", "named", "unescaped", "doubled"]


class Slip(NamedTuple):
    """A placeholder that is at fault."""

    kind: SlipKind
    text: str
    span: Span  # In the host file.


class Expansion:
    def __init__(self, asm: Asm) -> None:
        self._asm = asm
        self._template = asm.template.text
        self._ptx = MappedText()
        self._copied = 0
        self._implicit = 0  # How many `{}` came before.
        self.names = [_NAMES[asm.language].format(n) for n in range(len(asm.operands))]
        self._numbers = {str(number): number for number in range(len(asm.operands))}
        self._numbers.update({it.name: n for n, it in enumerate(asm.operands) if it.name})
        self.written: dict[str, str] = {}  # How the user spells a name, where that differs.
        self.slips: list[Slip] = []
        self.guessed: list[int] = []  # Where a number stands in for a constant.
        self.is_known = "\0" not in self._template
        if asm.has_placeholders:
            pairs = zip(self.names, asm.operands, strict=True)
            ready = {name for name, it in pairs if it.constraint.letter in LLVM_REGISTERS}
            for found in re.finditer(_PATTERNS[asm.language], self._template):
                if found[0] not in ready:
                    self._expand(found)
        elif asm.language == "cuda":
            for found in re.finditer(r"%%\w*|%(\d{1,9})\b", blank_comments(self._template)):
                if found[1]:
                    self._expand_operand(found, found[1])
                else:
                    self._slip("doubled", found)
                    self._replace(found, found[0][1:])
        self._ptx.copy(self._template, self._copied, len(self._template))
        self.text = self._ptx.text

    def place(self, span: Span) -> Span:
        """Where a stretch of the PTX stands in the host file."""
        return self._asm.template.origin(self._ptx.origin(span))

    def _expand(self, found: re.Match[str]) -> None:
        match found.lastgroup:
            case "key" | "braced":
                self._expand_operand(found, found[found.lastgroup])
            case "named":
                self._slip("named", found)
                self._expand_operand(found, found["named"])
            case "escaped":
                self._replace(found, found[0][0])
            case "unique":
                self._replace(found, UNIQUE)
            case "invalid":
                self._slip("invalid", found)
            case _:
                self._slip("unescaped", found)

    def _expand_operand(self, found: re.Match[str], key: str) -> None:
        if not key:
            key = str(self._implicit)
            self._implicit += 1
        number = self._numbers.get(key.lstrip("0") or "0")
        if number is None:
            self._slip("out-of-range", found)
            self._replace(found, _NAMES[self._asm.language].format(UNBOUND))
            return
        letter = self._asm.operands[number].constraint.letter
        if letter == CONSTANT:
            self._expand_constant(found, number)
            return
        name = self.names[self._numbers.get(letter, number)]
        if name != found[0]:
            self.written.setdefault(name, found[0] if found[0] != "{}" else f"{{{key}}}")
            self._replace(found, name)

    def _expand_constant(self, found: re.Match[str], number: int) -> None:
        literal = self._asm.operands[number].code
        if digits := re.fullmatch(r"(-?(?:0|[1-9]\d{0,8}|0[xX][\da-fA-F]{1,7}))[uU]?", literal):
            self._replace(found, str(int(digits[1], 0)))
            return
        before = self._template[max(0, found.start() - 80) : found.start()]
        after = self._template[found.end() : found.end() + 80]
        if re.search(r"[\w.:]\Z", before) or re.match(r"[\w.]", after):
            self.is_known = False  # It is part of a word, as in `.x%1`.
        elif re.search(r"[\w,{]\s*\Z", before) and re.match(r"\s*([,;}]|\Z)", after):
            # A whole operand keeps a name, which fits anywhere.
            self.written.setdefault(self.names[number], found[0])
            self._replace(found, self.names[number])
        else:
            self._replace(found, _UNKNOWN_NUMBER)
            self.guessed.append(self._ptx.length - 1)

    def _replace(self, found: re.Match[str], text: str) -> None:
        self._ptx.copy(self._template, self._copied, found.start())
        self._ptx.add(text, Span(*found.span()))
        self._copied = found.end()

    def _slip(self, kind: SlipKind, found: re.Match[str]) -> None:
        self.slips.append(Slip(kind, found[0], self._asm.template.origin(Span(*found.span()))))
