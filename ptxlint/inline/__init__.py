"""PTX in the asm statements of other languages."""

import os

CUDA_SUFFIXES = (".cu", ".cuh")
_C_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp")
HOST_SUFFIXES = (*CUDA_SUFFIXES, *_C_SUFFIXES, ".py", ".rs")

_KEYWORDS = {".py": b"inline_asm_elementwise", ".rs": b"asm!"}


def host_suffix(path: str) -> str | None:
    """The suffix of a file in another language; `None` for any other, which is taken for PTX."""
    suffix = os.path.splitext(path)[1].lower()
    return suffix if suffix in HOST_SUFFIXES else None


def may_hold_asm(data: bytes, suffix: str) -> bool:
    """A byte search, which is all that a file with no asm costs."""
    return _KEYWORDS.get(suffix, b"asm") in data
