"""Architecture guards that let through a target which lacks an instruction."""

from collections.abc import Iterator

from ptxlint.checks.rule import Rule, rule
from ptxlint.inputs.hosts.fragments.arch_needs import requirement
from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.isa.targets import Target
from ptxlint.problems import Problem

_EXAMPLE = '#if __CUDA_ARCH__ >= {}\nasm("tanh.approx.f32 %0, %0;" : "+f"(x));\n#endif'


lacks_suffix = Rule(
    "guard-lacks-suffix",
    "note",
    """An instruction needs an `a` or `f` target, and the `#if` around it tests only the number.

    The file builds for `sm_90a` and fails for `sm_90`. Many projects build only for the first.
    """,
    bad='#if __CUDA_ARCH__ == 900\nasm volatile("wgmma.fence.sync.aligned;");\n#endif',
    good='#ifdef __CUDA_ARCH_FEAT_SM90_ALL\nasm volatile("wgmma.fence.sync.aligned;");\n#endif',
    subject="asm",
    suffix=".cu",
)


@rule(
    "guard-too-low",
    "warning",
    "asm",
    bad=_EXAMPLE.format(700),
    good=_EXAMPLE.format(750),
    suffix=".cu",
)
def guard_too_low(fragment: Fragment) -> Iterator[Problem]:
    """An instruction needs more than the `#if __CUDA_ARCH__` around it promises.

    The build fails for the targets in between. Each guard is reported once for each need. With
    `--arch`, the targets that it names are checked instead, and a failure is an error.
    """
    reach = fragment.reach
    for instruction in fragment.instructions:
        failing = [it for it in reach.promised if reach.lacking(instruction, it)]
        able = reach.able(instruction) if failing else []
        if able and (reach, able[0].name) not in fragment.file.low_guards:
            fragment.file.low_guards.add((reach, able[0].name))
            wanted = requirement(reach.lacking(instruction, failing[0]), failing[0])
            message = f"{wanted}, but its guard lets `{failing[0].name}` through"
            is_suffix = all(it.number in {other.number for other in able} for it in failing)
            span, advice = fragment.mnemonic_span(instruction), _better_guard(able[0])
            yield Problem(span, message, advice, rule=lacks_suffix.name if is_suffix else "")


def _better_guard(target: Target) -> str:
    if target.suffix and len(target.family) > 1:
        return "also test `__CUDA_ARCH_FAMILY_SPECIFIC__`, or `__CUDA_ARCH_SPECIFIC__`"
    if target.suffix:
        return f"test `defined(__CUDA_ARCH_FEAT_SM{target.number}_ALL)`"
    return f"test `__CUDA_ARCH__ >= {target.number * 10}`"
