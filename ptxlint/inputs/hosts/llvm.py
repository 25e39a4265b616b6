"""Reads LLVM's constraint strings, and `call asm sideeffect "...", "=r,r"(...)` in its IR."""

import re

from ptxlint.inputs.hosts.asm import Asm, AsmOperand, Constraint, Extraction
from ptxlint.inputs.hosts.text import HOLE, NUMBER, MappedText, literal
from ptxlint.problems import Edit, Fix, Span

_TOKEN = (
    r'(?P<comment>;[^\r\n]*)|"[^"]*"|\b(?P<keyword>asm)\s+(?P<flags>(?:[a-z]+\s+)*)'
    r'"(?P<template>[^"]*)"(?:\s*,\s*"(?P<constraints>[^"]*)")?'
)
_ESCAPES = r"\\(?:(?P<hex>[0-9a-fA-F]{2})|(?P<letter>\\))"


def extract(text: str, _suffix: str) -> Extraction:
    triple = re.search(r'(?m)^[^;\n]*?target triple\s*=\s*"([^"]*)', text)
    tokens = list(re.finditer(_TOKEN, text))
    statements = [_read(text, it) for it in tokens if it["keyword"]]
    is_nvptx = bool(triple and "nvptx" in triple[1])
    for asm in statements:
        asm.is_for_gpu, asm.is_for_host = is_nvptx, bool(triple) and not is_nvptx
    return Extraction(statements, [Span(*it.span()) for it in tokens if it["comment"]])


def _read(text: str, found: re.Match[str]) -> Asm:
    asm = Asm("llvm", Span(*found.span()), Span(*found.span("keyword")))
    asm.template = MappedText(literal(text, Span(*found.span("template")), _ESCAPES))
    if found["constraints"] is None:
        asm.skipped_because = "`module asm` holds a module line by line"
        return asm
    bind(asm, MappedText(literal(text, Span(*found.span("constraints")), _ESCAPES)))
    asm.is_volatile = "sideeffect" in found["flags"] or not asm.output_count
    asm.volatile_advice = "write `asm sideeffect`"
    edit = Edit(Span(asm.keyword.end, asm.keyword.end), " sideeffect")
    asm.volatile_fix = Fix("add `sideeffect`", (edit,), safe=True)
    asm.reserved.append((asm.span, r"\\"))  # The IR has no `\n`.
    return asm


def bind(asm: Asm, constraints: MappedText) -> None:
    """Give a statement the operands of a string such as `=r,l,~{memory}`, up to any hole."""
    for item in re.finditer(r"(?:^|(?<=,))[^,]*", constraints.text) if constraints.text else ():
        start = item.end() - len(item[0].lstrip() or item[0])
        written, span = item[0], constraints.origin(Span(start, item.end()))
        if HOLE in written or NUMBER in written:
            asm.has_all_operands = False
            break
        if not written.startswith("~"):
            asm.operands.append(AsmOperand(Constraint.parse(written), span, written=written))
        elif written not in ("~{memory}", "~{cc}"):
            asm.clobbers.append((written, span))
    asm.output_count = sum("=" in (it.written or "") for it in asm.operands)
