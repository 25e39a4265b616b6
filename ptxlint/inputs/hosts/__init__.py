"""PTX in the asm statements and the strings of other languages."""

import codecs
import os
import re

from ptxlint.problems import InputError
from ptxlint.syntax.source import Source

CUDA_SUFFIXES = (".cu", ".cuh")
_C_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp")
# The module of this package that reads each language other than C and its kin.
READERS = {".py": "python.asm_calls", ".rs": "rust", ".jl": "julia", ".ll": "llvm"}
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


class Converted(Source):
    """A host file converted to UTF-8.

    Lines and columns agree but bytes do not, so it gets no fixes.
    """


class Binary(Source):
    """An empty stand-in for a host file that is not text."""


def host_source(data: bytes, suffix: str) -> Source:
    """The bytes as their compiler reads them, or none if they hold no asm. Raises `InputError`."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16", "replace").encode() if is_utf16 else data
    text = text.rstrip(b"\0")
    if may_hold_asm(text, suffix):
        # To a compiler a stray NUL is a space, and a CR alone ends a line.
        plain = re.sub(rb"\r(?!\n)", b"\n", text).replace(b"\0", b" ")
        return Converted(plain) if is_utf16 or plain != text else Source(plain)
    if b"\0" not in text:
        return Source(b"")
    if may_hold_asm(text.replace(b"\0", b""), suffix):
        raise InputError("it is in UTF-32, or in UTF-16 with no byte order mark; save it as UTF-8")
    return Binary(b"")
