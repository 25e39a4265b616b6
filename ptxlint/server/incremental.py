"""Checks a PTX document again after edits, and keeps what they cannot have changed.

After edits within one body, only that function and its callers, direct or not, are checked. After
any others, all outside the bodies is read and checked again. A function then keeps its problems if
its text, its launch, the meanings of its names and the functions that it reaches are as they were.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node, Tree

from ptxlint.flow.graphs import walk
from ptxlint.isa.symbols import Symbol
from ptxlint.linting.checker import SUPPRESSION_MARK, Checked, Checker
from ptxlint.linting.engine import in_order, is_fatal
from ptxlint.model.declarations import names_in
from ptxlint.model.launch_lookup import launch_comments
from ptxlint.model.module import Function, Module
from ptxlint.model.origins import Origins, function_spans
from ptxlint.model.reading.top_level import read_module
from ptxlint.model.scopes import Scope
from ptxlint.problems import Problem, Span
from ptxlint.server.buffer import Shift
from ptxlint.simulator.survey import called_names
from ptxlint.syntax.nodes import FunctionHeader
from ptxlint.syntax.outline import Block, Outline
from ptxlint.syntax.source import Source
from ptxlint.syntax.trivia import blank_comments

_LINE_NUMBER = re.compile(r"\blines? \d")
_LOC = re.compile(r"\.loc\s[\s\d]*(?:,[^,;]*,\s*inlined_at[\s\d]*)?")
_PRIVATE = re.compile(r"\.(reg|loc)\b")


class _WatchedScope(Scope):
    """A copy of a module's scope that notes each name that it is asked for."""

    __slots__ = ("asked",)

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope.span, None, scope.fallback)
        self.names, self.ranges = scope.names, scope.ranges
        self.asked: set[str] = set()

    def moved(self, move: Callable[[Span], Span]) -> "_WatchedScope":
        scope = _WatchedScope(self)
        scope.span = move(self.span)
        scope.names, scope.ranges = _moved(self.names, move), _moved(self.ranges, move)
        return scope

    def own(self, name: str, at: int, *, placed: bool = True) -> Symbol | None:
        self.asked.add(name)
        return super().own(name, at, placed=placed)


def _moved(symbols: dict[str, Symbol], move: Callable[[Span], Span]) -> dict[str, Symbol]:
    return {key: Symbol(it.name, it.facts, move(it.span), it.size) for key, it in symbols.items()}


def _declaring_texts(module: Module) -> dict[str, str]:
    """For each name outside functions, the text that declares it, wherever that stands."""
    texts: dict[str, str] = defaultdict(str)
    for header in module.headers:
        texts[header.name.text] += module.source.excerpt(header.span)
    for declaration in module.declarations:
        for it in declaration.declarators:
            head = Span(declaration.span.start, declaration.declarators[0].span.start)
            texts[it.name.text] += module.source.excerpt(head) + module.source.excerpt(it.span)
    return texts


def _surroundings(module: Module) -> object:
    """What a function's check depends on in its module, other than names."""
    is_broken, has_sections = bool(module.outline.problems), bool(module.sections)
    files = module.once(Origins).paths  # They lead to launch comments.
    return module.platform, module.is_compiled, module.is_fragment, is_broken, has_sections, files


def _run_context(function: Function) -> object:
    """What decides whether and how a function is run, and stands outside its text."""
    comments = [table for _, table in launch_comments(function)]
    is_called = not function.is_kernel and function.name in function.module.once(called_names)
    return comments, is_called


class _Face(NamedTuple):
    """The parts of a body that module rules read. After an edit that keeps them, none reruns."""

    directives: list[str]  # With its declarations and all that has a `#`, but no `.reg` or `.loc`.
    places: list[str]  # Those of its `.loc` lines.
    aliases: int
    calls: list[str]  # A function that has a caller is run only as part of that.
    oddities: list[str]  # Characters that some ptxas rejects anywhere, even in a comment.


def _outward_face(function: Function) -> _Face:
    text = function.module.source.text
    body = text[function.block.start : function.block.end]
    pieces = [it for it in function.block.pieces() if it.kind not in ("run", "comment")]
    codes = [text[piece.start : piece.end] for piece in pieces]
    directives = [it for it in codes if "#" in it or (it[0] == "." and not _PRIVATE.match(it))]
    places = _LOC.findall(blank_comments(body)) if ".loc" in body else []
    oddities = [] if body.isascii() and "\v" not in body else re.findall(r"[\v\x80-\xff]+", body)
    return _Face(directives, places, body.count(".alias"), re.findall("call[^;]*", body), oddities)


def _quotes_lines(problems: Iterable[Problem]) -> bool:
    """Whether a message holds a line number, which is wrong once lines have moved."""
    for problem in problems:
        words = [problem.message, problem.help or "", *(it.message for it in problem.related)]
        if _LINE_NUMBER.search(" ".join(words)):
            return True
    return False


class _Result:
    """A function's problems, and what they rest on."""

    def __init__(self, function: Function, problems: list[Problem]) -> None:
        self.name = function.name
        start, end = self.extent = _extent(function)
        self.text = function.module.source.text[start:end]
        self.head = function.block.start + 1 - start  # The length up to its `{`.
        self.face = _outward_face(function)
        self.context = _run_context(function)
        self.meanings: dict[str, object] = {}  # Of the names from outside that it uses.
        self.problems = problems
        self.is_broken = function.has_problems
        # Its problems follow from its text and the meanings of its names alone.
        self.is_self_contained = not (
            _quotes_lines(problems)
            or any(span.start < start or end < span.end for it in problems for span in it.spans)
            # The advice on such a name draws on all the names that there are.
            or any(it.rule == "undeclared-name" for it in problems)
        )


def _extent(function: Function) -> Span:
    span, header = function.span, function.header
    return Span(header.span.start, span.end) if header and header.span.start < span.start else span


class IncrementalCheck:
    """The results for a module that was read whole, and for edits to its bodies since then.

    After an exception, make a new one.
    """

    def __init__(
        self, checker: Checker, source: Source, tree: Tree, earlier: "IncrementalCheck | None"
    ) -> None:
        if earlier:  # Left to the collector, it would hold up some edit for most of a second.
            earlier._module.discard()
        self.checker = checker
        self._module: Module = read_module(checker.session, source, checker.build, [tree])
        module = self._module
        self._shift: Shift | None = None  # The edits since the last check.
        self._module_problems = checker.engine.check_module(module)
        # An edit to any instruction may change these problems if a rule has read a body.
        reads_bodies = any("body" in vars(it) for it in module.functions)
        self._is_separable = not (reads_bodies or module.is_fragment or module.outline.problems)
        self._surroundings: object = checker, _surroundings(module)
        self._declaring_texts = _declaring_texts(module)
        self._line_count = _line_count(source)
        self._scope = module.scope = _WatchedScope(module.scope)
        is_alike = earlier and earlier._surroundings == self._surroundings
        results = earlier._functions if earlier and is_alike else []
        known = {it.text: it for it in results if it.is_self_contained}
        self._functions: list[_Result] = []
        if not is_fatal(self._module_problems):
            self._functions = self._check_all(known)

    def edit(self, shift: Shift) -> None:
        self._shift = self._shift.followed_by(shift) if self._shift else shift

    def result(self, source: Source, tree: Tree) -> Checked:
        """What `Checker.check` would give, but for the fix for `version-too-old`."""
        found = [problem for function in self._functions for problem in function.problems]
        problems = in_order(self._module_problems + found)
        module = self._around_suppressions(source, tree)
        is_broken = any(it.is_broken for it in self._functions)
        return self.checker.conclude(source, problems, module, has_broken_body=is_broken)

    def _around_suppressions(self, source: Source, tree: Tree) -> Module:
        """A module whose outline has all that a suppression comment may cover."""
        module = self._module
        if SUPPRESSION_MARK not in source.text or not self._is_separable:
            return module
        cuts = [0, *(it.extent.start for it in self._functions), len(source.data)]
        parts: set[int] = set()
        for mark in re.finditer(SUPPRESSION_MARK, source.text):
            line = source.line_span(source.line_of(mark.start()))
            # A comment at the end of one part may cover the start of the next.
            parts.update(range(bisect_right(cuts, line.start), bisect_right(cuts, line.end) + 2))
        spans = [Span(cuts[it - 1], cuts[it]) for it in sorted(parts) if it < len(cuts)]
        return _excerpt(module, module.scope, source, tree, spans, module.once(function_spans))

    def _check_all(self, known: dict[str, _Result]) -> list[_Result]:
        pairs = [(it, self._reuse(it, known)) for it in self._module.functions]
        changed = {function.name for function, result in pairs if result is None}
        stale = _reached(changed, _callers(result for _, result in pairs if result))
        return [
            result if result and result.name not in stale else self._check(function)
            for function, result in pairs
        ]

    def _check(self, listed: Function) -> _Result:
        # A caller's check may have read the listed one, and then it would ask for no names.
        function = Function(listed.module, listed.header, listed.block)
        self._scope.asked = set()
        result = _Result(function, self.checker.engine.check_function(function))
        # Equal directives share one verdict, so only the first of them asks for its names.
        asked = [*self._scope.asked, *names_in("\n".join(result.face.directives))]
        result.meanings = self._meanings(asked, result.extent.end)
        function.forget()
        return result

    def _meanings(self, names: Iterable[str], at: int) -> dict[str, object]:
        symbols, texts = {name: self._scope.own(name, at) for name in names}, self._declaring_texts
        return {name: it and (it.facts, texts.get(it.name)) for name, it in symbols.items()}

    def _reuse(self, function: Function, known: dict[str, _Result]) -> _Result | None:
        """Take a function's result out of those that are known by their text, if it still holds."""
        start, end = extent = _extent(function)
        result = known.pop(self._module.source.text[start:end], None)
        if not result or result.context != _run_context(function):
            return None
        if self._meanings(result.meanings, end) != result.meanings:
            return None
        result.problems = [it.shifted(start - result.extent.start) for it in result.problems]
        result.extent = extent
        return result

    def follow(self, source: Source, tree: Tree) -> bool:
        """Update the results after edits to one body. Returns False, unchanged, for other edits."""
        if not (shift := self._shift):
            return True
        edited = self._edited_function(shift.span)
        lines_moved = _line_count(source) != self._line_count
        if edited is None or (lines_moved and _quotes_lines(self._module_problems)):
            return False
        extents = [shift.move(it.extent) for it in self._functions]
        stale = self._stale(edited, lines_moved)
        needed = self._with_callees(stale)
        scope = self._scope.moved(shift.move)
        spans = [extents[it] for it in needed]
        module = _excerpt(self._module, scope, source, tree, spans, extents)
        module.functions += _functions_in(module)
        functions = dict(zip(needed, module.functions, strict=False))
        if (
            [it.span for it in module.functions] != spans
            or (self.checker, _surroundings(module)) != self._surroundings
            or _outward_face(functions[edited]) != self._functions[edited].face
        ):
            module.discard()
            return False
        self._module.discard()
        self._module, self._scope, self._line_count = module, scope, _line_count(source)
        self._shift = None
        self._module_problems = [it.moved(shift.move) for it in self._module_problems]
        for result, extent in zip(self._functions, extents, strict=True):
            result.extent = extent
            result.problems = [it.moved(shift.move) for it in result.problems]
        for index in stale:
            self._functions[index] = self._check(functions[index])
        return True

    def _stale(self, edited: int, lines_moved: bool) -> list[int]:
        names = _reached({self._functions[edited].name}, _callers(self._functions))
        return [
            index
            for index, it in enumerate(self._functions)
            if it.name in names or (lines_moved and _quotes_lines(it.problems))
        ]

    def _with_callees(self, indices: list[int]) -> list[int]:
        callees = {it.name: it.meanings for it in self._functions}
        names = _reached({self._functions[it].name for it in indices}, callees)
        return [index for index, it in enumerate(self._functions) if it.name in names]

    def _edited_function(self, edited: Span) -> int | None:
        """The function whose braces hold all the edits, if no outer problem points into them."""
        index = bisect_right(self._functions, edited.end, key=lambda it: it.extent.end)
        if not self._is_separable or index == len(self._functions):
            return None
        result = self._functions[index]
        start, end = result.extent.start + result.head, result.extent.end - 1
        spans = [span for problem in self._module_problems for span in problem.spans]
        is_pointed_at = any(span.start <= end and start <= span.end for span in spans)
        return index if start <= edited.start and not is_pointed_at else None


def _callers(results: Iterable[_Result]) -> dict[str, list[str]]:
    """For each name, the functions that use it."""
    users: dict[str, list[str]] = {}
    for result in results:
        for name in result.meanings:
            users.setdefault(name, []).append(result.name)
    return users


def _reached(names: set[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    return set(walk(names, lambda it: edges.get(it, ())))


def _line_count(source: Source) -> int:
    return source.line_of(len(source.data))


def _excerpt(
    module: Module,
    scope: Scope,
    source: Source,
    tree: Tree,
    spans: list[Span],
    functions: list[Span],
) -> Module:
    """A stand-in for the edited text, with an outline of only some stretches.

    Its statements and sections say what is declared, but no longer where. `functions` has the
    spans of all functions, read or not.
    """
    # A piece that does not parse may lie in two stretches.
    nodes = {node.start_byte: node for span in spans for node in _nodes_in(tree, span)}
    outline = Outline(source, [tree], nodes.values())
    excerpt = Module(module.session, outline, scope, module.build, module.read_body)
    excerpt.once(function_spans)[:] = functions
    excerpt.platform = module.platform
    excerpt.is_fragment = module.is_fragment
    excerpt.statements = module.statements
    excerpt.sections = module.sections
    excerpt.section_statements = module.section_statements
    return excerpt


def _nodes_in(tree: Tree, span: Span) -> Iterator[Node]:
    cursor = tree.walk()
    is_on_child = cursor.goto_first_child_for_byte(span.start) is not None
    while is_on_child and (node := cursor.node) and node.start_byte < span.end:
        yield node
        is_on_child = cursor.goto_next_sibling()


def _functions_in(module: Module) -> Iterator[Function]:
    for item in module.outline.root.items:
        if isinstance(item, Block) and item.header:
            statements, _ = module.pieces.parse(item.header)
            headers = [it for it in statements if isinstance(it, FunctionHeader)]
            yield Function(module, headers[-1] if headers else None, item)
