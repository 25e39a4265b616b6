"""The formatter's public API."""

import os
from collections.abc import Iterator

from ptxlint.inputs.files import read_file
from ptxlint.inputs.modules import ModuleText, is_dump, spliced, split_modules
from ptxlint.printer.masking import unmask
from ptxlint.printer.module_printer import ModulePrinter, ParseError
from ptxlint.printer.safety import UnsafeResultError, check_same_content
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


def format_bytes(
    data: bytes, *, line_length: int = DEFAULT_LINE_LENGTH, keep_lines: bool = False
) -> bytes:
    """Return formatted PTX, with the line ending that most of its lines have.

    The layout is the canonical one, or with `keep_lines` has the author's line breaks and nesting.
    Raises `InputError` if it cannot: a `ParseError` for a syntax error.
    """
    texts, contents = [], []
    for text, draft in _drafts(data, line_length, keep_lines):
        code = text.data.removesuffix(b"\0")
        texts.append(text)
        contents.append(unmask(draft, code) + text.data[len(code) :])
        check_same_content(text.data, contents[-1])
    return spliced(data, texts, contents)


def _drafts(data: bytes, line_length: int, keep_lines: bool) -> Iterator[tuple[ModuleText, str]]:
    """Each module that would change, with its masked layout. The headings of a dump stay."""
    whole = ModuleText.named("")._replace(data=data)
    for text in split_modules("", data) if is_dump(data) else [whole]:
        printer = ModulePrinter(Source(text.data), line_length, keep_lines)
        try:
            if (draft := printer.lay_out()) != printer.masked:
                yield text, draft
        except ParseError as error:
            raise ParseError(Source(data), error.problem.shifted(text.start)) from None


def is_formatted(
    data: bytes, *, line_length: int = DEFAULT_LINE_LENGTH, keep_lines: bool = False
) -> bool:
    """Whether `format_bytes` would change nothing. This is quicker, as it builds no result."""
    return not list(_drafts(data, line_length, keep_lines))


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
