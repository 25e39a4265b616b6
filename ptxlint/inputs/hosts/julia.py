"""Reads `@asmcall(template, constraints, has_side_effects, result, types, values...)`."""

import re

from ptxlint.inputs.hosts.asm import Asm, Extraction
from ptxlint.inputs.hosts.guards import Guard, unknown
from ptxlint.inputs.hosts.llvm import bind
from ptxlint.inputs.hosts.strings import holding_code
from ptxlint.inputs.hosts.text import (
    HOLE,
    TRIMMING_BACKSLASH,
    Lexicon,
    MappedText,
    literal,
    stripped,
)
from ptxlint.problems import Span

_FIELD = r"\$(?:\((?>(?:[^()]|\([^()]*\))*)\)|\w+)"
_STRING = rf'(?:raw)?(?:"""(?>(?:\\.|(?!""").)*)"""|"(?>(?:{_FIELD}|\\.|[^"\\])*)")'
_JULIA = Lexicon(r"#=.*?(?:=#|\Z)|#[^\r\n]*", rf"{_STRING}|'(?:[^'\\]|\\.)'")


def extract(text: str, _suffix: str) -> Extraction:
    code, comments = _JULIA.uncommented(text)
    statements, lists = [], _JULIA.lists(code)
    for call in re.finditer(r"@asmcall\b", _JULIA.bare(code)):
        arguments = [stripped(code, it) for it in lists.get(call.end(), ())]
        statements.append(_read(code, Span(*call.span()), arguments))
    return Extraction(statements, comments, [_value(code, it) for it in holding_code(_JULIA, code)])


def _read(code: str, keyword: Span, arguments: list[Span]) -> Asm:
    asm = Asm("llvm", Span(keyword.start, (arguments or [keyword])[-1].end), keyword)
    asm.guard = Guard(None, unknown)  # Julia compiles a function only for a target that calls it.
    asm.template = _value(code, (arguments or [keyword])[0])
    # The constraints and the flag may each be left out; the types of result and values may not.
    options = [code[slice(*it)] for it in arguments[1:3]]
    if options and not re.match(r"true|false|[A-Z]", options[0]):
        bind(asm, _value(code, arguments[1]))
    is_pure = options and "true" not in options and re.match(r"false|[A-Z]", options[-1])
    asm.is_volatile = not (is_pure and asm.output_count)
    asm.volatile_advice = "pass `true` after the constraints"
    asm.reserved.append((asm.span, r"[$\\]"))
    return asm


def _value(code: str, span: Span) -> MappedText:
    written = code[span.start : span.end]
    if not re.fullmatch(_STRING, written, re.DOTALL):
        return MappedText([(HOLE, span)])
    quotes = 3 if written.removeprefix("raw").startswith('"""') else 1
    inside = Span(span.start + written.index('"') + quotes, span.end - quotes)
    escapes = None if written[0] == "r" else rf"{TRIMMING_BACKSLASH}|(?P<unknown>{_FIELD})"
    return MappedText(literal(code, inside, escapes))
