"""Expands the `macro_rules!` of one file, as far as templates need."""

import re
from bisect import bisect_right
from typing import NamedTuple

from ptxlint.inputs.hosts.templates.lexing import Lexicon, stripped
from ptxlint.inputs.hosts.templates.mapped_text import HOLE, MappedText, TextPart, edited, literal
from ptxlint.inputs.hosts.templates.mapped_text import TRIMMING_BACKSLASH as ESCAPES
from ptxlint.inputs.hosts.templates.variants import Choices
from ptxlint.problems import Span

STRING = r'\b[bc]?r(?P<fence>#*)".*?"(?P=fence)|"(?>(?:[^"\\]|\\.)*)"'
RUST = Lexicon(r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", rf"{STRING}|'(?:[^'\\]|\\.)'")
_BRACKETS = r"[(\[{](?>(?:[^][(){}]|[(\[{][^][(){}]*[)\]}])*)[)\]}]"
_TREE = rf'"(?>(?:[^"\\]|\\.)*)"|{_BRACKETS}|\w++'
_REPETITION = r"\$\(((?>(?:[^()]|\([^()]*\))*))\)\s*[^\s*+?]?\s*[*+?]"
_IN_PATTERN = rf"{_REPETITION}|\$([a-zA-Z0-9_]+)\s*:\s*(\w+)|\w+|\S"

Bindings = dict[str, Span]


class _Rule(NamedTuple):
    body: Span
    macro: str
    pattern: str


def string_value(code: str, span: Span) -> list[TextPart]:
    written = code[span.start : span.end]
    inside = Span(written.find('"') + 1, written.rfind('"')).shifted(span.start)
    return literal(code, inside, None if "r" in written[: written.find('"')] else ESCAPES)


class MacroRules:
    """`code` is the file without comments."""

    def __init__(self, code: str) -> None:
        self._code, self._lists = code, RUST.lists(code)
        self._rules: list[_Rule] = []
        self._by_macro: dict[str, list[_Rule]] = {}
        self.calls: dict[str, list[tuple[Span, Span]]] = {}  # Each call's name and its inside.
        for found in re.finditer(r"\b(\w+)\s*!\s*(\w*)\s*[(\[{]", RUST.bare(code)):
            inside = self._inside(found.end() - 1)
            if found[1] == "macro_rules":
                self._define(found[2], inside.start)
            else:
                self.calls.setdefault(found[1], []).append((Span(*found.span(1)), inside))
        self._rules.sort()

    def _inside(self, bracket: int) -> Span:
        items = self._lists.get(bracket)
        return Span(bracket + 1, items[-1].end if items else bracket + 1)

    def _define(self, name: str, at: int) -> None:
        while opening := re.compile(r"[\s;]*[(\[{]").match(self._code, at):
            pattern = self._inside(opening.end() - 1)
            if not (arrow := re.compile(r".\s*=>\s*[(\[{]").match(self._code, pattern.end)):
                return
            rule = _Rule(self._inside(arrow.end() - 1), name, self._code[slice(*pattern)])
            self._rules.append(rule)
            self._by_macro.setdefault(name, []).append(rule)
            at = rule.body.end + 1

    def substituted(self, span: Span, choices: Choices) -> MappedText:
        """A stretch of the file, with the arguments of one call of the macro that it is in."""
        variables = list(re.compile(r"\$(\w+)").finditer(self._code, *span))
        index = bisect_right(self._rules, span.start, key=lambda it: it.body.start) - 1
        rows: list[Bindings] = [{}]
        if variables and index >= 0 and span.end <= (rule := self._rules[index]).body.end:
            for _, inside in self.calls.get(rule.macro, ()):
                chosen, found = self._matched(rule.macro, self._code, inside)
                rows += found if chosen is rule else []
        places = [Span(min(it.values()).start, max(it.values()).end) if it else None for it in rows]
        row = rows[choices.pick("call", places, is_sure=True) or 0]
        changes = [
            (self._code[slice(*row[it[1]])], Span(*it.span())) for it in variables if it[1] in row
        ]
        choices.reserved += [(origin, "") for _, origin in changes]
        return MappedText(edited(self._code, span, changes))

    def string(self, code: str, span: Span, choices: Choices, depth: int = 0) -> list[TextPart]:
        """The value of an expression that gives a string, with origins in `code`."""
        span = stripped(code, span)
        written = code[span.start : span.end]
        if re.fullmatch(STRING, written, re.DOTALL):
            return string_value(code, span)
        if written.isdigit() or not written:
            return [(written, span)]
        call = re.match(r"(?:[\w$]*::)*(\w+)\s*!\s*[(\[{]", written)
        items = RUST.lists(written).get(call.end() - 1) if call else None
        if not call or not items or depth > 30 or not choices.affords(len(written)):
            return [(HOLE, span)]
        if call[1] == "concat":
            parts = (self.string(code, it.shifted(span.start), choices, depth + 1) for it in items)
            return [part for group in parts for part in group]
        inside = Span(items[0].start, items[-1].end)
        if call[1] == "stringify":
            return [(HOLE if "$" in written else pasted(written[slice(*inside)].strip()), span)]
        rule, rows = self._matched(call[1], written, inside)
        if rule is None or len(rows) != 1 or "$" in written[slice(*inside)]:
            return [(HOLE, span)]
        values = {f"${name}": written[slice(*place)] for name, place in rows[0].items()}
        body = re.sub(r"\$\w+", lambda it: values.get(it[0], it[0]), self._code[slice(*rule.body)])
        return [(MappedText(self.string(body, Span(0, len(body)), choices, depth + 1)).text, span)]

    def _matched(self, macro: str, code: str, inside: Span) -> tuple[_Rule | None, list[Bindings]]:
        """The first rule that takes these arguments, and what it binds in each repetition."""
        for rule in self._by_macro.get(macro, ()):
            if found := _matcher(rule.pattern, r"\Z").match(code, *inside):
                rows, outer = [], _bound(found)
                for repetition in list(re.finditer(_REPETITION, rule.pattern))[:1]:
                    item, (at, end) = _matcher(repetition[1], "[,;]?"), found.span("_repeated")
                    while (row := item.match(code, at, end)) and row.end() > at:
                        rows.append(outer | _bound(row))
                        at = row.end()
                return rule, rows or [outer]
        return None, []


def pasted(code: str) -> str:
    """The crate `paste` makes one word of `[<reg 32>]`."""
    return re.sub(r"\[<([\w\s]*)>\]", lambda it: "".join(it[1].split()), code)


def _bound(found: re.Match[str]) -> Bindings:
    return {it[1:]: Span(*found.span(it)) for it in found.groupdict() if it[0] == "v"}


def _matcher(pattern: str, end: str) -> re.Pattern[str]:
    """A macro's pattern as a regular expression. Its first repetition takes all that it can."""
    pieces: dict[str, str] = {}
    for token in re.finditer(_IN_PATTERN, pattern):
        if token[1] is not None:
            is_first = "_repeated" not in pieces
            key, piece = ("_repeated", "(?P<_repeated>.*)") if is_first else (str(token), "")
        elif token[2]:
            is_one = token[3] in ("ident", "literal", "tt")
            value = _TREE if is_one else rf"(?>(?:{_TREE}|[^,;=\s]|\s+(?=[^,;=\s]))+)"
            key, piece = token[2], f"(?P<v{token[2]}>{value})"
        else:
            key, piece = str(token), re.escape(token[0])
        pieces[key] = piece
    return re.compile(r"\s*+".join(["", *pieces.values(), end]), re.DOTALL)
