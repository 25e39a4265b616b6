"""Reads the examples that rules give, and makes whole files of them."""

import re
from inspect import cleandoc
from textwrap import dedent, indent

from ptxlint.checks.rule import Rule

_HEADER = ".version 8.7\n.target sm_90a\n.address_size 64\n"
_REGISTERS = {"%p": "pred", "%h": "b16", "%r": "b32", "%rd": "b64", "%f": "f32", "%fd": "f64"}
_MOST_REGISTERS = 100


def prose(rule: Rule) -> str:
    """A rule's explanation, without its example."""
    return cleandoc(rule.explanation.partition("Example:\n")[0]).rstrip()


def examples(rule: Rule) -> list[str]:
    """The code that a rule reports, and the code that mends it."""
    diff = rule.explanation.partition("Example:\n")[2]
    sides = [re.sub(rf"(?m)^ *[{other}] .*\n", "", diff) for other in "+-"]
    unmarked = [re.sub(r"(?m)^( *)[-+] ", r"\1  ", it) for it in sides]
    return [dedent(it).strip("\n") for it in (unmarked if diff else (rule.bad, rule.good))]


def example_file(rule: Rule, example: str) -> str:
    """An example with no `.version` or function is the body of a kernel with a parameter `data`.

    It may use `%p`, `%h`, `%r`, `%rd`, `%f` and `%fd` with any number, without declaring them.
    """
    text = example + "\n"
    if rule.suffix != ".ptx" or ".version" in text:
        return text
    if re.search(r"(?m)^[^{\n]*\.(entry|func)\b", text):
        return f"{_HEADER}\n{text}"
    declarations = [
        f".reg .{kind} {prefix}<{_MOST_REGISTERS}>;\n"
        for prefix, kind in _REGISTERS.items()
        if re.search(rf"{prefix}\d", text) and not re.search(rf"\.reg[^;]*{prefix}[<\d]", text)
    ]
    body = indent("".join(declarations) + text + "ret;\n", "    ")
    return f"{_HEADER}\n.visible .entry example(.param .u64 data)\n{{\n{body}}}\n"
