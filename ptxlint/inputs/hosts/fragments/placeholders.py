"""Turns a template into the PTX that its compiler would write, with a name for each operand."""

import re
from functools import cached_property
from typing import Literal, NamedTuple

from ptxlint.inputs.hosts.asm import CONSTANT, LLVM_REGISTERS, PASTED, Asm
from ptxlint.inputs.hosts.text import HOLE, NUMBER, TextPart
from ptxlint.problems import Span
from ptxlint.syntax.trivia import blank_comments

# Stands for what the compiler makes unique in each copy of the statement.
UNIQUE = "0_uid"
UNBOUND = "_unbound"  # In the name of an operand that does not exist.
_SMALL_NUMBER = r"(-?(?:0|[1-9]\d{0,8}|0[xX][\da-fA-F]{1,7}))[uU]?"
_WITHOUT_OPERANDS = r"%(?:(?P<doubled>%\w*)|(?P<key>\d{1,9})\b)"

SlipKind = Literal["out-of-range", "invalid", "named", "unescaped", "dropped", "doubled"]


class Slip(NamedTuple):
    """A placeholder that is at fault."""

    kind: SlipKind
    text: str
    span: Span  # In the host file.


class Expansion:
    """`dialect` is the statement's entry in rules/asm.toml, which explains its patterns."""

    def __init__(self, asm: Asm, dialect: dict[str, str]) -> None:
        self._asm = asm
        self._name = dialect["register"].format
        self._template = template = asm.template.text
        self._implicit = 0  # How many `{}` came before.
        self.names = list(map(self._name, range(len(asm.operands))))
        self.written: dict[str, str] = {}  # How the user spells a name, where that differs.
        self.slips: list[Slip] = []
        if asm.has_placeholders:
            pairs = zip(self.names, asm.operands, strict=True)
            ready = {name for name, it in pairs if it.constraint.letter in LLVM_REGISTERS}
            found = [
                it for it in re.finditer(dialect["placeholder"], template) if it[0] not in ready
            ]
        else:
            found = list(re.finditer(_WITHOUT_OPERANDS, self._code)) if asm.is_cpp else []
        changes: list[TextPart] = [(self._expanded(it), Span(*it.span())) for it in found]
        self.ptx = asm.template.changed(changes) if changes else asm.template

    @cached_property
    def _code(self) -> str:
        return blank_comments(self._template)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        operands = list(enumerate(self._asm.operands))
        return {str(n): n for n, _ in operands} | {it.name: n for n, it in operands if it.name}

    def _expanded(self, found: re.Match[str]) -> str:
        kind, text = found.lastgroup or "", found[0]
        if self._template.startswith((HOLE, NUMBER), found.end()) and text[-1] not in "{}":
            return HOLE  # The hole may finish the placeholder.
        match kind:
            case "key" | "braced":
                return self._operand(found, found[kind])
            case "named":
                self._slip("named", found)
                return self._operand(found, found[kind])
            case "escaped":
                return found[kind][0]
            case "unique":
                return UNIQUE
            case "nothing":
                return ""
            case "doubled":
                self._slip("doubled", found)
                return found[kind]
            case "invalid":
                self._slip("invalid", found)
            case "dropped" if self._code[found.start()] == text[0]:
                self._slip("dropped", found)
            case _:
                self._slip("unescaped", found)
        return text

    def _operand(self, found: re.Match[str], key: str) -> str:
        if not key:
            key = str(self._implicit)
            self._implicit += 1
        number = self._numbers.get(key.lstrip("0") or "0")
        if number is None:
            if not self._asm.has_all_operands:
                return HOLE
            self._slip("out-of-range", found)
            return self._name(UNBOUND)
        operand = self._asm.operands[number]
        letter = operand.constraint.letter
        if letter == PASTED:
            return HOLE
        if letter == CONSTANT:
            if digits := re.fullmatch(_SMALL_NUMBER, operand.code):
                return str(int(digits[1], 0))
            before = self._template[max(0, found.start() - 80) : found.start()]
            after = self._template[found.end() : found.end() + 80]
            # Only a whole operand keeps its name, which fits anywhere.
            if not (re.search(r"(\w\s|[,{])\s*\Z", before) and re.match(r"\s*([,;}]|\Z)", after)):
                return NUMBER
        name = self.names[self._numbers.get(letter, number)]
        if name != found[0]:
            self.written.setdefault(name, found[0] if found[0] != "{}" else f"{{{key}}}")
        return name

    def _slip(self, kind: SlipKind, found: re.Match[str]) -> None:
        self.slips.append(Slip(kind, found[0], self._asm.template.origin(Span(*found.span()))))
