"""Which compilations reach an asm statement."""

from functools import cached_property

from ptxlint.inputs.hosts.templates.guards import Compilation, Guard, always
from ptxlint.isa.tables.needs import Need, Terms
from ptxlint.isa.targets import Platform, Target, Targets, Version, parse_version
from ptxlint.model.listing import Instruction
from ptxlint.model.module import Build

# No toolkit in use builds for less, so a lower guard is as good as this one.
_OLDEST_IN_USE = 50
# The tables know these by number only; a guard such as `> 800` does not mean them.
_NEVER_BUILT = ("sm_82",)


class Builds:
    """The compilations that the user's settings stand for."""

    def __init__(self, targets: Targets, build: Build) -> None:
        self.cuda = build.cuda
        self.version = targets.version_for_cuda(build.cuda) if build.cuda else None
        self.has_arches = bool(build.arches)
        self.is_given = bool(build.arches or build.cuda)
        every = [it for it in targets.all if it.name not in _NEVER_BUILT]
        named = [it for it in map(targets.get, dict.fromkeys(build.arches)) if it]
        chosen = named or [it for it in every if it.version <= (self.version or it.version)]
        # With no toolkit named, the newest is the one that must work.
        version = self.version or targets.newest_version
        release = _release(self.cuda or targets.cuda_for_version(version))
        self.conceivable = [Compilation(it, None, None) for it in reversed(every)]
        self.possible = [Compilation(it, _release(self.cuda), self.version) for it in chosen]
        self.oldest = Compilation(every[0], release, version)
        self.able: dict[frozenset[Terms], set[Target]] = {}  # Those that meet these needs.
        self.required = [Compilation(it, release, version) for it in chosen]


def _release(cuda: str | None) -> Version | None:
    return parse_version(".".join(cuda.split(".")[:2])) if cuda else None


class Reach:
    """The targets for which one `#if` guard holds. Lists of them start with the oldest."""

    def __init__(self, builds: Builds, guard: Guard | None) -> None:
        self.builds = builds
        self._admits = (guard or Guard(None, always)).admits
        self._able: dict[frozenset[Terms], list[Target]] = {}

    @cached_property
    def is_dead(self) -> bool:
        """Whether no device code holds the statement, whatever the target and the toolkit."""
        return all(self._admits(it) is False for it in self.builds.conceivable)

    @cached_property
    def is_narrowed(self) -> bool:
        """Whether the guard may keep out the oldest targets."""
        return not self._admits(self.builds.oldest)

    @cached_property
    def possible(self) -> list[Target]:
        return [it.target for it in self.builds.possible if self._admits(it) is not False]

    @cached_property
    def certain(self) -> list[Target]:
        return [it.target for it in self.builds.required if self._admits(it)]

    @cached_property
    def promised(self) -> list[Target]:
        """The targets that the guard's author must have had in mind: the lowest, or all named."""
        if self.builds.has_arches or not self.is_narrowed:
            return []
        targets = [it for it in self.certain if it.number >= _OLDEST_IN_USE]
        return targets if all(it.suffix for it in targets) else targets[:1]

    def able(self, instruction: Instruction) -> list[Target]:
        """The possible targets that have an instruction."""
        key = frozenset(need.terms for need in instruction.match.needs)
        known = self.builds.able
        if key not in known:
            targets = (it.target for it in self.builds.possible)
            known[key] = {it for it in targets if not self.lacking(instruction, it)}
        if key not in self._able:
            self._able[key] = [it for it in self.possible if it in known[key]]
        return self._able[key]

    def lacking(self, instruction: Instruction, target: Target) -> list[Need]:
        platform = Platform(self.builds.version, target)
        return [need for need in instruction.match.needs if not need.met(platform)]
