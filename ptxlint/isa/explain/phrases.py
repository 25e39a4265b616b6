"""Small helpers for writing messages."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from ptxlint.isa.tables.spelling import Words
from ptxlint.messages.suggestions import rewrite
from ptxlint.messages.wording import listing
from ptxlint.problems import Fix
from ptxlint.syntax.nodes import InstructionNode

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def dotted(words: Iterable[str], conjunction: str = "or") -> str:
    return listing((f".{word}" for word in words), conjunction)


def ordinal(index: int) -> str:
    return _ORDINALS[index] if index < len(_ORDINALS) else f"{index + 1}th"


def mnemonic(opcode: str, words: Iterable[str]) -> str:
    return ".".join([opcode, *words])


def similar(word: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that the word may be a slip for, the closest first."""
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    found = get_close_matches(word.lower(), by_lower_case, n=5, cutoff=0.65)
    swapped = [it for it in by_lower_case if sorted(it) == sorted(word.lower())]
    return [by_lower_case[it] for it in dict.fromkeys([*swapped, *found])]


def clause(hint: str) -> str:
    """A sentence from a table as help: no capital unless it is a name's, and no full stop."""
    text = hint.strip().removesuffix(".")
    starts_with_word = re.match(r"[A-Z][a-z]+\b|A (?!(is|and|has) )", text)
    return text[0].lower() + text[1:] if starts_with_word else text


def clauses(*texts: str | None) -> str:
    return "; ".join(filter(None, texts))


def respell(instruction: InstructionNode, words: Words, safe: bool = False) -> Fix:
    return rewrite(instruction.mnemonic_span, mnemonic(instruction.opcode.text, words), safe)
