"""Reads a function's body: declares its names and matches its instructions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ptxlint.isa.match import Match
from ptxlint.isa.needs import unmet
from ptxlint.isa.symbols import Facts, Names, Symbol
from ptxlint.model.declarations import (
    declared_symbols,
    function_facts,
    names_in,
    parameter_symbols,
)
from ptxlint.model.instructions import Segment, unique_name
from ptxlint.model.scopes import UNKNOWN, Scope
from ptxlint.model.shapes import Codes, Shape
from ptxlint.problems import Problem, Span
from ptxlint.syntax import nodes
from ptxlint.syntax.nodes import Declaration, Directive, FunctionHeader, Label, Statement, Word
from ptxlint.syntax.outline import TRIVIA, Block, Piece
from ptxlint.syntax.runs import Run
from ptxlint.syntax.trivia import blank_comments

if TYPE_CHECKING:
    from ptxlint.model.module import Function

NAMED_LISTS = ("branchtargets", "calltargets", "callprototype")
# They neither declare a name nor use one, so a run can go on past them.
_INERT = (".loc ", ".loc\t", ".pragma")


class Placed(NamedTuple):
    """A statement whose spans must be moved by `shift`: equal texts share one parse."""

    statement: Statement
    shift: int


class NamedList(NamedTuple):
    name: Word
    placed: Placed


Step = Run | Block | Placed | NamedList


class Body:
    def __init__(self) -> None:
        self.scopes: list[Scope] = []  # By their numbers.
        self.segments: list[Segment] = []
        self.statements: list[Placed] = []  # Declarations, directives and prototypes.
        self.lone_labels: dict[str, int] = {}  # Those outside runs; see `Function.labels`.
        self.branch_targets: dict[str, list[str]] = {}  # By unique names.
        self.problems: list[Problem] = []


class BodyReader:
    def __init__(self, function: "Function") -> None:
        self._function = function
        self._module = module = function.module
        self._session = module.session
        self._text = module.source.text
        self._body = Body()
        self._problems = self._body.problems
        self._count = 0
        self._clashes: list[tuple[Symbol, Symbol]] = []

    def read(self) -> Body:
        function = self._function
        scope = self._new_scope(function.span, self._module.scope)
        if function.header:
            for symbol in parameter_symbols(function.header):
                self._declare(scope, symbol)
        elif piece := function.block.header:
            scope.excuse(names_in(self._module.pieces.text_of(piece)), Span(piece.start, piece.end))
        self._read_block(function.block, scope, None)
        if self._problems or self._clashes:
            from ptxlint.model.name_advice import advise

            self._body.problems = advise(self._module, self._body, self._clashes)
        return self._body

    def _new_scope(self, span: Span, parent: Scope) -> Scope:
        scope = Scope(span, parent, parent.fallback, len(self._body.scopes))
        self._body.scopes.append(scope)
        return scope

    def _read_block(self, block: Block, scope: Scope, outer: Codes | None) -> None:
        steps = list(self._steps(block, scope))
        self._declare_labels(steps, scope)
        codes = Codes(self._session, scope, outer, self._function.span.end)
        prefilled = outer is not None
        for step in steps:
            if isinstance(step, Run):
                if not prefilled:
                    codes.prefill()
                    prefilled = True
                self._read_run(step, scope, codes)
            elif isinstance(step, Block):
                self._read_block(step, self._new_scope(Span(step.start, step.end), scope), codes)
            elif isinstance(step, NamedList):
                self._read_list(step, scope)
                codes.pop(step.name.text, None)
            elif self._read_statement(step, scope):
                codes.clear()

    def _steps(self, block: Block, scope: Scope) -> Iterator[Step]:
        """The block's items, parsed, with neighbouring runs joined."""
        text = self._text
        items = [item for item in block.items if item.kind not in TRIVIA]
        spans: list[tuple[int, int]] = []
        name: Word | None = None
        for index, item in enumerate(items):
            if item.kind == "run":
                spans.append((item.start, item.end))
                continue
            if isinstance(item, Piece) and item.kind == "label":
                following = items[index + 1].start if index + 1 < len(items) else item.start
                if text.startswith(NAMED_LISTS, following + 1):
                    name = self._label_name(item)
                    continue
                if text[item.end - 2] not in " \t\r\n/" and text[item.end : item.end + 1].isspace():
                    spans.append((item.start, item.end + 1))
                    continue
            steps = [item] if isinstance(item, Block) else self._parse(item, scope, name)
            name = None
            if spans and not (len(steps) == 1 and text.startswith(_INERT, item.start)):
                yield Run(text, spans)
                spans = []
            yield from steps
        if spans:
            yield Run(text, spans)

    def _label_name(self, piece: Piece) -> Word | None:
        statements, _ = self._module.pieces.parse(piece)
        return statements[0].name if statements and isinstance(statements[0], Label) else None

    def _parse(self, piece: Piece, scope: Scope, name: Word | None) -> list[Step]:
        statements, problems, shift = self._module.pieces.parse_shared(piece)
        self._problems += problems
        span = Span(piece.start, piece.end)
        if problems and any(problem.rule == "syntax-error" for problem in problems):
            text = self._module.pieces.text_of(piece)
            declared = names_in(text) if text[0] == "." else []
            scope.excuse([*declared, *([name.text] if name else [])], span)
        steps: list[Step] = [Placed(statement, shift) for statement in statements]
        if name and statements:
            steps[0] = NamedList(name, Placed(statements[0], shift))
        return steps

    def _declare_labels(self, steps: list[Step], scope: Scope) -> None:
        labels, count = scope.labels, 0
        for step in reversed(steps):
            if isinstance(step, Run):
                labels.update(dict.fromkeys(step.labels, step))
                count += len(step.labels)
            elif isinstance(step, Placed) and isinstance(step.statement, Label):
                labels[step.statement.name.text] = step.statement.name.span
                count += 1
        if count > len(labels) or not labels.keys().isdisjoint(scope.names):
            self._find_repeated_labels(steps, scope)

    def _find_repeated_labels(self, steps: list[Step], scope: Scope) -> None:
        places: list[tuple[str, Span]] = []
        for step in steps:
            if isinstance(step, Run):
                places += [(name, it) for name, spans in step.label_spans.items() for it in spans]
            elif isinstance(step, Placed) and isinstance(step.statement, Label):
                places.append(step.statement.name)
        for name, span in places:
            first = scope.own(name, span.start)
            if first and first.span != span and first.facts != UNKNOWN:
                self._clashes.append((first, Symbol(name, Facts("label"), span)))

    def _read_statement(self, placed: Placed, scope: Scope) -> bool:
        """Returns whether it declares a name."""
        statement, shift = placed
        if isinstance(statement, nodes.Instruction):
            self._add_segment(scope, [self._match(statement, scope)], None)
            return False
        if isinstance(statement, Label):
            name = unique_name(scope, statement.name.text, statement.span.start)
            self._body.lone_labels[name] = self._count
            return False
        self._body.statements.append(placed)
        if isinstance(statement, Declaration):
            for symbol in declared_symbols(statement):
                self._declare(scope, symbol._replace(span=symbol.span.shifted(shift)))
            return True
        keyword = statement.kind if isinstance(statement, FunctionHeader) else statement.name
        if keyword.text in NAMED_LISTS:
            message = f"`.{keyword.text}` needs a label before it, which is its name"
            self._problems.append(
                Problem(keyword.span.shifted(shift), message, rule="syntax-error")
            )
        elif isinstance(statement, FunctionHeader):
            name_span = statement.name.span.shifted(shift)
            scope.add(Symbol(statement.name.text, function_facts(statement), name_span))
            return True
        return False

    def _read_list(self, step: NamedList, scope: Scope) -> None:
        name, (statement, shift) = step
        self._body.statements.append(step.placed)
        if isinstance(statement, FunctionHeader):
            facts = function_facts(statement)
        elif isinstance(statement, Directive):
            from ptxlint.model.target_lists import read_target_list

            facts, targets, problems = read_target_list(statement, scope, name.span.end)
            self._problems += [problem.shifted(shift) for problem in problems]
            self._body.branch_targets[f"{name.text}@{scope.number}".removesuffix("@0")] = targets
        else:
            facts = UNKNOWN
        self._declare(scope, Symbol(name.text, facts, name.span))

    def _declare(self, scope: Scope, symbol: Symbol) -> None:
        if symbol.size is not None:
            earlier = scope.ranges.get(symbol.name) or scope.first_within(symbol)
        else:
            earlier = scope.own(symbol.name, symbol.span.start)
        if earlier and earlier.facts != UNKNOWN and symbol.name != "_":
            self._clashes.append((earlier, symbol))
        declared = self._session.isa.types.get(symbol.facts.type)
        is_sound = not symbol.facts.space or (declared and declared.declarable)
        scope.add(symbol if is_sound else symbol._replace(facts=UNKNOWN))

    def _read_run(self, run: Run, scope: Scope, codes: Codes) -> None:
        found = self._session.legal_shapes(run, codes, self._module.platform)
        if None in found:
            found = [shape or self._check_alone(run, n, scope) for n, shape in enumerate(found)]
        self._add_segment(scope, found, run)  # type: ignore[arg-type]

    def _add_segment(self, scope: Scope, shapes: list[Shape], run: Run | None) -> None:
        self._body.segments.append(Segment(scope, self._count, shapes, run, self._session.parser))
        self._count += len(shapes)

    def _check_alone(self, run: Run, ordinal: int, scope: Scope) -> Shape:
        span = run.instruction_spans[ordinal]
        statements, problems = self._session.parser.parse_statements(run.text_of(span), span.start)
        self._problems += problems
        shapes = [self._match(it, scope) for it in statements if isinstance(it, nodes.Instruction)]
        if shapes:
            return shapes[0]
        blank = nodes.Instruction(span, None, Word("", span), (), (), 0)
        return Shape(blank, Match(blank, None), None)

    def _match(self, statement: nodes.Instruction, scope: Scope) -> Shape:
        at = statement.span.start
        names = Names(lambda name: scope.lookup(name, at), self._module.line_of)
        match = self._session.isa.match(statement, names)
        if match.problems and (end := self._unterminated_end(statement, scope)):
            from ptxlint.syntax.expectations import missing_semicolon

            self._problems.append(missing_semicolon(end))
        elif match.problems:
            self._problems += match.problems
        elif problem := unmet(match.needs, self._module.platform, statement):
            self._problems.append(problem)
        return Shape(statement, match, None)

    def _unterminated_end(self, statement: nodes.Instruction, scope: Scope) -> int | None:
        """`ret` without its `;` parses as one instruction with the statement on the next line."""
        end = (statement.opcode, *statement.modifiers)[statement.joined].span.end
        rest = self._text[end : statement.span.end]
        if not blank_comments(rest).lstrip(" \t\r").startswith("\n"):
            return None
        following, _ = self._session.parser.parse_strictly(rest, end) or ([], [])
        if following and isinstance(following[0], Declaration):
            scope.excuse(names_in(rest), statement.span)
            return end
        is_instruction = following and isinstance(following[0], nodes.Instruction)
        return end if is_instruction and names_in(rest)[0] in self._session.opcodes else None
