"""Which threads of a block run an instruction, and where the others go instead."""

from typing import NamedTuple

from ptxlint.analysis.control import JUMPS, ControlFlow
from ptxlint.analysis.launch import members
from ptxlint.analysis.listing import Listing
from ptxlint.analysis.nests import Nests
from ptxlint.analysis.solver import Solver
from ptxlint.analysis.spreads import UNIFORM, Spread
from ptxlint.analysis.threads import Threads
from ptxlint.analysis.values import Values
from ptxlint.model.module import Function

_MOST_SPLITS = 6  # The nearest ones are kept.
_FARTHEST = 200  # How many blocks a search for the other threads may visit.


class Split(NamedTuple):
    """A decision on the way to an instruction, on which there is evidence that threads differ."""

    at: int  # The branch, or the instruction itself if its guard decides.
    side: int  # The successor that leads on to the instruction; -1 for a guard.
    among: int  # The threads that come to the decision.
    is_within_warp: bool  # Otherwise whole warps go each way.
    is_exact: bool  # It is known which threads go which way.
    cause: int  # Where the difference between threads comes from.


class Reach(NamedTuple):
    threads: int  # Those that may arrive, as a bit mask.
    is_exact: bool  # On every other condition on the way, all threads agree.
    is_certain: bool  # There is no other condition on the way.
    splits: tuple[Split, ...] = ()


class Detour(NamedTuple):
    """What the threads do that leave the way to an instruction at a split."""

    rejoins: bool  # They go on to work that the other threads also come to.
    blocks: set[int]  # What they may run until then.


class Divergence(Solver[int, Reach]):
    """`at(index)` is the `Reach` of an instruction, and `of(block)` that of a block."""

    def __init__(self, function: Function) -> None:
        self._threads = function.once(Threads)
        self.launch = self._threads.launch
        super().__init__(Reach(self.launch.everyone, False, False))
        self._function = function
        self._listing = function.once(Listing)
        self._flow = function.once(ControlFlow)
        self._values = function.once(Values)
        self._decided: dict[tuple[int, int, Reach], Reach] = {}
        self._detours: dict[tuple[Split, int], Detour | None] = {}
        self._narrowed: dict[Reach, Reach] = {}

    def at(self, index: int) -> Reach:
        reach = self.of(self._flow.block_of(index))
        if self._listing.is_guarded(index):
            reach = self._past(index, -1, reach)
        if reach not in self._narrowed:
            splits = [self._within(split, reach.threads) for split in reach.splits]
            self._narrowed[reach] = reach._replace(splits=tuple(splits))
        return self._narrowed[reach]

    def is_exact_in_full_block(self, index: int) -> bool:
        """Whether the only doubt of who comes is a bounds check, in hand-written code."""
        reach = self.at(index)
        if reach.is_exact or self._function.module.is_compiled:
            return reach.is_exact
        doubtful = [split for split in reach.splits if not split.is_exact]
        detours = [self.detour(split, index) if split.side >= 0 else None for split in doubtful]
        return bool(detours) and all(detour and not detour.rejoins for detour in detours)

    def needs(self, node: int) -> list[int]:
        return [branch for _, branch in self._flow.controllers(node)]

    def derive(self, node: int, facts: list[Reach | None], earlier: Reach | None) -> Reach | None:
        flow = self._flow
        if node not in flow.reachable:
            return Reach(0, True, True)
        ways = [
            self._past(flow.last(branch), side, reach)
            for (side, branch), reach in zip(flow.controllers(node), facts, strict=True)
            if reach and reach.threads
        ]
        if flow.post_dominators.dominates(node, 0):
            ways.append(Reach(self.launch.everyone, True, True))
        if not ways:
            return None if None in facts else Reach(0, True, True)
        return _joined([earlier, *ways] if earlier else ways)

    def detour(self, split: Split, index: int) -> Detour | None:
        """None if the other threads may come to the instruction too, or if that is not known."""
        flow = self._flow
        site = flow.block_of(index)
        if split.side < 0:
            following = range(index + 1, flow.indices(site).stop)
            return Detour(not self._only_leaves(site, following), set())
        if (split, site) not in self._detours:
            self._detours[split, site] = self._branch_detour(split, site)
        return self._detours[split, site]

    def _branch_detour(self, split: Split, site: int) -> Detour | None:
        flow = self._flow
        branch = flow.block_of(split.at)
        join = self._join(branch, site)
        others = [it for it in flow.successors[branch] if it != split.side]
        blocks = self._search(others, stops=(join, branch))
        if blocks is None or site in blocks:
            return None
        if not self._only_leaves(join) or any(self._returns(it) for it in [branch, *blocks]):
            return Detour(True, blocks)
        common = blocks & (self._search([site], stops=(join, branch)) or set())
        return Detour(not all(self._only_leaves(block) for block in common), blocks - common)

    def condition(self, index: int) -> Spread:
        """What decides where a branch goes, or whether an instruction runs."""
        value = self._values.guard(index) or self._values.named(index, "index")
        return self._threads.of(value) if value else UNIFORM

    def _join(self, branch: int, site: int) -> int:
        """Where the threads that a branch parts come together again."""
        join, nests = self._flow.post_dominators.parent[branch], self._function.once(Nests)
        head = next(nests.around(branch), None)
        if head is None or head not in nests.around(join):
            return join
        # In a loop that hands out roles, each arm goes back to the head by itself.
        arm = self._search([site], stops=(join, head)) or set()
        return join if arm.isdisjoint(nests.latches[head]) else head

    def _past(self, index: int, side: int, reach: Reach) -> Reach:
        """Those of the threads that pass a guard, or leave a branch by one side."""
        key = (index, side, reach)
        if key not in self._decided:
            self._decided[key] = self._decide(index, side, reach)
        return self._decided[key]

    def _decide(self, index: int, side: int, reach: Reach) -> Reach:
        condition = self.condition(index)
        if not condition.table:
            # It may test for the earlier splits, as a comparison with `activemask` does.
            return Reach(reach.threads, False, False)
        outcomes = self._outcomes(index, side, condition)
        if outcomes is None:
            after = Reach(
                reach.threads, reach.is_exact and condition.is_uniform, False, reach.splits
            )
        else:
            condition = Spread(outcomes, 0, condition.cause)
            after = reach._replace(threads=reach.threads & self._mask(outcomes))
        if not condition.differs_among(members(reach.threads)):
            return after
        is_within_warp = self._cuts_warp(condition, reach.threads, reach.threads)
        if outcomes is None and "uni" in self._listing.shapes[index].match.written:
            is_within_warp = False  # The author promises so.
        split = Split(
            index, side, reach.threads, is_within_warp, outcomes is not None, condition.cause
        )
        splits = (split, *[it for it in reach.splits if it.at != index])
        return after._replace(splits=splits[:_MOST_SPLITS])

    def _within(self, split: Split, threads: int) -> Split:
        """A split does not count as within a warp if later ones turn all that warp away."""
        if split.is_within_warp and self._cuts_warp(self.condition(split.at), split.among, threads):
            return split
        return split._replace(is_within_warp=False)

    def _cuts_warp(self, condition: Spread, among: int, threads: int) -> bool:
        """Whether those `among` differ within a warp that holds one of these threads."""
        warps = [warp for warp in self.launch.warps if warp & threads]
        return any(condition.differs_among(members(among & warp)) for warp in warps)

    def _outcomes(self, index: int, side: int, condition: Spread) -> list[int] | None:
        """For each thread, 1 if it goes this way."""
        if not condition.is_exact or condition.is_offset:
            return None
        if side < 0:
            return [int(truth != 0) for truth in condition.table]
        successors = self._flow.successors[self._flow.block_of(index)]
        if not self._listing.is_guarded(index):
            return [int(successors[it % len(successors)] == side) for it in condition.table]
        if len(successors) != 2:
            return None
        return [int(successors[not truth] == side) for truth in condition.table]

    def _mask(self, outcomes: list[int]) -> int:
        if len(outcomes) == 1:
            return self.launch.everyone * outcomes[0]
        return int("".join(map(str, reversed(outcomes))), 2)

    def _search(self, sources: list[int], stops: tuple[int, int]) -> set[int] | None:
        seen: set[int] = set()
        pending = sources.copy()
        while pending and len(seen) < _FARTHEST:
            block = pending.pop()
            if block not in seen and block not in stops:
                seen.add(block)
                pending += self._flow.successors[block]
        return None if pending else seen

    def _returns(self, block: int) -> bool:
        """Whether a block goes back to a caller. Compiled code may hold a kernel's body so."""
        if self._function.is_kernel or self._function.module.is_compiled:
            return False
        indices = self._flow.indices(block)
        if not indices:
            return block != self._flow.exit
        return "return" in self._listing.shapes[indices[-1]].match.effects

    def _only_leaves(self, block: int, indices: range | None = None) -> bool:
        """Whether a thread does nothing from here on but end."""
        flow, shapes = self._flow, self._listing.shapes
        for _ in range(_FARTHEST):
            indices = flow.indices(block) if indices is None else indices
            if block == flow.exit:
                return True
            if len(flow.successors[block]) > 1 or self._returns(block):
                return False
            if any(shapes[it].match.effects.isdisjoint(JUMPS) for it in indices):
                return False
            block, indices = flow.successors[block][0], None
        return False


def _joined(ways: list[Reach]) -> Reach:
    threads = certain = 0
    for way in ways:
        threads |= way.threads
        certain |= way.threads if way.is_certain else 0
    splits = tuple(dict.fromkeys(split for way in ways for split in way.splits))
    is_exact = all(way.is_exact for way in ways)
    return Reach(threads, is_exact, certain == threads, splits[:_MOST_SPLITS])
