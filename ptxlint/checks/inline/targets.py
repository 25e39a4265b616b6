"""Instructions that a target or a toolkit which reaches them cannot assemble."""

from collections.abc import Iterator

from ptxlint.checks.rule import Rule, rule
from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.inputs.hosts.guards import Reach
from ptxlint.isa.catalog import unmet
from ptxlint.isa.tables.needs import Need, most_demanding
from ptxlint.isa.targets import Platform, Target, format_version
from ptxlint.messages.wording import listing
from ptxlint.model.listing import Instruction
from ptxlint.problems import Problem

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


@rule("guard-too-low", "warning", "asm", suffix=".cu")
def guard_too_low(fragment: Fragment) -> Iterator[Problem]:
    """An instruction needs more than the `#if __CUDA_ARCH__` around it promises.

    The build fails for the targets in between. Each guard is reported once for each need. With
    `--arch`, the targets that it names are checked instead, and a failure is an error.

    Example:
      - #if __CUDA_ARCH__ >= 700
      + #if __CUDA_ARCH__ >= 750
        asm("tanh.approx.f32 %0, %0;" : "+f"(x));
        #endif
    """
    reach = fragment.reach
    for instruction in fragment.instructions:
        failing = [it for it in reach.promised if reach.lacking(instruction, it)]
        able = reach.able(instruction) if failing else []
        if able and (reach, able[0].name) not in fragment.file.low_guards:
            fragment.file.low_guards.add((reach, able[0].name))
            wanted = _requirement(reach.lacking(instruction, failing[0]), failing[0])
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


def build_problems(fragment: Fragment) -> Iterator[Problem]:
    """The first instruction that no build, or no build that the user names, can assemble."""
    for instruction in fragment.instructions:
        if problem := _narrow_address(fragment, instruction) or _unbuildable(fragment, instruction):
            yield problem
            return


def _narrow_address(fragment: Fragment, instruction: Instruction) -> Problem | None:
    reach = fragment.reach
    needs = [need for need in instruction.match.needs if need.terms.narrow_address]
    if not needs or not reach.possible:
        return None
    problem = unmet(needs, Platform(None, reach.possible[-1]), instruction.syntax)
    if problem is None:
        return None
    place = fragment.place(problem.span)
    message = (
        f"`{fragment.file.source.excerpt(place)}` has 32 bits, "
        "but a generic or global address has 64"
    )
    advice = "use a 64-bit register; or, if the address is a shared one, add `.shared`"
    return Problem(place, message, advice, rule="operand-type")


def _unbuildable(fragment: Fragment, instruction: Instruction) -> Problem | None:
    reach = fragment.reach
    # Which targets compile a macro depends on where it is used, unless its own guard says.
    if fragment.asm.is_in_macro and reach.builds.is_given and not reach.is_narrowed:
        return None
    able = reach.able(instruction)
    is_excused = able and not reach.builds.has_arches
    failing = [] if is_excused else [it for it in reach.certain if it not in able]
    if not failing:
        return None
    span = fragment.mnemonic_span(instruction)
    builds = reach.builds
    for target in reversed(failing):
        needs = reach.lacking(instruction, target)
        is_too_new = builds.version and any(builds.version < it.least_version(None) for it in needs)
        if all(it.met(Platform(None, target)) for it in needs) or (
            is_too_new and not builds.has_arches
        ):
            return Problem(span, _too_new(needs, target, reach), rule="unsupported-toolkit")
    wanted = _requirement(reach.lacking(instruction, failing[0]), failing[0])
    if not reach.builds.has_arches:
        message = f"{wanted}, but no target that reaches this statement has it"
        return Problem(span, message, rule="wrong-target")
    names = listing((target.name for target in failing), "and")
    advice = "test `__CUDA_ARCH__` around the statement" if fragment.asm.is_cpp else None
    message = f"{wanted}, but this statement is compiled for {names}"
    return Problem(span, message, advice, rule="unsupported-arch")


def _too_new(needs: list[Need], target: Target, reach: Reach) -> str:
    need = max(needs, key=lambda it: it.least_version(target))
    version = need.least_version(target)
    if reach.builds.version and version <= reach.builds.version:
        return f"{need.subject} is no longer allowed on `{target.name}` in CUDA {reach.builds.cuda}"
    cuda = target.catalog.cuda_for_version(version)
    return (
        f"{need.subject} needs CUDA {cuda} (PTX {format_version(version)}), "
        f"but this statement is compiled with CUDA {reach.builds.cuda}"
    )


def _requirement(needs: list[Need], target: Target) -> str:
    """The most demanding of the needs that a target does not meet, as a clause."""
    need = most_demanding(needs, target)
    if not (row := need.lacking_targets(target)):
        return f"{need.subject} exists only on targets older than `{target.name}`"
    later = "" if row[-1].suffix else " or later"
    return f"{need.subject} needs {listing(it.name for it in row)}{later}"
