"""C++ and Rust symbols as their authors wrote them. LLVM's demangler reads them."""

import re
from typing import NamedTuple

from ptxlint.problems import Problem

_SYMBOL = re.compile(r"(?<![\w$%])(?:__nv_static_\d|_[ZR])[\w$]+")
# With separate compilation, nvcc puts an id of the given length before a static function's name.
_STATIC_PREFIX = re.compile(r"__nv_static_(\d{1,4})_")
# What compilers add after a name: for a parameter, or to tell two variables of one name apart.
_SUFFIX = re.compile(r"(_param_\d+)$|_?\$[\w$]*$|$")
_NOISE = re.compile(r"\(anonymous namespace\)::|\b_INTERNAL\w+::|::h[0-9a-f]{16}$")
_LONGEST_SYMBOL = 20_000  # The demangler recurses, and a longer one could overflow its stack.
_LONGEST_NAME = 60


class Demangled(NamedTuple):
    name: str  # `ns::scan<float, 128>`
    parameters: str  # `(float*, int)`; empty for a variable.
    plain: str  # `ns::scan`


def demangled(symbol: str) -> Demangled | None:
    """`None` if it is not a mangled name."""
    if prefix := _STATIC_PREFIX.match(symbol):
        symbol = symbol[prefix.end() + int(prefix[1]) + 1 :]
    if not symbol.startswith(("_Z", "_R")) or len(symbol) > _LONGEST_SYMBOL:
        return None
    from pycxxfilt import demangle

    try:
        text = _NOISE.sub("", demangle(symbol) or symbol)
    except ValueError:
        return None
    outline = _outline(text)
    parameters = re.search(r"(?<!\()\(++[ \w&]*$", outline)
    end = parameters.start() if parameters else len(text)
    # A function template starts with its return type, and a local variable with its function.
    head = "::" if symbol.startswith("_ZZ") and not parameters else r"(?<!operator) (?!const::)"
    start = max((it.end() for it in re.finditer(head, outline[:end])), default=0)
    plain = "".join(text[at] for at in range(start, end) if outline[at] not in "(<")
    return Demangled(text[start:end], text[end:], plain)


def _outline(text: str) -> str:
    """The same length of text, in which each group in brackets is a row of its opening bracket."""
    text = re.sub(r"\boperator(?:\(\)|[-<>=]+)", lambda it: "_" * len(it[0]), text)
    outline, opened = [], list[str]()
    for character in text:
        # Within parentheses, `<` and `>` may compare.
        if character == "(" or (character == "<" and opened[-1:] != ["("]):
            opened.append(character)
        outline.append(opened[0] if opened else character)
        if opened and opened[-1] + character in ("()", "<>"):
            opened.pop()
    return "".join(outline)


def readable(text: str, with_parameters: bool = False) -> str:
    """The text with a short name for each mangled one."""

    def shortened(found: re.Match[str]) -> str:
        suffix = _SUFFIX.search(found[0])
        assert suffix is not None
        if not (it := demangled(found[0][: suffix.start()])):
            return found[0]
        name = it.name
        if len(name) > _LONGEST_NAME:
            name = f"{it.plain}<...>" if name.endswith(">") else it.plain
        if suffix[1] or not with_parameters:
            return name + (suffix[1] or "")
        return name + (it.parameters if len(it.parameters) <= _LONGEST_NAME else "(...)")

    return _SYMBOL.sub(shortened, text)


def with_readable_names(problem: Problem, is_error: bool) -> Problem:
    """An error may be about one overload of a function, so it names the parameters too."""
    if problem.fix and _SYMBOL.search(problem.fix.title):
        return problem  # It is about how the symbol is spelt.
    if not (problem.related or _SYMBOL.search(f"{problem.message} {problem.help}")):
        return problem
    return problem._replace(
        message=readable(problem.message, is_error),
        help=problem.help and readable(problem.help, is_error),
        related=tuple(
            it._replace(message=readable(it.message, is_error)) for it in problem.related
        ),
    )
