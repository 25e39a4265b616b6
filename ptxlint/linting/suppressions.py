"""`// ptxlint: ignore[rule]` and `// ptxlint: ignore-file[rule]`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from ptxlint.checks.registry import ALL, Registry
from ptxlint.checks.suppression.ignore_comments import INVALID_SUPPRESSION, UNUSED_SUPPRESSION
from ptxlint.model.module import Module
from ptxlint.model.origins import Origins
from ptxlint.model.source_files import SourceFile, blanked
from ptxlint.problems import Edit, Fix, Problem, Span, record
from ptxlint.syntax.outline import TRIVIA
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import blank_comments, comments

_DIRECTIVE = re.compile(r"(?<![\w`'\"])ptxlint:[ \t]*([\w-]+)(?:[ \t]*\[([^\[\]\n]*)\])?")
_VERBS = ("ignore", "ignore-file")
# What those who come from other linters try. Any other word starts a remark.
_OTHER_VERBS = re.compile(r".*ignore|disable|noqa|nolint|allow|suppress|skip|off$", re.IGNORECASE)
_FORMS = "write `ptxlint: ignore[RULE]`, or `ptxlint: ignore-file[RULE]` for the whole file"
_STATEMENT = re.compile(r"[^\s;](?:[^;]*[^\s;])?(?:\s*;)?")
_LEAD_IN = re.compile(r"(?>(?:\s+|[\w$%]+:(?!:)|\.loc\s[^\n]*)*)")  # Labels and `.loc` lines.


def comments_and_statements(module: Module) -> tuple[list[Span], list[Span]]:
    """It reads piece by piece, as an editor's outline may cover only part of the file."""
    found, statements = [], []
    for piece in module.outline.root.pieces():
        text = module.pieces.text_of(piece)
        found += [it.shifted(piece.start) for it in comments(text)]
        if piece.kind not in TRIVIA:  # It may hold many instructions, and comments.
            base, matches = piece.start, _STATEMENT.finditer(blank_comments(text))
            statements += [record(Span, (base + it.start(), base + it.end())) for it in matches]
    return found, statements


class _Entry:
    """One name in one comment."""

    def __init__(self, name: str, span: Span, covers: Span, whole: Span | None) -> None:
        self.name, self.span, self.covers = name, span, covers
        self.whole = whole  # Its comment, if that has no other purpose.
        self.is_used = False


class Suppressions:
    """The suppression comments of one file. `comments` and `statements` are in order."""

    def __init__(
        self,
        registry: Registry,
        source: Source,
        comments: Sequence[Span],
        statements: Sequence[Span],
    ) -> None:
        self._registry, self._source = registry, source
        self._comments, self._statements = comments, statements
        self._by_line: dict[int, Span] = {}
        self._next_code = 0
        self._complaint = cache(lambda name: not registry.knows(name) and registry.unknown(name))
        self._entries: list[_Entry] = []
        self._invalid: list[Problem] = []
        for comment in comments:
            for directive in _DIRECTIVE.finditer(source.text, *comment):
                self._read(directive, comment)

    def apply(self, problems: list[Problem], ran: set[str]) -> list[Problem]:
        """The problems that are left, and those of the comments themselves.

        The rules in `ran` had their chance to find something.
        """
        left = self.unsuppressed(problems + self._invalid)
        unused = [
            Problem(
                entry.span,
                f"there is no `{entry.name}` finding to suppress here",
                "remove the suppression",
                self._removal(entry.whole) if entry.whole else None,
                rule=UNUSED_SUPPRESSION.name,
            )
            for entry in self._entries
            if not entry.is_used and entry.name != UNUSED_SUPPRESSION.name
            if ran.issuperset(self._rules_in(entry.name))
        ]
        return left + self.unsuppressed(unused)

    def _rules_in(self, name: str) -> list[str]:
        registry = self._registry
        return [it.name for it in registry.in_group(name)] if name in registry.groups else [name]

    def _removal(self, comment: Span) -> Fix:
        """The fix that removes a comment. It is unsafe, as the reason in the comment is lost."""
        text, (start, end) = self._source.text, comment
        while start and text[start - 1] in " \t":
            start -= 1
        number = self._source.line_of(start)
        if (start, end) == self._source.line_span(number):
            end = text.find("\n", end) + 1 or end
        return Fix("remove the comment", (Edit(Span(start, end), ""),), safe=False)

    def unsuppressed(self, problems: list[Problem]) -> list[Problem]:
        waiting = sorted(self._entries, key=lambda entry: entry.covers, reverse=True)
        reach: dict[str | None, int] = {}  # By name, the furthest end of the entries begun so far.
        unmet: dict[str | None, list[_Entry]] = {}  # Those that no problem has yet been held to.
        left = []
        for problem in sorted(problems, key=lambda problem: problem.span):
            place = problem.span.start
            while waiting and waiting[-1].covers.start <= place:
                entry = waiting.pop()
                reach[entry.name] = max(reach.get(entry.name, 0), entry.covers.end)
                unmet.setdefault(entry.name, []).append(entry)
            rule, group = problem.rule, self._registry.group_of(problem.rule)
            for entry in *unmet.pop(rule, ()), *unmet.pop(group, ()):
                entry.is_used |= place <= entry.covers.end
            if place > max(reach.get(rule, -1), reach.get(group, -1)):
                left.append(problem)
        return left

    def _read(self, directive: re.Match[str], comment: Span) -> None:
        verb, listed = directive.groups()
        whole = Span(*directive.span())
        if verb not in _VERBS:
            if listed is not None or _OTHER_VERBS.match(verb):
                self._reject(whole, f"`ptxlint: {verb}` is not a suppression", _FORMS)
            return
        names = list(re.finditer(r"[^,\s]+", listed or ""))
        if not names:
            self._reject(whole, "this suppression names no rule, so it does nothing", _FORMS)
        covers = Span(0, len(self._source.text))
        if verb == "ignore":
            line = self._source.line_of(comment.start)
            covers = self._by_line[line] = self._by_line.get(line) or self._covered(line)
        before = self._source.text[comment.start : whole.start]
        is_alone = len(names) == 1 and before.rstrip() in ("//", "#")
        is_alone = is_alone and not _DIRECTIVE.search(self._source.text, whole.end, comment.end)
        for found in names:
            name, span = found[0], Span(*found.span()).shifted(directive.start(2))
            if name == ALL:
                self._reject(span, "a suppression must name its rules, or their group", _FORMS)
            elif complaint := self._complaint(name):
                self._reject(span, complaint)
            else:
                self._entries.append(_Entry(name, span, covers, comment if is_alone else None))

    def _reject(self, span: Span, message: str, advice: str | None = None) -> None:
        self._invalid.append(Problem(span, message, advice, rule=INVALID_SUPPRESSION.name))

    def _covered(self, number: int) -> Span:
        """The statements on a comment's line or, if it has none, on the next line of code."""
        start, end = self._source.line_span(number)
        code = self._code[start:end].strip()
        if not code:
            end = self._end_of_next_code(start)
        elif code == "{":  # ptxfmt moves a brace, with its comment, below the header.
            start = self._start_of_header(start)
        first = bisect_right(self._statements, start, key=lambda it: it.end)
        last = bisect_left(self._statements, end, key=lambda it: it.start) - 1
        if first > last:
            return Span(start, end)
        return Span(min(start, self._statements[first].start), max(end, self._statements[last].end))

    def _start_of_header(self, offset: int) -> int:
        """Of the statement that ends just before this offset with no `;`, if there is one."""
        if count := bisect_right(self._statements, offset, key=lambda it: it.end):
            start, end = self._statements[count - 1]
            if self._code[end - 1] != ";" and self._code[end:offset].isspace():
                return start
        return offset

    def _end_of_next_code(self, offset: int) -> int:
        if offset >= self._next_code:  # Else a comment above has already found it.
            lead_in = _LEAD_IN.match(self._code, offset)
            self._next_code = lead_in.end() if lead_in else offset
        return self._source.line_span(self._source.line_of(self._next_code)).end

    @cached_property
    def _code(self) -> str:
        return blanked(self._source, self._comments)


def unsuppressed_in_sources(
    registry: Registry,
    module: Module,
    problems: list[Problem],
    ignored_in: Callable[[str], frozenset[str]],
) -> list[Problem]:
    """The problems of compiled code that the user's source does not suppress.

    A comment holds on any line of a problem's chain of calls. `ignored_in` gives the names that
    `per-file-ignores` has for a path, which holds for a problem's own line.
    """
    by_file: dict[SourceFile, list[tuple[int, Problem]]] = {}
    dropped = set()
    for number, problem in enumerate(problems):
        frames = module.once(Origins).frames_of(problem)
        names = problem.rule, registry.group_of(problem.rule), ALL
        if frames and not ignored_in(frames[0].file.path).isdisjoint(names):
            dropped.add(number)
        for file, line, _ in frames:
            if "ptxlint:" in file.source.text:
                standin = Problem(file.source.line_span(line), "", rule=problem.rule)
                by_file.setdefault(file, []).append((number, standin))
    for file, standins in by_file.items():
        suppressions = Suppressions(registry, file.source, file.comments, list(file.statements()))
        left = set(suppressions.unsuppressed([it for _, it in standins]))
        dropped.update(number for number, it in standins if it not in left)
    return [it for number, it in enumerate(problems) if number not in dropped]
