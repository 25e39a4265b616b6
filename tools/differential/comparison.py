"""Both verdicts on each case, and the report on those that differ."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ptxlint.isa.targets import Platform, Target
from tools.differential.assembler import NO_VERDICT, Assembler, Verdict
from tools.differential.files import Mutant
from tools.differential.statements import Case

_BATCH = 100


class Outcome(NamedTuple):
    case: Case | Mutant
    ptxas: Verdict
    ptxlint: Verdict

    @property
    def is_false_alarm(self) -> bool:
        return self.ptxas is None and self.ptxlint is not None

    @property
    def is_miss(self) -> bool:
        return self.ptxas not in (None, NO_VERDICT) and self.ptxlint is None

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


def compare_files(
    mutants: Sequence[Mutant], assembler: Assembler, lint: Callable[[str], Verdict], jobs: int
) -> list[Outcome]:
    with ThreadPoolExecutor(jobs) as pool:
        verdicts = pool.map(assembler.judge_file, [mutant.text for mutant in mutants])
        pairs = zip(mutants, verdicts, strict=True)
        return [Outcome(mutant, verdict, lint(mutant.text)) for mutant, verdict in pairs]


def _batches(cases: Sequence[Case]) -> Iterator[list[Case]]:
    by_platform: dict[Platform, list[Case]] = {}
    for case in cases:
        by_platform.setdefault(case.platform, []).append(case)
    for same in by_platform.values():
        for start in range(0, len(same), _BATCH):
            yield same[start : start + _BATCH]


def agreement(outcomes: Sequence[Outcome]) -> float:
    """The share of equal verdicts, among the cases on which ptxas has one."""
    judged = [outcome for outcome in outcomes if outcome.ptxas != NO_VERDICT]
    return sum(outcome.agrees for outcome in judged) / max(len(judged), 1)


def report(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Each disagreement, a row for each opcode or kind of mutation that has one, and the totals."""
    differing = [outcome for outcome in outcomes if not outcome.agrees]
    differing.sort(key=lambda it: (it.case.topic, it.is_miss, it.ptxas or ""))
    yield from map(str, differing)
    cases = Counter(outcome.case.topic for outcome in outcomes)
    alarms = Counter(it.case.topic for it in differing if it.is_false_alarm)
    misses = Counter(it.case.topic for it in differing if it.is_miss)
    if differing:
        yield f"\n{'':<22}{'cases':>8}{'false alarms':>14}{'misses':>8}"
    for topic in sorted(alarms | misses):
        yield f"{topic:<22}{cases[topic]:>8}{alarms[topic]:>14}{misses[topic]:>8}"
    accepted = sum(outcome.ptxas is None for outcome in outcomes)
    unjudged = sum(outcome.ptxas == NO_VERDICT for outcome in outcomes)
    yield (
        f"{agreement(outcomes):.3%} agree. Cases: {len(outcomes)}, of which ptxas accepts "
        f"{accepted} and has no verdict on {unjudged}. "
        f"False alarms: {alarms.total()}. Misses: {misses.total()}."
    )
