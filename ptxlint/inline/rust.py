"""Reads `asm!("...", name = in(reg32) value, options(...))`."""

import re

from tree_sitter import Node

from ptxlint.inline.grammars import Grammar, span_of, text_of
from ptxlint.inline.guards import Guard, unknown
from ptxlint.inline.statement import (
    CONSTANT,
    RUST_CLASSES,
    RUST_DIRECTIONS,
    Asm,
    Constraint,
    Extraction,
    Operand,
)
from ptxlint.inline.text import readable
from ptxlint.problems import Span

_LITERALS = ("string_literal", "raw_string_literal")
_MAY_TEST_TARGET = r"target_feature|\bcfg\w*!?\s*\((?!\s*target_(arch|os)\s*=\s*\"\w+\"\s*\))"


def extract(grammar: Grammar, text: str) -> Extraction:
    captures = grammar.captures("asm", grammar.parse(text))
    guard = Guard(None, unknown) if re.search(_MAY_TEST_TARGET, text) else None
    statements = []
    pairs = zip(captures.get("keyword", ()), captures.get("arguments", ()), strict=True)
    for keyword, arguments in pairs:
        asm = Asm("rust", Span(keyword.start_byte, arguments.end_byte), span_of(keyword))
        asm.guard = guard
        asm.is_known = not arguments.has_error
        for tokens in _split(arguments):
            _read_argument(asm, tokens, text)
        statements.append(asm)
    return Extraction(statements, [_comment(node) for node in captures.get("comment", ())])


def _comment(node: Node) -> Span:
    return Span(node.start_byte, node.start_byte + len(text_of(node).rstrip("\r\n")))


def _split(tree: Node) -> list[list[Node]]:
    """The tokens of each argument."""
    arguments: list[list[Node]] = [[]]
    for token in tree.children[1:-1]:
        if token.type == ",":
            arguments.append([])
        elif not token.is_extra:
            arguments[-1].append(token)
    return [tokens for tokens in arguments if tokens]


def _read_argument(asm: Asm, tokens: list[Node], text: str) -> None:
    name = ""
    if len(tokens) > 2 and tokens[1].type == "=":
        name, tokens = text_of(tokens[0]), tokens[2:]
    word = text_of(tokens[0])
    if word == "options" and len(tokens) == 2:
        _read_options(asm, {text_of(option[0]) for option in _split(tokens[1])})
    elif word in RUST_DIRECTIONS and len(tokens) > 2:
        direction, is_early = RUST_DIRECTIONS[word]
        register = text_of(tokens[1])[1:-1].strip()
        asm.is_for_gpu |= register in RUST_CLASSES
        asm.is_for_host |= register not in RUST_CLASSES and "$" not in register
        asm.is_known &= register in RUST_CLASSES
        constraint = Constraint(RUST_CLASSES.get(register, ""), direction, is_early)
        span = Span(tokens[0].start_byte, tokens[1].end_byte)
        asm.operands.append(Operand(constraint, span, *_value(tokens[2:], text), name))
    elif word == "const" and len(tokens) > 1:
        constant = Constraint(CONSTANT, "in")
        asm.operands.append(Operand(constant, span_of(tokens[0]), *_value(tokens[1:], text), name))
    else:
        asm.is_known &= _add_string(asm, tokens, text)
        asm.template.add("\n", Span(tokens[-1].end_byte - 1, tokens[-1].end_byte))


def _value(tokens: list[Node], text: str) -> tuple[Span, str]:
    start, end = tokens[0].start_byte, tokens[-1].end_byte
    return Span(start, end), readable(text[start:end])


def _read_options(asm: Asm, options: set[str]) -> None:
    asm.is_volatile &= "pure" not in options
    asm.may_read_memory &= "nomem" not in options
    asm.may_write_memory &= options.isdisjoint(("nomem", "readonly"))
    asm.has_placeholders &= "raw" not in options


def _add_string(asm: Asm, tokens: list[Node], text: str) -> bool:
    """Returns whether these tokens are a known string."""
    first = tokens[0]
    if len(tokens) == 3 and text_of(first) == "concat":
        known = [_add_string(asm, part, text) for part in _split(tokens[2])]
        return all(known)
    if len(tokens) > 1 or first.type not in _LITERALS:
        return False
    literal = text_of(first)
    inside = Span(literal.find('"') + 1, literal.rfind('"')).shifted(first.start_byte)
    asm.template.add_literal(text, inside, is_raw=literal[0] == "r", trims=True)
    return True
