"""Generated statements, the names that they may use, and the modules that hold them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ptxlint.isa.symbols import Facts
from ptxlint.isa.targets import Platform, format_version
from ptxlint.problems import Span
from ptxlint.syntax.nodes import Operand, OperandKind

NO_SPAN = Span(0, 0)

REGISTER_PREFIXES = {
    "pred": "%p",
    "b8": "%c",
    "b16": "%h",
    "b32": "%r",
    "b64": "%rd",
    "b128": "%q",
    "u8": "%uc",
    "u16": "%uh",
    "u32": "%u",
    "u64": "%ud",
    "s8": "%sc",
    "s16": "%sh",
    "s32": "%s",
    "s64": "%sd",
    "f16": "%hf",
    "f16x2": "%hx",
    "f32": "%f",
    "f64": "%fd",
}
_REGISTER_TYPES = {prefix: name for name, prefix in REGISTER_PREFIXES.items()}
_BUFFER = (1024,)
_UNCHECKED = Facts("unknown")


class Declared(NamedTuple):
    text: str
    facts: Facts
    in_kernel: bool = False
    needs: str = ""


def _buffer(space: str) -> Declared:
    text = f".{space} .align 128 .b8 {space}_data[{_BUFFER[0]}];"
    return Declared(text, Facts("variable", space, "b8", 0, _BUFFER, 128), space == "local")


def _handle(kind: str, needs: str = "") -> Declared:
    return Declared(f".global .{kind} a_{kind};", Facts("variable", "global", kind), needs=needs)


def _callees(suffix: str, result: str, parameter: str) -> dict[str, Declared]:
    function, prototype = f"function{suffix}", f"prototype{suffix}"
    return {
        function: Declared(f".extern .func {result} {function}({parameter});", _UNCHECKED),
        prototype: Declared(
            f"{prototype}: .callprototype {result} _ ({parameter});", _UNCHECKED, in_kernel=True
        ),
    }


DECLARED = {
    **{f"{space}_data": _buffer(space) for space in ("global", "shared", "const", "local")},
    "a_texref": _handle("texref"),
    "a_surfref": _handle("surfref"),
    "a_samplerref": _handle("samplerref", "texmode_independent"),
    **_callees("", "", ""),
    **_callees("_in", "", ".param .b32 x"),
    **_callees("_out", "(.param .b32 y)", ""),
    **_callees("_in_out", "(.param .b32 y)", ".param .b32 x"),
    "targets": Declared("targets: .branchtargets END;", Facts("branchtargets"), in_kernel=True),
    # Every kernel has these two.
    "param_data": Declared("", Facts("variable", "param", "b8", 0, (64,), 64, "kernel-input")),
    "END": Declared("", Facts("label")),
}


class Statement(NamedTuple):
    opcode: str
    modifiers: tuple[str, ...]
    operands: tuple[Operand, ...]
    guard: str = ""

    def __str__(self) -> str:
        mnemonic = ".".join([self.opcode, *self.modifiers])
        return f"{self.guard} {mnemonic} {_join(self.operands)}".strip() + ";"

    def names(self) -> list[str]:
        leaves = [leaf for operand in self.operands for leaf in operand.leaves()]
        return [self.guard.lstrip("@!"), *(leaf.name for leaf in leaves)]


class Case(NamedTuple):
    kind: str  # `form`, or the mutation that made it
    statement: Statement
    platform: Platform

    @property
    def topic(self) -> str:
        return self.statement.opcode

    def __str__(self) -> str:
        return f"{' '.join(_header(self.platform)[:2])}: {self.statement}"


def name(text: str, suffix: str = "") -> Operand:
    return Operand("name", NO_SPAN, text, suffix=suffix)


def integer(value: int) -> Operand:
    return Operand("integer", NO_SPAN, str(value), value)


def real(text: str) -> Operand:
    return Operand("float", NO_SPAN, text)


def group(kind: OperandKind, items: Iterable[Operand], suffix: str = "") -> Operand:
    return Operand(kind, NO_SPAN, items=tuple(items), suffix=suffix)


SINK = Operand("sink", NO_SPAN, "_")


def register(type_name: str, number: int) -> Operand:
    return name(f"{REGISTER_PREFIXES[type_name]}{number}")


def vector_register(type_name: str, length: int) -> Operand:
    return name(f"%v{length}_{type_name}")


def facts_of(text: str) -> Facts | None:
    """What a generated name is declared as. Special registers are not declared."""
    if text in DECLARED:
        return DECLARED[text].facts
    if vector := re.fullmatch(r"%v(\d)_(\w+)", text):
        return Facts("register", "reg", vector[2], int(vector[1]))
    type_name = _REGISTER_TYPES.get(text.rstrip("0123456789"))
    return Facts("register", "reg", type_name) if type_name else None


def _join(operands: Iterable[Operand], separator: str = ", ") -> str:
    return separator.join(map(_spell, operands))


def _spell(operand: Operand) -> str:
    suffix = f".{operand.suffix}" if operand.suffix else ""
    if operand.kind == "pair":
        return _join(operand.items, "|")
    if brackets := {"vector": "{}", "address": "[]", "list": "()"}.get(operand.kind):
        return f"{brackets[0]}{_join(operand.items)}{brackets[1]}{suffix}"
    offset = f"+{operand.value}" if operand.has_offset else ""
    return f"{operand.sign}{operand.name}{suffix}{offset}"


class Module(NamedTuple):
    text: str
    first_line: int  # The line of the first case. Each has one line.


def build_module(cases: Sequence[Case]) -> Module:
    """Cases of one platform, each in a kernel of its own so that none affects another."""
    used = dict.fromkeys(text for case in cases for text in case.statement.names())
    shared = [it.text for text in used if (it := DECLARED.get(text)) and not it.in_kernel]
    head = [*_header(cases[0].platform), *filter(None, shared)]
    kernels = [_kernel(number, case.statement) for number, case in enumerate(cases)]
    return Module("\n".join([*head, *kernels, ""]), len(head) + 1)


def _header(platform: Platform) -> list[str]:
    assert platform.version and platform.target
    return [
        f".version {format_version(platform.version)}",
        f".target {', '.join([platform.target.name, *sorted(platform.options)])}",
        ".address_size 64",
    ]


def _kernel(number: int, statement: Statement) -> str:
    declarations = filter(None, map(_local_declaration, dict.fromkeys(statement.names())))
    body = " ".join([*declarations, str(statement), "END: ret;"])
    return f".visible .entry kernel{number}(.param .align 64 .b8 param_data[64]) {{ {body} }}"


def _local_declaration(text: str) -> str:
    if text in DECLARED:
        return DECLARED[text].text if DECLARED[text].in_kernel else ""
    facts = facts_of(text)
    if facts is None:
        return ""
    vector = f" .v{facts.vector}" if facts.vector else ""
    return f".reg{vector} .{facts.type} {text};"
