"""Tells PTX from the assembly of hosts and of other GPUs."""

import re
from itertools import pairwise

from ptxlint.inline.statement import CONSTANT, PASTED, REGISTERS, Asm
from ptxlint.model.shapes import Session
from ptxlint.syntax.trivia import blank_comments

_MNEMONIC = re.compile(r"(?:^|[;{}:\n])[ \t]*+(?:@!?\S+\s+)?([a-zA-Z]\w*)((?:[ \t]*\.[\w:%]+)*)")
# A declaration, a lone brace, or one of the few instructions that have no modifier.
_ONLY_PTX = (
    r"\.(reg|shared|local|param|global|const)\s*\.[a-z]|\.pragma\s"
    r"|\A\s*([{}]\s*|(trap|exit|brkpt)\s*;\s*)\Z"
)
_TYPED_STATEMENT = r"\.[bsuf](8|16|32|64)\b[^;]{0,200};"
# ARM's vector instructions have types like those of PTX: `vadd.f32`.
_NEON = r"v(?!ote)"
# A word of AMD's GCN, such as `s_waitcnt`, where an opcode would stand.
_GCN = r"(?m)^[ \t]*(s|v|ds|buffer|global|flat|image|scratch)_\w+\b(?!\s*:)"
_LETTERS = (*REGISTERS, CONSTANT, PASTED)


def is_ptx(session: Session, asm: Asm, is_cuda_file: bool) -> bool:
    """For a template that is not known in full: whether it is likely to be."""
    template = asm.template.text
    if asm.is_for_host or (asm.is_known and not template.strip()):
        return False
    if asm.language != "cuda" and asm.is_for_gpu:
        return not re.search(_GCN, template)
    if not asm.is_known and not _has_foreign_operands(asm):
        is_placed = asm.is_for_gpu or is_cuda_file
        if re.search(_TYPED_STATEMENT, template) or (
            is_placed and re.search(r";|\A\s*\Z", template)
        ):
            return True
    if re.search(_ONLY_PTX, blank_comments(template)):
        return True
    if "//" in template:  # A comment may have swallowed all the code.
        cuts = pairwise([*asm.template.seams, len(template)])
        template = "\n".join([template, *(template[start:end] for start, end in cuts)])
    return any(
        _is_ptx_mnemonic(
            session, asm, found[1], tuple(found[2].replace(".", " ").split()), is_cuda_file
        )
        for found in _MNEMONIC.finditer(template)
    )


def _has_foreign_operands(asm: Asm) -> bool:
    return bool(asm.clobbers) or any(
        it.name or it.constraint.letter not in _LETTERS for it in asm.operands
    )


def _is_ptx_mnemonic(
    session: Session, asm: Asm, opcode: str, words: tuple[str, ...], is_cuda_file: bool
) -> bool:
    """A legal mnemonic is proof. A faulty one needs more, the less its surroundings say."""
    is_opcode = opcode in session.opcodes
    if is_opcode and (
        asm.is_for_gpu or (words and session.isa.readings(opcode, words, len(words)))
    ):
        return True
    if re.match(_NEON, opcode) or (not asm.is_for_gpu and _has_foreign_operands(asm)):
        return False
    if any("::" in word or word in session.isa.types for word in words):
        return is_opcode or is_cuda_file or ";" in asm.template.text
    # The modifiers of hosts are short, as in `fence.i` and `add.w`.
    return is_opcode and is_cuda_file and any(len(word) > 2 for word in words)
