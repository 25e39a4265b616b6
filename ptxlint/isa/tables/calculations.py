"""The arithmetic of the tables, as in `vector=m*k*atype/1024`."""

import operator
import re
from collections.abc import Callable

from ptxlint.isa.tables.context import Context
from ptxlint.isa.tables.notation import TableError

Apply = Callable[[float, float], float]
Calculation = int | str | tuple[Apply, "Calculation", "Calculation"]

_PRECEDENCE: tuple[dict[str, Apply], ...] = (
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv, "%": operator.mod},
)
_FUNCTIONS: dict[str, Apply] = {"max": max, "min": min}


class Expression:
    __slots__ = ("_root", "names", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        parser = _Parser(text)
        self._root = parser.parse()
        self.names = parser.names

    def evaluate(self, context: Context) -> float | None:
        """The exact value; None if it rests on an operand that is no immediate."""
        return _evaluate(self._root, context)

    def whole(self, context: Context) -> int | None:
        """The value, rounded up."""
        value = self.evaluate(context)
        return None if value is None else int(-(-value // 1))


def _evaluate(node: Calculation, context: Context) -> float | None:
    if isinstance(node, int):
        return node
    if isinstance(node, str):
        return context.number(node)
    left, right = _evaluate(node[1], context), _evaluate(node[2], context)
    return None if left is None or right is None else node[0](left, right)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.names: list[str] = []
        tokens = [text] if text.isalnum() else re.findall(r"\w+|\S", text)
        self._pending = ["", *reversed(tokens)]

    def parse(self) -> Calculation:
        root = self._binary(0)
        self._expect("")
        return root

    def _binary(self, level: int) -> Calculation:
        if level == len(_PRECEDENCE):
            return self._atom()
        node = self._binary(level + 1)
        while self._pending[-1] in _PRECEDENCE[level]:
            apply = _PRECEDENCE[level][self._pending.pop()]
            node = (apply, node, self._binary(level + 1))
        return node

    def _atom(self) -> Calculation:
        token = self._pending.pop()
        if token == "-":
            return (operator.sub, 0, self._atom())
        if token == "(":
            return self._until(")")
        if token in _FUNCTIONS:
            self._expect("(")
            return (_FUNCTIONS[token], self._until(","), self._until(")"))
        if token[:1].isdigit():
            return int(token, 0)
        if not token.isidentifier():
            raise TableError(f"cannot read the arithmetic `{self.text}`")
        self.names.append(token)
        return token

    def _until(self, closer: str) -> Calculation:
        node = self._binary(0)
        self._expect(closer)
        return node

    def _expect(self, token: str) -> None:
        if self._pending.pop() != token:
            raise TableError(f"cannot read the arithmetic `{self.text}`")
