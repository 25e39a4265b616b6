"""The instruction that is being explained."""

from collections.abc import Mapping
from typing import NamedTuple

from ptxlint.isa.matching.match import first_fit
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.symbols import Names, Symbol
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.spelling import Words
from ptxlint.messages.wording import all_names
from ptxlint.problems import Related, Span
from ptxlint.syntax.nodes import InstructionNode, Operand

_LONGEST_MNEMONIC = 36
_SYMBOL_NOUNS = {
    "special": "special register",
    "func": "function",
    "entry": "kernel",
    "label": "label",
    "branchtargets": "`.branchtargets` list",
    "calltargets": "`.calltargets` list",
    "callprototype": "`.callprototype`",
    "register": "register",
    "unknown": "name",
}
_OPERAND_NOUNS = {
    "sink": "the sink `_`",
    "vector": "a vector",
    "address": "an address in brackets",
    "pair": "a pair joined by `|`",
    "list": "a list in parentheses",
    "string": "a string",
}


class Case(NamedTuple):
    instruction: InstructionNode
    names: Names
    symbols: Mapping[str, Symbol]

    @property
    def opcode(self) -> str:
        return self.instruction.opcode.text

    @property
    def words(self) -> Words:
        return tuple(modifier.text for modifier in self.instruction.modifiers)

    def fits(self, reading: Reading) -> bool:
        """Whether the operands would be right for another mnemonic."""
        return first_fit(self.instruction, [reading], self.symbols).form is not None

    def span_of(self, word: str) -> Span:
        """The last place where a modifier is written, or else the whole mnemonic."""
        spans = [it.span for it in self.instruction.modifiers if it.text == word]
        return spans[-1] if spans else self.instruction.mnemonic_span

    def number_of(self, operand: Operand) -> int:
        """Which operand, from 1, is or holds this one."""
        starts = [it.span.start for it in self.instruction.operands]
        return sum(start <= operand.span.start for start in starts)

    def short_mnemonic(self, reading: Reading) -> str:
        """The mnemonic, or only its name if the rest would drown the message."""
        mnemonic = self.instruction.mnemonic
        return mnemonic if len(mnemonic) <= _LONGEST_MNEMONIC else reading.name

    def place_of(self, operand: Operand, form: Form, name: str) -> str:
        """As in "operand 2 (fragment A)". A name as short as `a` would add nothing."""
        title = form.titles.get(name) or (f"`{name}`" if len(name) > 2 else "")
        number = self.number_of(operand)
        place, outer = f"operand {number}", self.instruction.operands[number - 1]
        if outer.kind == "pair" and operand is not outer:
            place = f"the {'first' if operand is outer.items[0] else 'second'} half of {place}"
        return f"{place} ({title})" if title else place

    def noun(self, operand: Operand) -> str:
        """What an operand is, as in "the `.global` variable `table`"."""
        if operand.kind in ("integer", "float"):
            return f"the {operand.kind} `{text_of(operand)}`"
        if operand.kind not in ("name", "element"):
            return _OPERAND_NOUNS.get(operand.kind, "an expression")
        facts = self.symbols[operand.name].facts
        if operand.kind == "element":
            return f"an element of `{operand.name}`"
        if operand.has_offset:
            return f"the sum `{text_of(operand)}`"
        if operand.sign or (operand.suffix and not facts.vector):
            return f"`{text_of(operand)}`"
        kind = _SYMBOL_NOUNS.get(facts.kind) or f"`.{facts.space}` variable"
        return f"the {kind} `{text_of(operand)}`"

    def declared(self, operand: Operand, *others: Operand) -> str:
        """A name with its type, as in "`%rd1`, declared `.b64` on line 9". `others` share it."""
        if operand.kind not in ("name", "element"):
            return self.noun(operand)
        facts = self.symbols[operand.name].facts
        if not facts.type:
            return self.noun(operand)
        vector = f".v{facts.vector} " if facts.vector and not operand.suffix else ""
        if facts.kind == "special" and not others:
            return f"`{text_of(operand)}`, a `{vector}.{facts.type}` special register"
        sizes = "".join(f"[{'' if size is None else size}]" for size in facts.dimensions)
        lines = {self.names.line_of(self.symbols[it.name].span.start) for it in (operand, *others)}
        where = f" on line {lines.pop()}" if len(lines) == 1 else ""
        names = all_names(map(text_of, (operand, *others)))
        return f"{names}, declared `{vector}.{facts.type}{sizes}`{where}"

    def declaration(self, operand: Operand) -> tuple[Related, ...]:
        if operand.kind not in ("name", "element"):
            return ()
        symbol = self.symbols[operand.name]
        if symbol.facts.kind in ("special", "unknown"):
            return ()
        return (Related(symbol.span, f"`{operand.name}` is declared here"),)


def text_of(operand: Operand) -> str:
    """A name or a number, much as it is written."""
    if operand.kind in ("integer", "float"):
        return operand.name or str(operand.value)
    suffix = f".{operand.suffix}" if operand.suffix else ""
    offset = f"+{operand.value}" if operand.has_offset else ""
    return f"{operand.sign}{operand.name}{suffix}{offset}"
