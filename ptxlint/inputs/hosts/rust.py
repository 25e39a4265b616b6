"""Reads `asm!("...", name = in(reg32) value, options(...))`, and the `macro_rules!` around it."""

import re
from bisect import bisect_right
from functools import partial
from typing import NamedTuple

from ptxlint.inputs.hosts.asm import (
    ANY,
    CONSTANT,
    RUST_CLASSES,
    RUST_DIRECTIONS,
    Asm,
    AsmOperand,
    Constraint,
    Extraction,
)
from ptxlint.inputs.hosts.guards import Guard, unknown
from ptxlint.inputs.hosts.strings import holding_code
from ptxlint.inputs.hosts.text import (
    HOLE,
    TRIMMING_BACKSLASH,
    Lexicon,
    MappedText,
    TextPart,
    covering,
    edited,
    literal,
    readable,
    stripped,
)
from ptxlint.inputs.hosts.variants import Choices, variants
from ptxlint.problems import Span

_STRING = r'\b[bc]?r(?P<fence>#*)".*?"(?P=fence)|"(?>(?:[^"\\]|\\.)*)"'
_RUST = Lexicon(r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", rf"{_STRING}|'(?:[^'\\]|\\.)'")
_BRACKETS = r"[(\[{](?>(?:[^][(){}]|[(\[{][^][(){}]*[)\]}])*)[)\]}]"
_TREE = rf'"(?>(?:[^"\\]|\\.)*)"|{_BRACKETS}|\w++'
_REPETITION = r"\$\(((?>(?:[^()]|\([^()]*\))*))\)\s*[^\s*+?]?\s*[*+?]"
_IN_PATTERN = rf"{_REPETITION}|\$([a-zA-Z0-9_]+)\s*:\s*(\w+)|\w+|\S"
_MAY_TEST_TARGET = r"target_feature|\bcfg\w*!?\s*\((?!\s*target_(arch|os)\s*=\s*\"\w+\"\s*\))"
_OPERAND = re.compile(
    r"(?:(?P<name>[\w\x80-\xff]+)\s*=\s*)?"
    rf"(?P<binding>(?P<direction>{'|'.join(RUST_DIRECTIONS)})\s*\((?P<register>[^()]*)\)|const\b|sym\b)"
)

Bindings = dict[str, Span]


def extract(text: str, _suffix: str) -> Extraction:
    code, comments = _RUST.uncommented(text)
    macros = _MacroRules(code)
    guard = Guard(None, unknown) if re.search(_MAY_TEST_TARGET, text) else None
    statements = []
    for keyword, inside in macros.calls.get("asm", ()):
        statements += variants(partial(_read, macros, guard, keyword, inside))
    strings = [MappedText(_string_value(code, it)) for it in holding_code(_RUST, code)]
    return Extraction(statements, comments, strings)


def _read(
    macros: "_MacroRules", guard: Guard | None, keyword: Span, inside: Span, choices: Choices
) -> Asm:
    brackets = Span(inside.start - 1, inside.end + (inside.end > inside.start))
    code = macros.substituted(brackets, choices)
    asm = Asm("rust", Span(keyword.start, brackets.end), keyword)
    asm.guard, asm.place = guard, code.origin
    asm.volatile_advice = "drop the option `pure`"
    text = code.text
    parts: list[TextPart] = []
    for span in (stripped(text, it) for it in _RUST.lists(text).get(0, ())):
        written = text[span.start : span.end]
        if written.startswith("options"):
            _read_options(asm, set(re.findall(r"\w+", written)))
        elif operand := _OPERAND.match(text, *span):
            _read_operand(asm, operand, stripped(text, Span(operand.end(), span.end)))
        elif written.startswith(("$(", "#")) or (asm.operands and written):
            asm.has_all_operands = False  # A repetition may hold more of them.
            parts += [] if asm.operands else macros.string(text, span, choices)
        elif written:
            parts += *macros.string(text, span, choices), ("\n", Span(span.end - 1, span.end))
            if written[0] != '"':
                asm.reserved.append((code.origin(span), r"\\" if written[0] == "r" else ""))
    asm.template = MappedText(parts, code)
    return asm


def _read_operand(asm: Asm, found: re.Match[str], value: Span) -> None:
    constraint = Constraint(CONSTANT if found["binding"] == "const" else ANY, "in")
    if direction := found["direction"]:
        register = _pasted(found["register"]).strip()
        asm.is_for_gpu |= register in RUST_CLASSES
        asm.is_for_host |= register not in RUST_CLASSES and not re.search("[$#]", register)
        constraint = Constraint(RUST_CLASSES.get(register, ANY), *RUST_DIRECTIONS[direction])
    if asm.has_all_operands:
        span, code = Span(*found.span("binding")), readable(found.string[slice(*value)])
        asm.operands.append(AsmOperand(constraint, span, value, code, found["name"] or ""))


def _read_options(asm: Asm, options: set[str]) -> None:
    asm.is_volatile &= "pure" not in options
    asm.may_read_memory &= "nomem" not in options
    asm.may_write_memory &= options.isdisjoint(("nomem", "readonly"))
    asm.has_placeholders &= "raw" not in options


class _Rule(NamedTuple):
    body: Span
    macro: str
    pattern: str


def _string_value(code: str, span: Span) -> list[TextPart]:
    written = code[span.start : span.end]
    inside = Span(written.find('"') + 1, written.rfind('"')).shifted(span.start)
    return literal(
        code, inside, None if "r" in written[: written.find('"')] else TRIMMING_BACKSLASH
    )


class _MacroRules:
    """`code` is the file without comments."""

    def __init__(self, code: str) -> None:
        self._code, self._lists = code, _RUST.lists(code)
        self._rules: list[_Rule] = []
        self._by_macro: dict[str, list[_Rule]] = {}
        self.calls: dict[str, list[tuple[Span, Span]]] = {}  # Each call's name and its inside.
        for found in re.finditer(r"\b(\w+)\s*!\s*(\w*)\s*[(\[{]", _RUST.bare(code)):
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
        row = rows[choices.pick("call", places) or 0]
        changes = [
            (self._code[slice(*row[it[1]])], Span(*it.span())) for it in variables if it[1] in row
        ]
        choices.reserved += [(origin, "") for _, origin in changes]
        return MappedText(edited(self._code, span, changes))

    def string(self, code: str, span: Span, choices: Choices, depth: int = 0) -> list[TextPart]:
        """The value of an expression that gives a string, with origins in `code`."""
        span = stripped(code, span)
        written = code[span.start : span.end]
        if re.fullmatch(_STRING, written, re.DOTALL):
            return _string_value(code, span)
        if written.isdigit() or not written:
            return [(written, span)]
        call = re.match(r"(?:[\w$]*::)*(\w+)\s*!\s*[(\[{]", written)
        items = _RUST.lists(written).get(call.end() - 1) if call else None
        if not call or not items or depth > 30 or not choices.affords(len(written)):
            return [(HOLE, span)]
        if call[1] == "concat":
            parts = (self.string(code, it.shifted(span.start), choices, depth + 1) for it in items)
            return [part for group in parts for part in group]
        inside = covering(items)
        if call[1] == "stringify":
            return [(HOLE if "$" in written else _pasted(written[slice(*inside)].strip()), span)]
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


def _pasted(code: str) -> str:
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
