"""Tells PTX from the assembly of hosts and of other GPUs."""

import re
from itertools import pairwise

from ptxlint.inputs.hosts.fragments.fragment import HostFile
from ptxlint.inputs.hosts.templates.asm import CONSTANT, LLVM_REGISTERS, PASTED, REGISTERS, Asm
from ptxlint.inputs.hosts.templates.mapped_text import HOLE, NUMBER
from ptxlint.syntax.trivia import blank_comments

_MNEMONIC = re.compile(
    r"(?:^|[;{}:\n])[^!-~\n]*+(?:@!?\S+\s+)?([a-zA-Z]\w*)((?:[ \t]*\.[\w:%\x01\x02]+)*)"
)
_DECLARATION_OR_LONE_BRACE = (
    r"\.(reg|shared|local|param|global|const)\s*\.[a-z]|\.pragma\s|\A\s*[{}]\s*\Z"
)
_TYPED = r"\.[bsuf](8|16|32|64)\b[^;]{0,200};"


def is_ptx(file: HostFile, asm: Asm) -> bool:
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
    if _is_foreign(file, asm) or not code.strip():
        return False
    is_placed = asm.is_for_gpu or (file.is_for_gpu and code.strip() == ";")
    return (is_placed and ";" in code) or any(_is_likely(file, asm, *it) for it in mnemonics)


def may_be_ptx(file: HostFile, asm: Asm) -> bool:
    """For a statement that `is_ptx` turns down: whether nothing shows it to be another's."""
    template = asm.template.text
    if asm.is_for_host or _is_foreign(file, asm):
        return False
    if re.search(rf"{_TYPED}|\A\W*[a-z]\w+\.[a-z]\w\w[^;]*;", template):
        return True
    # A statement of PTX ends with `;`, which other assemblers do not ask for.
    has_room = not template.strip() or any(it in template for it in (";", HOLE, NUMBER))
    return has_room and (asm.is_for_gpu or file.is_for_gpu)


def _is_foreign(file: HostFile, asm: Asm) -> bool:
    if re.search(file.table["foreign"], asm.template.text):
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
    if opcode in file.table["distinctive"]:
        return is_ended or file.is_for_gpu
    if opcode[0] == "v":  # ARM's vector instructions have types like those of PTX: `vadd.f32`.
        return False
    signs = is_opcode + is_ended + file.is_for_gpu
    if any("::" in word or word in file.session.isa.types for word in words):
        return signs > 0
    # The modifiers of hosts are short, as in `fence.i` and `add.w`.
    is_long = any(re.match(rf"[a-zA-Z]\w\w|.*[{HOLE}{NUMBER}]", word) for word in words)
    return any(len(word) > 1 or is_long for word in words) and signs > (1 if is_long else 2)
