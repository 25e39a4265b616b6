"""Reads what stands outside functions. Bodies wait until a check asks for them."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import groupby

from tree_sitter import Tree

from ptxlint.isa.symbols import Symbol
from ptxlint.isa.tables.needs import TARGET_OPTIONS
from ptxlint.isa.targets import Platform, parse_version
from ptxlint.model.body import Placed
from ptxlint.model.declarations import names_in
from ptxlint.model.module import Build, Function, Module
from ptxlint.model.reading.bodies import read_body
from ptxlint.model.scopes import UNKNOWN, Scope
from ptxlint.model.shapes import Session
from ptxlint.problems import Edit, Fix, Problem, Span
from ptxlint.syntax.nodes import Declaration, FunctionHeader, InstructionNode, Label
from ptxlint.syntax.outline import TRIVIA, Block, Outline, Piece
from ptxlint.syntax.source import Source

_NOWHERE = Span(-1, -1)
_SOUND_IN_SECTIONS = ("label", "data_run", *TRIVIA)  # The outline has checked these pieces.


def read_module(
    session: Session, source: Source, build: Build, trees: Iterable[Tree] = ()
) -> Module:
    """`trees` are as for an `Outline`."""
    outline = Outline(source, trees)
    if _is_fragment(outline):
        return _new_fragment(session, outline, build)
    module = _new_module(session, outline, build)
    _TopLevelReader(module).read()
    module.platform = _platform(module)
    return module


def read_fragment(
    session: Session, source: Source, given: Iterable[Symbol], platform: Platform
) -> Module:
    """Read the inside of a function, such as an asm template.

    It knows the `given` symbols, whose spans start before 0. Any other name fits anywhere.
    """
    module = _new_fragment(session, Outline(source), Build())
    module.platform = platform
    for symbol in given:
        module.scope.add(symbol)
    return module


def _new_module(session: Session, outline: Outline, build: Build) -> Module:
    def undeclared(name: str) -> Symbol | None:
        if special := session.isa.special_register(name):
            return special
        is_elsewhere = any(fnmatchcase(name, pattern) for pattern in build.declared_elsewhere)
        return Symbol(name, UNKNOWN, _NOWHERE) if is_elsewhere else None

    scope = Scope(Span(0, outline.root.end), None, undeclared)
    module = Module(session, outline, scope, build, read_body)
    module.problems += outline.problems
    return module


def _is_fragment(outline: Outline) -> bool:
    items, text = outline.root.items, outline.source.text
    if any(item.kind == "header" or text.startswith(".version", item.start) for item in items):
        return False
    return any(
        item.kind == "run" or (item.kind not in TRIVIA and text[item.start] != ".")
        for item in items
    )


def _new_fragment(session: Session, outline: Outline, build: Build) -> Module:
    module = _new_module(session, outline, build._replace(declared_elsewhere=("*",)))
    module.is_fragment = True
    module.functions.append(Function(module, None, module.outline.root))
    return module


class _TopLevelReader:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._header: FunctionHeader | None = None  # What a `{` here would follow.
        self._is_astray = False  # What came last is already reported.

    def read(self) -> None:
        for item in _with_runs_joined(self._module.outline.root.items):
            if isinstance(item, Block):
                self._read_block(item)
                self._header, self._is_astray = None, False
            elif item.kind == "run" and not self._module.source.text.startswith(".", item.start):
                self._stray_code(Span(item.start, item.start + 1))
            elif item.kind not in TRIVIA:
                self._read_piece(item)
        self._find_bare_sections()

    def _find_bare_sections(self) -> None:
        module = self._module
        opened = {block.header.start for block in module.sections if block.header}
        for span, name, _ in () if module.problems else module.directives:
            if name.text == "section" and span.start not in opened:
                self._report(span, "expected `{` after this section's name")

    def _read_piece(self, piece: Piece) -> None:
        module = self._module
        statements, problems = module.pieces.parse(piece)
        module.problems += problems
        self._header = None
        for statement in statements:
            if isinstance(statement, InstructionNode | Label):
                # After a header that lacks its `{`, the outline has reported that.
                if not problems and not (piece.kind == "header" and module.outline.problems):
                    self._stray_code(statement.span)
                continue
            module.statements.append(statement)
            if isinstance(statement, Declaration):
                for symbol in module.symbols_of(statement):
                    module.scope.add(symbol)
            elif isinstance(statement, FunctionHeader):
                self._header = statement
                name = statement.name
                module.scope.add(Symbol(name.text, module.facts_of(statement), name.span))
        if any(problem.rule == "syntax-error" for problem in problems):
            span = Span(piece.start, piece.end)
            module.scope.excuse(names_in(module.pieces.text_of(piece)), span)
            module.broken_pieces.append(piece)
            self._is_astray = True

    def _read_block(self, block: Block) -> None:
        module, header = self._module, self._header
        if isinstance(header, FunctionHeader):
            module.functions.append(Function(module, header, block))
            if header.has_semicolon:
                end = Span(header.span.end - 1, header.span.end)
                fix = Fix("remove `;`", (Edit(end, ""),), safe=True)
                message = "expected `{`, found `;`: a header with a body takes none"
                module.problems.append(Problem(end, message, fix=fix, rule="syntax-error"))
        elif block.header and module.source.text.startswith(".section", block.header.start):
            self._read_section(block)
        elif block.header:
            module.functions.append(Function(module, None, block))
        elif not self._is_astray:
            message = "expected a function's header, such as `.entry name()`, before this `{`"
            self._report(Span(block.start, block.start + 1), message)

    def _read_section(self, block: Block) -> None:
        module = self._module
        module.sections.append(block)
        for piece in block.pieces():
            if piece.kind not in _SOUND_IN_SECTIONS:
                statements, problems, shift = module.pieces.parse_shared(piece)
                module.problems += problems
                module.section_statements += [Placed(it, shift) for it in statements]

    def _stray_code(self, span: Span) -> None:
        if not self._is_astray:
            line = self._module.source.line_span(self._module.line_of(span.start))
            self._report(
                Span(span.start, line.end),
                "instructions and labels must stand inside a function",
                "look for a `}` too many, or a `{` too few, before this",
            )
        self._is_astray = True

    def _report(self, span: Span, message: str, advice: str | None = None) -> None:
        self._module.problems.append(Problem(span, message, advice, rule="syntax-error"))


def _with_runs_joined(items: list[Piece | Block]) -> Iterator[Piece | Block]:
    """A large file is outlined in stretches, and where those end must not change a finding."""
    for is_run, (*group,) in groupby(items, lambda it: it.kind == "run"):
        yield from [Piece("run", group[0].start, group[-1].end)] if is_run else group


def _platform(module: Module) -> Platform:
    """What the header says. What it says wrongly is left unknown, for a check to report."""
    targets = module.isa.targets
    version = target = None
    options: set[str] = set()
    address_size = 0
    for directive in module.directives:
        name = directive.name.text
        words = [argument.name for argument in directive.arguments]
        # A number of three digits is a slip, not a version of the future.
        if name == "version" and version is None and re.fullmatch(r"\d\d?\.\d\d?", words[0]):
            written = parse_version(words[0])
            if written in targets.versions or written > targets.newest_version:
                version = written
        elif name == "target":
            options.update(word for word in words if word in TARGET_OPTIONS)
            target = targets.named_last(words) or target
        elif name == "address_size":
            address_size = int(directive.arguments[0].value)
    return Platform(version, target, frozenset(options), address_size or 64)
