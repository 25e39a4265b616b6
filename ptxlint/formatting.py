"""The formatter's public API."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ptxlint.inputs.files import read_file
from ptxlint.inputs.modules import is_dump, spliced, split_modules
from ptxlint.printer.digits import unmask
from ptxlint.printer.errors import ParseError, UnsafeResultError
from ptxlint.printer.module_printer import ModulePrinter
from ptxlint.printer.safety import check_same_content
from ptxlint.printer.splicing import only_between
from ptxlint.project.settings import DEFAULT_LINE_LENGTH
from ptxlint.syntax.source import Source

__all__ = [
    "ParseError",
    "UnsafeResultError",
    "format_bytes",
    "format_lines",
    "format_path",
    "format_string",
    "is_formatted",
]

R = TypeVar("R")


def format_bytes(
    data: bytes, *, line_length: int = DEFAULT_LINE_LENGTH, keep_lines: bool = False
) -> bytes:
    """Return formatted PTX, with the line ending that most of its lines have.

    The layout is the canonical one, or with `keep_lines` has the author's line breaks and nesting.
    Raises `InputError` if it cannot: a `ParseError` for a syntax error.
    """
    if is_dump(data):
        work = partial(format_bytes, line_length=line_length, keep_lines=keep_lines)
        return spliced(data, split_modules("", data), _for_each_module(data, work))
    source = Source(data)
    printer = ModulePrinter(source, line_length, keep_lines)
    draft = printer.lay_out()
    if draft == printer.masked:
        return data
    formatted = unmask(draft, source.data) + data[len(source.data) :]
    check_same_content(data, formatted)
    return formatted


def _for_each_module(dump: bytes, work: Callable[[bytes], R]) -> list[R]:
    """The headings of cuobjdump's output are no PTX, and stay as they are."""
    results = []
    for text in split_modules("", dump):
        try:
            results.append(work(text.data))
        except ParseError as error:
            raise ParseError(Source(dump), error.problem.shifted(text.start)) from None
    return results


def is_formatted(
    data: bytes, *, line_length: int = DEFAULT_LINE_LENGTH, keep_lines: bool = False
) -> bool:
    """Whether `format_bytes` would change nothing. This is quicker, as it builds no result."""
    if is_dump(data):
        work = partial(is_formatted, line_length=line_length, keep_lines=keep_lines)
        return all(_for_each_module(data, work))
    printer = ModulePrinter(Source(data), line_length, keep_lines)
    return printer.lay_out() == printer.masked


def format_string(
    text: str, *, line_length: int = DEFAULT_LINE_LENGTH, keep_lines: bool = False
) -> str:
    """Like `format_bytes`, for text."""
    data = text.encode("utf-8", "surrogateescape")
    formatted = format_bytes(data, line_length=line_length, keep_lines=keep_lines)
    return formatted.decode("utf-8", "surrogateescape")


def format_lines(
    text: str,
    first: int,
    last: int,
    *,
    line_length: int = DEFAULT_LINE_LENGTH,
    keep_lines: bool = False,
) -> str:
    """Return all of `text`, with only the lines `first` to `last` formatted. They count from 1."""
    lines = text.removesuffix("\0").split("\n")
    start, end = (len("\n".join(lines[: max(count, 0)])) for count in (first - 1, last))
    formatted = format_string(text, line_length=line_length, keep_lines=keep_lines)
    return only_between(text, formatted, start, max(start, end))


def format_path(
    path: str | os.PathLike[str],
    *,
    line_length: int = DEFAULT_LINE_LENGTH,
    keep_lines: bool = False,
) -> bool:
    """Format a file in place, and return whether it changed. After an error it is as it was."""
    data = read_file(os.fspath(path))
    formatted = format_bytes(data, line_length=line_length, keep_lines=keep_lines)
    if formatted != data:
        from ptxlint.project.writing import write_safely

        write_safely(os.fspath(path), formatted, was=data)
    return formatted != data
