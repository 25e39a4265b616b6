"""What may be written at the cursor: an opcode, the next modifier, or a name."""

import re

from lsprotocol.types import CompletionItem, CompletionItemKind, CompletionParams, TextEdit

from ptxlint.isa.help import next_modifiers
from ptxlint.problems import Span
from ptxlint.server.document import Document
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


def completions(document: Document, params: CompletionParams) -> list[CompletionItem]:
    names, offset = document.names(), document.buffer.offset(params.position)
    if not (body := names.body_at(offset)):
        return []
    # A comment at the cursor swallows the mark.
    code = blank_comments(names.module.source.text[body.start : offset] + "?")
    if not code.endswith("?"):
        return []
    typed, candidates = _candidates(names, code[:-1][-_LOOK_BACK:], offset)
    replaced = document.buffer.range(Span(offset - len(typed), offset))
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
    if not (typed := _NAME.search(before)):
        return "", []
    scope = names.scope_at(offset)
    written = [name for outer in scope.chain() for name in (*outer.names, *outer.labels)]
    written += module.isa.common.specials
    symbols = {name: scope.lookup(name, offset, placed=False) for name in written}
    return typed[0], [
        (name, CompletionItemKind.Variable, declaration_of(symbol))
        for name, symbol in symbols.items()
        if symbol and symbol.facts.kind != "unknown"
    ]
