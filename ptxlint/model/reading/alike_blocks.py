"""Recognizes the plain blocks that repeat an earlier one with other registers.

A compiler puts `{ ... }` around each call and each use of inline asm. Giving thousands of such
blocks their own scopes can be a third of all the work, and a search for errors needs only one.
"""

import re
from collections import defaultdict
from functools import cache

from ptxlint.model.codes import Codes
from ptxlint.model.scopes import Scope
from ptxlint.syntax.outline import Block
from ptxlint.syntax.trivia import without_comments

_REGISTER = re.compile(r"(%[\w$.]*+)", re.ASCII)
# A name, a mnemonic or a directive, but not the end of `0x1F` or of `shared::cta`.
_WORD = re.compile(r"([a-zA-Z_$%.](?<![\w$:].)[\w$.]*+)", re.ASCII)


def alike_blocks(blocks: list[Block], text: str, codes: Codes) -> dict[str, list[Block]]:
    """The blocks by their key: their text, with a code for each name that is declared outside.

    Coding only the `%` names is much quicker, and already shows most repeats among neighbours.
    """
    code_of = cache(codes.__getitem__)
    groups = [[block] for block in blocks]
    for names in _REGISTER, _WORD:
        firsts = "\0".join([text[it[0].start : it[0].end] for it in groups])
        parts = names.split(without_comments(firsts))
        parts[1::2] = map(code_of, parts[1::2])
        by_key: dict[str, list[Block]] = defaultdict(list)
        for key, group in zip("".join(parts).split("\0"), groups, strict=True):
            by_key[key] += group
        groups = list(by_key.values())
    return by_key


def may_hide_names(inner: Scope, outer: Scope) -> bool:
    """If so, a code in the block's key may be that of the wrong declaration."""
    names = (*inner.names, *inner.labels)
    return bool(inner.ranges) or any(outer.lookup(it, inner.span.end, placed=False) for it in names)
