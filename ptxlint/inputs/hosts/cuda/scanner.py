"""Finds where a C++ file's asm statements stand, and under which conditions.

Only conditions, and the functions around these statements, go to tree-sitter. A parse of whole
headers is slow, is led astray by their macros, and does not look inside `#define`.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from ptxlint.inputs.hosts.cuda import LITERAL
from ptxlint.inputs.hosts.cuda.preprocessor import Conditional, Preprocessor
from ptxlint.inputs.hosts.guards import Guard
from ptxlint.problems import Span

_KEYWORDS = ("asm", "__asm", "__asm__")
_QUALIFIER = r"(?:(?i:\w*volatile\w*)|(?:__)?inline(?:__)?|goto)\b"
# A macro that stands for the keyword, as in `#define ASM asm volatile`.
_ALIAS = rf"#[ \t]*define[ \t]+(\w+)[ \t]+(?:__)?asm(?:__)?((?:[ \t]+{_QUALIFIER})*+)[ \t\r]*\n"
# The first choice passes over a whole stretch of plain operands at once.
_IN_BRACKETS = rf'(?:"[=+&\w]*"\([\w.\[\]]*\),?\s*)++|{LITERAL}|(?P<mark>[(),;])'


def _tokens(keywords: Collection[str]) -> re.Pattern[str]:
    initials = "".join(it[0] for it in keywords)  # The search is quicker for a first character.
    return re.compile(
        rf"(?=[R\"'#{{}}N{initials}])(?:(?P<literal>{LITERAL})|(?P<brace>[{{}}])"
        r"|(?P<directive>#[ \t]*[a-z]+[ \t]*\w*)"
        rf"|(?P<asm>\b(?P<keyword>{'|'.join(keywords)})\b(?:\s*+{_QUALIFIER})*+\s*+\()"
        r"|(?P<dispatch>\bNV_(?:IF|IF_ELSE|DISPATCH)_TARGET\s*\())",
        re.DOTALL,
    )


class HostBlock:
    """Braces. What leads up to them, such as a function's header, starts at `lead` or later."""

    def __init__(self, outer: "HostBlock | None", lead: int, start: int, end: int) -> None:
        self.outer = outer
        self.lead = lead
        self.start = start
        self.end = end


class AsmSite(NamedTuple):
    keyword: Span
    brackets: Span
    guard: Guard
    block: HostBlock | None
    is_volatile: bool


class Scanner:
    def __init__(self, code: str) -> None:
        self._code = code
        self.preprocessor = Preprocessor(code)
        self._block: HostBlock | None = None
        self._blocks_at_if: dict[Conditional, HostBlock | None] = {}
        self._last_brace = 0
        self._dispatched: list[tuple[Span, Guard]] = []  # The last is the next in the text.
        self._unclosed = len(code)  # No bracket that opens here or later is looked into.
        self.literals: list[re.Match[str]] = []  # Those outside asm statements.
        self.sites: list[AsmSite] = []
        # Each keyword, with the qualifiers that any of its definitions brings.
        self._keywords = dict.fromkeys(_KEYWORDS, "")
        for name, qualifiers in re.findall(_ALIAS, code):
            self._keywords[name] = self._keywords.get(name, "") + qualifiers
        tokens, at = _tokens(self._keywords), 0
        while token := tokens.search(code, at):
            at = self._read(token)

    def _read(self, token: re.Match[str]) -> int:
        """Returns where to go on."""
        is_in_macro = token.start() < self.preprocessor.macro_end
        match token.lastgroup:
            case "brace" if not is_in_macro:
                self._read_brace(token)
            case "directive" if not is_in_macro:
                self._read_directive(token.start())
            case "dispatch":
                self._read_dispatch(token)
            case "literal" if token[0][0] != "'":
                self.literals.append(token)
            case "asm":
                arguments = self._arguments(token.end(), ends=");")
                end = arguments[-1].end + 1 if arguments else token.end()
                keyword, brackets = Span(*token.span("keyword")), Span(token.end() - 1, end)
                is_volatile = "volatile" in (token[0] + self._keywords[token["keyword"]]).lower()
                guard, block = self._guard_at(keyword.start), None if is_in_macro else self._block
                self.sites.append(AsmSite(keyword, brackets, guard, block, is_volatile))
                # Directives inside the statement still count.
                return brackets.start if "#" in self._code[slice(*brackets)] else brackets.end
        return token.end()

    def _read_brace(self, token: re.Match[str]) -> None:
        if token[0] == "{":
            self._block = HostBlock(self._block, self._last_brace, token.start(), len(self._code))
        elif self._block:
            self._block.end = token.end()
            self._block = self._block.outer
        self._last_brace = token.end()

    def _read_directive(self, at: int) -> None:
        self.preprocessor.follow(at)
        branch = self.preprocessor.branches[-1]
        if branch.directive.start == at:  # Each branch may open the same function in its own way.
            self._block = self._blocks_at_if.setdefault(branch.conditional, self._block)

    def _read_dispatch(self, token: re.Match[str]) -> None:
        """`NV_IF_TARGET(query, (code), (other code))`, or a query before each piece of code."""
        arguments = self._arguments(token.end())
        rest = self._guard_at(token.start())
        regions = []
        for query, region in zip(arguments[::2], arguments[1::2], strict=False):
            guard, rest = self.preprocessor.split(rest, self._code[query.start : query.end])
            regions.append((region, guard))
        if len(arguments) % 2:
            regions.append((arguments[-1], rest))
        self._dispatched += reversed(regions)

    def _guard_at(self, at: int) -> Guard:
        regions = self._dispatched
        while regions and regions[-1][0].end <= at:
            regions.pop()
        own = self.preprocessor.guard
        if regions and regions[-1][0].start <= at:
            return Guard(own, regions[-1][1].admits)
        return own

    def _arguments(self, start: int, ends: str = ")") -> list[Span]:
        """The comma-separated parts up to one of `ends`; nothing if none of those follows."""
        arguments, depth, first = [], 0, start
        tokens = re.compile(_IN_BRACKETS, re.DOTALL).finditer(self._code, start)
        for token in tokens if start < self._unclosed else ():
            mark = token["mark"]
            if mark == "(":
                depth += 1
            elif mark == ")" and depth:
                depth -= 1
            elif (mark == "," and not depth) or (mark and mark in ends):
                arguments.append(Span(start, token.start()))
                start = token.end()
                if mark in ends:
                    return arguments
        self._unclosed = min(self._unclosed, first)
        return []
