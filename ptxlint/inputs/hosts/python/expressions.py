"""Works out the strings that Python expressions give, with holes for what is not known."""

import operator
import re
from typing import TypeAlias

from tree_sitter import Node

from ptxlint.inputs.hosts.grammars import field_of, parts_of, span_of, text_of
from ptxlint.inputs.hosts.python.assignments import BoundNames, arguments_of
from ptxlint.inputs.hosts.text import (
    BACKSLASH,
    DOUBLED_BRACE,
    HOLE,
    NUMBER,
    MappedText,
    TextPart,
    literal,
)
from ptxlint.inputs.hosts.variants import Choices
from ptxlint.problems import Span

# A node is a dictionary, whose values wait until one is asked for. `None` is unknown.
Value: TypeAlias = "MappedText | int | list[Value] | Node | None"

_DEEPEST = 100
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_GIVES_NUMBER = ("hex", "int", "len")
_GIVES_ARGUMENT = ("constexpr", "dedent", "cleandoc", "list", "tuple")
_FORMAT_FIELD = r"(?P<twice>\{\{|\}\})|\{(?P<key>[^{}:]*):?(?P<spec>[^{}]*)\}"
_PERCENT_FIELD = r"(?P<twice>%%)|%(?:\((?P<key>\w*)\))?(?:s|(?P<spec>[-#\d.]*[a-zA-Z]))"


class Evaluator:
    """Evaluates the string expressions of one variant of a statement."""

    def __init__(self, text: str, names: BoundNames, choices: Choices) -> None:
        self._text, self._names, self._choices = text, names, choices
        self._depth = 0
        self._items: dict[str, Value] = {}  # The variables of the comprehensions under way.
        self.literals: list[Span] = []

    def string(self, node: Node) -> MappedText:
        value = self.value(node)
        return value if isinstance(value, MappedText) else MappedText([(HOLE, span_of(node))])

    def value(self, node: Node) -> Value:
        if self._depth > _DEEPEST or node.has_error or not self._choices.affords():
            return None
        self._depth += 1
        value = self._value(node, parts_of(node))
        self._depth -= 1
        size = len(value.text) if isinstance(value, MappedText) else 0
        return value if self._choices.affords(size // 4) else None

    def _value(self, node: Node, parts: list[Node]) -> Value:
        match node.type:
            case "string":
                return self._literal(node)
            case "integer" if re.fullmatch(r"0|[1-9]\d{0,18}|0x[\da-fA-F]{1,16}", text_of(node)):
                return int(text_of(node), 0)
            case "concatenated_string":
                return MappedText(part for it in parts for part in self.string(it).parts)
            case "parenthesized_expression":
                return self.value(parts[0])
            case "identifier" if text_of(node) in self._items:
                return self._items[text_of(node)]
            case "identifier":
                source = self._names.source(node, self._choices)
                return source and self.value(source)
            case "binary_operator" | "augmented_assignment":
                return self._binary(parts[0], field_of(node, "operator").rstrip("="), parts[1])
            case "conditional_expression":
                key, arms = text_of(parts[1]), (parts[0], parts[2])
                number = self._choices.pick(key, [span_of(it) for it in arms])
                return None if number is None else self.value(arms[number])
            case "list" | "tuple" if all(it.type != "list_splat" for it in parts):
                return [self.value(it) for it in parts]
            case "list_comprehension" | "generator_expression":
                return self._comprehension(parts)
            case "dictionary" if all(it.type == "pair" for it in parts):
                return node
            case "subscript" if isinstance(table := self.value(parts[0]), Node):
                return self._entry(table, parts[1])
            case "call":
                return self._call(node, parts[0])
        return None

    def _literal(self, string: Node) -> MappedText:
        opening, *contents, closing = string.children
        prefix, at = text_of(opening).lower(), opening.end_byte
        kinds = {BACKSLASH: "r" not in prefix, DOUBLED_BRACE: "f" in prefix}
        escapes = "|".join(pattern for pattern, applies in kinds.items() if applies)
        self.literals.append(span_of(string))
        if "r" in prefix:
            self._choices.reserved.append((span_of(string), r"\\"))
        parts: list[TextPart] = []
        for field in (it for it in contents if it.type == "interpolation"):
            expression, *rest = parts_of(field)
            parts += literal(self._text, Span(at, field.start_byte), escapes)
            spec = self._text[rest[0].start_byte : rest[-1].end_byte] if rest else ""
            parts.append(
                self._field(self.value(expression), spec.removeprefix(":"), span_of(field))
            )
            at = field.end_byte
        return MappedText(parts + literal(self._text, Span(at, closing.start_byte), escapes))

    def _field(self, value: Value, spec: str, place: Span) -> TextPart:
        """What a field of a format gives. Findings in it land on the field, where no fix can."""
        self._choices.reserved.append((place, ""))
        is_integer = re.fullmatch(r"#?\d{0,2}[dxX]", spec)
        if isinstance(value, int) and (is_integer or not spec):
            return format(value, spec), place
        if isinstance(value, MappedText) and not spec:
            return value.text, place
        return NUMBER if is_integer else HOLE, place

    def _formatted(self, form: MappedText, pattern: str, values: dict[str, Value]) -> MappedText:
        """`values` are by name and by position."""
        parts, at, count = [], 0, 0
        for field in re.finditer(pattern, form.text):
            place = form.origin(Span(*field.span()))
            parts += form.cut(at, field.start())
            at = field.end()
            if field["twice"]:
                parts.append((field[0][0], place))
            else:
                value = values.get(field["key"] or str(count))
                parts.append(self._field(value, field["spec"] or "", place))
                count += not field["key"]
        return MappedText(parts + form.cut(at, len(form.text)))

    def _binary(self, first: Node, symbol: str, second: Node) -> Value:
        left, right = self.value(first), self.value(second)
        if isinstance(left, int) and isinstance(right, int) and symbol in _ARITHMETIC:
            result: int = _ARITHMETIC[symbol](left, right)
            return result if abs(result) < 2**64 else None
        if symbol == "%" and isinstance(left, MappedText):
            lone = [] if second.type == "identifier" else [right]  # A variable may be a tuple.
            items = right if isinstance(right, list) else lone
            return self._formatted(left, _PERCENT_FIELD, {str(n): it for n, it in enumerate(items)})
        if symbol == "+" and isinstance(left, list) and isinstance(right, list):
            return left + right if self._choices.affords(len(left) + len(right)) else None
        if symbol == "+" and _is_text(left, right):
            return MappedText(_parts(left, first) + _parts(right, second))
        if symbol == "*" and isinstance(left, list) and isinstance(right, int):
            return left * right if self._choices.affords((len(left) + 1) * abs(right)) else None
        if symbol == "*" and isinstance(left, MappedText) and isinstance(right, int):
            is_small = self._choices.affords((len(left.text) + 1) * abs(right))
            return MappedText(left.parts * right) if is_small else None
        return None

    def _comprehension(self, parts: list[Node]) -> Value:
        """A comprehension's items: one that stands for any number of them, then an unknown one."""
        item, *clauses = parts
        variable, *_, source = parts_of(clauses[0])
        values = self.value(source) if len(clauses) == 1 else None
        if not isinstance(values, list):
            return [self.value(item), None]
        outer, items = self._items, []
        for value in values:
            self._items = outer | {text_of(variable): value}
            items.append(self.value(item))
        self._items = outer
        return items

    def _entry(self, table: Node, key: Node) -> Value:
        wanted, pairs = self.value(key), [parts_of(it) for it in parts_of(table)]
        for name, value in pairs if isinstance(wanted, MappedText) else ():
            if isinstance(wanted, MappedText) and self.string(name).text == wanted.text:
                return self.value(value)
        # A table that other functions share may have entries that only they use.
        is_sure = self._names.scope(table) == self._names.scope(key)
        places = [span_of(value) for _, value in pairs]
        number = self._choices.pick((table.id, text_of(key)), places, is_sure) if pairs else None
        return None if number is None else self.value(pairs[number][1])

    def _call(self, call: Node, callee: Node) -> Value:
        name, given = text_of(callee).rpartition(".")[2], arguments_of(call)
        if name in _GIVES_NUMBER:
            return MappedText([(NUMBER, span_of(call))])
        if name in _GIVES_ARGUMENT and "0" in given:
            return self.value(given["0"])
        if name in ("range", "range_constexpr"):
            bounds = [it for it in map(self.value, given.values()) if isinstance(it, int)]
            is_known = 0 < len(bounds) == len(given) < 3
            if is_known and self._choices.affords(100 * sum(map(abs, bounds))):
                return list(range(*bounds))
        is_method = callee.type == "attribute" and name in ("format", "join", "strip")
        subject = self.value(parts_of(callee)[0]) if is_method else None
        if not isinstance(subject, MappedText):
            return None
        values = {key: self.value(it) for key, it in given.items()}
        if name == "format":
            return self._formatted(subject, _FORMAT_FIELD, values)
        if name == "strip":
            return None if given else subject
        items = values.get("0")
        return _joined(subject, items, call) if isinstance(items, list) else None


def _is_text(*values: Value) -> bool:
    """Whether a sum joins strings. `len(x) + 1` does not."""
    return any(isinstance(it, MappedText) and it.text != NUMBER for it in values)


def _parts(value: Value, node: Node) -> list[TextPart]:
    return value.parts if isinstance(value, MappedText) else [(HOLE, span_of(node))]


def _joined(separator: MappedText, items: list[Value], call: Node) -> MappedText:
    parts = [part for it in items for part in (*separator.parts, *_parts(it, call))]
    joined = MappedText(parts[len(separator.parts) :])
    # More whole statements of the same kind hide no instruction, so their hole is in a comment.
    is_repeat = call.children[-1].type == "generator_expression" or " for " in text_of(call)
    if is_repeat and re.search(rf";\s*{HOLE}\Z", joined.text):
        return MappedText([*joined.parts[:-1], (f"/*{HOLE}*/", span_of(call))])
    return joined
