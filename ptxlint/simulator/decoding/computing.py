"""Turns the instructions that only compute into steps."""

from collections.abc import Callable
from functools import partial, reduce
from operator import or_
from typing import NamedTuple

from ptxlint.flow.arithmetic import Bits, Operation, scrambled, signed, wrapped
from ptxlint.flow.formulas import CONVERSIONS, Formula, Formulas, cancels_itself
from ptxlint.isa.tables.types import INTEGER_KINDS
from ptxlint.model.shapes import Session, Shape
from ptxlint.simulator.inputs import SMALL_DATA
from ptxlint.simulator.machine import Group, Step
from ptxlint.simulator.program import Argument, Op
from ptxlint.simulator.values import (
    DATA,
    UNDEFINED,
    VARIABLES,
    Grade,
    Value,
    blend_grades,
)
from ptxlint.syntax.nodes import Operand

_COPIES = ("copy", *CONVERSIONS)  # The state spaces do not overlap here, so `cvta` changes nothing.


class Recipe(NamedTuple):
    """One primitive of a shape's formula. Nested ones pass their results in temporary slots."""

    operation: Operation
    result: int | str  # A place among the instruction's words, or the name of a temporary.
    arguments: list[tuple[Operand | int | str, int]]  # Each with its width.


class Recipes(dict[Shape, list[Recipe]]):
    """The recipes of each shape. There are none if any of its results lacks a formula."""

    def __init__(self, session: Session) -> None:
        self._formulas, self._types = session.once(Formulas), session.isa.types

    def __missing__(self, shape: Shape) -> list[Recipe]:
        formulas, self[shape] = self._formulas.of(shape), []
        heads = [it.operation for it in formulas.values()]
        if all(it.is_arithmetic or it.name in CONVERSIONS for it in heads):
            for result, formula in formulas.items():
                self._flatten(shape, formula, result)
        return self[shape]

    def _flatten(self, shape: Shape, formula: Formula, result: int | str) -> None:
        types = {it.operand: it.type or "b32" for it in shape.match.bindings}
        arguments: list[tuple[Operand | int | str, int]] = []
        for number, term in enumerate(formula.arguments):
            if isinstance(term, Formula):
                self._flatten(shape, term, temporary := f" {result}.{number}")
                arguments.append((temporary, term.operation.bits))
            elif isinstance(term, Operand):
                arguments.append((term, self._types[types[term]].bits))
            else:
                arguments.append((term, formula.operation.source_bits))
        self[shape].append(Recipe(formula.operation, result, arguments))


def formula_step(
    operation: Operation, result: int, sources: list[Argument], is_whole: bool
) -> Step:
    name, function = operation.name, operation.function
    is_plain = len(sources) < 3 and not any(it.offset or it.is_negated for it in sources)
    if not is_plain or (is_whole and name in _GRADES):
        return _general_step(operation, result, sources)
    x, y = sources[0].slot, sources[-1].slot

    def copy(group: Group) -> None:
        group.regs[result] = group.regs[x]

    def of_one(group: Group) -> None:
        a = group.regs[x]
        group.regs[result] = function(a[0]), a[1]

    def of_two(group: Group) -> None:
        regs = group.regs
        a, b = regs[x], regs[y]
        regs[result] = function(a[0], b[0]), a[1] | b[1]

    return copy if name in _COPIES else (of_one, of_two)[len(sources) - 1]


def _general_step(operation: Operation, result: int, sources: list[Argument]) -> Step:
    bits = operation.bits
    function = partial(wrapped, bits=bits) if operation.name in _COPIES else operation.function
    grade_of, everything = _GRADES.get(operation.name, _union), wrapped(-1, bits)

    def step(group: Group) -> None:
        values = [group.read(it) for it in sources]
        group.regs[result] = function(*[it[0] for it in values]), grade_of(values, everything)

    return step


def _union(values: list[Value], _ones: Bits = None) -> Grade:
    return reduce(or_, [it[1] for it in values], 0)


def _selected(values: list[Value], _ones: Bits) -> Grade:
    (_, a), (_, b), (takes_a, choice) = values
    return blend_grades(takes_a, a, b) | choice


def _absorbed(values: list[Value], absorbing: Bits) -> Grade:
    """The grade of `and` or `or`: `0 & x` and `-1 | x` are defined even if `x` is not."""
    both = _union(values)
    if type(both) is int and not both & UNDEFINED.all:
        return both
    decides = reduce(or_, [(bits == absorbing) & (it & UNDEFINED.all == 0) for bits, it in values])
    return blend_grades(decides, both & ~UNDEFINED.all, both)


_GRADES: dict[str, Callable[[list[Value], Bits], Grade]] = {
    "select": _selected,
    "and": lambda values, _: _absorbed(values, 0),
    "or": _absorbed,
}


def unmodelled_step(op: Op) -> Step:
    """The step for an instruction with no formula.

    A `mov` packs or unpacks its vector. All else hashes its operands, so equal inputs give equal
    results.
    """
    read = [it for it in op.bindings.values() if it.role in ("read", "update") or it.is_address]
    sources = [source for binding in read for source in op.operands[binding.name]]
    types = op.function.module.isa.types
    if op.function.module.session.once(Formulas).plays(op.shape, "packs"):
        held = types[op.match.modifiers["type"]]
        has_parts = "vec" not in op.match.modifiers and len(sources) + len(op.results) > 2
        if has_parts and held.bits <= 64:
            return _packing_step(op.results, sources, held.bits)
    results = [
        (source.slot, held.bits, SMALL_DATA if held.kind in INTEGER_KINDS else -1)
        for binding in op.bindings.values()
        if binding.role in ("write", "update") and not binding.is_address
        for held in [types[binding.type or "b32"]]
        for source in op.operands[binding.name]
    ]
    salt = sum(op.shape.statement.mnemonic.encode())
    # Where a warp computes together, it is not known whose operands go into whose result.
    kept = ~(VARIABLES.all | UNDEFINED.all) if "converges" in op.tags else ~VARIABLES.all
    slots = [] if cancels_itself(op.function, op.index) else [it.slot for it in sources]

    def step(group: Group) -> None:
        regs, total, grade = group.regs, salt, 0
        for slot in slots:
            total, grade = signed(total + regs[slot][0], 64), grade | regs[slot][1]
        bits, grade = scrambled(total), grade & kept | DATA
        for number, (slot, width, mask) in enumerate(results):
            part = bits >> number % 8 if number else bits
            regs[slot] = wrapped(part if mask < 0 else part & mask, width), grade

    return step


def _packing_step(results: list[int], sources: list[Argument], bits: int) -> Step:
    width = bits // max(len(results), len(sources))

    def pack(group: Group) -> None:
        values = [group.read(it) for it in sources]
        parts = [signed(wrapped(it[0], width) << at * width, 64) for at, it in enumerate(values)]
        # A part that was left undefined on purpose does not spoil the others.
        undefined = reduce(lambda a, b: a & b, [it[1] for it in values]) & UNDEFINED.all
        grade = _union(values) & ~UNDEFINED.all | undefined
        group.regs[results[0]] = wrapped(reduce(or_, parts), bits), grade

    def unpack(group: Group) -> None:
        whole, grade = group.read(sources[0])
        for place, slot in enumerate(results):
            group.regs[slot] = wrapped(whole >> place * width, width), grade

    return pack if len(sources) > 1 else unpack
