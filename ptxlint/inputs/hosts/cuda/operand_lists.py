"""The outputs, inputs and clobbers of an asm statement."""

import re

from ptxlint.inputs.hosts.cuda.scanner import CPP
from ptxlint.inputs.hosts.templates.asm import AsmOperand, Constraint
from ptxlint.inputs.hosts.templates.lexing import stripped
from ptxlint.inputs.hosts.templates.mapped_text import readable
from ptxlint.problems import Edit, Span

_PLAIN = r"[a-zA-Z0-9_.:*&+\[\]-]++"  # Most values are made of this, and need no closer look.
# nvcc needs no comma between operands.
_ITEM = re.compile(
    r'[\s,\\]*+(?:(?P<colon>:)|(?:\[\s*(?P<name>\w+)\s*\]\s*)?(?P<literals>"[^"]*"(?>(?:[\s\\]*"[^"]*")*))'
    rf"(?:[\s\\]*(?P<bracket>\()(?:(?P<plain>(?>(?:{_PLAIN}|\({_PLAIN}\))+))\))?)?)"
)


class Lists:
    """All that follows a template, up to the closing bracket. Spans count from its start."""

    def __init__(self, text: str) -> None:
        self.operands: list[AsmOperand] = []
        self.output_count = 0
        self.clobbers: list[tuple[str, Span]] = []
        code = CPP.uncommented(text) if "/" in text else text
        brackets: dict[int, list[Span]] = {}
        constraints: dict[str, tuple[Constraint, str]] = {}
        colons = at = 0
        while item := _ITEM.match(code, at):
            colon, name, literals, bracket, plain = item.groups()
            if colon:
                colons, at = colons + 1, item.end()
                continue
            if literals not in constraints:
                written = re.sub(r"\\\r?\n", "", "".join(literals.split('"')[1::2]))
                constraints[literals] = Constraint.parse(written), written
            (constraint, written), (start, end) = constraints[literals], item.span("literals")
            if colons == 3 and not bracket:
                self.clobbers.append((written, Span(start, end)))
                at = end
                continue
            if plain:
                value, at = Span(*item.span("plain")), item.end()
            elif inside := (brackets := brackets or CPP.lists(code)).get(item.start("bracket")):
                value, at = (
                    stripped(code, Span(inside[0].start, inside[-1].end)),
                    inside[-1].end + 1,
                )
            else:
                break
            expression = plain or readable(code[value.start : value.end])
            place = Span(start + 1, end - 1)
            self.operands.append(
                AsmOperand(constraint, place, value, expression, name or "", written)
            )
            self.output_count += colons == 1
        self.is_whole = not code[at:].strip(" \t\r\n\\,")
        self.has_colon = bool(colons)
        addition = f' {":" * (3 - colons)} "memory"' if colons < 3 else ' "memory"'
        self.memory_edit = None if self.clobbers else Edit(Span(at, at), addition)
