"""The conditions under which an asm statement is compiled, and the compilations that meet them.

A condition is true, false or unknown (`None`): most macros come from files that we do not see.
"""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ptxlint.isa.tables.needs import Need, Terms
from ptxlint.isa.targets import Platform, Target, Targets, Version, parse_version
from ptxlint.model.listing import Instruction
from ptxlint.model.module import Build

# No toolkit in use builds for less, so a lower guard is as good as this one.
_OLDEST_IN_USE = 50
# The tables know these by number only; a guard such as `> 800` does not mean them.
_NEVER_BUILT = ("sm_82",)

_ALWAYS_SET = r"__CUDACC__|__NVCC__|__LP64__|__CVTA_PTR_64|NV_IS_DEVICE|NV_ANY_TARGET"
_OTHER_VENDORS = (
    r"__HIP(CC|_PLATFORM_(AMD|HCC)|_DEVICE_COMPILE)?__|__AMDGCN__|(GGML_)?USE_(ROCM|HIP)"
)
_NV_TARGET = r"NV_(PROVIDES|IS_EXACTLY|HAS_FEATURE)_SM_(\d{1,4})([af]?)"


class Macro(NamedTuple):
    is_defined: bool
    value: int | None = 0


class Compilation:
    """One pass of the compiler over a file. `ptx` is the newest ISA of the toolkit `cuda`."""

    def __init__(self, target: Target, cuda: Version | None, ptx: Version | None) -> None:
        self.target = target
        arch = Macro(True, target.number * 10)
        runtime = Macro(True, cuda and cuda[0] * 1000 + cuda[1] * 10)
        self._numbers = {
            "__CUDA_ARCH__": arch,
            "__CUDA_ARCH_SPECIFIC__": arch if target.suffix == "a" else Macro(False),
            "__CUDA_ARCH_FAMILY_SPECIFIC__": arch if target.suffix else Macro(False),
            "__CUDACC_VER_MAJOR__": Macro(True, cuda and cuda[0]),
            "__CUDACC_VER_MINOR__": Macro(True, cuda and cuda[1]),
            "CUDA_VERSION": runtime,
            "CUDART_VERSION": runtime,
            "__SIZEOF_POINTER__": Macro(True, 8),
            "__cccl_ptx_isa": Macro(True, ptx and ptx[0] * 100 + ptx[1] * 10),
        }

    def macro(self, name: str) -> Macro | None:
        """A macro that the compiler, or NVIDIA's `<nv/target>`, sets."""
        if name in self._numbers:
            return self._numbers[name]
        is_set = self._flag(name)
        return None if is_set is None else Macro(is_set, int(is_set))

    def _flag(self, name: str) -> bool | None:
        target = self.target
        if re.fullmatch(_ALWAYS_SET, name):
            return True
        if name in ("NV_IS_HOST", "NV_NO_TARGET") or re.fullmatch(_OTHER_VENDORS, name):
            return False
        if feature := re.fullmatch(r"__CUDA_ARCH_FEAT_SM(\d+)_ALL", name):
            return target.name == f"sm_{feature[1]}a"
        if query := re.fullmatch(_NV_TARGET, name):
            number = int(query[2])
            if query[1] == "PROVIDES":
                return target.number >= number
            suffixes = {"": ("", "a", "f"), "f": ("a", "f"), "a": ("a",)}[query[3]]
            return target.number == number and target.suffix in suffixes
        return None


ArchTest = Callable[[Compilation], int | None]


class Guard:
    """A condition, within the guards around it."""

    def __init__(self, outer: "Guard | None" = None, condition: ArchTest = lambda _: 1) -> None:
        self.outer = outer
        self._condition = condition
        self._verdicts: dict[Compilation, bool | None] = {}

    @cached_property
    def uncertain(self) -> "Guard":
        """This guard, with a further condition that is unknown."""
        return Guard(self, unknown)

    def admits(self, compilation: Compilation) -> bool | None:
        # A loop, since each `#elif` of a chain lies within the one before it.
        undecided: list[Guard] = []
        guard: Guard | None = self
        while guard and compilation not in guard._verdicts:
            undecided.append(guard)
            guard = guard.outer
        verdict = guard._verdicts[compilation] if guard else True
        for guard in reversed(undecided):
            own = False if verdict is False else guard._condition(compilation)
            verdict = guard._verdicts[compilation] = None if own is None else bool(own) and verdict
        return verdict


def negation(condition: ArchTest) -> ArchTest:
    return lambda it: None if (value := condition(it)) is None else not value


def unknown(_: Compilation) -> None:
    return None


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
        self._admits = (guard or Guard()).admits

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
        return [it for it in self.possible if it in known[key]]

    def lacking(self, instruction: Instruction, target: Target) -> list[Need]:
        platform = Platform(self.builds.version, target)
        return [need for need in instruction.match.needs if not need.met(platform)]
