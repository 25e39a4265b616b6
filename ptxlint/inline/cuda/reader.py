"""Reads `asm volatile("..." : outputs : inputs : clobbers)`."""

import re

from tree_sitter import Node

from ptxlint.inline.cuda.functions import Function, header_of
from ptxlint.inline.cuda.scanner import COMMENT_OR_LITERAL, Block, Scanner, Site
from ptxlint.inline.grammars import Grammar, parts_of, span_of, text_of
from ptxlint.inline.guards import Guard, unknown
from ptxlint.inline.statement import PASTED, Asm, Constraint, Extraction, Operand
from ptxlint.problems import Edit, Fix, Span

_KEYWORD = "asm"
_LISTS = ("output_operands", "input_operands", "clobbers")
# Such as `if constexpr (Arch::kMinComputeCapability >= 80)`, or the `else` of any test.
_MAY_TEST_TARGET = r"\bif\s+constexpr\b|\bif\b.*(?i:arch|target)|^\s*else\b"


def extract(grammar: Grammar, text: str) -> Extraction:
    scanner = Scanner(grammar, text)
    reader = _Reader(grammar, text)
    return Extraction([reader.read(site) for site in scanner.sites], scanner.comments)


class _Reader:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self._grammar = grammar
        self._text = text
        self._constraints: dict[str, Constraint] = {}
        # The function around each block, and whether the block may be for some targets only.
        self._places: dict[Block | None, tuple[Function | None, bool]] = {None: (None, False)}

    def read(self, site: Site) -> Asm:
        asm = Asm("cuda", Span(site.keyword.start, site.brackets.end), site.keyword)
        function, is_conditional = self._place(site.block)
        asm.guard = Guard(site.guard, unknown) if is_conditional else site.guard
        asm.is_in_macro = site.is_in_macro
        if function:
            asm.is_for_gpu = function.is_for_gpu
            asm.type_of = lambda it: function.type_at(it.value) if it.value else None
        self._read_template(asm, site)
        code = self._text[site.brackets.start : site.brackets.end]
        # Token pasting in an operand is not C++ until the macro is expanded.
        root = self._grammar.parse(f"{_KEYWORD}{code.replace('##', '__')};")
        captures = self._grammar.captures("asm", root)
        if root.has_error or "statement" not in captures:
            asm.is_known = False
        else:
            self._read_lists(asm, captures, site.brackets.start - len(_KEYWORD))
        qualifiers = self._text[site.keyword.end : site.brackets.start]
        asm.is_volatile = "volatile" in qualifiers.lower() or not asm.output_count
        after = Span(site.keyword.end, site.keyword.end)
        asm.volatile_fix = Fix("add `volatile`", (Edit(after, " volatile"),), safe=True)
        return asm

    def _place(self, block: Block | None) -> tuple[Function | None, bool]:
        if block and block not in self._places:
            function, is_conditional = self._place(block.outer)
            header = header_of(self._text, block)
            if function:
                code = re.sub(r"(?m)^\s*#.*", "", header)
                is_conditional |= bool(re.search(_MAY_TEST_TARGET, code, re.DOTALL))
            elif Function.is_header(header):
                function = Function(self._grammar, self._text, block, header)
            self._places[block] = function, is_conditional
        return self._places[block]

    def _read_template(self, asm: Asm, site: Site) -> None:
        """Join the literals before the first colon. Anything else between them is a macro."""
        text, at = self._text, site.brackets.start + 1
        for token in COMMENT_OR_LITERAL.finditer(text, at, site.brackets.end):
            if ":" in text[at : token.start()]:
                break
            at = token.end()
            if token["fence"] is not None:
                fence = len(token["fence"])
                inside = Span(token.start() + fence + len('R"('), at - fence - len(')"'))
                asm.template.add_literal(text, inside, is_raw=True)
            elif token[0][0] == '"':
                asm.template.add_literal(text, Span(token.start() + 1, at - 1), is_raw=False)

    def _read_lists(self, asm: Asm, captures: dict[str, list[Node]], base: int) -> None:
        statement = captures["statement"][0]
        outputs = [self._operand(node, base) for node in captures.get("output", ())]
        asm.operands = outputs + [self._operand(node, base) for node in captures.get("input", ())]
        asm.output_count = len(outputs)
        # With no operands, nvcc copies the template as it stands.
        asm.has_placeholders = bool(asm.operands)
        is_pasted = any(it.constraint.letter == PASTED for it in asm.operands)
        asm.is_known = not is_pasted and "macro" not in captures
        clobbers = [(text_of(it)[1:-1], span_of(it, base)) for it in captures.get("clobber", ())]
        asm.clobbers = [clobber for clobber in clobbers if clobber[0] != "memory"]
        asm.may_read_memory = asm.may_write_memory = len(asm.clobbers) < len(clobbers)
        if not clobbers:
            asm.memory_fix = _memory_fix(statement, base)

    def _operand(self, node: Node, base: int) -> Operand:
        literal, value = node.child_by_field_name("constraint"), node.child_by_field_name("value")
        assert literal and value
        start, end = base + literal.start_byte + 1, base + literal.end_byte - 1
        written = self._text[start:end]
        if written not in self._constraints:
            self._constraints[written] = Constraint.parse(written)
        name = text_of(node.child_by_field_name("symbol"))
        return Operand(self._constraints[written], Span(start, end), span_of(value, base), name)


def _memory_fix(statement: Node, base: int) -> Fix:
    missing = sum(statement.child_by_field_name(name) is None for name in _LISTS)
    last = parts_of(statement)[-1]
    while last.type.endswith("_list") and last.children[-1].is_extra:
        last = next(child for child in reversed(last.children) if not child.is_extra)
    at = base + last.end_byte
    text = f' {":" * missing} "memory"' if missing else ' "memory"'
    return Fix('add the `"memory"` clobber', (Edit(Span(at, at), text),), safe=True)
