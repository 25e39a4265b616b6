"""Turns an instruction into the key of its shape, by replacing each token with a code.

Names with equal facts have one code, and so do all integers: `add.s32 %r1, %r2, 4` becomes `add.s32
#b32 #b32 1`. Instructions with one key are legal or illegal together.
"""

import re
from itertools import repeat

from ptxlint.isa.symbols import Facts, Names, Symbol
from ptxlint.model.scopes import LABEL, Scope, split_index
from ptxlint.syntax.runs import tokens_of

NUMBER_STARTS = "-.0123456789"
UNDECLARED = "?"  # Before a name that stands for nothing.
_NUMBER = re.compile(
    r"(0[fF][0-9a-fA-F]{8})|(-?(?:0|[1-9][0-9]{0,18}|0[xX][0-9a-fA-F]{1,16}))|0[dD][0-9a-fA-F]{16}"
)
_NUMBER_CODES = {1: "0f", 2: "1", None: "0d"}
_HUNDRED = " ".join([f"#{tens}{ones}" for tens in range(10) for ones in range(10)])
_NAME = re.compile(r"(?!WARP_SZ\b)([a-zA-Z]|[_$%][\w$])[\w$]*(\.[\w.:]+)?")
# A function names a register at most about this often, so a larger range is mostly unused.
_BYTES_PER_REGISTER = 16
_MOST_AT_ONCE = 5000  # A larger range is entered as it is used, and so by each process in part.
_HUNDREDS_KEPT = 20  # Most registers live briefly, and a small dictionary stays in the cache.


def _hundred(stem: str, index: int) -> list[str]:
    """`%r200` to `%r299`, for any index among those."""
    return _HUNDRED.replace("#", f"{stem}{index // 100}").split()


class Codebook:
    """The codes that hold in every function."""

    def __init__(self, opcodes: frozenset[str]) -> None:
        self.opcodes = opcodes
        self.opcode_stems = {split_index(it)[0] for it in opcodes if it[-1].isdigit()}  # `ex<4>`
        self.neutral: set[str] = set()  # Marks and mnemonics, which are their own codes anywhere.
        self._by_facts: dict[Facts, str] = {}
        self._numbered: dict[str, list[str]] = {}

    def of(self, facts: Facts) -> str:
        """The code of a name. It spells the facts out, so that all processes agree on it."""
        code = self._by_facts.get(facts)
        if code is None:
            is_scalar = facts == Facts("register", "reg", facts.type)
            spelt = facts.type if is_scalar else "/".join(map(str, facts))
            code = self._by_facts[facts] = "#" + spelt.replace(" ", "").replace("=", ":")
        return code

    def numbered(self, stem: str, size: int) -> list[str]:
        """The names of `stem<size>`. All functions reuse the strings, which saves hashing them."""
        names = self._numbered.setdefault(stem, [])
        if not names:
            names += [f"{stem}{index}" for index in range(100)]
        while len(names) < size:
            names += _hundred(stem, len(names))
        return names[:size]


class Codes(dict[str, str]):
    """The code of each token at the place in a function that the reader has come to.

    This is only a cache of what the scope says, so an entry may be dropped at any time.
    """

    __slots__ = ("_book", "_end", "_hides_opcode", "_hundreds", "_is_unread", "_room", "scope")

    def __init__(self, book: Codebook, scope: Scope, hides_opcode: bool) -> None:
        self._book = book
        self._end = scope.span.end
        self._room = (scope.span.end - scope.span.start) // _BYTES_PER_REGISTER
        self._hides_opcode = hides_opcode  # Some name, such as `add`, is also an opcode.
        self.scope = scope
        self._hundreds: list[list[str]] = []
        self._is_unread = True  # It holds nothing yet that a declaration could change.

    @property
    def names(self) -> Names:
        return Names(self._lookup, lambda _: 0)

    def _lookup(self, name: str) -> Symbol | None:
        return self.scope.lookup(name, self._end, placed=False)

    def enter(self, scope: Scope) -> None:
        self.scope = scope
        if scope.labels:
            self.update(dict.fromkeys(scope.labels, self._book.of(LABEL)))
            if not self._book.opcodes.isdisjoint(scope.labels):
                self._hide()

    def declare(self, symbol: Symbol) -> None:
        name, size = symbol.name, symbol.size
        if (self.scope.names if size is None else self.scope.ranges)[name] is not symbol:
            return
        if name in (self._book.opcodes if size is None else self._book.opcode_stems):
            self._hide()
        elif size is None:
            self[name] = self._book.of(symbol.facts)
        elif size <= min(self._room, _MOST_AT_ONCE) and not name[-1].isdigit():
            self._room -= size
            self.update(zip(self._book.numbered(name, size), repeat(self._book.of(symbol.facts))))
        elif self.scope.number or not self._is_unread:
            self.clear()

    def leave(self, outer: Scope) -> None:
        scope, self.scope = self.scope, outer
        for name in (*scope.names, *scope.labels):
            self.pop(name, None)
        for stem, symbol in scope.ranges.items():
            if (symbol.size or 0) > len(self):
                self.clear()
                return
            for name in self._book.numbered(stem, symbol.size or 0):
                self.pop(name, None)

    def _hide(self) -> None:
        self._hides_opcode = True
        self.clear()

    def keys_of(self, code: str) -> list[str]:
        """The key of each instruction in `Run.code_of`."""
        self._is_unread = False
        keys = f" {' '.join(map(self.__getitem__, tokens_of(code)))}".split(";")
        keys.pop()  # Nothing follows the last `;`.
        return keys

    def __missing__(self, token: str) -> str:
        if token[0] in NUMBER_STARTS:
            number = _NUMBER.fullmatch(token)
            code = _NUMBER_CODES[number.lastindex] if number else token
        elif token in self._book.neutral and not self._hides_opcode:
            code = token
        elif not _NAME.fullmatch(token):
            self._book.neutral.add(code := token)
        else:
            return self._name_code(token)
        self[token] = code
        return code

    def _name_code(self, token: str) -> str:
        name, dot, suffix = token.partition(".")
        is_opcode = name in self._book.opcodes
        if is_opcode and not self._hides_opcode:
            self._book.neutral.add(token)
            self[token] = token
            return token
        symbol = self._lookup(name)
        if symbol is None:
            return token if is_opcode else UNDECLARED + token
        # A register called `add` must not hide which opcode `add.s32` has.
        code = f"{name if is_opcode else ''}{self._book.of(symbol.facts)}{dot}{suffix}"
        # Not `v.x` or `%r01`: those would not be dropped when a declaration changes them.
        if dot:
            return code
        if symbol.size is None:
            self[name] = code
        elif name == f"{symbol.name}{(index := split_index(name)[1] or 0)}":
            self[name] = code
            if index >= 100 and self._room >= 100:
                self._add_hundred(symbol, index, code)
        return code

    def _add_hundred(self, symbol: Symbol, index: int, code: str) -> None:
        """Enter the 100 registers around this one, since compilers use them in order."""
        self._room -= 100
        names = _hundred(symbol.name, index)[: (symbol.size or 0) - index // 100 * 100]
        if not any(scope.may_hide(symbol, names) for scope in self.scope.chain()):
            self.update(zip(names, repeat(code)))
            self._hundreds.append(names)
        if len(self._hundreds) > _HUNDREDS_KEPT:
            list(map(self.pop, self._hundreds.pop(0), repeat(None)))
