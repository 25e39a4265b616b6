"""Tells PTX from the assembly of hosts and of other GPUs."""

import re
from itertools import pairwise

from ptxlint.inline.fragment import HostFile
from ptxlint.inline.statement import CONSTANT, PASTED, REGISTERS, Asm
from ptxlint.syntax.trivia import blank_comments

_MNEMONIC = re.compile(r"(?:^|[;{}:\n])[ \t]*+(?:@!?\S+\s+)?([a-zA-Z]\w*)((?:[ \t]*\.[\w:%]+)*)")
_DECLARATION_OR_LONE_BRACE = (
    r"\.(reg|shared|local|param|global|const)\s*\.[a-z]|\.pragma\s|\A\s*[{}]\s*\Z"
)
_LONE_OPCODE = r"\s*(\w+)\s*;\s*"
_TYPED_STATEMENT = r"\.[bsuf](8|16|32|64)\b[^;]{0,200};"
# A word of AMD's GCN, such as `s_waitcnt`, where an opcode would stand.
_GCN = r"(?m)^[ \t]*(s|v|ds|buffer|global|flat|image|scratch)_\w+\b(?!\s*:)"
_LETTERS = (*REGISTERS, CONSTANT, PASTED)


def is_ptx(file: HostFile, asm: Asm) -> bool:
    """For a template that is not known in full: whether it is likely to be."""
    template = asm.template.text
    if asm.is_for_host or (asm.is_known and not template.strip()):
        return False
    if asm.language != "cuda" and asm.is_for_gpu:
        return not re.search(_GCN, template)
    if not asm.is_known and not _has_foreign_operands(asm):
        is_placed = asm.is_for_gpu or file.is_cuda
        if re.search(_TYPED_STATEMENT, template) or (
            is_placed and re.search(r";|\A\s*\Z", template)
        ):
            return True
    if _is_only_ptx(file, blank_comments(template)):
        return True
    if "//" in template:  # A comment may have swallowed all the code.
        cuts = pairwise([*asm.template.seams, len(template)])
        template = "\n".join([template, *(template[start:end] for start, end in cuts)])
    return any(
        _is_ptx_mnemonic(file, asm, found[1], tuple(found[2].replace(".", " ").split()))
        for found in _MNEMONIC.finditer(template)
    )


def _is_only_ptx(file: HostFile, code: str) -> bool:
    if lone := re.fullmatch(_LONE_OPCODE, code):
        return lone[1] in file.table["distinctive"]
    return bool(re.search(_DECLARATION_OR_LONE_BRACE, code))


def _has_foreign_operands(asm: Asm) -> bool:
    return bool(asm.clobbers) or any(
        it.name or it.constraint.letter not in _LETTERS for it in asm.operands
    )


def _is_ptx_mnemonic(file: HostFile, asm: Asm, opcode: str, words: tuple[str, ...]) -> bool:
    """A legal mnemonic is proof. A faulty one needs more, the less its surroundings say."""
    session = file.session
    is_opcode = opcode in session.opcodes
    if is_opcode and (
        asm.is_for_gpu or (words and session.isa.readings(opcode, words, len(words)))
    ):
        return True
    # ARM's vector instructions have types like those of PTX: `vadd.f32`.
    may_be_arm = opcode[0] == "v" and opcode not in file.table["distinctive"]
    if may_be_arm or (not asm.is_for_gpu and _has_foreign_operands(asm)):
        return False
    if any("::" in word or word in session.isa.types for word in words):
        return is_opcode or file.is_cuda or ";" in asm.template.text
    # The modifiers of hosts are short, as in `fence.i` and `add.w`.
    return is_opcode and file.is_cuda and any(len(word) > 2 for word in words)
