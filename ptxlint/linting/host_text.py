"""A host file's bytes as its compiler reads them. Host compilers take more than ptxas does."""

import codecs
import re

from ptxlint.inputs.hosts import may_hold_asm
from ptxlint.problems import InputError
from ptxlint.syntax.source import Source


class Converted(Source):
    """A host file converted to UTF-8.

    Lines and columns agree but bytes do not, so it gets no fixes.
    """


class Binary(Source):
    """An empty stand-in for a host file that is not text."""


def host_source(data: bytes, suffix: str) -> Source:
    """A file that cannot hold asm is as good as empty. Raises `InputError`."""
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
