"""As much of a language as it takes to find its comments, its literals and a call's arguments."""

import re
from itertools import pairwise

from ptxlint.problems import Span


class Lexicon:
    def __init__(self, comment: str, literal: str) -> None:
        self.tokens = re.compile(rf"(?P<comment>{comment})|(?P<literal>{literal})", re.DOTALL)
        self._marks = re.compile(rf"[][(){{}},]|{comment}|(?:{literal})", re.DOTALL)

    def spans(self, text: str, kind: str) -> list[Span]:
        """The span of each `comment`, or of each `literal`."""
        return [Span(*it.span()) for it in self.tokens.finditer(text) if it[kind]]

    def uncommented(self, text: str) -> str:
        """The same text with spaces for its comments."""
        return self.tokens.sub(lambda it: " " * len(it[0]) if it["comment"] else it[0], text)

    def bare(self, text: str) -> str:
        """The same text with `~` for each character of its comments and its literals."""
        return self.tokens.sub(lambda it: "~" * len(it[0]), text)

    def lists(self, text: str) -> dict[int, list[Span]]:
        """For each bracket that is closed, by where it opens: what commas divide it into."""
        lists: dict[int, list[Span]] = {}
        cuts: list[list[int]] = []
        for token in self._marks.finditer(text):
            if token[0] in "([{":
                cuts.append([token.start()])
            elif token[0] in ",)]}" and cuts:
                cuts[-1].append(token.start())
                if token[0] != ",":
                    marks = cuts.pop()
                    pairs = pairwise(marks)
                    lists[marks[0]] = [Span(before + 1, after) for before, after in pairs]
        return lists


def stripped(text: str, span: Span) -> Span:
    """A stretch without the white space at its ends."""
    part = text[span.start : span.end]
    end = span.start + len(part.rstrip(" \t\r\n\\"))
    return Span(min(end, span.end - len(part.lstrip(" \t\r\n\\"))), end)
