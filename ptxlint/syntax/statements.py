"""Parses statements, and turns their tree into the objects of `nodes`."""

from tree_sitter import Language, Node, Parser, Tree

from ptxlint.problems import Problem, Span, record
from ptxlint.syntax import _grammars
from ptxlint.syntax.nodes import (
    Declaration,
    Declarator,
    Directive,
    FunctionHeader,
    InstructionNode,
    Label,
    Operand,
    Statement,
    Word,
)
from ptxlint.syntax.operands import OperandReader, named_parts, parts

# Their text is not PTX, so each is a single token.
_RAW_DIRECTIVES = {"dwarf_line": "@@DWARF", "source_section": ".nv_intermediate_source_section"}


class StatementParser:
    """The full grammar. Text is as in `Source.text`: a character for each byte."""

    def __init__(self) -> None:
        self.language = Language(_grammars.ptx())
        self._full = Parser(self.language)

    def tree(self, text: str) -> Tree:
        """Parse with a node for each operand."""
        return self._full.parse(text.encode("latin-1"))

    def parse_strictly(self, text: str, base: int) -> tuple[list[Statement], list[Problem]] | None:
        """Read text that stands at offset `base`; `None` if it has a syntax error."""
        root = self.tree(text).root_node
        if root.has_error:
            return None
        reader = _StatementReader(text, base)
        return reader.statements(root), reader.problems


class _StatementReader(OperandReader):
    def statements(self, parent: Node) -> list[Statement]:
        """The statements in a module or a block; those of inner blocks follow in line."""
        found: list[Statement] = []
        for node in named_parts(parent):
            if node.type != "block":
                found.append(self._statement(node))
            if body := node if node.type == "block" else node.child_by_field_name("body"):
                found += self.statements(body)
        return found

    def _statement(self, node: Node) -> Statement:
        kind = node.type
        if kind == "instruction":
            return self._instruction(node)
        if kind == "declaration":
            return self._declaration(node)
        if kind == "label":
            return Label(self.span(node), self.word(node.children[0]))
        if kind in ("function", "prototype"):
            return self._header(node)
        if keyword := _RAW_DIRECTIVES.get(kind):
            span = self.span(node)
            name = Word(keyword.lstrip("."), Span(span.start, span.start + len(keyword)))
            return Directive(span, name, ())
        return self._directive(node)

    def _instruction(self, node: Node) -> InstructionNode:
        self.words = 0
        children = named_parts(node)
        guard = self._guard(children.pop(0)) if children[0].type == "guard" else None
        opcode = self.word(children[0])
        self.next_word()
        modifiers: list[Word] = []
        operands: list[Operand] = []
        joined, end = 0, opcode.span.end
        for child in children[1:]:
            if child.type == "modifier":
                modifier = self.word(child)
                modifiers.append(modifier)
                if modifier.span.start == end:
                    joined, end = joined + 1, modifier.span.end
            else:
                operands.append(self.operand(child))
        if opcode.text == "call":
            operands = self._with_argument_lists(operands)
        span = self.span(node)
        return InstructionNode(span, guard, opcode, tuple(modifiers), tuple(operands), joined)

    def _guard(self, node: Node) -> Operand:
        _at, *negation, name = parts(node)
        guard = self.operand(name)
        if not negation:
            return guard
        return guard._replace(span=Span(self.span(negation[0]).start, guard.span.end), sign="!")

    def _with_argument_lists(self, operands: list[Operand]) -> list[Operand]:
        """In a call, `(1)` is a list of one argument and not a constant in brackets."""
        return [
            Operand("list", operand.span, items=(self._unbracketed(operand),))
            if operand.kind != "list" and self.text[operand.span.start - self.base] == "("
            else operand
            for operand in operands
        ]

    def _unbracketed(self, number: Operand) -> Operand:
        text = self.text[number.span.start - self.base : number.span.end - self.base]
        return number._replace(name=text[1:-1].strip())

    def _keyword(self, node: Node) -> Word:
        """The keyword of a directive. The lexer reads `.regs` as `.reg s`, which ptxas rejects."""
        keyword = self.word(node)
        if self.text[node.end_byte : node.end_byte + 1].replace("_", "a").isalnum():
            message = f"expected a space after `.{keyword.text}`"
            self.problems.append(Problem(keyword.span, message, rule="syntax-error"))
        return keyword

    def _directive(self, node: Node) -> Directive:
        if node.type == "modifier":
            word = self.word(node)
            return record(Directive, (word.span, word, ()))
        span = self.span(node)
        keyword, *others = parts(node)
        name = Word("bank", span) if node.type == "bank" else self._keyword(keyword)
        arguments = [part for part in others if part.is_named and part.type != "block"]
        return Directive(span, name, tuple([self._argument(part) for part in arguments]))

    def _argument(self, node: Node) -> Operand:
        if node.type != "attribute_item":
            return self.operand(node)
        name, *numbers = named_parts(node)
        items = tuple(self.operand(number) for number in numbers)
        return Operand("applied", self.span(node), self.word(name).text, items=items)

    def _declaration(self, node: Node) -> Declaration:
        linkage = space = None
        qualifiers, declarators = [], []
        for child in named_parts(node):
            kind = child.type
            if kind == "declarator":
                declarators.append(self._declarator(child))
            elif kind == "space":
                space = self.word(child)
            elif kind == "linkage":
                linkage = self.word(child)
            else:
                qualifiers.append(self._directive(child))
        assert space is not None
        return Declaration(self.span(node), linkage, space, tuple(qualifiers), tuple(declarators))

    def _declarator(self, node: Node) -> Declarator:
        name, *others = named_parts(node)
        size = initializer = None
        dimensions: list[int | None] = []
        for child in others:
            if child.type == "range":
                size = self.integer(named_parts(child)[0])
            elif child.type == "dimension":
                length = named_parts(child)
                dimensions.append(self.integer(length[0]) if length else None)
            else:
                initializer = self.operand(child)
        return Declarator(self.span(node), self.word(name), size, tuple(dimensions), initializer)

    def _header(self, node: Node) -> FunctionHeader:
        children = parts(node)
        if children[-1].type == "block":
            children.pop()
        span = Span(self.span(node).start, self.span(children[-1]).end)
        linkage = self.word(children.pop(0)) if children[0].type == "linkage" else None
        name, results = map(node.child_by_field_name, ("name", "results"))
        assert name is not None
        return FunctionHeader(
            span,
            linkage,
            self._keyword(children[0]),
            self.word(name),
            self._parameters(results) if results else None,
            self._parameters(node.child_by_field_name("parameters")),
            tuple(
                self._directive(child)
                for child in children
                if child.type in ("attribute", "function_directive", "pragma")
            ),
            has_semicolon=children[-1].type == ";",
        )

    def _parameters(self, node: Node | None) -> tuple[Declaration, ...]:
        return tuple([self._declaration(child) for child in named_parts(node)]) if node else ()
