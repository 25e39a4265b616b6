"""What the problems of one part of a module depend on, outside that part."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ptxlint.isa.symbols import Symbol
from ptxlint.model.launch_lookup import launch_comments
from ptxlint.model.module import Function, Module
from ptxlint.model.origins import Origins
from ptxlint.model.scopes import Scope
from ptxlint.problems import Problem, Span
from ptxlint.simulator.survey import called_names
from ptxlint.syntax.trivia import blank_comments

_LINE_NUMBER = re.compile(r"\blines? \d")
_LOC = re.compile(r"\.loc\s[\s\d]*(?:,[^,;]*,\s*inlined_at[\s\d]*)?")
_PRIVATE = re.compile(r"\.(reg|loc)\b")


class WatchedScope(Scope):
    """A copy of a module's scope that notes each name that it is asked for."""

    __slots__ = ("asked",)

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope.span, None, scope.fallback)
        self.names, self.ranges = scope.names, scope.ranges
        self.asked: set[str] = set()

    def moved(self, move: Callable[[Span], Span]) -> "WatchedScope":
        scope = WatchedScope(self)
        scope.span = move(self.span)
        scope.names, scope.ranges = _moved(self.names, move), _moved(self.ranges, move)
        return scope

    def own(self, name: str, at: int, *, placed: bool = True) -> Symbol | None:
        self.asked.add(name)
        return super().own(name, at, placed=placed)


def _moved(symbols: dict[str, Symbol], move: Callable[[Span], Span]) -> dict[str, Symbol]:
    return {key: Symbol(it.name, it.facts, move(it.span), it.size) for key, it in symbols.items()}


def declaring_texts(module: Module) -> dict[str, str]:
    """For each name outside functions, the text that declares it, wherever that stands."""
    texts: dict[str, str] = defaultdict(str)
    for header in module.headers:
        texts[header.name.text] += module.source.excerpt(header.span)
    for declaration in module.declarations:
        for it in declaration.declarators:
            head = Span(declaration.span.start, declaration.declarators[0].span.start)
            texts[it.name.text] += module.source.excerpt(head) + module.source.excerpt(it.span)
    return texts


def surroundings(module: Module) -> object:
    """What a function's check depends on in its module, other than names."""
    is_broken, has_sections = bool(module.outline.problems), bool(module.sections)
    files = module.once(Origins).paths  # They lead to launch comments.
    return module.platform, module.is_compiled, module.is_fragment, is_broken, has_sections, files


def run_context(function: Function) -> object:
    """What decides whether and how a function is run, and stands outside its text."""
    comments = [table for _, table in launch_comments(function)]
    is_called = not function.is_kernel and function.name in function.module.once(called_names)
    return comments, is_called


class Face(NamedTuple):
    """The parts of a body that module rules read. After an edit that keeps them, none reruns."""

    directives: list[str]  # With its declarations and all that has a `#`, but no `.reg` or `.loc`.
    places: list[str]  # Those of its `.loc` lines.
    aliases: int
    calls: list[str]  # A function that has a caller is run only as part of that.
    oddities: list[str]  # Characters that some ptxas rejects anywhere, even in a comment.


def outward_face(function: Function) -> Face:
    text = function.module.source.text
    body = text[function.block.start : function.block.end]
    pieces = [it for it in function.block.pieces() if it.kind not in ("run", "comment")]
    codes = [text[piece.start : piece.end] for piece in pieces]
    directives = [it for it in codes if "#" in it or (it[0] == "." and not _PRIVATE.match(it))]
    places = _LOC.findall(blank_comments(body)) if ".loc" in body else []
    oddities = [] if body.isascii() and "\v" not in body else re.findall(r"[\v\x80-\xff]+", body)
    return Face(directives, places, body.count(".alias"), re.findall("call[^;]*", body), oddities)


def quotes_lines(problems: Iterable[Problem]) -> bool:
    """Whether a message holds a line number, which is wrong once lines have moved."""
    for problem in problems:
        words = [problem.message, problem.help or "", *(it.message for it in problem.related)]
        if _LINE_NUMBER.search(" ".join(words)):
            return True
    return False


def is_self_contained(extent: Span, problems: list[Problem]) -> bool:
    """Whether a function's problems follow from its text and the meanings of its names alone."""
    spans = [span for problem in problems for span in problem.spans]
    return not (
        quotes_lines(problems)
        or any(span.start < extent.start or extent.end < span.end for span in spans)
        # The advice on such a name draws on all the names that there are.
        or any(problem.rule == "undeclared-name" for problem in problems)
    )
