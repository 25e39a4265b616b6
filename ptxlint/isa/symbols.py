"""What a name stands for, as far as matching an instruction needs to know."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from ptxlint.problems import Span, record

SymbolKind = Literal[
    "register",
    "variable",
    "special",  # a special register
    "func",
    "entry",
    "label",
    "branchtargets",
    "calltargets",
    "callprototype",
    "unknown",  # Declared where we cannot see, or by a broken statement: it fits anywhere.
]


class Signature(NamedTuple):
    results: tuple["Facts", ...]
    parameters: tuple["Facts", ...]


class Facts(NamedTuple):
    """All that may decide whether an instruction is legal.

    Instructions that differ only in names with equal facts are matched once.
    """

    kind: SymbolKind
    space: str = ""  # reg, global, shared, const, local, param or tex
    type: str = ""  # b32, pred, texref, ...
    vector: int = 0  # 0 for a scalar
    dimensions: tuple[int | None, ...] = ()
    align: int = 0  # As declared; 0 if it is not.
    role: Literal["", "kernel-input", "input", "result"] = ""  # In its function's header.
    special: str = ""  # A special register's name.
    signature: Signature | None = None  # Of a function, a prototype or a list of call targets.

    @property
    def declaration(self) -> str:
        """As in `.align 8 .b8[16]`."""
        align = f".align {self.align} " if self.align and self.dimensions else ""
        vector = f".v{self.vector} " if self.vector else ""
        sizes = "".join(f"[{'' if size is None else size}]" for size in self.dimensions)
        return f"{align}{vector}.{self.type}{sizes}"


class Symbol(NamedTuple):
    name: str  # For `%r<8>`, `%r`.
    facts: Facts
    span: Span  # The name in its declaration.
    size: int | None = None  # N of %r<N>

    def shifted(self, distance: int) -> "Symbol":
        name, facts, (start, end), size = self
        return record(Symbol, (name, facts, record(Span, (start + distance, end + distance)), size))


Symbols = Mapping[str, Symbol]  # Those of one instruction, by their names as written.


class Names(NamedTuple):
    """The place where an instruction stands."""

    resolve: Callable[[str], Symbol | None]  # Special registers included.
    line_of: Callable[[int], int]  # For messages: the line that holds an offset.
