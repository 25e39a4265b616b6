"""Makes whole files of the examples that rules give."""

import re
from textwrap import dedent, indent

from ptxlint.checks.rule import Rule

_HEADER = ".version 8.7\n.target sm_90a\n.address_size 64\n"
_REGISTERS = {"%p": "pred", "%h": "b16", "%r": "b32", "%rd": "b64", "%f": "f32", "%fd": "f64"}
_MOST_REGISTERS = 100


def example_text(example: str) -> str:
    """An example as the reference shows it."""
    return dedent(example).strip("\n")


def example_file(rule: Rule, example: str) -> str:
    """An example that has no `.version` is the body of a kernel with a `.u64` parameter `data`.

    It may use `%p`, `%h`, `%r`, `%rd`, `%f` and `%fd` with any number, without declaring them.
    """
    text = example_text(example) + "\n"
    if rule.suffix != ".ptx" or ".version" in text:
        return text
    declarations = [
        f".reg .{kind} {prefix}<{_MOST_REGISTERS}>;\n"
        for prefix, kind in _REGISTERS.items()
        if re.search(rf"{prefix}\d", text) and not re.search(rf"\.reg[^;]*{prefix}[<\d]", text)
    ]
    body = indent("".join(declarations) + text + "ret;\n", "    ")
    return f"{_HEADER}\n.visible .entry example(.param .u64 data)\n{{\n{body}}}\n"
