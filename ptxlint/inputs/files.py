"""Reads input without ever holding more than the size limit."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from ptxlint.syntax.source import check_size

CHUNK = 2**20
MAGIC_BYTES = 8
ZIP_MAGIC = b"PK\3\4"
# ELF, an archive, a thin one, a fatbin, and Windows's executables and x64 objects.
COMPILED_MAGIC = b"\x7fELF", b"!<arch>\n", b"!<thin>\n", b"\x50\xed\x55\xba", b"MZ\x90", b"\x64\x86"


def read_file(path: str) -> bytes:
    """Raises `OSError`, or `InputError` past the limit."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_size(size)
        return file.read() if size else read_stream(file)


def read_stream(stream: IO[bytes], check: Callable[[int], None] = check_size) -> bytes:
    """`check` is told each size that is reached, and raises past its limit."""
    chunks, size = [], 0
    while chunk := stream.read(CHUNK):
        size += len(chunk)
        check(size)
        chunks.append(chunk)
    return b"".join(chunks)


def is_binary(path: str, magic: tuple[bytes, ...] = (ZIP_MAGIC, *COMPILED_MAGIC)) -> bool:
    """Whether it starts like a kind of file that may have PTX inside."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(MAGIC_BYTES).startswith(magic)
    return False  # Whoever reads it reports why that fails.
