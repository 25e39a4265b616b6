"""Small helpers for writing messages."""

import re
from collections.abc import Iterable

from ptxlint.messages.suggestions import rewrite
from ptxlint.problems import Fix
from ptxlint.syntax.nodes import InstructionNode

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def ordinal(index: int) -> str:
    return _ORDINALS[index] if index < len(_ORDINALS) else f"{index + 1}th"


def clauses(*texts: str | None) -> str | None:
    """These as one help. A table's sentence loses its full stop, and any capital but a name's."""
    starts_with_word = re.compile(r"[A-Z][a-z]+\b|A (?!(is|and|has) )").match
    lowered = (it[0].lower() + it[1:] if starts_with_word(it) else it for it in texts if it)
    return "; ".join(text.strip().removesuffix(".") for text in lowered) or None


def respell(instruction: InstructionNode, words: Iterable[str], safe: bool = False) -> Fix:
    return rewrite(instruction.mnemonic_span, ".".join([instruction.opcode.text, *words]), safe)
