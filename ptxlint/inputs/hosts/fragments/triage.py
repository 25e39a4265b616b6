"""Sorts the asm statements of a file into those to check, those to skip and those of others."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from ptxlint.inputs.hosts.asm import CONSTANT, LLVM_REGISTERS, PASTED, REGISTERS, TABLE, Asm
from ptxlint.inputs.hosts.fragments.fragment import Fragment, HostFile
from ptxlint.inputs.hosts.guards import Builds, Reach
from ptxlint.inputs.hosts.text import HOLE, NUMBER, readable
from ptxlint.problems import SKIPPED_ASM, Problem, Span
from ptxlint.syntax.trivia import blank_comments

_LONGEST_QUOTE = 60
_MNEMONIC = re.compile(
    r"(?:^|[;{}:\n])[^!-~\n]*+(?:@!?\S+\s+)?([a-zA-Z]\w*)((?:[ \t]*\.[\w:%\x01\x02]+)*)"
)
_DECLARATION_OR_LONE_BRACE = (
    r"\.(reg|shared|local|param|global|const)\s*\.[a-z]|\.pragma\s|\A\s*[{}]\s*\Z"
)
_TYPED = r"\.[bsuf](8|16|32|64)\b[^;]{0,200};"


def gap(span: Span, reason: str) -> Problem:
    return Problem(span, f"this is not checked: {reason}", rule=SKIPPED_ASM)


class Survey:
    """`statements` has the variants of each statement that is, or may be, PTX."""

    def __init__(self, file: HostFile, builds: Builds, found: Sequence[Asm]) -> None:
        self._file = file
        reaches = {guard: Reach(builds, guard) for guard in {asm.guard for asm in found}}
        live = [asm for asm in found if not reaches[asm.guard].is_dead]
        ours = {asm for asm in live if _is_ptx(file, asm)}
        if ours and not file.is_for_gpu:  # One statement of PTX makes the others likelier.
            file.is_for_gpu = True
            ours |= {asm for asm in live if asm not in ours and _is_ptx(file, asm)}
        counted = (asm for asm in live if asm in ours or _may_be_ptx(file, asm))
        self.statements = [list(group) for _, group in groupby(counted, lambda asm: asm.span)]
        self.fragments: dict[Asm, Fragment] = {}
        for variants in self.statements:
            previous = file.fragments[-1] if file.fragments else None
            alike: dict[object, Fragment] = {}  # Different picks often build the same statement.
            for asm in (it for it in variants if it in ours and not it.skipped_because):
                key = (*asm.template.parts, *asm.operands, asm.guard) if asm.picks else None
                if key not in alike:
                    alike[key] = Fragment(file, asm, reaches[asm.guard], previous)
                    file.fragments.append(alike[key])
                self.fragments[asm] = alike[key]
        reasons = [(variants[0], self._why_skipped(variants)) for variants in self.statements]
        self.gaps = [gap(asm.keyword, reason) for asm, reason in reasons if reason]
        file.is_all_known = not self.gaps and all(it.filling.is_exact for it in file.fragments)

    def _why_skipped(self, variants: list[Asm]) -> str:
        """Why a statement is not checked.

        It is checked if some variant has all its opcodes known.
        """
        fragments = [self.fragments[asm] for asm in variants if asm in self.fragments]
        if any(it.filling.lost is None for it in fragments):
            return ""
        asm = variants[0]
        text, at = asm.template, asm.template.text.find(HOLE)
        if fragments:
            text, at = fragments[0].expansion.ptx, fragments[0].filling.lost or 0
        if asm.skipped_because or not text.text.strip():  # An empty template holds no fault.
            return asm.skipped_because
        if at < 0:
            return "it is not clear that it is PTX"
        hole = readable(self._file.source.text[slice(*text.origin(Span(at, at + 1)))])
        quoted = hole if len(hole) <= _LONGEST_QUOTE else f"{hole[:_LONGEST_QUOTE]}..."
        return f"an instruction comes from `{quoted}`, whose text is not known"


def _is_ptx(file: HostFile, asm: Asm) -> bool:
    """A legal mnemonic is proof. A faulty one needs more, the less its surroundings say."""
    if asm.is_for_host:
        return False
    template = asm.template.text
    code = blank_comments(template)
    if re.search(_DECLARATION_OR_LONE_BRACE, code):
        return True
    if "//" in template:  # A comment may have swallowed all the code.
        cuts = pairwise([0, *asm.template.seams, len(template)])
        code = "\n".join([code, *(blank_comments(template[start:end]) for start, end in cuts)])
    mnemonics = []
    for found in _MNEMONIC.finditer(code):
        opcode, words = found[1], tuple(found[2].replace(".", " ").split())
        is_opcode = opcode in file.session.opcodes
        if is_opcode and words and file.session.isa.readings(opcode, words, len(words)):
            return True
        mnemonics.append((opcode, words))
    if _is_foreign(asm) or not code.strip():
        return False
    is_placed = asm.is_for_gpu or (file.is_for_gpu and code.strip() == ";")
    return (is_placed and ";" in code) or any(_is_likely(file, asm, *it) for it in mnemonics)


def _may_be_ptx(file: HostFile, asm: Asm) -> bool:
    """For a statement that `_is_ptx` turns down: whether nothing shows it to be another's."""
    template = asm.template.text
    if asm.is_for_host or _is_foreign(asm):
        return False
    if re.search(rf"{_TYPED}|\A\W*[a-z]\w+\.[a-z]\w\w[^;]*;", template):
        return True
    # A statement of PTX ends with `;`, which other assemblers do not ask for.
    has_room = not template.strip() or any(it in template for it in (";", HOLE, NUMBER))
    return has_room and (asm.is_for_gpu or file.is_for_gpu)


def _is_foreign(asm: Asm) -> bool:
    if re.search(TABLE["foreign"], asm.template.text):
        return True
    if asm.is_for_gpu:  # These are AMD's vector and scalar registers.
        return any(it.constraint.letter in ("v", "s") for it in asm.operands)
    letters = (*(REGISTERS if asm.is_cpp else LLVM_REGISTERS), CONSTANT, PASTED, *"0123456789")
    return bool(asm.clobbers) or any(
        (it.name and asm.is_cpp) or not it.constraint.letter.startswith(letters)
        for it in asm.operands
    )


def _is_likely(file: HostFile, asm: Asm, opcode: str, words: tuple[str, ...]) -> bool:
    is_opcode, is_ended = opcode in file.session.opcodes, ";" in asm.template.text
    if asm.is_for_gpu and (is_opcode or words):
        return True
    if opcode in TABLE["distinctive"]:
        return is_ended or file.is_for_gpu
    if opcode[0] == "v":  # ARM's vector instructions have types like those of PTX: `vadd.f32`.
        return False
    signs = is_opcode + is_ended + file.is_for_gpu
    if any("::" in word or word in file.session.isa.types for word in words):
        return signs > 0
    # The modifiers of hosts are short, as in `fence.i` and `add.w`.
    is_long = any(re.match(rf"[a-zA-Z]\w\w|.*[{HOLE}{NUMBER}]", word) for word in words)
    return any(len(word) > 1 or is_long for word in words) and signs > (1 if is_long else 2)
