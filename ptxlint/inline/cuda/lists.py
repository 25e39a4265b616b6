"""The outputs, inputs and clobbers of an asm statement."""

import re

from tree_sitter import Node

from ptxlint.inline.grammars import Grammar, parts_of, span_of, text_of
from ptxlint.inline.statement import PASTED, Constraint, Operand
from ptxlint.inline.text import readable
from ptxlint.problems import Edit, Span

_OPENING = 'asm(""'
_BASE = -len(_OPENING)
_FIELDS = ("output_operands", "input_operands", "clobbers")


class Lists:
    """All that follows a template, up to the closing bracket. Spans count from its start."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        root = grammar.parse(f"{_OPENING}{_as_plain_cpp(text)};")
        captures = {} if root.has_error else grammar.captures("asm", root)
        outputs = captures.get("output", [])
        self.output_count = len(outputs)
        self.operands = [_operand(it, text) for it in (*outputs, *captures.get("input", ()))]
        self.clobbers = [(_joined(it), span_of(it, _BASE)) for it in captures.get("clobber", ())]
        is_pasted = any(it.constraint.letter == PASTED for it in self.operands)
        self.is_known = "statement" in captures and not is_pasted
        self.memory_edit: Edit | None = None
        if self.is_known and not self.clobbers:
            self.memory_edit = _memory_edit(captures["statement"][0])


def _as_plain_cpp(text: str) -> str:
    """A macro may paste tokens in an operand, and nvcc needs no comma between operands."""
    return re.sub(r'\)\s(?=\s*"[=+&]*\w"\s*\()', "),", text.replace("##", "__"))


def _operand(node: Node, text: str) -> Operand:
    *names, literal, value = parts_of(node)
    inside = Span(_BASE + literal.start_byte + 1, _BASE + literal.end_byte - 1)
    constraint = Constraint.parse(text_of(literal)[1:-1])
    place, name = span_of(value, _BASE), text_of(names[0]) if names else ""
    return Operand(constraint, inside, place, readable(text[place.start : place.end]), name)


def _joined(literals: Node) -> str:
    return "".join(re.findall(r'"([^"]*)"', text_of(literals)))


def _memory_edit(statement: Node) -> Edit:
    missing = sum(statement.child_by_field_name(name) is None for name in _FIELDS)
    last = parts_of(statement)[-1]
    if last.type.endswith("_list"):
        last = next(child for child in reversed(last.children) if not child.is_extra)
    at = _BASE + last.end_byte
    return Edit(Span(at, at), f' {":" * missing} "memory"' if missing else ' "memory"')
