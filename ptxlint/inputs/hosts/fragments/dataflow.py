"""What may come before each instruction of a template."""

from collections.abc import Callable
from typing import TypeVar

from ptxlint.inputs.hosts.fragments.fragment import AsmStep, Fragment

T = TypeVar("T")


def reaching(
    fragment: Fragment, start: set[T], after: Callable[[AsmStep, set[T]], set[T]]
) -> list[set[T]]:
    """Carry a set of facts along every path; `after` says what an instruction makes of it.

    The result has what may arrive at each instruction, and then at the template's end.
    """
    steps = fragment.steps
    jumps = fragment.jumps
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
