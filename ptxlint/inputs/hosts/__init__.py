"""PTX in the asm statements and the strings of other languages."""

import os
import re

CUDA_SUFFIXES = (".cu", ".cuh")
_C_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp")
# The module of this package that reads each language other than C and its kin.
READERS = {".py": "python.asm_calls", ".rs": "rust.asm_macro", ".jl": "julia", ".ll": "llvm"}
HOST_SUFFIXES = (*CUDA_SUFFIXES, *_C_SUFFIXES, ".impl", ".cl", *READERS)

# Each starts with plain letters, which makes the search fast. `\n` or `\t` may come before a word.
ASM_WORD = r"asm(?<![^\W_nt]asm)"
_SIGNS = (rf"{ASM_WORD}(?:\b|_|call)", r"\.target\s+sm_")
_SIGNS_IN_PYTHON = (*_SIGNS, "InlineAsm", "inline_ptx")


def host_suffix(path: str) -> str | None:
    """The suffix of a file in another language; `None` for any other, which is taken for PTX."""
    suffix = os.path.splitext(path)[1].lower()
    return suffix if suffix in HOST_SUFFIXES else None


def may_hold_asm(data: bytes, suffix: str) -> bool:
    """A byte search, which is all that a file with no PTX costs."""
    signs = _SIGNS_IN_PYTHON if suffix == ".py" else _SIGNS
    return any(re.search(sign.encode(), data) for sign in signs)
