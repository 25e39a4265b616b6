"""Reads `asm!("...", name = in(reg32) value, options(...))`."""

import re
from functools import partial

from ptxlint.inputs.hosts.rust.macro_rules import RUST, MacroRules, pasted, string_value
from ptxlint.inputs.hosts.strings import HOLDS_CODE
from ptxlint.inputs.hosts.templates.asm import (
    ANY,
    CONSTANT,
    RUST_CLASSES,
    RUST_DIRECTIONS,
    Asm,
    AsmOperand,
    Constraint,
    Extraction,
    HostCode,
)
from ptxlint.inputs.hosts.templates.guards import Guard, unknown
from ptxlint.inputs.hosts.templates.lexing import stripped
from ptxlint.inputs.hosts.templates.mapped_text import MappedText, TextPart, readable
from ptxlint.inputs.hosts.templates.variants import Choices, variants
from ptxlint.problems import Span

_MAY_TEST_TARGET = r"target_feature|\bcfg\w*!?\s*\((?!\s*target_(arch|os)\s*=\s*\"\w+\"\s*\))"
_OPERAND = re.compile(
    r"(?:(?P<name>[\w\x80-\xff]+)\s*=\s*)?"
    rf"(?P<binding>(?P<direction>{'|'.join(RUST_DIRECTIONS)})\s*\((?P<register>[^()]*)\)|const\b|sym\b)"
)


def extract(host: HostCode) -> Extraction:
    text = host.text
    macros = MacroRules(RUST.uncommented(text))
    statements = [
        asm
        for keyword, inside in macros.calls.get("asm", ())
        for asm in variants(partial(_read, macros, keyword, inside))
    ]
    guard = Guard(None, unknown) if re.search(_MAY_TEST_TARGET, text) else None
    for asm in statements:
        asm.guard = guard
    literals = [it for it in RUST.spans(text, "literal") if HOLDS_CODE.search(text, *it)]
    strings = [MappedText(string_value(text, it)) for it in literals]
    return Extraction(statements, RUST.spans(text, "comment"), strings)


def _read(macros: MacroRules, keyword: Span, inside: Span, choices: Choices) -> Asm:
    brackets = Span(inside.start - 1, inside.end + (inside.end > inside.start))
    asm = Asm("rust", Span(keyword.start, brackets.end), keyword)
    asm.volatile_advice = "drop the option `pure`"
    code = macros.substituted(brackets, choices)
    text = code.text
    parts: list[TextPart] = []
    for span in (stripped(text, it) for it in RUST.lists(text).get(0, ())):
        written = text[span.start : span.end]
        if written.startswith("options"):
            _read_options(asm, set(re.findall(r"\w+", written)))
        elif operand := _OPERAND.match(text, *span):
            _read_operand(asm, code, operand, stripped(text, Span(operand.end(), span.end)))
        elif written.startswith(("$(", "#")) or (asm.operands and written):
            asm.has_all_operands = False  # A repetition may hold more of them.
            parts += [] if asm.operands else macros.string(text, span, choices)
        elif written:
            parts += *macros.string(text, span, choices), ("\n", Span(span.end - 1, span.end))
            is_plain = written[0] == '"'
            asm.reserved += (
                [] if is_plain else [(code.origin(span), r"\\" if written[0] == "r" else "")]
            )
    asm.template = MappedText(parts, code)
    return asm


def _read_operand(asm: Asm, code: MappedText, found: re.Match[str], value: Span) -> None:
    constraint = Constraint(CONSTANT if found["binding"] == "const" else ANY, "in")
    if found["direction"]:
        register = pasted(found["register"]).strip()
        asm.is_for_gpu |= register in RUST_CLASSES
        asm.is_for_host |= register not in RUST_CLASSES and not re.search("[$#]", register)
        constraint = Constraint(
            RUST_CLASSES.get(register, ANY), *RUST_DIRECTIONS[found["direction"]]
        )
    if asm.has_all_operands:
        span, written = (
            code.origin(Span(*found.span("binding"))),
            readable(code.text[slice(*value)]),
        )
        asm.operands.append(
            AsmOperand(constraint, span, code.origin(value), written, found["name"] or "")
        )


def _read_options(asm: Asm, options: set[str]) -> None:
    asm.is_volatile &= "pure" not in options
    asm.may_read_memory &= "nomem" not in options
    asm.may_write_memory &= options.isdisjoint(("nomem", "readonly"))
    asm.has_placeholders &= "raw" not in options
