"""Operands that a template reads or writes otherwise than their constraints say."""

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import NamedTuple, TypeVar

from ptxlint.checks.rule import rule
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import Formulas
from ptxlint.inputs.hosts.asm import LLVM_REGISTERS, TABLE
from ptxlint.inputs.hosts.fragments.fragment import AsmStep, Fragment
from ptxlint.problems import Problem, Related

T = TypeVar("T")


def _reaching(
    fragment: Fragment, start: set[T], after: Callable[[AsmStep, set[T]], set[T]]
) -> list[set[T]]:
    """Carry a set of facts along every path; `after` says what an instruction makes of it.

    The result has what may arrive at each instruction, and then at the template's end.
    """
    steps = fragment.steps
    jumps = fragment.function.once(ControlFlow).jumps
    arriving: list[set[T] | None] = [start, *[None] * len(steps)]
    pending = [0]
    while pending:
        index = pending.pop()
        if index == len(steps):
            continue
        leaving = after(steps[index], arriving[index] or set())
        successors = [it for it in jumps.get(index, ()) if it <= len(steps)]
        if index not in jumps or steps[index].instruction.guard:
            successors.append(index + 1)
        for successor in successors:
            known = arriving[successor]
            if known is None or not leaving <= known:
                arriving[successor] = leaving | (known or set())
                pending.append(successor)
    return [facts or set() for facts in arriving]


def _write_only(fragment: Fragment) -> set[int]:
    """The outputs that start with no value: those to which no input is tied."""
    constraints = [operand.constraint for operand in fragment.asm.operands]
    letters = {it.letter for it in constraints}
    return {
        n for n, it in enumerate(constraints) if it.direction == "out" and str(n) not in letters
    }


def _bound_here(fragment: Fragment, number: int) -> tuple[Related, ...]:
    return (Related(fragment.asm.constraint_span(number), "bound here"),)


@rule("written-input", "warning", "asm", suffix=".cu")
def written_input(fragment: Fragment) -> Iterator[Problem]:
    """A template writes an operand that is listed as an input.

    The compiler believes that the register is unchanged. The variable may not get the result, and
    other values that share the register are overwritten.

    Example:
      - asm volatile("not.b32 %0, %1;" :: "r"(y), "r"(x));
      + asm volatile("not.b32 %0, %1;" : "=r"(y) : "r"(x));
    """
    operands = fragment.asm.operands
    for step in fragment.steps:
        inputs = [it for it in step.writes if operands[it].constraint.direction == "in"]
        # One among the outputs is an invalid constraint.
        if inputs := [it for it in inputs if it >= fragment.asm.output_count]:
            number = inputs[0]
            yield Problem(
                fragment.use_spans(step.instruction, number)[0],
                f"`{step.instruction.match.name}` writes {fragment.label(number)}, "
                f"which is an input{_and_more(inputs)}",
                "make it an output, or write to a register that the template declares",
                related=_bound_here(fragment, number),
            )
            return


def _and_more(numbers: list[int]) -> str:
    others = len(set(numbers)) - 1
    return f" (and {others} more like it)" if others else ""


@rule("write-only-output-read", "warning", "asm", suffix=".cu")
def write_only_output_read(fragment: Fragment) -> Iterator[Problem]:
    """A template needs the old value of an output that is declared write-only.

    With `=`, the compiler does not put the variable's value into the register. A write that may be
    skipped needs `+` as well if the variable had a value, or it is left with garbage instead.

    Example:
      - asm("mad.lo.s32 %0, %1, %2, %0;" : "=r"(sum) : "r"(a), "r"(b));
      + asm("mad.lo.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    """
    outputs = _write_only(fragment)
    if not outputs or not fragment.steps:
        return
    unset = _reaching(fragment, outputs, lambda step, before: before.difference(step.writes))
    for step, before in zip(fragment.steps, unset, strict=False):
        numbers = [it for it in step.reads if it in before]
        if numbers and not _may_start_afresh(fragment, step):
            message = f"`{step.instruction.match.name}` reads {fragment.label(numbers[0])}"
            yield _needs_old_value(fragment, step, numbers, f"{message} before it is written", -1)
            return
    sure = _sure_writes(fragment)
    kept = _reaching(fragment, outputs, lambda step, before: before - sure[step.instruction.index])
    # An output that is always written may well say whether the others are.
    for step in fragment.steps if kept[-1] == outputs else ():
        if numbers := [it for it in step.writes if it in outputs and _has_value(fragment, it)]:
            message = f"{fragment.label(numbers[0])} is written only under a condition"
            yield _needs_old_value(fragment, step, numbers, message, 0)
            return


def _has_value(fragment: Fragment, number: int) -> bool:
    value = fragment.asm.value_span(number)
    return bool(value and fragment.asm.has_value_at(value))


def _may_start_afresh(fragment: Fragment, step: AsmStep) -> bool:
    """Whether an accumulator goes unread, as that of `wgmma` does where its scale is 0.

    A constant that we do not know may well be 0, and so may a predicate that is set from one.
    """
    scale = step.instruction.operand(TABLE["accumulator_scale"])
    if scale is None or scale.kind == "integer":
        return scale is not None and not scale.value
    setters = [it for it in fragment.steps if scale.name in it.instruction.writes]
    if not setters or setters[0].reads:
        return not setters and fragment.numbers.get(scale.name) not in step.reads
    setter = setters[0].instruction
    sources = [it.operand for it in setter.bindings if it.role == "read"]
    if any(it.kind != "integer" for it in sources):
        return True
    return (len({it.value for it in sources}) == 1) == ("ne" in setter.match.written)


def _sure_writes(fragment: Fragment) -> list[set[int]]:
    """What is written by the end of each instruction, whichever way its guard goes.

    Of two guarded writes, one is taken to be the other's complement unless the guards are equal.
    """
    guards: dict[int, set[tuple[str, str] | None]] = {}
    sure = []
    for step in fragment.steps:
        guard = _guard(step)
        for number in step.writes:
            guards.setdefault(number, set()).add(guard)
        sure.append({it for it in step.writes if not guard or len(guards[it]) > 1})
    return sure


def _needs_old_value(
    fragment: Fragment, step: AsmStep, numbers: list[int], what: str, use: int
) -> Problem:
    operands = fragment.asm.operands
    better = {it: operands[it].constraint._replace(direction="inout") for it in numbers}
    first = numbers[0]
    fix = None
    advice = f"add an input with the constraint `{first}`, which shares the register"
    if fragment.asm.dialect != "llvm":
        advice = f"bind it with {fragment.spelt(better[first])}"
        fix = fragment.rebind(better)
    spelt = fragment.spelt(operands[first].constraint)
    return Problem(
        fragment.use_spans(step.instruction, first)[use],
        f"{what}, but {spelt} discards its old value{_and_more(numbers)}",
        advice,
        fix,
        _bound_here(fragment, first),
    )


@rule("missing-early-clobber", "warning", "asm", suffix=".cu")
def missing_early_clobber(fragment: Fragment) -> Iterator[Problem]:
    """A template writes an output before it has read an input for the last time.

    Without `&`, the compiler may give both the same register. nvcc does so for `x = f(x)` in a
    loop, and where a `+` operand and an input hold one value. Only operands with the same
    constraint letter can meet in this way.

    Example:
      - asm("shr.u32 %0, %1, 1; xor.b32 %0, %0, %1;" : "=r"(gray) : "r"(x));
      + asm("shr.u32 %0, %1, 1; xor.b32 %0, %0, %1;" : "=&r"(gray) : "r"(x));
    """
    # Most templates write their outputs in their last instruction.
    if not any(step.writes for step in fragment.steps[:-1]):
        return
    operands = fragment.asm.operands
    if not (clashes := _clashes(fragment)):
        return
    output, (step, source) = next(iter(clashes.items()))
    better = {it: operands[it].constraint._replace(is_early=True) for it in clashes}
    yield Problem(
        fragment.asm.constraint_span(output),
        f"{fragment.label(output)} is written before {fragment.label(source)} is read, "
        f"and the two may share a register{_and_more(list(clashes))}",
        f"bind it with {fragment.spelt(better[output])}",
        fragment.rebind(better, safe=True),
        (Related(fragment.use_spans(step.instruction, source)[-1], "read here"),),
    )


class _Write(NamedTuple):
    output: int
    copy_of: int | None  # The operand whose value it gets unchanged.
    guard: tuple[str, str] | None


def _guard(step: AsmStep) -> tuple[str, str] | None:
    guard = step.instruction.guard
    return (guard.sign, guard.name) if guard else None


def _copied(fragment: Fragment, step: AsmStep) -> int | None:
    """The operand whose value is all that an instruction computes."""
    instruction = step.instruction
    if fragment.file.session.once(Formulas).main(instruction.shape) != "copy":
        return None
    source = instruction.bindings[-1].operand
    return None if source.sign or source.value else fragment.numbers.get(source.name)


def _clashes(fragment: Fragment) -> dict[int, tuple[AsmStep, int]]:
    """For each output that is written too early: the first later read of an input."""
    late = {it for it in fragment.outputs if not fragment.asm.operands[it].constraint.is_early}

    def after(step: AsmStep, before: set[_Write]) -> set[_Write]:
        source = _copied(fragment, step) if step.writes else None
        return before | {_Write(it, source, _guard(step)) for it in step.writes if it in late}

    clashes: dict[int, tuple[AsmStep, int]] = {}
    for step, before in zip(fragment.steps, _reaching(fragment, set(), after), strict=False):
        inputs = [it for it in step.reads if fragment.asm.operands[it].constraint.direction == "in"]
        guard = _guard(step)
        opposite = guard and ("" if guard[0] else "!", guard[1])
        for write in sorted(before, key=itemgetter(0)) if inputs else ():
            if write.output in clashes or (opposite and write.guard == opposite):
                continue
            for source in inputs:
                if source != write.copy_of and _may_share(fragment, write.output, source):
                    clashes.setdefault(write.output, (step, source))
    return clashes


def _may_share(fragment: Fragment, output: int, source: int) -> bool:
    operands = fragment.asm.operands
    if operands[source].constraint.letter != operands[output].constraint.letter:
        return False
    # In `"=r"(a), "=r"(b) : "r"(a), "r"(b)`, each input goes with the output of its own name.
    partner = fragment.outputs_by_value.get(operands[source].code)
    return partner is None or partner == output


@rule("unwritten-output", "warning", "asm", suffix=".cu")
def unwritten_output(fragment: Fragment) -> Iterator[Problem]:
    """No instruction of a template writes one of its outputs.

    The variable is left with garbage. A `+` operand that is not written is reported only if the
    statement does nothing else, since such operands are a way to order statements. Triton demands
    an output, so in Python a call that is there for its effects may leave its only one alone.

    Example:
      - asm("{ .reg .b32 t; clz.b32 t, %1; }" : "=r"(zeros) : "r"(x));
      + asm("clz.b32 %0, %1;" : "=r"(zeros) : "r"(x));
    """
    steps, operands = fragment.steps, fragment.asm.operands
    if not steps or any(it.kind == "out-of-range" for it in fragment.expansion.slips):
        return
    if _has_dummy_output(fragment):
        return
    outputs = _write_only(fragment)
    if not fragment.written and all(map(_only_computes, steps)):
        outputs |= {it for step in steps for it in step.reads}
    numbers = [
        number
        for number in sorted(outputs - fragment.written)
        if operands[number].constraint.direction != "in"
        and operands[number].constraint.letter in LLVM_REGISTERS
    ]
    # Then the output's number is most likely a slip, which another rule reports.
    if numbers and all(len(set(it.writes)) == len(it.writes) for it in steps):
        message = f"the output {fragment.label(numbers[0])} is never written{_and_more(numbers)}"
        yield Problem(
            fragment.asm.constraint_span(numbers[0]), message, "write it, or make it an input"
        )


def _has_dummy_output(fragment: Fragment) -> bool:
    asm = fragment.asm
    if asm.dialect not in ("llvm", "cute") or not asm.is_volatile or asm.output_count != 1:
        return False
    return any(not it.writes or it.match.effects for it in fragment.instructions)


def _only_computes(step: AsmStep) -> bool:
    instruction = step.instruction
    is_local = bool(instruction.writes) and all("@" in name for name in instruction.writes)
    return is_local and not instruction.match.effects
