"""What may come before each instruction of a template."""

from collections.abc import Callable
from typing import TypeVar

from ptxlint.inline.fragment import Fragment, Step

T = TypeVar("T")
_LEAVES = frozenset({"branch", "return", "exit", "trap"})


def reaching(
    fragment: Fragment, start: set[T], after: Callable[[Step, set[T]], set[T]]
) -> list[set[T]]:
    """Carry a set of facts along every path; `after` says what an instruction makes of it.

    The result has what may arrive at each instruction, and then at the template's end.
    """
    steps = fragment.steps
    arriving: list[set[T] | None] = [start, *[None] * len(steps)]
    pending = [0]
    while pending:
        index = pending.pop()
        if index == len(steps):
            continue
        leaving = after(steps[index], arriving[index] or set())
        for successor in _successors(fragment, steps[index]):
            known = arriving[successor]
            if known is None or not leaving <= known:
                arriving[successor] = leaving | (known or set())
                pending.append(successor)
    return [facts or set() for facts in arriving]


def _successors(fragment: Fragment, step: Step) -> list[int]:
    instruction = step.instruction
    effects = instruction.match.effects
    following = [instruction.index + 1] if instruction.guard or effects.isdisjoint(_LEAVES) else []
    if "branch" not in effects:
        return following
    function = fragment.module.functions[0]
    name = instruction.bindings[-1].operand.name
    targets = function.body.branch_targets.get(name, [name])
    return following + [function.labels[it] for it in targets if it in function.labels]
