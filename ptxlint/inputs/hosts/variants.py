"""A template that macros or expressions build has a variant for each way to build it.

A reader builds one variant at a time. Wherever it meets alternatives, it asks `Choices` which to
take, and `variants` runs it again until each combination has had its turn.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence

from ptxlint.inputs.hosts.asm import Asm, Pick
from ptxlint.problems import Fix, Problem, Related, Span

_MOST_VARIANTS = 256  # Of one statement. A choice that would make more is left as a hole.
_MOST_WORK = 4_000_000  # Characters built for one statement, since macros can double their text.
_WORK_PER_STEP = 40


class Choices:
    def __init__(self, plan: Sequence[int] = (), work: int = _MOST_WORK, ways: int = 1) -> None:
        self._plan = plan  # Which alternative to take at each of the first choices.
        self._ways = ways  # How many variants its choices make so far. With 0 it makes none.
        self.work = work
        self.picks: dict[Hashable, Pick] = {}
        self.other_plans: list[list[int]] = []
        self.is_sure = True  # A reader clears this if no alternative surely reaches the statement.
        self.is_possible = True  # A reader clears this where it finds that the picks cannot meet.
        self.reserved: list[tuple[Span, str]] = []  # See `Asm.reserved`.

    def pick(
        self, key: Hashable, places: Sequence[Span | None], is_sure: bool = True
    ) -> int | None:
        """The number of the alternative to take, which is the same whenever `key` is.

        `is_sure` says that each of the alternatives can reach the statement.
        """
        if key not in self.picks:
            if not 0 < self._ways * len(places) <= _MOST_VARIANTS:
                return None
            self._ways *= len(places)
            taken = [it.number for it in self.picks.values()]
            is_new = len(taken) >= len(self._plan)
            self.other_plans += [[*taken, n] for n in range(1, len(places)) if is_new][::-1]
            number = 0 if is_new else self._plan[len(taken)]
            self.picks[key] = Pick(number, places[number], is_sure and self.is_sure)
        return self.picks[key].number

    def affords(self, size: int = 0) -> bool:
        """Whether one more step, which builds so many characters, is within the limit."""
        self.work -= _WORK_PER_STEP + size
        return self.work > 0


def variants(build: Callable[[Choices], Asm]) -> list[Asm]:
    plans: list[list[int]] = [[]]
    work, possible = _MOST_WORK, []
    while plans:
        choices = Choices(plans.pop(), work)
        asm = build(choices)
        asm.picks, asm.reserved = choices.picks, asm.reserved + choices.reserved
        if choices.is_possible:
            possible.append(asm)
        plans, work = plans + choices.other_plans, choices.work
    return possible or [asm]


def agreed(statements: list[Asm], results: list[list[Problem]]) -> Iterator[Problem]:
    """The problems that all variants have, or all that share one sure pick.

    Two choices may depend on each other in ways that we do not see, so a fault that takes a certain
    combination of them may never be built.
    """
    groups: dict[Hashable, set[int]] = {None: set(range(len(results)))}
    places: dict[Hashable, Span | None] = {None: None}
    owners: dict[tuple[Span, str], dict[int, Problem]] = {}
    fixes: dict[Fix | None, set[int]] = {}
    for index, (asm, problems) in enumerate(zip(statements, results, strict=True)):
        for key, pick in asm.picks.items():
            if pick.is_sure:
                groups.setdefault((key, pick.number), set()).add(index)
                places[key, pick.number] = pick.place
        for problem in problems:
            owners.setdefault((problem.span, problem.rule), {}).setdefault(index, problem)
            fixes.setdefault(problem.fix, set()).add(index)
    for found in owners.values():
        for key in [key for key, group in groups.items() if group <= found.keys()][:1]:
            problem, place = found[min(groups[key])], places[key]
            if problem.fix and len(fixes[problem.fix]) < len(results):  # It may harm the others.
                problem = problem._replace(fix=problem.fix._replace(safe=False))
            if place and not place.start <= problem.span.start < place.end:
                cause = Related(place, "when the template is built with this")
                problem = problem._replace(related=(*problem.related, cause))
            yield problem
