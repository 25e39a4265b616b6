"""Reads `asm volatile("..." : outputs : inputs : clobbers)`."""

import re

from tree_sitter import Node

from ptxlint.inline.cuda.functions import Function
from ptxlint.inline.cuda.scanner import COMMENT_OR_LITERAL, Block, Scanner, Site
from ptxlint.inline.grammars import Grammar, parts_of, span_of, text_of
from ptxlint.inline.statement import PASTED, Asm, Constraint, Extraction, Operand
from ptxlint.problems import Edit, Fix, Span

_KEYWORD = "asm"
_LISTS = ("output_operands", "input_operands", "clobbers")
_VOLATILE_BY_MACRO = r"#[ \t]*define[ \t]+asm[ \t]+\w+[ \t]+\w*volatile"


def extract(grammar: Grammar, text: str) -> Extraction:
    scanner = Scanner(grammar, text)
    reader = _Reader(grammar, text)
    return Extraction([reader.read(site) for site in scanner.sites], scanner.comments)


class _Reader:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self._grammar = grammar
        self._text = text
        self._constraints: dict[str, Constraint] = {}
        self._functions: dict[Block | None, Function | None] = {None: None}
        self._is_always_volatile = bool(re.search(_VOLATILE_BY_MACRO, text))

    def read(self, site: Site) -> Asm:
        asm = Asm("cuda", Span(site.keyword.start, site.brackets.end), site.keyword)
        asm.guard = site.guard
        asm.is_in_macro = site.is_in_macro
        if function := self._function_around(site.block):
            asm.is_for_gpu = function.is_for_gpu
            asm.type_of = lambda it: function.type_at(it.value) if it.value else None
            if function.first_test < site.keyword.start:
                asm.guard = site.guard.uncertain
        self._read_template(asm, site)
        root = self._grammar.parse(_as_plain_cpp(self._text[slice(*site.brackets)]))
        captures = self._grammar.captures("asm", root)
        if root.has_error or "statement" not in captures:
            asm.is_known = False
        else:
            self._read_lists(asm, captures, site.brackets.start - len(_KEYWORD))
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
            self._functions[block] = function or Function.of(self._grammar, self._text, block)
        return self._functions[block]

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
        clobbers = [(_joined(it), span_of(it, base)) for it in captures.get("clobber", ())]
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


def _as_plain_cpp(brackets: str) -> str:
    """A statement that the grammar can parse, with all between its brackets in the same place.

    A macro may paste tokens in an operand, and nvcc needs no comma between operands.
    """
    code = re.sub(r'\)\s(?=\s*"[=+&]*\w"\s*\()', "),", brackets.replace("##", "__"))
    return f"{_KEYWORD}{code};"


def _joined(literals: Node) -> str:
    return "".join(re.findall(r'"([^"]*)"', text_of(literals)))


def _memory_fix(statement: Node, base: int) -> Fix:
    missing = sum(statement.child_by_field_name(name) is None for name in _LISTS)
    last = parts_of(statement)[-1]
    while last.type.endswith("_list") and last.children[-1].is_extra:
        last = next(child for child in reversed(last.children) if not child.is_extra)
    at = base + last.end_byte
    text = f' {":" * missing} "memory"' if missing else ' "memory"'
    return Fix('add the `"memory"` clobber', (Edit(Span(at, at), text),), safe=True)
