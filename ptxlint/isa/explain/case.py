"""The instruction that is being explained."""

from functools import cached_property

from ptxlint.isa.matching.match import Match, Matcher
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.symbols import Names, Symbols
from ptxlint.isa.tables.context import NUMBERS, Context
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
    "branchtargets": "`.branchtargets` list",
    "calltargets": "`.calltargets` list",
    "callprototype": "`.callprototype`",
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


class Case(Context):
    def __init__(
        self, isa: Matcher, instruction: InstructionNode, names: Names, symbols: Symbols
    ) -> None:
        words = tuple(modifier.text for modifier in instruction.modifiers)
        super().__init__(isa.common, words, {}, symbols=symbols)
        self.isa = isa
        self.instruction = instruction
        self.opcode = instruction.opcode.text
        self._line_of = names.line_of

    @cached_property
    def forms(self) -> list[Form]:
        """The forms of the opcode, or of its second word if that has a table."""
        own = [name for name in self.isa.tables_for(self.opcode, self.words) if "." in name]
        return self.isa.table(own[0]) if own else self.isa.forms(self.opcode)

    def has_form_with(self, *words: str) -> bool:
        return any(form.spelling.places.keys() >= set(words) for form in self.forms)

    def fits(self, *readings: Reading) -> bool:
        """Whether the operands would be right for one of these."""
        return Match(self.instruction, list(readings), self.symbols).form is not None

    def fits_as(self, words: Words, opcode: str = "") -> bool:
        """Whether the operands would be right for another mnemonic."""
        return self.fits(*self.isa.readings(opcode or self.opcode, words, len(words)))

    def span_of(self, word: str) -> Span:
        """The last place where a modifier is written, or else the whole mnemonic."""
        spans = [it.span for it in self.instruction.modifiers if it.text == word]
        return spans[-1] if spans else self.instruction.mnemonic_span

    def short_mnemonic(self, reading: Reading) -> str:
        """The mnemonic, or only its name if the rest would drown the message."""
        mnemonic = self.instruction.mnemonic
        return mnemonic if len(mnemonic) <= _LONGEST_MNEMONIC else reading.name

    def place_of(self, operand: Operand, form: Form, name: str = "") -> str:
        """As in "operand 2 (fragment A)". A name as short as `a` would add nothing."""
        title = form.titles.get(name) or (f"`{name}`" if len(name) > 2 else "")
        number = sum(it.span.start <= operand.span.start for it in self.instruction.operands)
        place, outer = f"operand {number}", self.instruction.operands[number - 1]
        if outer.kind == "pair" and operand is not outer:
            place = f"the {'first' if operand is outer.items[0] else 'second'} half of {place}"
        return f"{place} ({title})" if title else place

    def noun(self, operand: Operand) -> str:
        """What an operand is, as in "the `.global` variable `table`"."""
        facts, text = self.facts(operand), text_of(operand)
        if operand.kind in NUMBERS:
            return f"the {operand.kind} `{text}`"
        if operand.kind == "element":
            return f"an element of `{operand.name}`"
        if operand.kind != "name":
            return _OPERAND_NOUNS.get(operand.kind, "an expression")
        if operand.has_offset:
            return f"the sum `{text}`"
        if operand.sign or (operand.suffix and not facts.vector):
            return f"`{text}`"
        kind = f"`.{facts.space}` variable" if facts.kind == "variable" else facts.kind
        return f"the {_SYMBOL_NOUNS.get(kind, kind)} `{text}`"

    def declared(self, operand: Operand, *others: Operand) -> str:
        """A name with its type, as in "`%rd1`, declared `.b64` on line 9". `others` share it."""
        facts = self.facts(operand)
        if not facts.type:
            return self.noun(operand)
        declaration = (facts._replace(vector=0) if operand.suffix else facts).declaration
        if facts.kind == "special" and not others:
            return f"`{text_of(operand)}`, a `{declaration}` special register"
        lines = {self._line_of(self.symbols[it.name].span.start) for it in (operand, *others)}
        where = f" on line {lines.pop()}" if len(lines) == 1 else ""
        return f"{all_names(map(text_of, (operand, *others)))}, declared `{declaration}`{where}"

    def declaration(self, operand: Operand) -> tuple[Related, ...]:
        if self.facts(operand).kind in ("special", "unknown"):
            return ()
        return (Related(self.symbols[operand.name].span, f"`{operand.name}` is declared here"),)


def text_of(operand: Operand) -> str:
    """A name or a number, much as it is written."""
    if operand.kind in NUMBERS:
        return operand.name or str(operand.value)
    suffix = f".{operand.suffix}" if operand.suffix else ""
    offset = f"+{operand.value}" if operand.has_offset else ""
    return f"{operand.sign}{operand.name}{suffix}{offset}"
