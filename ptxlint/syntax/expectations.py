"""Puts a syntax error into a person's words."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ptxlint.messages.suggestions import misspelt
from ptxlint.problems import Edit, Fix, Problem, Span
from ptxlint.syntax.source import decoded

_TOKEN = re.compile(r'"[^"\n]*"?|[.%$]?[\w$]+|[\x80-\xff]+|.', re.ASCII | re.DOTALL)
_NUMBER_BEFORE = re.compile(r"(?<![\w$%.])\.?\d[\w.]*\Z", re.ASCII)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LONGEST_QUOTE = 40
_NUMBER_FORMS = (
    "integers are written `42`, `42U`, `0x2A`, `052` or `0b101010`, and floats `1.0`,"
    " `0f3F800000` (8 hex digits) or `0d3FF0000000000000` (16)"
)


class ParseStop(NamedTuple):
    """The offset at which the parser failed, and the kinds of token that it expected there."""

    offset: int
    expected: frozenset[str]


def explain(code: str, base: int, stop: ParseStop, parses: Callable[[str], object]) -> Problem:
    """`code` is one statement without comments, at offset `base` of its file."""
    token = _TOKEN.match(code, stop.offset)
    before = code[: stop.offset].rstrip()
    if token is None:
        message = f"expected {_expectation(before, stop)} after this"
        problem = Problem(Span(base + len(code) - 1, base + len(code)), message)
    else:
        span = Span(base + token.start(), base + token.end())
        problem = (
            _bad_word(token, span)
            or (None if before else _bad_start(token, span, stop, parses))
            or Problem(
                span,
                f"expected {_expectation(before, stop)}, found {_quote(token[0])}",
                _advice(before, token[0]),
            )
        )
    return problem._replace(rule="syntax-error")


def _quote(text: str) -> str:
    text = decoded(text)
    return f"`{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + '...'}`"


def _bad_word(token: re.Match[str], span: Span) -> Problem | None:
    """The faults that lie in one word, whatever stands around it."""
    text = token[0]
    if text[0] == '"' and text.count('"') == 1:
        return Problem(span, 'expected `"` to close this string before the end of the line')
    if not text[0].isascii():
        return Problem(span, f"expected ASCII text outside comments, found {_quote(text)}")
    lead = max(0, token.start() - _LONGEST_QUOTE)
    if text[0].isalnum() and (number := _NUMBER_BEFORE.search(token.string, lead, token.start())):
        whole = Span(span.start - len(number[0]), span.end)
        return Problem(whole, f"expected a number, found {_quote(number[0] + text)}", _NUMBER_FORMS)
    return None


def _bad_start(
    token: re.Match[str], span: Span, stop: ParseStop, parses: Callable[[str], object]
) -> Problem | None:
    text, rest = token[0], token.string[token.end() :]
    if text == ";":
        return Problem(
            span,
            "expected a statement, found a `;` that ends nothing",
            "blocks, labels, `.version`, `.target`, `.file` and `.loc` take no `;`",
            Fix("remove `;`", (Edit(span, ""),), safe=True),
        )
    if text[0] != ".":
        return None
    directives = [name for name in stop.expected if name.startswith(".")]
    guess = misspelt(span, f"expected a directive, found {_quote(text)}", text, directives)
    return guess if guess.fix and parses(guess.fix.edits[0].text + rest) else None


def _open_bracket(before: str) -> str:
    opened = []
    for bracket in re.findall(r"[][(){}]", before):
        if bracket in _CLOSERS:
            opened.append(bracket)
        elif opened:
            opened.pop()
    return opened[-1] if opened else ""


def _expectation(before: str, stop: ParseStop) -> str:
    expected = stop.expected
    if not before:
        return "an instruction, a label or a declaration"
    # The parser shares states between brackets, so its set holds closers that do not fit here.
    closer = _CLOSERS.get(_open_bracket(before), ";")
    if "," in expected and closer in expected:
        return f"`,` or `{closer}`"
    if "selection" in expected:
        return "an operand or `;`" if ";" in expected else "an operand"
    if "parameter" in expected:
        return "a parameter such as `.param .u32 n`"
    if ".align" in expected and "identifier" in expected and "@" not in expected:
        return "a name"
    if "function_directive" in expected:
        return "`{` or `;`"
    if ".global" in expected and "@" not in expected:
        return "a state space such as `.global`"
    if ".align" in expected and "@" not in expected:
        return "a type such as `.u32`"
    return _listing(expected, closer)


def _listing(expected: frozenset[str], closer: str) -> str:
    kinds = {
        "identifier": "a name",
        "integer": "a number" if "float" in expected else "an integer",
        "string": "a string in double quotes",
    }
    if words := [words for kind, words in kinds.items() if kind in expected]:
        return " or ".join(words)
    if "float" in expected:
        return "a version such as `8.0`"
    marks = (closer, ",", ":", ">", "(", "function_name", "inlined_at")
    return " or ".join(f"`{mark}`" for mark in marks if mark in expected) or "a `.` word"


def _advice(before: str, found: str) -> str | None:
    after_name = re.search(r"(?<![\w.])[a-zA-Z_$%][\w$]*\Z", before[-_LONGEST_QUOTE:])
    if not before and re.fullmatch(r"\.([usf]\d+|pred)", found):
        return f"a declaration starts with a state space, as in `.reg {found}`"
    if found == "#":
        return "a number takes no `#`, and a comment starts with `//`"
    if found == "-" and after_name:
        return "a negative offset is written `+-4`"
    if found in ("*", "/", "<", ">", "&") and after_name:
        return "only a constant can be added to a name; compute the rest with an instruction"
    if before.endswith("+") and not found[0].isdigit():
        return "only a constant can follow `+`; add two registers with `add` first"
    if before.endswith(",") and found in (";", ")", "}", "]"):
        return "remove the last `,`"
    return None
