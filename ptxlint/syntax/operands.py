"""Reads operands, initializers and constant expressions from an error-free tree."""

from tree_sitter import Node

from ptxlint.problems import Problem, Span, record
from ptxlint.syntax import constants
from ptxlint.syntax.constants import Constant, ConstantError
from ptxlint.syntax.nodes import Operand, OperandKind, Word
from ptxlint.syntax.source import MAX_NESTING, too_deep

_LITERALS = frozenset({"integer", "float", "warp_size"})
_GROUPS: dict[str, OperandKind] = {
    "vector": "vector",
    "value_list": "vector",
    "pair": "pair",
    "argument_list": "list",
    "address": "address",
    "difference": "pair",
    "field_value": "pair",
}


def parts(node: Node) -> list[Node]:
    """A node's children, without comments."""
    return [child for child in node.children if not child.is_extra]


def named_parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


class OperandReader:
    """Reads from the tree of `text`, which stands at offset `base` of its file."""

    def __init__(self, text: str, base: int) -> None:
        self.text = text
        self.base = base
        self.problems: list[Problem] = []
        self.words = 0

    def span(self, node: Node) -> Span:
        return record(Span, (self.base + node.start_byte, self.base + node.end_byte))

    def text_of(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]

    def word(self, node: Node) -> Word:
        start, end = node.byte_range
        span = record(Span, (self.base + start, self.base + end))
        return record(Word, (self.text[start:end].lstrip("."), span))

    def next_word(self) -> int:
        self.words += 1
        return self.words - 1

    def operand(self, node: Node, depth: int = 0) -> Operand:
        if depth > MAX_NESTING:
            raise too_deep()
        kind = node.type
        start, end = node.byte_range
        span = record(Span, (self.base + start, self.base + end))
        if kind == "identifier" or kind == "section_name":
            return Operand("name", span, self.text[start:end], word=self.next_word())
        if kind in _GROUPS:
            return self._group(node, span, depth)
        if kind == "sink":
            return Operand("sink", span, "_", word=self.next_word())
        if kind == "string":
            return Operand("string", span, self.text[start + 1 : end - 1])
        if kind == "integers":
            return Operand("integers", span, value=self.text.count(",", start, end))
        if kind in ("selection", "negated", "offset", "label_range"):
            return self._decorated_name(node, span)
        if kind in ("subscript", "generic", "mask"):
            return self._applied(node, span, depth)
        return self._number(node, span)

    def _group(self, node: Node, span: Span, depth: int) -> Operand:
        children = named_parts(node)
        has_suffix = children and children[-1].type == "selector"
        suffix = self.word(children.pop()).text if has_suffix else ""
        items = tuple([self.operand(child, depth + 1) for child in children])
        return Operand(_GROUPS[node.type], span, items=items, suffix=suffix)

    def _decorated_name(self, node: Node, span: Span) -> Operand:
        first, *others = named_parts(node)
        name = self.operand(first)
        if node.type == "negated":
            return name._replace(span=span, sign=self.text[node.start_byte])
        if node.type == "selection":
            suffix = ".".join(self.word(other).text for other in others)
            return name._replace(span=span, suffix=suffix)
        return name._replace(span=span, value=self.integer(others[0]), has_offset=True)

    def _applied(self, node: Node, span: Span, depth: int) -> Operand:
        head, argument, *offset = named_parts(node)
        word = self.next_word()
        return Operand(
            "element" if node.type == "subscript" else "applied",
            span,
            self.text_of(head),
            self.integer(offset[0]) if offset else 0,
            (self.operand(argument, depth + 1),),
            has_offset=bool(offset),
            word=word,
        )

    def integer(self, node: Node) -> int:
        """The value of an offset or a count."""
        number = self._number(node, self.span(node))
        if number.kind == "float":
            self._report(number.span, "an offset must be an integer")
            return 0
        return int(number.value)

    def _number(self, node: Node, span: Span) -> Operand:
        word = self.next_word()
        if self.text.startswith(".", node.end_byte) and node.type != "float":
            message = "expected a space after this number, or the `.` is its decimal point"
            self.problems.append(Problem(span, message, rule="syntax-error"))
        try:
            value = self._fold(node, 0).value
        except ConstantError as error:
            self._report(span, str(error))
            return Operand("invalid", span, word=word)
        literal = self.text_of(node) if node.type in _LITERALS else ""
        kind: OperandKind = "float" if isinstance(value, float) else "integer"
        return Operand(kind, span, literal, value, word=word)

    def _fold(self, node: Node, depth: int) -> Constant:
        if depth > MAX_NESTING:
            raise too_deep()
        kind = node.type
        if kind == "integer":
            return constants.integer_literal(self.text_of(node))
        if kind == "float":
            return constants.float_literal(self.text_of(node))
        if kind == "warp_size":
            return Constant(constants.WARP_SIZE)
        children = parts(node)
        if kind == "parenthesized":
            return self._fold(children[1], depth + 1)
        if kind == "cast":
            return constants.cast(self.text_of(children[1]), self._fold(children[3], depth + 1))
        terms = [self._term(child, depth) for child in children if child.is_named]
        if kind == "conditional":
            return constants.conditional(*terms)
        if kind == "binary":
            if children[1].type == "%" and self.text[children[1].end_byte].isalnum():
                raise ConstantError("`%2` is a name; for a remainder, put a space after `%`")
            return constants.binary(children[1].type, *terms)
        return constants.unary(children[0].type, *terms)

    def _term(self, node: Node, depth: int) -> Constant:
        if node.type == "float" and self.text_of(node)[:2] in ("0f", "0F"):
            raise ConstantError(
                "a `0f` number is an exact bit pattern, so no operator applies to it;"
                " to negate it, set its top bit"
            )
        return self._fold(node, depth + 1)

    def _report(self, span: Span, message: str) -> None:
        self.problems.append(Problem(span, message, rule="invalid-constant"))
