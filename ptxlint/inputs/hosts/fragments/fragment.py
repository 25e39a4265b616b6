"""An asm statement whose template has been read as PTX: what the rules of `checks.inline` see."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from ptxlint.flow.formulas import Formulas
from ptxlint.inputs.hosts import CUDA_SUFFIXES, READERS
from ptxlint.inputs.hosts.asm import CONSTANT, LLVM_REGISTERS, TABLE, TO_SHARED, Asm, Constraint
from ptxlint.inputs.hosts.fragments.holes import Filling
from ptxlint.inputs.hosts.fragments.placeholders import UNBOUND, UNIQUE, Expansion
from ptxlint.inputs.hosts.guards import Reach
from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.isa.targets import Platform
from ptxlint.model.listing import Instruction
from ptxlint.model.module import Function, Module
from ptxlint.model.reading.top_level import read_fragment
from ptxlint.model.scopes import split_index
from ptxlint.model.shapes import Session
from ptxlint.problems import Edit, Fix, Problem, Span
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import blank_comments, comments

_SIGNS_OF_CUDA = ("__CUDA", "__device__", "__global__")
_SIGNS_OF_DSL = ("cuda", "CUDA", "cutlass", "nvvm", "ptx", "PTX")
_CODE = r";|^\s*(\}\s*$|[a-z]\w*\.\w)"
_REGISTERS = {letter: Facts("register", "reg", it) for letter, it in LLVM_REGISTERS.items()}
_UNTYPED_REGISTERS = _REGISTERS | {"f": _REGISTERS["r"], "d": _REGISTERS["l"]}


class AsmStep(NamedTuple):
    """An instruction, with the numbers of the asm operands that it reads and writes."""

    instruction: Instruction
    reads: list[int]
    writes: list[int]


class HostFile:
    def __init__(self, session: Session, source: Source, suffix: str) -> None:
        self.session = session
        self.source = source
        self.line_of = source.line_of  # For messages.
        signs = _SIGNS_OF_DSL if suffix in READERS else _SIGNS_OF_CUDA
        self.is_for_gpu = suffix in CUDA_SUFFIXES or any(it in source.text for it in signs)
        self.has_shared_addresses = TO_SHARED in source.text
        self.fragments: list[Fragment] = []
        self.is_all_known = True  # No statement of it is skipped, or has holes.
        self.low_guards: set[tuple[Reach, str]] = set()  # Those already reported, with why.

    def discard(self) -> None:
        """End its use, as `Module.discard` does."""
        while self.fragments:  # From the last: each holds the one before it.
            self.fragments.pop().module.discard()

    @cached_property
    def borrowed_stems(self) -> set[str]:
        """The names that some template uses and does not declare, less any number at the end."""
        return {split_index(name)[0] for it in self.fragments for name in it.foreign_names}

    @cached_property
    def declared_stems(self) -> set[str]:
        return {split_index(name)[0] for it in self.fragments for name in it.declared_names()}

    @cached_property
    def surpluses(self) -> set[int]:
        """By how many blocks its templates leave the depth changed."""
        return {it.closers - it.openers for it in self.fragments}

    @cached_property
    def has_disguised_addresses(self) -> bool:
        """Whether a template turns a pointer into a shared address that is still a pointer."""
        conversions = (it for it in self.fragments if it.converts_to_shared)
        types = (it.asm.type_of(n) for it in conversions for n in it.outputs)
        return any(found and found.kind == "pointer" for found in types)


class Fragment:
    """An asm statement parsed as PTX.

    Its spans, and those of its problems, are in the host file.
    """

    def __init__(self, file: HostFile, asm: Asm, reach: Reach, previous: "Fragment | None") -> None:
        self.file = file
        self.reach = reach
        self.asm = asm
        self.previous = previous
        self.dialect: dict[str, str] = TABLE["dialects"][asm.dialect]
        self.expansion = Expansion(asm, self.dialect)
        self.filling = Filling(file.session, self.expansion.ptx.text)
        self.numbers = {name: number for number, name in enumerate(self.expansion.names)}
        self.code = blank_comments(self.filling.text)
        # A block may span statements, so these many braces go before and after the template.
        self.openers, self.closers = _missing_braces(self.code)
        # Whether an earlier template has left a block open.
        self.is_in_block: bool = bool(self.previous and self.previous.leaves_block_open)
        self.leaves_block_open: bool = self.closers > 0 or (self.is_in_block and not self.openers)
        self.is_sound = True  # It assembles, so what its instructions do is known.
        self.module = self.read(floats_are_bits=False)

    def read(self, floats_are_bits: bool) -> Module:
        text = "{" * self.openers + self.filling.text + "\n" + "}" * self.closers
        source = Source(text.encode("latin-1"))
        registers = _UNTYPED_REGISTERS if floats_are_bits else _REGISTERS
        # The span of an operand's register is below 0, and tells the operand's number.
        given = [
            Symbol(name, registers[letter], Span(-2 - number, -1))
            for name, number in self.numbers.items()
            if (letter := self.asm.operands[number].constraint.letter) in registers
        ]
        module = read_fragment(self.file.session, source, given, Platform())
        module.line_of = self._line_of
        return module

    def _line_of(self, offset: int) -> int:
        return self.file.line_of(self.place(Span(offset, offset + 1)).start)

    @cached_property
    def swallowed(self) -> list[tuple[Span, int]]:
        """Each `//` comment that runs on into code, and where that starts, in the template."""
        template, found = self.asm.template, []
        text = template.text
        for comment in comments(text):
            first = bisect_right(template.seams, comment.start + 1)
            seam = template.seams[first] if first < len(template.seams) else comment.end
            if text[comment.start + 1] == "/" and re.search(_CODE, text[seam : comment.end]):
                found.append((comment, seam))
        return found

    @property
    def is_garbled(self) -> bool:
        """Whether its PTX is not what the author meant, so that findings in it would mislead."""
        kinds = {it.kind for it in self.expansion.slips}
        is_rejected = "dropped" in kinds or ("invalid" in kinds and not self.asm.is_cpp)
        return bool(self.swallowed) or is_rejected

    @property
    def function(self) -> Function:
        return self.module.functions[0]

    @cached_property
    def instructions(self) -> list[Instruction]:
        """The template's instructions, or none if it does not assemble."""
        return list(self.function.listing) if self.is_sound else []

    @cached_property
    def steps(self) -> list[AsmStep]:
        numbers, listing = self.numbers, self.function.listing
        return [
            AsmStep(
                instruction,
                [numbers[name] for name in listing.reads(instruction.index) if name in numbers],
                [numbers[name] for name in listing.writes(instruction.index) if name in numbers],
            )
            for instruction in self.instructions
        ]

    @cached_property
    def written(self) -> set[int]:
        return {number for step in self.steps for number in step.writes}

    @cached_property
    def outputs(self) -> list[int]:
        return [n for n, it in enumerate(self.asm.operands) if it.constraint.direction != "in"]

    @cached_property
    def outputs_by_value(self) -> dict[str, int]:
        """The first output that each of the host's expressions is bound to."""
        operands = self.asm.operands
        outputs = {operands[number].code: number for number in reversed(self.outputs)}
        outputs.pop("", None)
        return outputs

    @property
    def converts_to_shared(self) -> bool:
        formulas = self.file.session.once(Formulas)
        return any(
            formulas.plays(shape, "converts_address")
            and "to" in shape.match.written
            and any(word.startswith("shared") for word in shape.match.written)
            for shape in self.function.listing.distinct_shapes
        )

    @property
    def lends_names(self) -> bool:
        """Whether another template seems to use a name that this one leaves in scope."""
        names = self.declared_names(blocks=self.closers + 1)
        return any(split_index(name)[0] in self.file.borrowed_stems for name in names)

    def declared_names(self, blocks: int | None = None) -> list[str]:
        """The names that all its blocks declare, or only its first few blocks."""
        scopes = self.function.body.scopes[:blocks]
        return [name for it in scopes for name in (*it.names, *it.ranges, *it.labels)]

    @cached_property
    def foreign_names(self) -> dict[str, Instruction]:
        """The names that it uses and does not declare, each with its first use."""
        names: dict[str, Instruction] = {}
        for instruction in self.function.listing:
            symbols = instruction.match.symbols.values()
            if all(symbol.facts.kind != "unknown" for symbol in symbols):
                continue
            for word in self.function.listing.words[instruction.index]:
                name = word.partition(".")[0]
                symbol = self.function.symbol(name, placed=False) if self._is_name(name) else None
                if symbol and symbol.facts.kind == "unknown":
                    names.setdefault(name, instruction)
        return names

    def _is_name(self, word: str) -> bool:
        is_ours = word in self.numbers or word in self.file.session.opcodes or UNBOUND in word
        return not is_ours and bool(re.fullmatch(r"[a-zA-Z][\w$]*|[_$%][\w$]+", word))

    def place(self, span: Span) -> Span:
        """Where a stretch of the module's text, or the declaration of an operand, is written."""
        if span.start < 0:
            return self.asm.constraint_span(-2 - span.start)
        start = max(0, span.start - self.openers)
        return self.expansion.ptx.origin(Span(start, max(start, span.end - self.openers)))

    def in_host_terms(self, problem: Problem) -> Problem:
        """What a check of PTX says of the module, in the places and the words of the host file."""
        moved = problem.moved(self.place)
        related = tuple(it._replace(message=self._reworded(it.message)) for it in moved.related)
        advice = moved.help and self._reworded(moved.help)
        is_variable = re.search(r"must be an immediate.*the register `[%$]_*\d", moved.message)
        if is_variable and self.asm.dialect != "cute":
            advice = f"bind a constant with {self.spelt(Constraint(CONSTANT, 'in'))}"
        moved = moved._replace(message=self._reworded(moved.message), help=advice, related=related)
        return with_plain_fix(self.file.source, moved)

    def _reworded(self, message: str) -> str:
        def bound(found: re.Match[str]) -> str:
            if found[2] not in self.numbers:
                return found[0]
            constraint = self.asm.operands[self.numbers[found[2]]].constraint
            register = LLVM_REGISTERS[constraint.letter]
            return f"{found[1]}, a `.{register}` register bound with {self.spelt(constraint)}"

        message = re.sub(r"(`[!-]?([%$]\w+)[^`]*`), declared `[^`]*` on line \d+", bound, message)
        message = re.sub(r"^(`[%$]_*\d+` is) declared here", r"\1 bound here", message)
        message = re.sub(r"[%$]\w+", lambda it: self.expansion.written.get(it[0], it[0]), message)
        message = message.replace("end of the file", "end of the template")
        return message.replace(UNIQUE, self.dialect["unique"])

    def mnemonic_span(self, instruction: Instruction) -> Span:
        return self.place(instruction.syntax.mnemonic_span)

    def use_spans(self, instruction: Instruction, number: int) -> list[Span]:
        """Each place where an instruction names an operand."""
        name = self.expansion.names[number]
        leaves = [leaf for operand in instruction.syntax.operands for leaf in operand.leaves()]
        spans = [self.place(leaf.span) for leaf in leaves if leaf.name == name]
        return spans or [self.mnemonic_span(instruction)]

    def label(self, number: int) -> str:
        """An operand as the user names it, in backticks."""
        name = self.expansion.names[number]
        if self.asm.dialect == "rust" and name not in self.expansion.written:
            return f"`{{{self.asm.operands[number].name or number}}}`"
        return f"`{self.expansion.written.get(name, name)}`"

    def spelt(self, constraint: Constraint) -> str:
        text = constraint.spelt(self.asm.dialect)
        return f'`"{text}"`' if "constraint" in self.dialect else f"`{text}`"

    def rebind(self, constraints: dict[int, Constraint], safe: bool = False) -> Fix:
        """A fix that gives the operands with these numbers new constraints."""
        texts = {number: it.spelt(self.asm.dialect) for number, it in constraints.items()}
        edits = tuple(Edit(self.asm.constraint_span(number), it) for number, it in texts.items())
        return Fix(f"write `{edits[0].text}`", edits, safe)


def with_plain_fix(source: Source, problem: Problem) -> Problem:
    """The problem, without its fix unless both old and new text need no escapes in a string."""
    texts = (it.text + source.excerpt(it.span) for it in (problem.fix.edits if problem.fix else ()))
    is_barred = any(re.search(r"""["'\\%${}\n]""", text) for text in texts)
    return problem._replace(fix=None) if is_barred else problem


def _missing_braces(code: str) -> tuple[int, int]:
    """How many blocks end here and began elsewhere, and how many begin here and go on."""
    depth = least = 0
    for brace in re.findall(r"[{}]", re.sub(r"\{[^{};]*\}", "", code)):
        depth += 1 if brace == "{" else -1
        least = min(least, depth)
    return -least, depth - least
