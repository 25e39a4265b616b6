"""Which faults of a kernel stand: those that no plausible block avoids.

A block that is too large collides or overruns, and one that is too small leaves memory unwritten.
So a correct kernel shows its own launch, and the search stops there.
"""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import chain, islice, takewhile

from ptxlint.model.launches import Dimensions
from ptxlint.model.module import Function, Module
from ptxlint.simulator.decoding.layout import forget_programs, program_of
from ptxlint.simulator.decoding.slicing import fingerprint
from ptxlint.simulator.inputs import Parameters
from ptxlint.simulator.memory.shared import SharedMemory
from ptxlint.simulator.record import Fault, Places
from ptxlint.simulator.trials.blocks import declared_block, plausible_blocks
from ptxlint.simulator.trials.indexing import indexing
from ptxlint.simulator.trials.narrowing import narrowed, with_cuts
from ptxlint.simulator.trials.trial import OutOfBudget, Runner, Trial, Witness
from ptxlint.syntax.constants import WARP_SIZE

# A fault that shows in this many blocks does not come from their size.
_ENOUGH = 4


class Verdict:
    """The faults that the runs of a function show, and in `shortfall` why there may be more."""

    def __init__(self, function: Function) -> None:
        self._runner = runner = Runner(function)
        given = runner.parameters.launch.block or declared_block(function, "reqntid")
        self.is_block_known = given is not None
        self.witnesses: list[Witness] = []
        self.shortfall = ""
        self.open_keys: list[str] = []  # The keys of `[[launch]]` that might end the shortfall.
        # A twin of an earlier, clean kernel needs no run. That does not hold if a run went outside
        # the slice, which is all that twins have in common.
        key, cleared = _twin_key(runner.parameters), function.module.once(_cleared)
        if key in cleared:
            return
        self._decide([given] if given else plausible_blocks(program_of(function)))
        is_sliced = all(it.inputs.extent != "whole" for _, it in runner.runs)
        if key and is_sliced and not self.witnesses and not self.shortfall:
            cleared.add(key)
        for _, machine in runner.runs:
            machine.discard()
        forget_programs(function)

    def _decide(self, blocks: list[Dimensions]) -> None:
        self._runner.has_choice = len(blocks) > 1
        best = self._search(blocks, fits_sizes=False)
        if best and best.doubts_sizes:
            best.witnesses = list(filter(_is_race, best.witnesses))
            best = (
                self._search(dict.fromkeys([best.machine.inputs.block, *blocks]), fits_sizes=True)
                or best
            )
        if best:
            self.witnesses, self.shortfall = best.witnesses, best.machine.shortfall
            if best.machine.steering or best.machine.placing:
                self.open_keys.append("args")
        is_short = not best or best.machine.is_cut_short or self._runner.was_refused
        if is_short and not self.is_block_known:
            self.open_keys.insert(0, "block")
        if self._runner.was_refused:
            self.shortfall = self.shortfall or "too many launches would have to be tried"
        elif best is None:
            self.shortfall = "it traps in every block that was tried"

    def _search(self, blocks: Iterable[Dimensions], fits_sizes: bool) -> Trial | None:
        """Try the blocks in turn, and return the trial to show, less the faults that others avoid.

        A block is a misfit if it has faults that a wrong block size can cause.
        """
        misfits: list[Trial] = []
        fitting: Trial | None = None
        agreeing = 1  # The blocks that fit, all of which have shown the faults of `fitting`.
        closer = takewhile(lambda _: not fitting, narrowed(misfits))
        if self._runner.has_choice:
            blocks = chain(with_cuts(blocks, misfits), closer)
        with suppress(OutOfBudget):
            for block in blocks:
                sought = [] if fits_sizes else _sought(misfits)
                trial = Trial(self._runner, block, fits_sizes, sought)
                if trial.machine.is_rejected:
                    continue
                is_replaced = trial.doubts_sizes and not fitting  # By one with smaller sizes.
                if not (trial.misfits or trial.is_unfinished or is_replaced):
                    trial.vary()
                if trial.misfits:
                    misfits.append(trial)
                elif fitting:
                    standing = [it for it in fitting.witnesses if not _excuses(trial, it.fault)]
                    fitting.witnesses, agreeing = standing, agreeing + 1
                elif not any(_is_too_small(trial, it) for it in misfits):
                    fitting = trial
                    trial.witnesses = [it for it in trial.witnesses if not _is_odd(it, misfits)]
                if _is_settled(fitting, agreeing) if fitting else _has_certain_race(misfits):
                    break
        return fitting or (self._least_faulty(misfits) if misfits else None)

    def _least_faulty(self, misfits: list[Trial]) -> Trial:
        def rank(trial: Trial) -> tuple[bool, bool, bool, int]:
            is_cut = trial.machine.has_all_sought
            return not _common(trial, misfits), is_cut, _collides(trial), len(trial.witnesses)

        best = min(misfits, key=rank)
        best.witnesses = _common(best, misfits) or best.witnesses
        if self._runner.was_refused and self._runner.has_choice:
            # A block that was not tried may avoid the others.
            is_sure = len(misfits) > 1 and not _are_all_too_large(misfits)
            best.witnesses = list(filter(_is_race, _common(best, misfits))) if is_sure else []
        elif _has_certain_race(misfits):
            # The race has ended the search, so here too an untried block may avoid the rest.
            best.witnesses = [it for it in best.witnesses if _is_race(it) or it not in best.misfits]
        elif not (best.doubts_sizes or any(map(_is_race, best.witnesses))):
            best.vary()
        return best


def _cleared(_module: Module) -> set[Hashable]:
    """The twin keys of the kernels in which no fault was found."""
    return set()


def _twin_key(parameters: Parameters) -> Hashable:
    """Equal for kernels that do the same in any launch. None if calls make that unknown."""
    function = parameters.function
    if not (function.is_kernel and function.header) or "call" in function.listing.triggers:
        return None
    directives = function.header.directives
    bounds = tuple((it.name.text, *[each.value for each in it.arguments]) for it in directives)
    return bounds, parameters.launch, tuple(parameters.given), fingerprint(function)


def _is_race(witness: Witness) -> bool:
    """Whether it is a read-write race. Two writes may only mean that the block is too large."""
    facts = witness.fault.facts
    return "role" in facts and (facts["role"], facts["other_role"]) != ("write", "write")


def _is_settled(fitting: Trial, agreeing: int) -> bool:
    """Whether enough blocks agree. Divergence must show in all, since a tiny block may avoid it."""
    facts = [it.fault.facts for it in fitting.witnesses]
    return all(agreeing >= _ENOUGH and it.keys().isdisjoint(("absent", "lanes")) for it in facts)


def _has_certain_race(misfits: list[Trial]) -> bool:
    is_common = len(misfits) >= _ENOUGH and any(map(_is_race, _common(misfits[0], misfits)))
    return is_common and not _are_all_too_large(misfits)


def _are_all_too_large(misfits: list[Trial]) -> bool:
    """Whether each of these blocks has too many threads, and none is a single warp."""
    has_warps = all(it.machine.threads > WARP_SIZE for it in misfits)
    return has_warps and all(_collides(it) or _is_crowded(it) for it in misfits)


def _collides(trial: Trial) -> bool:
    """Whether the threads of one instruction get in each other's way, as too many threads do."""
    is_crowded = any(it.other and it.other.op is it.event.op for it, *_ in trial.witnesses)
    return is_crowded or trial.is_too_large


def _is_crowded(trial: Trial) -> bool:
    """Whether it has the faults of too many threads: an overrun, or two stores to one place."""
    return not all(_is_race(it) or it.fault.kind == "unwritten" for it in trial.misfits)


def _is_too_small(trial: Trial, faulty: Trial) -> bool:
    """Whether a block avoids another's faults only for want of threads.

    It is one warp where the kernel counts on several; or no thread writes what a race reads; or
    none runs one side of the race.
    """
    if trial.machine.threads >= faulty.machine.threads or _is_crowded(faulty):
        return False
    hints = trial.machine.program.function.once(indexing)
    if trial.machine.threads <= WARP_SIZE and hints.needs_several_warps:
        return True
    unwritten = {(it.function, it.index) for it in trial.machine.once(SharedMemory).unwritten_reads}
    races = [it.fault.places for it in faulty.witnesses if _is_race(it)]
    places = {place[1:] for it in races for place in it}
    is_unreached = not places <= {(it.function, it.index) for it in trial.machine.visits}
    return is_unreached or not places.isdisjoint(unwritten)


def _common(trial: Trial, trials: list[Trial]) -> list[Witness]:
    """The witnesses of a trial whose fault all the others have too."""
    seen = [set().union(*[it.fault.places for it in other.witnesses]) for other in trials]
    return [it for it in trial.witnesses if all(places & it.fault.places for places in seen)]


def _sought(misfits: list[Trial]) -> list[Places]:
    """The faults that all misfits so far share. A later run may stop once it has shown them too."""
    best = (it for it in misfits if not _collides(it) and _common(it, misfits) == it.witnesses)
    return [witness.fault.places for it in islice(best, 1) for witness in it.witnesses]


def _is_odd(witness: Witness, misfits: list[Trial]) -> bool:
    """Whether threads part here only in an unlikely block, and stay together in likelier ones."""
    is_parting = "absent" in witness.fault.facts and not witness.condition
    return is_parting and any(_excuses(it, witness.fault) for it in misfits)


def _excuses(trial: Trial, fault: Fault) -> bool:
    """Whether a block does what leads to a fault in another, and does not have the fault."""
    machine = trial.machine
    if any(it.fault.kind == fault.kind for it in trial.witnesses):
        return False
    if "absent" in fault.facts and fault.other:
        partings = [*machine.loop_tests, *[it.op for it in machine.splits]]
        return any(it.index == fault.other.op.index for it in partings)
    return any(it and it.op in machine.visits for it in (fault.event, fault.other))
