"""Tells PTX from the assembly of hosts and of other GPUs."""

import re

from ptxlint.inline.statement import Asm
from ptxlint.model.shapes import Session
from ptxlint.syntax.trivia import blank_comments

_MNEMONIC = re.compile(r"(?:^|[;{}:\n])\s*(?:@!?\S+\s+)?([a-zA-Z]\w*)((?:\.[\w:]+)*)")
_DECLARATION = r"\.(reg|shared|local|param|global|const)\s*\.|\.pragma\s"
# ARM's vector instructions have types like those of PTX: `vadd.f32`.
_NEON = r"v(?!ote)"
# A word of AMD's GCN, such as `s_waitcnt`, where an opcode would stand.
_GCN = r"(?m)^\s*(s|v|ds|buffer|global|flat|image|scratch)_\w+\b(?!\s*:)"


def is_ptx(session: Session, asm: Asm, is_cuda_file: bool) -> bool:
    """For a template that is not known in full: whether it is likely to be."""
    template = blank_comments(asm.template.text)
    if asm.is_for_host or (asm.is_known and not template.strip()):
        return False
    if asm.language != "cuda" and asm.is_for_gpu:
        return not re.search(_GCN, template)
    if re.search(_DECLARATION, template):
        return True
    mnemonics = _MNEMONIC.findall(template)
    if any(_is_ptx_mnemonic(session, opcode, rest) for opcode, rest in mnemonics):
        return True
    if asm.is_for_gpu and any(opcode in session.opcodes for opcode, _ in mnemonics):
        return True
    if not asm.is_known and not template.strip():
        return asm.is_for_gpu or is_cuda_file
    # Hosts have none of these in a CUDA file: `fence.sc`, `trap;`.
    return is_cuda_file and any(
        (opcode in session.opcodes and len(rest) > len(".xx")) or _is_whole(opcode, template)
        for opcode, rest in mnemonics
    )


def _is_whole(opcode: str, template: str) -> bool:
    return opcode in ("trap", "exit", "brkpt") and template.strip(" \t\n;") == opcode


def _is_ptx_mnemonic(session: Session, opcode: str, rest: str) -> bool:
    words = tuple(rest.split(".")[1:])
    if "::" in rest:
        return True
    if not re.match(_NEON, opcode) and not session.isa.types.keys().isdisjoint(words):
        return True
    is_possible = bool(words) and opcode in session.opcodes
    return is_possible and bool(session.isa.readings(opcode, words, len(words)))
