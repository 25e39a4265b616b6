"""What a run has seen: who ran which instruction, and the faults among them."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

from ptxlint.flow.memory_accesses import Variable
from ptxlint.model.analysable import Analysable
from ptxlint.model.module import Function
from ptxlint.simulator.program import Op
from ptxlint.simulator.values import Array, Lanes

Places = frozenset[tuple[str, Function, int]]  # A kind of fault, with each of its instructions.


class Event(NamedTuple):
    """One thread's run of one instruction."""

    op: Op
    thread: int
    round: int  # It is the thread's first, second, ... run of the instruction.
    calls: tuple[Op, ...] = ()  # From the kernel inwards.


class Fault(NamedTuple):
    kind: str  # Its entry in `rules/faults.toml`.
    event: Event
    other: Event | None  # The access, branch or initialization that it conflicts with.
    facts: dict[str, Any]  # For its message.
    placed_by: int = 0  # The flags of the assumed sizes that went into its addresses.

    @property
    def places(self) -> Places:
        """Where it shows. A conflict may be met from either side."""
        events = [self.event, self.other] if "role" in self.facts else [self.event]
        return frozenset((self.kind, it.op.function, it.op.index) for it in events if it)


def shows_all(faults: list[Fault], sought: list[Places]) -> bool:
    shown = frozenset().union(*[it.places for it in faults])
    return not any(map(shown.isdisjoint, sought))


class Stop(Exception):
    """The run cannot go on. Unless a fault is the cause, the message says why."""


class Split(NamedTuple):
    """Threads went different ways at a branch or a guard."""

    op: Op
    taken: Array
    lanes: Lanes
    calls: tuple[Op, ...]


class Record(Analysable):
    """If faults are `sought`, the run ends at the first fault by which all of them have shown."""

    def __init__(self, sought: list[Places] | None) -> None:
        super().__init__()
        self._sought = None if sought is None else list(sought)  # Those still to show.
        self._shown: set[tuple[str, Function, int]] = set()
        self.has_all_sought = False
        self.faults: list[Fault] = []
        self._reported: defaultdict[str, set[Hashable]] = defaultdict(set)  # By kind of fault.
        self.conflicting: set[Op] = set()  # Both sides of each conflict among the faults.
        self.visits: defaultdict[Op, list[Lanes]] = defaultdict(list)
        # How often a thread had run an instruction, after each of the visits to that.
        self._rounds: dict[tuple[Op, int], list[int]] = {}
        self.skipped: dict[tuple[Op, int], int] = {}  # The rounds left out before such a visit.
        self.splits: list[Split] = []
        self.shortfall = ""  # Why the run says less than a real one would.
        self.is_rejected = False  # The kernel trapped, as it does on a launch that it cannot take.
        # The run has done what a real one may not, so something that it lacks proves nothing.
        self.has_strayed = False
        self.has_guessed = False  # Data have decided whether something was run.
        self.steering = 0  # The flags of the sizes that have decided a branch or a guard.
        self.steered: dict[Op, int] = {}  # The same, for each instruction.
        self.counting = 0  # Those that have decided how long a loop runs.
        self.uneven = 0  # Those, or `DATA`, that could split threads before they must meet.
        self.placing = 0  # Those that went into a shared address.
        self.used_variables: set[Variable | None] = set()
        self.undefined_uses: dict[int, Event] = {}  # The first use, for each flag.
        self.loop_tests: set[Op] = set()  # Those that have let a loop go on.
        self.last_loop_test: Event | None = None
        self.last_exit: Op | None = None
        # Where tensor copies start, and the copies and bytes of each phase that they complete.
        self.tensor_starts: dict[Op, set[int]] = {}
        self.tensor_phases: list[tuple[list[Op], int]] = []

    def past_event(self, op: Op, thread: int, visit: int | None, calls: tuple[Op, ...]) -> Event:
        visits, rounds = self.visits.get(op, []), self._rounds.setdefault((op, thread), [0])
        for lanes in visits[len(rounds) - 1 :]:
            passed = 1 + self.skipped.get((op, len(rounds) - 1), 0) if lanes.mask[thread] else 0
            rounds.append(rounds[-1] + passed)
        count = rounds[len(visits) if visit is None else visit]
        return Event(op, int(thread), max(count, 1), calls)

    def parting(self, one: int, other: int) -> Event | None:
        """Where two threads last went different ways."""
        for op, taken, lanes, calls in reversed(self.splits):
            if lanes.mask[one] and lanes.mask[other] and taken[one] != taken[other]:
                return Event(op, int(other), 1, calls)
        return None

    def report(
        self, kind: str, event: Event, other: Event | None = None, placed_by: int = 0, **facts: Any
    ) -> None:
        """Only the first fault of a kind at an instruction is kept."""
        if not self.is_first(kind, event.op):
            return
        self.faults.append(fault := Fault(kind, event, other, facts, placed_by))
        self._shown |= fault.places
        while self._sought and not self._shown.isdisjoint(self._sought[-1]):
            self._sought.pop()
        if self._sought == []:
            self.has_all_sought = True
            raise Stop

    def is_first(self, kind: str, subject: Hashable) -> bool:
        """Take note of a fault with this subject, and say whether it is new."""
        is_new = subject not in self._reported[kind]
        self._reported[kind].add(subject)
        return is_new

    @property
    def overrun(self) -> set[Variable | None]:
        """The variables that it has gone outside of."""
        return {it.facts["variable"] for it in self.faults if it.kind.startswith("outside")}

    def has_found(self, kind: str) -> bool:
        return bool(self._reported[kind])

    def report_stray(self, event: Event, variable: Variable | None, **facts: int) -> None:
        """Report an access that is out of bounds or misaligned, once of each for a variable."""
        is_inside = 0 <= facts["offset"] <= facts["size"] - facts["width"]
        kind = "askew" if is_inside else "outside" if event.round == 1 else "outside-later"
        if event.op not in self._reported[kind] and self.is_first("stray", (variable, is_inside)):
            cause = self.last_loop_test if kind == "outside-later" else None
            self.report(kind, event, cause, variable=variable, **facts)
