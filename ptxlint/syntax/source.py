"""A file's bytes, and the lines and columns of offsets into them."""

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from ptxlint.problems import InputError, Span

MAX_BYTES = 256 * 2**20
MAX_NESTING = 200  # Of blocks, and of brackets or operators in one statement.

_AS_TEXT = "`cuobjdump -all -ptx FILE` prints any PTX in it, which ptxlint and ptxfmt can read"
_BINARY_FORMATS = {
    b"\x7fELF": f"a compiled object or cubin, not PTX text; {_AS_TEXT}",
    b"\x50\xed\x55\xba": f"a fatbin, not PTX text; {_AS_TEXT}",
    b"!<arch>\n": f"an archive, not PTX text; {_AS_TEXT}",
    codecs.BOM_UTF16_LE: "UTF-16 text, which ptxas cannot read; save it as UTF-8",
    codecs.BOM_UTF16_BE: "UTF-16 text, which ptxas cannot read; save it as UTF-8",
}


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")


def too_deep() -> InputError:
    return InputError(f"it is nested deeper than the limit of {MAX_NESTING} levels")


def decoded(text: str) -> str:
    """From a character for each byte, as in `Source.text`, to what a person wrote."""
    return text if text.isascii() else text.encode("latin-1").decode("utf-8", "replace")


class Source:
    """Text that is to be checked. Raises `InputError` if it is too large, or not text."""

    def __init__(self, data: bytes) -> None:
        check_size(len(data))
        for magic, description in _BINARY_FORMATS.items():
            if data.startswith(magic):
                raise InputError(f"it is {description}")
        # NVRTC's output ends with a NUL, which ptxas takes for the end of the file.
        self.data = data.removesuffix(b"\0")
        if b"\0" in self.data:
            raise InputError("it is binary data, not text: it holds NUL bytes")
        if b"\n" not in data and b"\r" in data.rstrip() and b"//" in data:
            raise InputError("its lines end with CR alone, which ends no `//` comment; use LF")

    @cached_property
    def text(self) -> str:
        """A character for each byte, so that offsets are the same in both."""
        return self.data.decode("latin-1")

    @cached_property
    def _line_starts(self) -> list[int]:
        first = len(codecs.BOM_UTF8) if self.data.startswith(codecs.BOM_UTF8) else 0
        lengths = (len(line) + 1 for line in self.data.split(b"\n"))
        return [first, *accumulate(lengths)]

    def line_of(self, offset: int) -> int:
        """The line that holds an offset, counted from 1."""
        return max(1, bisect_right(self._line_starts, offset))

    def line_span(self, line: int) -> Span:
        """A line without its line ending."""
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        return Span(start, end - 1 if self.data.endswith(b"\r", start, end) else end)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, counted from 1 and in characters."""
        line = self.line_of(offset)
        start = min(offset, self._line_starts[line - 1])
        if self._is_ascii:
            return line, offset - start + 1
        return line, self._characters_before(offset) - self._characters_before(start) + 1

    @cached_property
    def _is_ascii(self) -> bool:
        return self.data.isascii()

    @cached_property
    def _wide_characters(self) -> tuple[list[int], list[int]]:
        """Where each character past ASCII ends, and the surplus bytes up to there."""
        ends, surplus = [0], [0]
        for stretch in re.finditer(rb"[\x80-\xff]+", self.data):
            end = stretch.start()
            for character in stretch[0].decode("utf-8", "surrogateescape"):
                width = len(character.encode("utf-8", "surrogateescape"))
                end += width
                ends.append(end)
                surplus.append(surplus[-1] + width - 1)
        return ends, surplus

    def _characters_before(self, offset: int) -> int:
        ends, surplus = self._wide_characters
        return offset - surplus[bisect_right(ends, offset) - 1]

    def excerpt(self, span: Span) -> str:
        """Part of the text as a person reads it."""
        return self.data[span.start : span.end].decode("utf-8", "replace")
