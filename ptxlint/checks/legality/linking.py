"""What nvlink rejects when it joins several modules into one program."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from ptxlint.checks.rule import HEADER, Rule
from ptxlint.inputs.modules import Line, LineMap
from ptxlint.isa.symbols import Facts
from ptxlint.model.declarations import declared_symbols
from ptxlint.model.module import Module
from ptxlint.model.references import References
from ptxlint.problems import Problem, Span
from ptxlint.syntax.nodes import Declaration, FunctionHeader

_BY_STRENGTH = ("visible", "weak", "common", "extern")
_FUNC = "a `.func`"
_POINTER = (
    HEADER + ".weak .func f() {{}}\n\n" + HEADER + ".extern .func f({});\n.global .u64 p = f;"
)
_link_rule = partial(Rule, subject="program", options={"link": True})

undefined_reference = _link_rule(
    "undefined-reference",
    "error",
    """No module of the program exports a variable or a function that is `.extern` in one.

    A function is needed only if a kernel may come to call it. Name what a library defines in
    `declared-elsewhere`; what the driver and CUDA's device runtime define is known.
    """,
    bad=f"{HEADER}.extern .global .u32 count;\n\n{HEADER}.global .u32 count;",
    good=f"{HEADER}.extern .global .u32 count;\n\n{HEADER}.visible .global .u32 count;",
)

duplicate_definition = _link_rule(
    "duplicate-definition",
    "error",
    """Two modules of the program define one name as `.visible`.""",
    bad=f"{HEADER}.visible .func f() {{ ret; }}\n\n{HEADER}.visible .func f() {{ ret; }}",
    good=f"{HEADER}.weak .func f() {{ ret; }}\n\n{HEADER}.weak .func f() {{ ret; }}",
)

link_mismatch = _link_rule(
    "link-mismatch",
    "error",
    """Two modules disagree on a function's prototype, or on a variable's state space or size.""",
    bad=f"{HEADER}.extern .global .u32 count;\n\n{HEADER}.visible .global .u64 count;",
    good=f"{HEADER}.extern .global .u64 count;\n\n{HEADER}.visible .global .u64 count;",
)

unchecked_prototype = _link_rule(
    "unchecked-prototype",
    "warning",
    """Two modules disagree on a function's prototype, and nvlink does not notice.

    It takes the word of a module that uses the function's address, so calls pass wrong values.
    """,
    bad=_POINTER.format(".reg .b32 a"),
    good=_POINTER.format(""),
)


class Linked(NamedTuple):
    """A name that other modules see. nvlink compares `kind` and `shape`, which are in words."""

    name: str
    span: Span
    line: Line
    linkage: str
    kind: str
    shape: str  # A prototype or a size. Empty if any will do.
    needs_definition: bool


class Interface:
    """All that linking needs of a module. It can be pickled, so that the module can be dropped."""

    def __init__(self, module: Module, lines: LineMap) -> None:
        self.is_complete = not (module.problems or module.is_fragment)
        references = module.once(References)
        self.callees, self.roots = references.callees, references.roots
        self.names: dict[str, Linked] = {}
        inner = [it for function in module.functions for it, _ in function.body.statements]
        for statement in (*module.statements, *inner):
            for it in _linked(module, statement, lines):
                known = self.names.get(it.name)
                if not known or known.linkage == "extern":
                    self.names[it.name] = it
        for alias, target in (it.arguments for it in module.directives if it.name.text == "alias"):
            if target.name not in self.names:  # An alias is as private as what it stands for.
                self.names.pop(alias.name, None)


def _linked(module: Module, statement: object, lines: LineMap) -> Iterator[Linked]:
    if not (isinstance(statement, Declaration | FunctionHeader) and statement.linkage):
        return
    table, linkage = module.session.directives, statement.linkage.text

    def linked(name: str, span: Span, kind: str, shape: str, is_given: bool = False) -> Linked:
        elsewhere = (*module.build.declared_elsewhere, *table.words("provided"))
        is_given |= linkage != "extern" or any(fnmatchcase(name, it) for it in elsewhere)
        line = lines[module.line_of(span.start)]
        return Linked(name, span, line, linkage, kind, shape, not is_given)

    if isinstance(statement, Declaration):
        attributes = {it.name for qualifier in statement.qualifiers for it in qualifier.arguments}
        managed = " `.managed`" if "managed" in attributes else ""
        for name, facts, span, _ in declared_symbols(statement):
            size = table.packed_bytes([facts])
            # The host program binds textures, and sizes dynamic shared memory.
            if size or facts.dimensions:
                kind = f"a{managed} `.{facts.space}` variable"
                is_dynamic = facts.space == "shared" and not size
                yield linked(name, span, kind, f"{size} bytes" if size else "", is_dynamic)
    elif linkage != "extern" or statement.name.text in module.once(References).named:
        signature = module.facts_of(statement).signature or ((), ())
        output, inputs = (", ".join(_passed_as(module, it) for it in row) for row in signature)
        if statement.kind.text == "entry":
            yield linked(*statement.name, "a kernel", "")
        else:
            yield linked(*statement.name, _FUNC, f"`({inputs}) -> ({output})`")


def _passed_as(module: Module, facts: Facts) -> str:
    """nvlink tells `.f32` and `.f64` from other types of their size, and ignores alignment."""
    is_float = facts.type in ("f32", "f64") and not facts.vector
    type_ = facts.type if is_float else f"b{module.session.directives.element_bytes(facts) * 8}"
    return f".{type_}" + "".join(f"[{size or ''}]" for size in facts.dimensions)


def link_problems(
    program: Sequence[Interface], is_whole: bool = True
) -> Iterator[tuple[int, Problem]]:
    """Each problem, with the index of the module that it is in."""
    by_name: dict[str, list[tuple[int, Linked]]] = {}
    for index, interface in enumerate(program):
        for it in interface.names.values():
            by_name.setdefault(it.name, []).append((index, it))
    reached = _reached(program)
    is_complete = is_whole and all(interface.is_complete for interface in program)
    for name, places in by_name.items():
        chief = min(places, key=lambda place: _BY_STRENGTH.index(place[1].linkage))
        home, first = chief
        for place in places:
            index, it = place
            if it is not first and (problem := _disagreement(it, first)):
                later, _ = max(place, chief, key=places.index)
                is_prototype = problem.rule == link_mismatch.name and it.kind == first.kind == _FUNC
                if is_prototype and name in program[later].roots:
                    problem = problem._replace(rule=unchecked_prototype.name)
                yield index, problem
        is_needed = name in reached or first.kind.endswith("variable")
        if is_needed and is_complete and all(it.needs_definition for _, it in places):
            advice = "define it as `.visible` in one, or name it in `declared-elsewhere`"
            message = f"no module exports `{name}`"
            yield home, Problem(first.span, message, advice, rule=undefined_reference.name)


def _disagreement(it: Linked, first: Linked) -> Problem | None:
    if it.linkage == "visible":
        advice = "make all but one `.extern`, or all `.weak` if they are the same"
        message = f"`{it.name}` is already defined at {first.line}"
        return Problem(it.span, message, advice, rule=duplicate_definition.name)
    may_differ = not (it.shape and first.shape) or it.linkage == first.linkage == "common"
    if it.kind == first.kind and (may_differ or it.shape == first.shape):
        return None
    here, there = (it.shape, first.shape) if it.kind == first.kind else (it.kind, first.kind)
    message = f"`{it.name}` is {here} here, but {there} at {first.line}"
    return Problem(it.span, message, rule=link_mismatch.name)


def _reached(program: Sequence[Interface]) -> set[object]:
    """The functions that nvlink keeps. One that is private to a module goes by index and name."""
    callees: dict[object, list[object]] = {}
    pending: list[object] = []
    for index, interface in enumerate(program):
        names = {*interface.roots, *interface.callees}.union(*interface.callees.values())
        keys = {it: it if it in interface.names else (index, it) for it in names}
        pending += [keys[it] for it in interface.roots]
        for caller, called in interface.callees.items():
            callees.setdefault(keys[caller], [keys[it] for it in called])
    reached = set(pending)
    while pending:
        new = set(callees.get(pending.pop(), ())) - reached
        reached |= new
        pending += new
    return reached
