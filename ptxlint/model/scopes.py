"""Which declaration a name refers to."""

from collections.abc import Callable, Iterator
from itertools import islice

from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.problems import Span
from ptxlint.syntax.runs import Run

LABEL = Facts("label")
UNKNOWN = Facts("unknown")
_DIGITS = "0123456789"
_MOST_INDEX_DIGITS = 20
_MOST_COMPARED = 64  # Keeps the cost of many declarations linear.


def split_index(name: str) -> tuple[str, int | None]:
    """`%r12` is `%r` and 12."""
    stem = name.rstrip(_DIGITS)
    digits = name[len(stem) :]
    return stem, int(digits) if 0 < len(digits) <= _MOST_INDEX_DIGITS else None


class Scope:
    """The names of a module, a function or a block.

    A name is known from its declaration on; a label is known in all of its block.
    """

    __slots__ = ("fallback", "labels", "names", "number", "parent", "ranges", "span")

    def __init__(
        self,
        span: Span,
        parent: "Scope | None",
        fallback: Callable[[str], Symbol | None],
        number: int = 0,
    ) -> None:
        self.span = span
        self.parent = parent
        self.fallback = fallback  # For names that nothing declares, such as special registers.
        self.number = number  # Among the blocks of its function, whose own is 0.
        self.names: dict[str, Symbol] = {}
        self.ranges: dict[str, Symbol] = {}  # `%r<8>` is under `%r`.
        self.labels: dict[str, Run | Span] = {}

    def chain(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def owner(self, name: str, at: int) -> "Scope | None":
        """The scope that declares what `name` means at offset `at`."""
        return next((scope for scope in self.chain() if scope.own(name, at, placed=False)), None)

    def lookup(self, name: str, at: int, *, placed: bool = True) -> Symbol | None:
        """What `name` means at offset `at`. Without `placed`, a label's span is only rough."""
        scope: Scope | None = self
        while scope:
            if symbol := scope.own(name, at, placed=placed):
                return symbol
            scope = scope.parent
        return self.fallback(name)

    def own(self, name: str, at: int, *, placed: bool = True) -> Symbol | None:
        symbol = self.names.get(name)
        if symbol and symbol.span.start < at:
            return symbol
        if name in self.labels:
            return Symbol(name, LABEL, self.label_span(name) if placed else self.span)
        if self.ranges and name[-1:] in _DIGITS:
            stem, index = split_index(name)
            symbol = self.ranges.get(stem)
            if symbol and index is not None and index < (symbol.size or 0):
                return symbol if symbol.span.start < at else None
        return None

    def may_hide(self, numbered: Symbol, names: list[str]) -> bool:
        """Whether one of these names of a range may mean something else here."""
        if self.ranges.get(numbered.name, numbered) is not numbered:
            return True
        return any(it and not it.keys().isdisjoint(names) for it in (self.names, self.labels))

    def label_span(self, name: str) -> Span:
        place = self.labels[name]
        return place.label_spans[name][0] if isinstance(place, Run) else place

    def first_within(self, numbered: Symbol) -> Symbol | None:
        """A single name, declared already, that `%r<N>` would declare again."""
        for name in islice(self.names, _MOST_COMPARED):
            if name.startswith(numbered.name):
                stem, index = split_index(name)
                if stem == numbered.name and index is not None and index < (numbered.size or 0):
                    return self.names[name]
        return None

    def add(self, symbol: Symbol) -> None:
        """Declare a name. The first declaration of one stays."""
        (self.names if symbol.size is None else self.ranges).setdefault(symbol.name, symbol)

    def excuse(self, names: list[str], span: Span) -> None:
        """Accept any use of these names, since a statement that does not parse may declare them."""
        for name in names:
            self.add(Symbol(name, UNKNOWN, span))
            self.add(Symbol(name, UNKNOWN, span, size=10**_MOST_INDEX_DIGITS))


def unique_name(scope: Scope, name: str, at: int) -> str:
    """A name that no other in its function has. One of an inner block ends in `@` and its number.

    `Function.symbol` says what such a name stands for.
    """
    owner = scope.owner(name, at) if scope.number else None
    return name_in(owner, name) if owner else name


def name_in(owner: Scope, name: str) -> str:
    """The unique name of what this scope declares."""
    return f"{name}@{owner.number}" if owner.number else name


def written_name(unique: str) -> str:
    """A unique name as its author wrote it."""
    return unique.partition("@")[0]
