"""The conditions under which an asm statement is compiled.

A condition is true, false or unknown (`None`): most macros come from files that we do not see.
"""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ptxlint.isa.targets import Target, Version

_NVCC_DEFINES = ("__CUDACC__", "__NVCC__", "__LP64__", "__CVTA_PTR_64")
_OTHER_VENDORS = (
    r"__HIP(CC|_PLATFORM_(AMD|HCC)|_DEVICE_COMPILE)?__|__AMDGCN__|(GGML_)?USE_(ROCM|HIP)"
)
_NV_TARGET = r"NV_(PROVIDES|IS_EXACTLY|HAS_FEATURE)_SM_(\d{1,4})([af]?)"


class Macro(NamedTuple):
    is_defined: bool
    value: int | None = 0


class Compilation:
    """One pass of the compiler over a file."""

    def __init__(self, target: Target, cuda: Version | None, ptx: Version | None) -> None:
        self.target, self.cuda = target, cuda
        self.ptx = ptx  # The newest ISA of that toolkit.

    def macro(self, name: str) -> Macro | None:
        """A macro that the compiler, or NVIDIA's `<nv/target>`, sets."""
        target, cuda, ptx = self.target, self.cuda, self.ptx
        arch = Macro(True, target.number * 10)
        match name:
            case "__CUDA_ARCH__":
                return arch
            case "__CUDA_ARCH_SPECIFIC__":
                return arch if target.suffix == "a" else Macro(False)
            case "__CUDA_ARCH_FAMILY_SPECIFIC__":
                return arch if target.suffix else Macro(False)
            case "__CUDACC_VER_MAJOR__":
                return Macro(True, cuda and cuda[0])
            case "__CUDACC_VER_MINOR__":
                return Macro(True, cuda and cuda[1])
            case "CUDA_VERSION" | "CUDART_VERSION":
                return Macro(True, cuda and cuda[0] * 1000 + cuda[1] * 10)
            case "__SIZEOF_POINTER__":
                return Macro(True, 8)
            case "__cccl_ptx_isa":
                return Macro(True, ptx and ptx[0] * 100 + ptx[1] * 10)
        is_set = self._flag(name)
        return None if is_set is None else Macro(is_set, int(is_set))

    def _flag(self, name: str) -> bool | None:
        target = self.target
        if name in (*_NVCC_DEFINES, "NV_IS_DEVICE", "NV_ANY_TARGET"):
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

    def __init__(self, outer: "Guard | None", condition: ArchTest) -> None:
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
    def negated(compilation: Compilation) -> int | None:
        value = condition(compilation)
        return None if value is None else not value

    return negated


def always(_: Compilation) -> int:
    return 1


def unknown(_: Compilation) -> None:
    return None
