"""The formatter's public API."""

import os

from ptxlint.printer import DEFAULT_LINE_LENGTH
from ptxlint.printer.errors import ParseError, UnsafeResultError
from ptxlint.printer.module import ModulePrinter
from ptxlint.syntax.source import Source
from ptxlint.system.reading import read_file

__all__ = [
    "ParseError",
    "UnsafeResultError",
    "format_bytes",
    "format_lines",
    "format_path",
    "format_string",
]


def format_bytes(data: bytes, *, line_length: int = DEFAULT_LINE_LENGTH) -> bytes:
    """Return PTX in the canonical layout, with the line ending that most of its lines have.

    Raises `InputError` if it cannot: a `ParseError` for a syntax error.
    """
    source = Source(data)
    formatted = ModulePrinter(source, line_length).lay_out()
    if formatted == data:
        return data
    from ptxlint.printer.safety import check_same_content
    from ptxlint.printer.splicing import keep_switched_off

    formatted = keep_switched_off(source.data, formatted) + data[len(source.data) :]
    if formatted != data:
        check_same_content(data, formatted)
    return formatted


def format_string(text: str, *, line_length: int = DEFAULT_LINE_LENGTH) -> str:
    """Like `format_bytes`, for text."""
    return _decode(format_bytes(_encode(text), line_length=line_length))


def format_lines(
    text: str, first: int, last: int, *, line_length: int = DEFAULT_LINE_LENGTH
) -> str:
    """Return all of `text`, with only the lines `first` to `last` formatted. They count from 1."""
    from ptxlint.printer.splicing import only_between

    data = _encode(text)
    lines = data.split(b"\n")
    start, end = (len(b"\n".join(lines[: max(count, 0)])) for count in (first - 1, last))
    formatted = format_bytes(data, line_length=line_length)
    return _decode(only_between(data, formatted, start, max(start, end)))


def format_path(path: str | os.PathLike[str], *, line_length: int = DEFAULT_LINE_LENGTH) -> bool:
    """Format a file in place, and return whether it changed. After an error it is as it was."""
    data = read_file(os.fspath(path))
    formatted = format_bytes(data, line_length=line_length)
    if formatted != data:
        from ptxlint.system.writing import write_safely

        write_safely(os.fspath(path), formatted)
    return formatted != data


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
