"""Both verdicts on each case, and the report on those that differ."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ptxlint.isa.targets import Platform, Target
from tools.differential.assembler import CRASHED, Assembler, Verdict
from tools.differential.statements import Case

_BATCH = 100


class Outcome(NamedTuple):
    case: Case
    ptxas: Verdict
    ptxlint: Verdict

    @property
    def is_false_alarm(self) -> bool:
        return self.ptxas is None and self.ptxlint is not None

    @property
    def is_miss(self) -> bool:
        return self.ptxas not in (None, CRASHED) and self.ptxlint is None

    @property
    def agrees(self) -> bool:
        return not (self.is_false_alarm or self.is_miss)

    def __str__(self) -> str:
        label = "false alarm" if self.is_false_alarm else "miss"
        reason = f"ptxlint: {self.ptxlint}" if self.is_false_alarm else f"ptxas: {self.ptxas}"
        return f"{label} [{self.case.kind}] {self.case}\n    {reason}"


def compare(
    cases: Sequence[Case],
    assemblers: Mapping[Target, Assembler],
    lint: Callable[[Case], Verdict],
    jobs: int,
) -> list[Outcome]:
    def judge(batch: Sequence[Case]) -> list[Verdict]:
        assert batch[0].platform.target
        return assemblers[batch[0].platform.target].judge(batch)

    outcomes = []
    batches = list(_batches(cases))
    with ThreadPoolExecutor(jobs) as pool:
        for batch, verdicts in zip(batches, pool.map(judge, batches), strict=True):
            for case, verdict in zip(batch, verdicts, strict=True):
                outcome = Outcome(case, verdict, lint(case))
                if not outcome.agrees:  # Make sure that its neighbours were not the cause.
                    outcome = outcome._replace(ptxas=judge([case])[0])
                outcomes.append(outcome)
    return outcomes


def _batches(cases: Sequence[Case]) -> Iterator[list[Case]]:
    by_platform: dict[Platform, list[Case]] = {}
    for case in cases:
        by_platform.setdefault(case.platform, []).append(case)
    for same in by_platform.values():
        for start in range(0, len(same), _BATCH):
            yield same[start : start + _BATCH]


def agreement(outcomes: Sequence[Outcome]) -> float:
    """The share of equal verdicts. A crash of ptxas is no verdict."""
    judged = [outcome for outcome in outcomes if outcome.ptxas != CRASHED]
    return sum(outcome.agrees for outcome in judged) / max(len(judged), 1)


def report(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Each disagreement, a row for each opcode that has one, and the totals."""
    differing = [outcome for outcome in outcomes if not outcome.agrees]
    differing.sort(key=lambda it: (it.case.statement.opcode, it.is_miss, it.ptxas or ""))
    yield from map(str, differing)
    cases = Counter(outcome.case.statement.opcode for outcome in outcomes)
    alarms = Counter(it.case.statement.opcode for it in differing if it.is_false_alarm)
    misses = Counter(it.case.statement.opcode for it in differing if it.is_miss)
    if differing:
        yield f"\n{'opcode':<22}{'cases':>8}{'false alarms':>14}{'misses':>8}"
    for opcode in sorted(alarms | misses):
        yield f"{opcode:<22}{cases[opcode]:>8}{alarms[opcode]:>14}{misses[opcode]:>8}"
    accepted = sum(outcome.ptxas is None for outcome in outcomes)
    crashes = sum(outcome.ptxas == CRASHED for outcome in outcomes)
    yield (
        f"{agreement(outcomes):.3%} agree. Cases: {len(outcomes)}, of which ptxas accepts "
        f"{accepted} and crashes on {crashes}. "
        f"False alarms: {alarms.total()}. Misses: {misses.total()}."
    )
