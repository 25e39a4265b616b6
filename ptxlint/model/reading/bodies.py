"""Reads a function's body: declares its names and matches its instructions."""

from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, cast

from ptxlint.isa.catalog import unmet
from ptxlint.isa.matching.match import Match
from ptxlint.isa.symbols import Names, Symbol
from ptxlint.isa.targets import Platform, format_version
from ptxlint.messages.suggestions import missing_semicolon
from ptxlint.model.body import Body, Placed, Segment
from ptxlint.model.codes import Codes
from ptxlint.model.declarations import names_in
from ptxlint.model.module import Function, Module
from ptxlint.model.reading.alike_blocks import alike_blocks, may_hide_names
from ptxlint.model.reading.steps import NAMED_LISTS, NamedList, Steps
from ptxlint.model.scopes import LABEL, UNKNOWN, Scope, name_in, unique_name
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem, Span
from ptxlint.syntax.nodes import (
    Declaration,
    Directive,
    FunctionHeader,
    InstructionNode,
    Label,
    Word,
)
from ptxlint.syntax.outline import Block
from ptxlint.syntax.runs import Run
from ptxlint.syntax.trivia import blank_comments

if TYPE_CHECKING:
    from ptxlint.model.reading.repeats import RepeatedFaults


def read_body(function: Function, skims: bool) -> Body:
    """For `skims`, see `Function.skimmed_body`."""
    return _BodyReader(function, skims).read()


def _sound_blocks(_module: Module) -> dict[tuple[Platform, str], list[Placed]]:
    """The statements of each plain block that was read without a problem, by its key."""
    return {}


class _BodyReader:
    def __init__(self, function: Function, skims: bool) -> None:
        self._function = function
        self._skims = skims
        self._module = module = function.module
        self._session = module.session
        self._text = module.source.text
        self._body = Body()
        self._problems = self._body.problems
        self._platform = module.platform
        self._legal = module.session.legal_shapes(module.platform)
        self._count = 0
        self._clashes: list[tuple[Symbol, Symbol]] = []
        self._scope = self._new_scope(function.span, module.scope)
        self._codes = Codes(self._session.codebook, self._scope, module.hides_opcode)

    def read(self) -> Body:
        function, scope = self._function, self._scope
        if function.header:
            for symbol in self._module.pieces.parameters_of(function.header):
                self._declare(scope, self._module.vetted(symbol))
        elif piece := function.block.header:
            self._excuse(scope, names_in(self._module.pieces.text_of(piece)), Span(*piece[1:]))
        self._read_block(function.block, scope)
        if self._problems or self._clashes:
            from ptxlint.model.reading.name_advice import advise

            self._body.problems = advise(self._module, self._body, self._clashes)
        return self._body

    def _new_scope(self, span: Span, parent: Scope) -> Scope:
        scope = Scope(span, parent, parent.fallback, len(self._body.scopes))
        self._body.scopes.append(scope)
        return scope

    def _excuse(self, scope: Scope, names: list[str], span: Span) -> None:
        scope.excuse(names, span)
        self._codes.clear()

    def _read_block(self, block: Block, scope: Scope) -> None:
        steps = Steps(self._module.pieces, block, self._skims)
        self._problems += steps.problems
        for names, span in steps.broken:
            self._excuse(scope, names, span)
        if steps.labelled:
            self._declare_labels(steps.labelled, scope)
        self._codes.enter(scope)
        for step in steps.steps:
            if isinstance(step, Run):
                self._read_run(step, scope)
            elif isinstance(step, Placed):
                self._read_statement(step, scope)
            elif isinstance(step, Block):
                self._read_inner_block(step, scope)
            elif isinstance(step, list):
                self._skim_blocks(step, scope)
            else:
                self._read_list(step, scope)

    def _read_inner_block(self, block: Block, outer: Scope) -> None:
        self._read_block(block, self._new_scope(Span(block.start, block.end), outer))
        self._codes.leave(outer)

    def _skim_blocks(self, blocks: list[Block], outer: Scope) -> None:
        body, sound = self._body, self._module.once(_sound_blocks)
        body.is_whole = False
        for key, alike in alike_blocks(blocks, self._text, self._codes).items():
            if (twin := sound.get((self._platform, key))) is not None:
                body.statements += twin
                continue
            first_scope, first_statement = len(body.scopes), len(body.statements)
            self._read_inner_block(alike[0], outer)
            if any(may_hide_names(it, outer) for it in body.scopes[first_scope:]):
                for block in alike[1:]:
                    self._read_inner_block(block, outer)
            elif not (self._problems or self._clashes):
                sound[self._platform, key] = body.statements[first_statement:]

    def _declare_labels(self, labelled: list[Run | Word], scope: Scope) -> None:
        labels, count = scope.labels, 0
        for step in reversed(labelled):
            names = step.labels if isinstance(step, Run) else [step.text]
            labels.update(zip(names, repeat(step if isinstance(step, Run) else step.span)))
            count += len(names)
        if count > len(labels) or (count and not labels.keys().isdisjoint(scope.names)):
            self._find_repeated_labels(labelled, scope)
        for name in filter(labels.__contains__, self._session.directives.words("reserved")):
            message = f"`{name}` is a reserved word"
            self._problems.append(Problem(scope.label_span(name), message, rule="syntax-error"))

    def _find_repeated_labels(self, labelled: list[Run | Word], scope: Scope) -> None:
        places: list[tuple[str, Span]] = []
        for step in labelled:
            if isinstance(step, Run):
                places += [(name, it) for name, spans in step.label_spans.items() for it in spans]
            else:
                places.append(step)
        for name, span in places:
            first = scope.own(name, span.start)
            if first and first.span != span and first.facts != UNKNOWN:
                self._clashes.append((first, Symbol(name, LABEL, span)))

    def _read_statement(self, placed: Placed, scope: Scope) -> None:
        statement, shift = placed
        if isinstance(statement, Declaration):
            self._body.statements.append(placed)
            for symbol in self._module.symbols_of(statement):
                self._declare(scope, symbol.shifted(shift))
        elif isinstance(statement, InstructionNode):
            self._add_segment(scope, [self._match(statement, scope)], None)
        elif isinstance(statement, Label):
            name = unique_name(scope, statement.name.text, statement.span.start)
            self._body.lone_labels[name] = self._count
        else:
            self._body.statements.append(placed)
            self._read_directive(statement, shift, scope)

    def _read_directive(
        self, statement: Directive | FunctionHeader, shift: int, scope: Scope
    ) -> None:
        keyword = statement.kind if isinstance(statement, FunctionHeader) else statement.name
        if keyword.text in NAMED_LISTS:
            span = keyword.span.shifted(shift)
            message = f"`.{keyword.text}` needs a label before it, which is its name"
            self._problems.append(Problem(span, message, rule="syntax-error"))
        elif isinstance(statement, FunctionHeader):
            name = statement.name
            symbol = Symbol(name.text, self._module.facts_of(statement), name.span.shifted(shift))
            scope.add(symbol)
            self._codes.declare(symbol)
            # It may go without only outside functions, where a fragment may well stand.
            if not (statement.has_semicolon or self._module.is_fragment):
                self._problems.append(missing_semicolon(statement.span.end + shift))
        elif keyword.text == "target":
            self._retarget(statement, shift)

    def _retarget(self, directive: Directive, shift: int) -> None:
        isa, unknown = self._session.isa, self._session.directives.unknown_targets(directive)
        self._problems += [problem.shifted(shift) for problem in unknown]
        if target := isa.targets.named_last([it.name for it in directive.arguments]):
            self._platform = self._platform._replace(target=target)
            self._legal = self._session.legal_shapes(self._platform)
            need = isa.need(f"ptx {format_version(target.version)}", f"`{target}`")
            if problem := unmet([need], self._platform, directive.span.shifted(shift)):
                self._problems.append(problem._replace(rule="invalid-header"))

    def _read_list(self, step: NamedList, scope: Scope) -> None:
        name, (statement, shift) = step
        self._body.statements.append(step.placed)
        if isinstance(statement, FunctionHeader):
            facts = self._module.facts_of(statement)
        elif isinstance(statement, Directive):
            from ptxlint.model.reading.target_lists import read_target_list

            facts, targets, problems = read_target_list(statement, scope, name.span.end)
            self._problems += [problem.shifted(shift) for problem in problems]
            self._body.branch_targets[name_in(scope, name.text)] = targets
        else:
            facts = UNKNOWN
        self._declare(scope, Symbol(name.text, facts, name.span))

    def _declare(self, scope: Scope, symbol: Symbol) -> None:
        if symbol.size is not None:
            earlier = scope.ranges.get(symbol.name) or scope.first_within(symbol)
        else:
            earlier = scope.own(symbol.name, symbol.span.start)
        if earlier and earlier.facts.kind == "func":
            # A function is the module's wherever it is declared, so the name has two meanings here.
            scope.names[earlier.name] = earlier._replace(facts=UNKNOWN)
            self._codes.clear()
        elif earlier and earlier.facts != UNKNOWN and symbol.name != "_":
            self._clashes.append((earlier, symbol))
        scope.add(symbol)
        self._codes.declare(symbol)

    def _read_run(self, run: Run, scope: Scope) -> None:
        shapes, others = self._legal.of_run(run, self._codes, self._module.processes)
        for ordinal, key in others.items():
            span = run.instruction_spans[ordinal]
            shapes[ordinal] = self._repeats.recall(key, span) or self._check_alone(key, span, scope)
        self._add_segment(scope, cast("list[Shape]", shapes), run)

    def _add_segment(self, scope: Scope, shapes: list[Shape], run: Run | None) -> None:
        self._body.segments.append(Segment(scope, self._count, shapes, run))
        self._count += len(shapes)

    def _check_alone(self, key: str, span: Span, scope: Scope) -> Shape:
        text = self._text[span.start : span.end]
        statements, problems = self._session.parser.parse_statements(text, span.start)
        before = len(self._problems)
        self._problems += problems
        shapes = [self._match(it, scope) for it in statements if isinstance(it, InstructionNode)]
        if not shapes:
            blank = InstructionNode(span, None, Word("", span), (), (), 0)
            return Shape(blank, Match(blank, [], {}), None)
        self._repeats.remember(key, shapes[0], self._problems[before:])
        return shapes[0]

    @cached_property
    def _repeats(self) -> "RepeatedFaults":
        from ptxlint.model.reading.repeats import RepeatedFaults

        return RepeatedFaults(self._text, self._problems)

    def _match(self, statement: InstructionNode, scope: Scope) -> Shape:
        at = statement.span.start
        names = Names(lambda name: scope.lookup(name, at), self._module.line_of)
        match = self._session.isa.match(statement, names)
        if match.problems and (end := self._unterminated_end(statement, scope)):
            self._problems += [it for it in match.problems if it.rule == "unknown-opcode"]
            self._problems.append(missing_semicolon(end))
        elif match.problems:
            self._problems += match.problems
        elif problem := unmet(match.needs, self._platform, statement):
            self._problems.append(problem)
        return self._session.new_shape(statement, match, None)

    def _unterminated_end(self, statement: InstructionNode, scope: Scope) -> int | None:
        """`ret` without its `;` parses as one instruction with the statement on the next line."""
        end = (statement.opcode, *statement.modifiers)[statement.joined].span.end
        rest = self._text[end : statement.span.end]
        if not blank_comments(rest).lstrip(" \t\r").startswith("\n"):
            return None
        following, _ = self._session.parser.parse_strictly(rest, end) or ([], [])
        if following and isinstance(following[0], Declaration):
            self._excuse(scope, names_in(rest), statement.span)
            return end
        is_instruction = following and isinstance(following[0], InstructionNode)
        return end if is_instruction and names_in(rest)[0] in self._session.opcodes else None
