"""Instructions that the builds which reach them cannot assemble."""

from collections.abc import Iterator

from ptxlint.inline.fragment import Fragment
from ptxlint.inline.reach import Reach
from ptxlint.isa.needs import Need, unmet
from ptxlint.isa.targets import Platform, Target, format_version
from ptxlint.model.instructions import Instruction
from ptxlint.problems import Problem
from ptxlint.wording import listing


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
    certain = [] if fragment.asm.is_in_macro and not reach.promised else reach.certain
    if reach.builds.has_arches:
        failing = [it for it in certain if reach.lacking(instruction, it)]
    elif certain and all(reach.lacking(instruction, it) for it in reversed(reach.possible)):
        failing = certain
    else:
        failing = []
    if not failing:
        return None
    span = fragment.mnemonic_span(instruction)
    for target in reversed(failing):
        needs = reach.lacking(instruction, target)
        if all(need.met(Platform(None, target)) for need in needs):
            message = _too_new(needs, target, reach)
            return Problem(span, message, rule="unsupported-toolkit")
    wanted = requirement(reach.lacking(instruction, failing[0]), failing[0])
    if not reach.builds.has_arches:
        message = f"{wanted}, but no target that reaches this statement has it"
        return Problem(span, message, rule="wrong-target")
    names = listing((target.name for target in failing), "and")
    advice = (
        "test `__CUDA_ARCH__` around the statement" if fragment.asm.language == "cuda" else None
    )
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


def requirement(needs: list[Need], target: Target) -> str:
    """The most demanding of the needs that a target does not meet, as a clause."""
    need = min(needs, key=lambda it: sum(map(it.allows, target.catalog.all)))
    rows = [row for row in need.terms.choices if not any(it.covers(target) for it in row)]
    if not rows:
        return f"{need.subject} exists only on targets older than `{target.name}`"
    row = max(rows, key=lambda row: (all(it.suffix for it in row), row[0].number))
    later = "" if row[-1].suffix else " or later"
    return f"{need.subject} needs {listing(it.name for it in row)}{later}"
