"""Which compilations reach an asm statement."""

from functools import cached_property

from ptxlint.inline.guards import Compilation, Guard
from ptxlint.isa.needs import Need
from ptxlint.isa.targets import Platform, Target, Targets, Version, parse_version
from ptxlint.model.instructions import Instruction
from ptxlint.model.module import Build

# No toolkit in use builds for less, so a lower guard is as good as this one.
_OLDEST_IN_USE = 50
# The tables know these by number only; a guard such as `> 800` does not mean them.
_NEVER_BUILT = ("sm_82",)


class Reach:
    """What one guard lets through, of the targets that the user builds for."""

    def __init__(self, targets: Targets, build: Build, guard: Guard | None) -> None:
        self._guard = guard
        self._targets = targets
        self.cuda = build.cuda
        self.version = targets.version_for_cuda(build.cuda) if build.cuda else None
        self.has_arches = bool(build.arches)
        named = [target for target in map(targets.get, dict.fromkeys(build.arches)) if target]
        self._candidates = named or [
            target
            for target in targets.all
            if target.name not in _NEVER_BUILT
            and target.version <= (self.version or target.version)
        ]

    def _admits(self, target: Target, cuda: str | None, ptx: Version | None) -> bool | None:
        release = parse_version(".".join(cuda.split(".")[:2])) if cuda else None
        return self._guard is None or self._guard.admits(Compilation(target, release, ptx))

    @cached_property
    def is_dead(self) -> bool:
        """Whether no device code holds the statement, whatever the target and the toolkit."""
        return all(self._admits(it, None, None) is False for it in reversed(self._targets.all))

    @cached_property
    def possible(self) -> list[Target]:
        targets = self._candidates
        return [it for it in targets if self._admits(it, self.cuda, self.version) is not False]

    @cached_property
    def certain(self) -> list[Target]:
        """With no toolkit named, the newest is meant."""
        version = self.version or self._targets.newest_version
        cuda = self.cuda or self._targets.cuda_for_version(version)
        return [it for it in self.possible if self._admits(it, cuda, version)]

    @cached_property
    def promised(self) -> list[Target]:
        """The targets that the guard's author must have had in mind, from the oldest."""
        if self.has_arches or self._candidates[0] in self.possible:
            return []
        targets = [it for it in self.certain if it.number >= _OLDEST_IN_USE]
        return targets if all(it.suffix for it in targets) else targets[:1]

    def lacking(self, instruction: Instruction, target: Target) -> list[Need]:
        platform = Platform(self.version, target)
        return [need for need in instruction.match.needs if not need.met(platform)]
