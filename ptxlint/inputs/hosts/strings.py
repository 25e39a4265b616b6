"""CUDA source and PTX modules in the strings of a host file."""

import re
from functools import cached_property

from ptxlint.inputs.hosts import ASM_WORD
from ptxlint.inputs.hosts.text import HOLE, NUMBER, Lexicon, MappedText
from ptxlint.problems import Span
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import blank_comments

HOLDS_CODE = re.compile(rf"{ASM_WORD}(?:__)?(?:\s+\w*volatile\w*)?\s*\(|\.target\s+sm_")
_HEADER = r"\s*\.version\s+\S+\s+\.target\s"
_FUNCTION = r"__(global|device|kernel)|DEVICE\b|\bvoid\s+\w+\s*\(|\.(entry|func)\b[^;]*\{"
# What `format`, `%`, Jinja, CMake and the like fill in or halve.
_FIELDS = r"\{\{|\{%\s|\{[A-Za-z_.][\w.]*\}|\{\d*\}|\$\{|\.\$\w|%[sd](?![\w<])|%\(|%%\d|@\w+@"
_REPLACED = r"""(?i)(?:replace|subst|\bsub\b)\w*\((?:\w+,\s*)?r?["']([^"'\\\n]{2,80})["']"""
_IS_TEST = r"\b(?:import|from) (?:py|unit)test\b|\ndef test_|#\[(?:cfg\()?test|@test|\nTEST\w*\("


def holding_code(lexicon: Lexicon, code: str) -> list[Span]:
    """The literals that may hold CUDA source or a module."""
    return [Span(*it.span()) for it in lexicon.literal.finditer(code) if HOLDS_CODE.search(it[0])]


def is_module(text: str) -> bool:
    return bool(re.match(_HEADER, blank_comments(text)))


class Strings:
    """Finds whole programs in string literals.

    Pieces are left alone: code generators hold those, and test suites hold wrong code on purpose.
    """

    def __init__(self, host: Source) -> None:
        self.host = host

    @cached_property
    def is_about_gpus(self) -> bool:
        return bool(re.search("cuda|ptx", self.host.text.lower()))

    @cached_property
    def _is_test(self) -> bool:
        return bool(re.search(_IS_TEST, self.host.text))

    @cached_property
    def _fields(self) -> re.Pattern[str]:
        words = [re.escape(it) for it in sorted(set(re.findall(_REPLACED, self.host.text)))]
        of_template = [r"\$\w"] if "substitute" in self.host.text else []
        return re.compile("|".join([_FIELDS, *words, *of_template]))

    def line_of(self, string: MappedText, offset: int) -> int:
        return self.host.line_of(string.origin(Span(offset, offset + 1)).start)

    def why_not_whole(self, string: MappedText) -> str:
        """Why nothing is reported in a string; empty if it is whole code."""
        code = blank_comments(string.text)
        if not re.search(_FUNCTION, code) or code.count("{") != code.count("}"):
            return "its string holds only a piece of a program"
        if self._is_test:
            return "it is in a string of a test, which may be wrong on purpose"
        if is_module(code) and any(it in code for it in (HOLE, NUMBER, "%%")):
            return "its string is built as the program runs"
        return self.why_unfinished(code) if is_module(code) else ""

    def why_unfinished(self, code: str) -> str:
        field = self._fields.search(code)
        return f"its string has `{field[0]}`, which seems to be filled in later" if field else ""
