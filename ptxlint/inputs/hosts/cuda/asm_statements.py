"""Reads `asm volatile("..." : outputs : inputs : clobbers)`."""

import re
from functools import partial

from ptxlint.inputs.hosts import CUDA_SUFFIXES
from ptxlint.inputs.hosts.cuda.defines import Macros, Variant
from ptxlint.inputs.hosts.cuda.host_types import HostFunction
from ptxlint.inputs.hosts.cuda.operand_lists import Lists
from ptxlint.inputs.hosts.cuda.outer_names import OuterNames
from ptxlint.inputs.hosts.cuda.scanner import CPP, AsmSite, HostBlock, Scanner
from ptxlint.inputs.hosts.strings import HOLDS_CODE
from ptxlint.inputs.hosts.templates.asm import Asm, Extraction, HostCode
from ptxlint.inputs.hosts.templates.mapped_text import (
    BACKSLASH,
    HOLE,
    MappedText,
    TextPart,
    literal,
)
from ptxlint.inputs.hosts.templates.variants import Choices, variants
from ptxlint.problems import Edit, Fix, Span

_VOLATILE_BY_MACRO = r"#[ \t]*define[ \t]+asm[ \t]+\w+[ \t]+\w*volatile"
_IS_SYCL = r"__SYCL_DEVICE_ONLY__|sycl::|sycl\.hpp"
_IN_TEMPLATE = re.compile(rf"[\s\\]*+(?:{CPP.tokens.pattern}|{HOLE})", re.DOTALL)


def extract(host: HostCode) -> Extraction:
    scanner = Scanner(host.grammars["cuda"], host.text)
    reader = _Reader(host, scanner)
    statements = [asm for site in scanner.sites for asm in reader.read(site)]
    strings, end = [], 0
    holds_code = any(HOLDS_CODE.search(it[0]) for it in scanner.literals)
    for token in scanner.literals if holds_code else ():
        if token.start() >= end:  # It is not joined to the one before.
            parts, end, _ = _joined(host.text, token.start())
            if HOLDS_CODE.search(host.text, token.start(), end):
                strings.append(MappedText(parts))
    return Extraction(statements, scanner.comments, strings)


def _joined(code: str, at: int) -> tuple[list[TextPart], int, list[Span]]:
    """The value of the literals that start here, where they end, and which of them are raw."""
    parts: list[TextPart] = []
    end, raw = at, []
    while token := _IN_TEMPLATE.match(code, at):
        at = token.end()
        if token["comment"]:
            continue
        start, end = token.start("literal"), at
        if token["literal"] is None:
            parts.append((HOLE, Span(end - 1, end)))
        elif token["fence"] is None:
            parts += literal(code, Span(start + 1, end - 1), BACKSLASH)
        else:
            fence = len(token["fence"])
            raw.append(Span(start + fence + len('R"('), end - fence - len(')"')))
            parts += literal(code, raw[-1], None)
    return parts, end, raw


class _Reader:
    def __init__(self, host: HostCode, scanner: Scanner) -> None:
        self._grammar = host.grammars["cuda"]
        self._text = text = host.text
        self._macros = Macros(text, scanner)
        # Generated headers repeat lists of a hundred operands.
        self._lists: dict[str, Lists] = {}
        self._functions: dict[HostBlock | None, HostFunction | None] = {None: None}
        self._outer = OuterNames(text, host.table)
        self._is_always_volatile = bool(re.search(_VOLATILE_BY_MACRO, text))
        is_sycl = (
            host.suffix not in CUDA_SUFFIXES
            and "sycl" in text.lower()
            and re.search(_IS_SYCL, text)
        )
        self._is_for_clang = host.suffix == ".cl" or bool(is_sycl)

    def read(self, site: AsmSite) -> list[Asm]:
        inside = Span(site.brackets.start + 1, site.brackets.end - 1)
        asm = self._statement(site, self._text, inside, None)
        if self._text[inside.end] != ")":
            asm.skipped_because = "its brackets do not pair"
        elif not asm.has_all_operands:
            return variants(partial(self._variant, site, inside))
        return [asm]

    def _variant(self, site: AsmSite, inside: Span, choices: Choices) -> Asm:
        variant = Variant(self._macros, site, inside, choices)
        code, site = variant.code, site._replace(guard=variant.guard)
        asm = self._statement(site, code.text, Span(0, len(code.text)), code)
        if variant.has_too_many_branches:
            asm.guard, asm.skipped_because = None, "its conditionals build it in too many ways"
        return asm

    def _statement(self, site: AsmSite, code: str, inside: Span, built: MappedText | None) -> Asm:
        """`code` is the host file, or else the text that was `built` from it."""
        tests = (it.conditional.tests[0] for it in site.branch.chain() if it.conditional)
        is_for_clang = self._is_for_clang or any("__clang__" in it for it in tests)
        span = Span(site.keyword.start, site.brackets.end)
        asm = Asm("clang" if is_for_clang else "nvcc", span, site.keyword)
        asm.guard = site.guard
        asm.is_in_macro = bool(site.macro)
        if function := self._function_around(site.block):
            asm.is_for_gpu = function.is_for_gpu
            asm.type_at, asm.has_value_at = function.type_at, function.has_value_at
            if function.first_test < site.keyword.start:
                asm.guard = site.guard.uncertain
        parts, end, raw = _joined(code, inside.start)
        asm.template = MappedText(parts, built)
        asm.reserved = [(built.origin(it) if built else it, r"\\") for it in raw]
        lists = self._read_lists(asm, code[end : inside.end], end, built)
        if not lists.is_whole and not lists.has_colon:
            asm.template = MappedText([*parts, (HOLE, Span(end, inside.end))], built)
        qualifiers = self._text[site.keyword.end : site.brackets.start]
        is_marked = "volatile" in qualifiers.lower() or self._is_always_volatile
        asm.is_volatile = is_marked or not asm.output_count
        asm.volatile_advice = "write `asm volatile`"
        after = Span(site.keyword.end, site.keyword.end)
        asm.volatile_fix = Fix("add `volatile`", (Edit(after, " volatile"),), safe=True)
        # Outside functions it has no code to be ordered against, and can take no clobber.
        may_be_outside = not (function or lists.has_colon)
        if may_be_outside and re.search(r"\.(func|entry)\b", asm.template.text):
            asm.may_read_memory = asm.may_write_memory = True
        elif may_be_outside and not is_marked:
            asm.memory_fix = None
        return asm

    def _function_around(self, block: HostBlock | None) -> HostFunction | None:
        """The outermost one: a lambda sees the variables around it."""
        if block and block not in self._functions:
            function = self._function_around(block.outer)
            function = function or HostFunction.of(self._grammar, self._text, block, self._outer)
            self._functions[block] = function
        return self._functions[block]

    def _read_lists(self, asm: Asm, text: str, start: int, built: MappedText | None) -> Lists:
        def placed(span: Span) -> Span:
            return built.origin(span.shifted(start)) if built else span.shifted(start)

        if text not in self._lists:
            self._lists[text] = Lists(text)
        lists = self._lists[text]
        asm.operands, asm.output_count, asm.base = lists.operands, lists.output_count, start
        if built:
            moved = (
                it._replace(span=placed(it.span), value=it.value and placed(it.value))
                for it in lists.operands
            )
            asm.operands, asm.base = list(moved), 0
        asm.has_all_operands = lists.is_whole
        # With no operands, nvcc copies the template as it stands. Clang does so with no colon.
        is_extended = lists.has_colon if asm.dialect == "clang" else bool(asm.operands)
        asm.has_placeholders = is_extended or not lists.is_whole
        asm.clobbers = [(it, placed(at)) for it, at in lists.clobbers if it != "memory"]
        is_clobbered = len(asm.clobbers) < len(lists.clobbers) or not lists.is_whole
        asm.may_read_memory = asm.may_write_memory = is_clobbered
        if edit := lists.memory_edit:
            # A first colon changes what `%` means to Clang.
            is_safe = lists.has_colon or "%" not in asm.template.text
            edits = (Edit(placed(edit.span), edit.text),)
            asm.memory_fix = Fix('add the `"memory"` clobber', edits, is_safe)
        return lists
