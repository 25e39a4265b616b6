"""Keeps each `.nv_intermediate_source_section` byte for byte.

Such a section holds a compiler's own IR, in which `;`, `//` and quotes mean nothing. So the layout
is made with an empty section in its place.
"""

import re

from ptxlint.syntax.parser import Parser

_KEYWORD = ".nv_intermediate_source_section"
EMPTY_SECTION = rf"\{_KEYWORD}\s*+\{{\s*+\}}"
# Only where it ends; the grammar says whether it is well formed.
_CODE_BLOCK = r"\s*+\.code_block(?>(?s:.*?)(?:\n[ \t]*+\.source_end\s*+\}|\Z))"
RAW_SECTION = rf"\{_KEYWORD}\s*+\{{(?>(?:{_CODE_BLOCK})*)\s*+\}}?"


def emptied(text: str, parser: Parser) -> str:
    """The text, at the same length, with spaces in each section."""

    def empty(found: re.Match[str]) -> str:
        if parser.tree(found[0]).root_node.has_error:
            return found[0]
        return f"{_KEYWORD}{{".ljust(len(found[0]) - 1) + "}"

    return re.sub(RAW_SECTION, empty, text)


def refilled(draft: str, original: str) -> str:
    """A layout of `emptied(original)`, with the sections put back."""
    sections = re.findall(RAW_SECTION, original)[::-1]
    return re.sub(RAW_SECTION, lambda _: sections.pop(), draft) if sections else draft
