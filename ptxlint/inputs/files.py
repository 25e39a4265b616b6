"""Reads input without ever holding more than the size limit."""

import os
from typing import BinaryIO

from ptxlint.syntax.source import check_size

_CHUNK = 2**20


def read_file(path: str) -> bytes:
    """Raises `OSError`, or `InputError` past the limit."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_size(size)
        return file.read() if size else read_stream(file)


def read_stream(stream: BinaryIO) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        check_size(size)
        chunks.append(chunk)
    return b"".join(chunks)
