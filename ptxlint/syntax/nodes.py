"""Statements as plain objects, read once from the tree so that nothing else touches tree nodes.

Directive, type and modifier names are kept without their leading dot.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ptxlint.problems import Span

OperandKind = Literal[
    "name",  # %r1, %tid.x, !%p, -%r1, table+4
    "integer",  # any constant expression of that type, already folded
    "float",
    "sink",  # _
    "vector",  # {a, b}, and a braced list in an initializer
    "address",  # [a+4], [a, {x, y}]
    "element",  # table[2]: `name` is the array and `items` holds the index
    "pair",  # d|p, a-b in debug data, and width=4 in an initializer
    "list",  # (a, b) in a call
    "applied",  # generic(a)+4 or 0xFF(a) in an initializer: `name` is `generic` or the mask
    "integers",  # a stretch of `value` plain decimal integers in an initializer
    "string",  # `name` is the text between the quotes
    "invalid",  # a constant expression whose fault is already reported
]


class Operand(NamedTuple):
    kind: OperandKind
    span: Span
    name: str = ""  # For a number, its text if it is a single literal.
    value: int | float = 0  # A number's value, or the offset added to a name.
    items: tuple["Operand", ...] = ()
    suffix: str = ""  # `x` of %tid.x, `h0` of %r1.h0, `unified` of [a].unified
    sign: str = ""  # `!` or `-` before a name
    has_offset: bool = False  # a+0 is not a
    word: int = -1  # For a name or number: its place among the words of its instruction.

    def leaves(self) -> Iterator["Operand"]:
        """The names, numbers and sinks in this operand."""
        if self.kind == "element" or not self.items:
            yield self
        for item in self.items:
            yield from item.leaves()


class Word(NamedTuple):
    text: str
    span: Span  # It covers a leading dot.


class InstructionNode(NamedTuple):
    span: Span  # From the guard to the `;`.
    guard: Operand | None
    opcode: Word
    modifiers: tuple[Word, ...]
    operands: tuple[Operand, ...]
    joined: int  # How many modifiers follow the opcode with no space between.

    @property
    def mnemonic(self) -> str:
        return ".".join([self.opcode.text, *(modifier.text for modifier in self.modifiers)])

    @property
    def mnemonic_span(self) -> Span:
        last = self.modifiers[-1] if self.modifiers else self.opcode
        return Span(self.opcode.span.start, last.span.end)


class Label(NamedTuple):
    span: Span
    name: Word


class Directive(NamedTuple):
    """`.version`, `.target`, `.loc`, `.pragma`, `.maxntid`, `.b8`, `.align`, `.section`, ..."""

    span: Span
    name: Word
    arguments: tuple[Operand, ...]


class Declarator(NamedTuple):
    span: Span
    name: Word
    size: int | None  # N of %r<N>
    dimensions: tuple[int | None, ...]  # None for []
    initializer: Operand | None


class Declaration(NamedTuple):
    """Variables, or one parameter."""

    span: Span
    linkage: Word | None
    space: Word
    qualifiers: tuple[Directive, ...]  # All between the space and the names, in order.
    declarators: tuple[Declarator, ...]


class FunctionHeader:
    """The head of a function, a declaration of one, or a `.callprototype`."""

    def __init__(
        self,
        span: Span,
        linkage: Word | None,
        kind: Word,
        name: Word,
        results: tuple[Declaration, ...] | None,
        parameters: tuple[Declaration, ...],
        directives: tuple[Directive, ...],
        has_semicolon: bool,
    ) -> None:
        self.span = span
        self.linkage = linkage
        self.kind = kind  # entry, func or callprototype
        self.name = name
        self.results = results or ()
        self.has_results = results is not None  # `.func () f` has an empty list of them.
        self.parameters = parameters
        self.directives = directives  # `.attribute` and those after the parameters
        self.has_semicolon = has_semicolon


Statement = InstructionNode | Label | Directive | Declaration | FunctionHeader
