"""Reads `asm volatile("..." : outputs : inputs : clobbers)`."""

import re
from functools import cache, partial

from ptxlint.inputs.hosts import CUDA_SUFFIXES
from ptxlint.inputs.hosts.asm import Asm, AsmOperand, Constraint, Extraction
from ptxlint.inputs.hosts.cuda import CPP, LITERAL
from ptxlint.inputs.hosts.cuda.expansion import Variant
from ptxlint.inputs.hosts.cuda.host_types import HostFunction, OuterNames
from ptxlint.inputs.hosts.cuda.preprocessor import Preprocessor
from ptxlint.inputs.hosts.cuda.scanner import AsmSite, HostBlock, Scanner
from ptxlint.inputs.hosts.strings import HOLDS_CODE
from ptxlint.inputs.hosts.text import (
    BACKSLASH,
    HOLE,
    MappedText,
    TextPart,
    covering,
    literal,
    readable,
    stripped,
)
from ptxlint.inputs.hosts.variants import Choices, variants
from ptxlint.problems import Edit, Fix, Span

_IS_SYCL = r"__SYCL_DEVICE_ONLY__|sycl::|sycl\.hpp"
_HEADER_END = r"\)\s*(?:(?:const|noexcept|override)\s*)*(?:->[^()]*)?$"
_IN_TEMPLATE = re.compile(rf"\s*+(?:(?P<literal>{LITERAL})|{HOLE})", re.DOTALL)
# nvcc needs no comma between operands.
_ITEM = re.compile(
    r'[\s,]*+(?:(:)|(?:\[\s*(\w+)\s*\]\s*)?(?P<literals>"[^"]*"(?:\s*"[^"]*")*+)(\s*\()?)'
)


def extract(text: str, suffix: str) -> Extraction:
    code, blanks = CPP.uncommented(text)
    scanner = Scanner(code)
    is_sycl = suffix not in CUDA_SUFFIXES and "sycl" in text.lower() and re.search(_IS_SYCL, text)
    reader = _Reader(scanner.preprocessor, is_for_clang=suffix == ".cl" or bool(is_sycl))
    statements = [asm for site in scanner.sites for asm in reader.read(site)]
    strings, end = [], 0
    holds_code = any(HOLDS_CODE.search(it[0]) for it in scanner.literals)
    for token in scanner.literals if holds_code else ():
        if token.start() >= end:  # It is not joined to the one before.
            parts, end, _ = _joined(code, token.start())
            if HOLDS_CODE.search(code, token.start(), end):
                strings.append(MappedText(parts))
    return Extraction(statements, [it for it in blanks if text[it.start] == "/"], strings)


def _joined(code: str, at: int) -> tuple[list[TextPart], int, list[Span]]:
    """The value of the literals that start here, where they end, and which of them are raw."""
    parts: list[TextPart] = []
    end, raw = at, []
    while token := _IN_TEMPLATE.match(code, end):
        start, end = token.start("literal"), token.end()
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
    def __init__(self, preprocessor: Preprocessor, is_for_clang: bool) -> None:
        self._file = MappedText([(preprocessor.code, Span(0, len(preprocessor.code)))])
        self._preprocessor = preprocessor
        self._is_for_clang = is_for_clang
        self._names = OuterNames(preprocessor.code)
        self._functions: dict[HostBlock | None, HostFunction | None] = {None: None}
        self._lists = cache(_Lists)  # Generated headers repeat lists of a hundred operands.

    def read(self, site: AsmSite) -> list[Asm]:
        inside = Span(site.brackets.start + 1, site.brackets.end - 1)
        asm = self._statement(site, self._file, inside)
        if self._file.text[inside.end] != ")":
            asm.skipped_because = "its brackets do not pair"
        elif not asm.has_all_operands:
            return variants(partial(self._variant, site, inside))
        return [asm]

    def _variant(self, site: AsmSite, inside: Span, choices: Choices) -> Asm:
        variant = Variant(self._preprocessor, site.guard, inside, choices)
        code, site = variant.code, site._replace(guard=variant.guard)
        asm = self._statement(site, code, Span(0, len(code.text)))
        if variant.has_too_many_branches:
            asm.guard, asm.skipped_because = None, "its conditionals build it in too many ways"
        return asm

    def _statement(self, site: AsmSite, code: MappedText, inside: Span) -> Asm:
        """`code` is the host file, or else the text that was built from it."""
        keyword, span = site.keyword, covering([site.keyword, site.brackets])
        around = self._preprocessor.branches_at(keyword.start)[1:]
        tests = (it.conditional.branches[0].test for it in around)
        is_for_clang = self._is_for_clang or any("__clang__" in it for it in tests)
        asm = Asm("clang" if is_for_clang else "nvcc", span, keyword)
        asm.guard = site.guard
        asm.is_in_macro = bool(self._preprocessor.macro_at(keyword.start))
        if function := self._function_around(site.block):
            asm.is_for_gpu = function.is_for_gpu
            asm.type_at, asm.has_value_at = function.type_at, function.has_value_at
            if function.first_test < keyword.start:
                asm.guard = site.guard.uncertain
        parts, end, raw = _joined(code.text, inside.start)
        lists = self._lists(code.text[end : inside.end])
        if not lists.is_whole and not lists.colons:
            parts.append((HOLE, Span(end, inside.end)))
        asm.template = MappedText(parts, code)
        asm.reserved = [(code.origin(it), r"\\") for it in raw]
        asm.place = lambda it: code.origin(it.shifted(end))
        lists.bind(asm)
        asm.is_volatile = site.is_volatile or not asm.output_count
        asm.volatile_advice = "write `asm volatile`"
        after = Span(keyword.end, keyword.end)
        asm.volatile_fix = Fix("add `volatile`", (Edit(after, " volatile"),), safe=True)
        # Outside functions it has no code to be ordered against, and can take no clobber.
        may_be_outside = not (function or lists.colons)
        if may_be_outside and re.search(r"\.(func|entry)\b", asm.template.text):
            asm.may_read_memory = asm.may_write_memory = True
        elif may_be_outside and not site.is_volatile:
            asm.memory_fix = None
        return asm

    def _function_around(self, block: HostBlock | None) -> HostFunction | None:
        """The outermost one: a lambda sees the variables around it."""
        if block and block not in self._functions:
            self._functions[block] = self._function_around(block.outer)
            if not self._functions[block]:
                header = self._file.text[block.lead : block.start].rpartition(";")[2]
                if re.search(_HEADER_END, header):
                    self._functions[block] = HostFunction(self._names, block, header)
        return self._functions[block]


class _Lists:
    """All that follows a template, up to the closing bracket. Spans count from its start."""

    def __init__(self, code: str) -> None:
        self._operands: list[AsmOperand] = []
        self._clobbers: list[tuple[str, Span]] = []
        self.colons = self._output_count = at = 0
        brackets = CPP.lists(code)
        while item := _ITEM.match(code, at):
            colon, name, literals, bracket = item.groups("")
            written = re.sub(r"\\\r?\n", "", "".join(literals.split('"')[1::2]))
            start, end = item.span("literals")
            if colon:
                self.colons, at = self.colons + 1, item.end()
            elif self.colons == 3 and not bracket:
                self._clobbers.append((written, Span(start, end)))
                at = end
            elif bracket and (inside := brackets.get(item.end() - 1)):
                value, at = stripped(code, covering(inside)), inside[-1].end + 1
                constraint, place = Constraint.parse(written), Span(start + 1, end - 1)
                expression = readable(code[value.start : value.end])
                operand = AsmOperand(constraint, place, value, expression, name, written)
                self._operands.append(operand)
                self._output_count += self.colons == 1
            else:
                break
        self.is_whole = not code[at:].strip(" \t\r\n,")
        self._end = Span(at, at)

    def bind(self, asm: Asm) -> None:
        asm.operands, asm.output_count = self._operands, self._output_count
        asm.has_all_operands = self.is_whole
        # With no operands, nvcc copies the template as it stands. Clang does so with no colon.
        is_extended = self.colons if asm.dialect == "clang" else asm.operands
        asm.has_placeholders = bool(is_extended) or not self.is_whole
        asm.clobbers = [(it, asm.place(at)) for it, at in self._clobbers if it != "memory"]
        is_clobbered = len(asm.clobbers) < len(self._clobbers) or not self.is_whole
        asm.may_read_memory = asm.may_write_memory = is_clobbered
        if not self._clobbers:
            colons = f" {':' * (3 - self.colons)}".rstrip()
            edit = Edit(asm.place(self._end), f'{colons} "memory"')
            # A first colon changes what `%` means to Clang.
            is_safe = bool(self.colons) or "%" not in asm.template.text
            asm.memory_fix = Fix('add the `"memory"` clobber', (edit,), is_safe)
