"""What may be written at the cursor: an opcode, the next modifier, or a name."""

import re
from collections.abc import Iterator

from lsprotocol.types import CompletionItem, CompletionItemKind, TextEdit

from ptxlint.isa.help.opcodes import next_modifiers
from ptxlint.model.scopes import Scope
from ptxlint.problems import Span
from ptxlint.server.buffer import Buffer
from ptxlint.server.hover import declaration_of
from ptxlint.server.name_index import NameIndex
from ptxlint.syntax.trivia import blank_comments

# Text that is being typed does not parse, so these read what stands before the cursor.
_BEFORE_MNEMONIC = r"(?:\A|[;{}\n]|:\s)\s*(?:@!?[\w$%]+\s+)?"
_MNEMONIC = re.compile(rf"{_BEFORE_MNEMONIC}(?:([a-z][\w.:]*)\.([\w:]*)|([a-z]\w*)?)\Z", re.ASCII)
_NAME = re.compile(r"(?<![.\w$%])(?:[a-zA-Z_$%][\w$]*)?\Z", re.ASCII)
_UNFINISHED = re.compile(r"[,(\[]\s*\{?\s*[\w$%]*\Z|[\w$%][ \t]+\{[\w$%]*\Z", re.ASCII)
_LOOK_BACK = 400

Proposal = tuple[str, CompletionItemKind, str | None]  # Its text, its kind and a detail.


def completions(names: NameIndex, buffer: Buffer, offset: int) -> list[CompletionItem]:
    function = names.function_at(offset)
    if function is None or offset < function.block.start:
        return []
    # A comment at the cursor swallows the mark.
    code = blank_comments(names.module.source.text[function.block.start : offset] + "?")
    if not code.endswith("?"):
        return []
    typed, candidates = _candidates(names, code[:-1][-_LOOK_BACK:], offset)
    replaced = buffer.range(Span(offset - len(typed), offset))
    return [
        CompletionItem(
            label=text,
            kind=kind,
            detail=detail,
            sort_text=f"{index:05}",
            text_edit=TextEdit(replaced, text),
        )
        for index, (text, kind, detail) in enumerate(candidates)
    ]


def _candidates(names: NameIndex, before: str, offset: int) -> tuple[str, list[Proposal]]:
    """The part of a word that is typed already, and what could stand in its place."""
    module = names.module
    mnemonic = None if _UNFINISHED.search(before) else _MNEMONIC.search(before)
    if mnemonic and mnemonic[1]:
        modifiers = next_modifiers(module.isa, mnemonic[1], module.platform)
        return mnemonic[2], [(it, CompletionItemKind.Keyword, None) for it in modifiers]
    if mnemonic:
        opcodes = sorted(module.session.opcodes)
        return mnemonic[3] or "", [(it, CompletionItemKind.Function, None) for it in opcodes]
    if name := _NAME.search(before):
        found = {it[0]: it for it in _names(names, names.scope_at(offset), offset)}
        return name[0], list(found.values())
    return "", []


def _names(names: NameIndex, scope: Scope, offset: int) -> Iterator[Proposal]:
    written = [name for outer in scope.chain() for name in (*outer.names, *outer.labels)]
    for name in (*written, *names.module.isa.common.specials):
        symbol = scope.lookup(name, offset, placed=False)
        if symbol and symbol.facts.kind != "unknown":
            yield name, CompletionItemKind.Variable, declaration_of(symbol)
