"""Reads `asm volatile("..." : outputs : inputs : clobbers)`."""

import re

from ptxlint.inline.cuda.functions import Function
from ptxlint.inline.cuda.lists import Lists
from ptxlint.inline.cuda.outer import OuterNames
from ptxlint.inline.cuda.scanner import COMMENT_OR_LITERAL, Block, Scanner, Site
from ptxlint.inline.grammars import Grammar
from ptxlint.inline.statement import Asm, Extraction
from ptxlint.problems import Edit, Fix, Span

_VOLATILE_BY_MACRO = r"#[ \t]*define[ \t]+asm[ \t]+\w+[ \t]+\w*volatile"


def extract(grammar: Grammar, text: str) -> Extraction:
    scanner = Scanner(grammar, text)
    reader = _Reader(grammar, text)
    return Extraction([reader.read(site) for site in scanner.sites], scanner.comments)


class _Reader:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self._grammar = grammar
        self._text = text
        # Generated headers repeat lists of a hundred operands.
        self._lists: dict[str, Lists] = {}
        self._functions: dict[Block | None, Function | None] = {None: None}
        self._outer = OuterNames(text)
        self._is_always_volatile = bool(re.search(_VOLATILE_BY_MACRO, text))

    def read(self, site: Site) -> Asm:
        asm = Asm("cuda", Span(site.keyword.start, site.brackets.end), site.keyword)
        asm.guard = site.guard
        asm.is_in_macro = site.is_in_macro
        if function := self._function_around(site.block):
            asm.is_for_gpu = function.is_for_gpu
            asm.type_at = function.type_at
            if function.first_test < site.keyword.start:
                asm.guard = site.guard.uncertain
        asm.base = self._read_template(asm, site)
        self._read_lists(asm, self._text[asm.base : site.brackets.end])
        qualifiers = self._text[site.keyword.end : site.brackets.start]
        is_marked = "volatile" in qualifiers.lower() or self._is_always_volatile
        asm.is_volatile = is_marked or not asm.output_count
        after = Span(site.keyword.end, site.keyword.end)
        asm.volatile_fix = Fix("add `volatile`", (Edit(after, " volatile"),), safe=True)
        return asm

    def _function_around(self, block: Block | None) -> Function | None:
        """The outermost one: a lambda sees the variables around it."""
        if block and block not in self._functions:
            function = self._function_around(block.outer)
            function = function or Function.of(self._grammar, self._text, block, self._outer)
            self._functions[block] = function
        return self._functions[block]

    def _read_template(self, asm: Asm, site: Site) -> int:
        """Join the literals before the first colon; returns where the last one ends."""
        text = self._text
        end = at = site.brackets.start + 1
        for token in COMMENT_OR_LITERAL.finditer(text, at, site.brackets.end):
            between = text[at : token.start()]
            if ":" in between:
                break
            asm.is_known &= not between.strip(" \t\r\n\\")  # Anything else is a macro.
            at = token.end()
            if token["comment"]:
                continue
            end = at
            if token["fence"] is None:
                inside = Span(token.start() + 1, end - 1)
            else:
                fence = len(token["fence"])
                inside = Span(token.start() + fence + len('R"('), end - fence - len(')"'))
            asm.template.add_literal(text, inside, is_raw=token["fence"] is not None)
        return end

    def _read_lists(self, asm: Asm, text: str) -> None:
        if text not in self._lists:
            self._lists[text] = Lists(self._grammar, text)
        lists = self._lists[text]
        asm.is_known &= lists.is_known
        asm.operands, asm.output_count = lists.operands, lists.output_count
        # With no operands, nvcc copies the template as it stands.
        asm.has_placeholders = bool(asm.operands)
        asm.clobbers = [(it, at.shifted(asm.base)) for it, at in lists.clobbers if it != "memory"]
        asm.may_read_memory = asm.may_write_memory = len(asm.clobbers) < len(lists.clobbers)
        if edit := lists.memory_edit:
            edit = Edit(edit.span.shifted(asm.base), edit.text)
            asm.memory_fix = Fix('add the `"memory"` clobber', (edit,), safe=True)
