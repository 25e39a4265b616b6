"""Finds where a C++ file's asm statements stand, and under which conditions.

Only conditions, and the functions around these statements, go to tree-sitter. A parse of whole
headers is slow, is led astray by their macros, and does not look inside `#define`.
"""

import re
from typing import NamedTuple

from ptxlint.inputs.hosts.cuda.conditionals import IfBranch, MacroDefinition, Preprocessor
from ptxlint.inputs.hosts.templates.grammars import Grammar
from ptxlint.inputs.hosts.templates.guards import Guard
from ptxlint.inputs.hosts.templates.lexing import Lexicon
from ptxlint.problems import Span

_COMMENT = r"//(?>(?:[^\\\r\n]++|\\(?:\r?\n)?)*)|/\*(?>(?:[^*]++|\*(?!/))*)(?:\*/)?"
_RAW_STRING = r'R"(?P<fence>[^\s()\\]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
_STRING = r'"(?>(?:[^"\\\n]++|\\\r?\n|\\.)*)"?'
_LITERAL = rf"{_RAW_STRING}|{_STRING}|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.[0-9a-fA-F]*)'"
_GAP = rf"(?>(?:\s|\\\r?\n|{_COMMENT})*)"
_QUALIFIER = r"(?:(?i:\w*volatile\w*)|(?:__)?inline(?:__)?|goto)\b"

CPP = Lexicon(_COMMENT, _LITERAL)
_TOKEN = re.compile(
    rf"(?=[/R\"'#{{}}a_N])(?:(?P<comment>{_COMMENT})|(?P<literal>{_LITERAL})|(?P<brace>[{{}}])"
    rf"|(?P<directive>#[ \t]*(?P<word>[a-z]+)[ \t]*(?P<macro>\w*))"
    rf"|(?P<asm>\b(?P<keyword>asm|__asm|__asm__)\b(?>(?:{_GAP}{_QUALIFIER})*){_GAP}\()"
    r"|(?P<dispatch>\bNV_(?:IF|IF_ELSE|DISPATCH)_TARGET\s*\())",
    re.DOTALL,
)
# The last choice passes over a whole stretch of plain operands at once.
_IN_BRACKETS = re.compile(
    rf'(?>(?:"[=+&\w]*"\([\w.\[\]]*\),?\s*)+)|(?P<comment>{_COMMENT})|{_LITERAL}|(?P<mark>[(),;])',
    re.DOTALL,
)
_REST_OF_LINE = re.compile(rf"(?>(?:[^\\/\"\n]++|\\\r?\n|{_COMMENT}|{_STRING}|[^\n])*)", re.DOTALL)
_OPENERS = {"if": "{}", "ifdef": "defined {}", "ifndef": "!defined {}"}
_BRANCHES = {"elif": "{}", "elifdef": "defined {}", "elifndef": "!defined {}", "else": "1"}


class HostBlock:
    """Braces. What leads up to them, such as a function's header, starts at `lead` or later."""

    __slots__ = ("end", "lead", "outer", "start")

    def __init__(self, outer: "HostBlock | None", lead: int, start: int, end: int) -> None:
        self.outer = outer
        self.lead = lead
        self.start = start
        self.end = end


class AsmSite(NamedTuple):
    keyword: Span
    brackets: Span
    guard: Guard
    branch: IfBranch
    block: HostBlock | None
    macro: MacroDefinition | None  # The one whose body holds it.


class Scanner:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self._text = text
        self.preprocessor = Preprocessor(grammar)
        self._block: HostBlock | None = None
        self._blocks_at_if: list[HostBlock | None] = []
        self._last_brace = 0
        self._macro_end = 0
        self._dispatched: list[tuple[Span, Guard]] = []  # The last is the next in the text.
        self._unclosed = len(text)  # No bracket that opens here or later is looked into.
        self._comments: set[Span] = set()
        self.macros: list[MacroDefinition] = []
        self.literals: list[re.Match[str]] = []  # Those outside asm statements.
        self.sites: list[AsmSite] = []
        at = 0
        while token := _TOKEN.search(text, at):
            at = self._read(token)
        self.comments = sorted(self._comments)

    def _read(self, token: re.Match[str]) -> int:
        """Returns where to go on."""
        match token.lastgroup:
            case "comment":
                self._comments.add(Span(*token.span()))
            case "brace" if token.start() >= self._macro_end:
                self._read_brace(token)
            case "directive" if token.start() >= self._macro_end:
                self._read_directive(token)
            case "dispatch":
                self._read_dispatch(token)
            case "literal" if token[0][0] != "'":
                self.literals.append(token)
            case "asm":
                arguments = self._arguments(token.end(), ends=");")
                brackets = Span(
                    token.end() - 1, arguments[-1].end + 1 if arguments else token.end()
                )
                keyword = Span(*token.span("keyword"))
                macro = self.macros[-1] if keyword.start < self._macro_end else None
                guard, branch = self._guard_at(keyword.start), self.preprocessor.branch
                block = None if macro else self._block
                self.sites.append(AsmSite(keyword, brackets, guard, branch, block, macro))
                # Directives inside the statement still count.
                return brackets.start if "#" in self._text[slice(*brackets)] else brackets.end
        return token.end()

    def _read_brace(self, token: re.Match[str]) -> None:
        if token[0] == "{":
            self._block = HostBlock(self._block, self._last_brace, token.start(), len(self._text))
        elif self._block:
            self._block.end = token.end()
            self._block = self._block.outer
        self._last_brace = token.end()

    def _read_directive(self, token: re.Match[str]) -> None:
        word, preprocessor = token["word"], self.preprocessor
        line = _REST_OF_LINE.match(self._text, token.start("macro"))
        assert line is not None
        code = re.sub(r"\\(?=\r?\n)", " ", CPP.uncommented(line[0]))
        rest, span = " ".join(code.split()), Span(token.start(), line.end())
        if word in _OPENERS:
            self._blocks_at_if.append(self._block)
            is_include_guard = word == "ifndef" and self._defines_next(token["macro"], line.end())
            preprocessor.begin("1" if is_include_guard else _OPENERS[word].format(rest), span)
        elif word in _BRANCHES and self._blocks_at_if:
            # Each branch may open the same function in its own way.
            self._block = self._blocks_at_if[-1]
            preprocessor.switch(_BRANCHES[word].format(rest), span)
        elif word == "endif":
            del self._blocks_at_if[-1:]
            preprocessor.end(span)
        elif word == "define":
            preprocessor.define(token["macro"], code.removeprefix(token["macro"]), token.end())
            self.macros.append(preprocessor.definitions[token["macro"]][-1])
            self._macro_end = line.end()
        elif word == "undef":
            preprocessor.define(token["macro"], None, token.end())
        elif word == "error":
            preprocessor.refuse()

    def _defines_next(self, name: str, at: int) -> bool:
        """Whether `#define NAME` follows with no value, or with 1 as the file's first macro."""
        found = re.compile(rf"{_GAP}#\s*define\s+(\w+)[ \t]*(\w*)", re.DOTALL).match(self._text, at)
        if not found or found[1] != name:
            return False
        return not found[2] or not self._macro_end

    def _read_dispatch(self, token: re.Match[str]) -> None:
        """`NV_IF_TARGET(query, (code), (other code))`, or a query before each piece of code."""
        arguments = self._arguments(token.end())
        rest = self._guard_at(token.start())
        regions = []
        for query, code in zip(arguments[::2], arguments[1::2], strict=False):
            text = CPP.uncommented(self._text[query.start : query.end]).replace("\\", " ")
            guard, rest = self.preprocessor.branches(rest, " ".join(text.split()))
            regions.append((code, guard))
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
        for token in _IN_BRACKETS.finditer(self._text, start) if start < self._unclosed else ():
            mark = token["mark"]
            if token["comment"]:
                self._comments.add(Span(*token.span()))
            elif mark == "(":
                depth += 1
            elif mark == ";" and mark not in ends:
                continue
            elif mark and depth and mark != ";":
                depth -= mark == ")"
            elif mark:
                arguments.append(Span(start, token.start()))
                start = token.end()
                if mark in ends:
                    return arguments
        self._unclosed = min(self._unclosed, first)
        return []
