"""How a rule is declared: its name, documentation, examples and check in one piece."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from ptxlint.problems import Problem, Severity

# What a check is called with:
#   module    a `Module`, once
#   statement a `Site`, for each declaration, directive and function header
#   function  each `Function` that has a body and one of the rule's triggers
#   asm       each asm statement of a host file
#   program   nothing: `--link` finds these problems, once all modules are read
Subject = Literal["module", "statement", "function", "asm", "program"]
Check = Callable[[Any], Iterable[Problem]]

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"  # For examples that are whole modules.


class Rule(NamedTuple):
    name: str
    severity: Severity
    # Its first paragraph is the summary. It may end in `Example:` and some code, in which the lines
    # marked `-` are reported and those marked `+` mend it; see `checks.examples`.
    explanation: str
    bad: str = ""  # These two take the place of that example.
    good: str = ""
    # No check: the problem comes from parsing, matching or declaring, under this rule's name.
    check: Check | None = None
    subject: Subject = "module"
    # A function's `triggers`, such as opcodes, or names of classes of statement; none means all.
    triggers: Collection[str] = ()
    handwritten_only: bool = False  # Compilers do this on purpose.
    in_fragments: bool = False  # It holds for part of a function too, such as an asm template.
    suffix: str = ".ptx"  # Of the examples.
    options: Mapping[str, Any] = {}  # Settings that the examples are checked with.
    compiled_check: Check | None = None  # It runs in place of `check` on compiler output.

    @property
    def summary(self) -> str:
        return " ".join(self.explanation.strip().split("\n\n")[0].split())


def rule(name: str, severity: Severity, subject: Subject, **fields: Any) -> Callable[[Check], Rule]:
    """Turn a check into a rule; its docstring is the explanation."""

    def declare(check: Check) -> Rule:
        return Rule(name, severity, check.__doc__ or "", check=check, subject=subject, **fields)

    return declare
