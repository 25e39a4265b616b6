"""What stands between a module and `ptxas -arch`, or the CUDA release that `--cuda` names."""

from collections.abc import Iterator

from ptxlint.checks.legality.limits import shared_memory_faults, tightest_arch
from ptxlint.isa.catalog import unmet
from ptxlint.isa.tables.needs import OLDEST
from ptxlint.isa.targets import Target, Version, format_version, parse_release
from ptxlint.messages.suggestions import set_version
from ptxlint.messages.wording import listing
from ptxlint.model.feature_uses import Use, obstacles, retargeted, uses
from ptxlint.model.module import Module
from ptxlint.problems import Problem, Span
from ptxlint.syntax.trivia import comments, non_ascii


def arch_problems(module: Module) -> Iterator[Problem]:
    arches = [it for it in map(module.isa.targets.get, dict.fromkeys(module.build.arches)) if it]
    own = module.platform.target
    blocked: dict[Use, list[Target]] = {}
    movable = []
    for arch in arches:
        if own and own.runs_on(arch):
            continue
        found = obstacles(module, retargeted(module, arch))
        for use in found:
            blocked.setdefault(use, []).append(arch)
        if own and not found:
            movable.append(arch)
    if own and movable:
        yield _retarget(module, own, movable)
    for use, lacking in blocked.items():
        yield from _blocked(module, use, lacking)
    yield from _memory(module, arches)


def _word_span(module: Module, directive: str) -> Span:
    lines = [it for it in module.directives if it.name.text == directive]
    return lines[-1].arguments[0].span


def _retarget(module: Module, own: Target, arches: list[Target]) -> Problem:
    names = listing((arch.name for arch in arches), "and")
    return Problem(
        _word_span(module, "target"),
        f"ptxas does not build `.target {own.name}` for {names}",
        f"no instruction stands in the way; {_enough(module, arches)}",
    )


def _enough(module: Module, arches: list[Target]) -> str:
    """The header that serves all the architectures, or one for each."""
    fitting = [
        target
        for target in module.isa.targets.all
        if all(map(target.runs_on, arches)) and not obstacles(module, retargeted(module, target))
    ]
    shared = [it for it in fitting if it in arches][:1] or fitting[-1:]
    lines = []
    for target in shared or arches:
        least = retargeted(module, target).version or OLDEST
        is_newer = least > (module.platform.version or least)
        version = f" with `.version {format_version(least)}`" if is_newer else ""
        lines.append(f"`.target {target.name}`{version}")
    return f"{lines[0]} is enough" if shared else f"each needs its own line: {', '.join(lines)}"


def _blocked(module: Module, use: Use, arches: list[Target]) -> Iterator[Problem]:
    reason = unmet([use.need], retargeted(module, arches[0]), Span(0, 0))
    assert reason is not None
    message = f"{use.need.subject} is not available on {listing(map(str, arches), 'and')}"
    return (Problem(it, message, reason.message.partition("; this file")[0]) for it in use.spans())


def _memory(module: Module, arches: list[Target]) -> Iterator[Problem]:
    own = module.platform.target
    narrow = [it.name for it in arches if not it.has_narrow_addresses]
    if narrow and module.platform.address_size == 32 and own and own.has_narrow_addresses:
        message = f"ptxas has no 32-bit addressing for {listing(narrow, 'and')}"
        yield Problem(_word_span(module, "address_size"), message)
    tightest = tightest_arch(module)
    if own and tightest and tightest.shared_limit < own.shared_limit:
        reported = {problem.span for problem in shared_memory_faults(module, own)}
        yield from (it for it in shared_memory_faults(module, tightest) if it.span not in reported)


def toolkit_problems(module: Module, cuda: str) -> Iterator[Problem]:
    targets, (version, target, *_) = module.isa.targets, module.platform
    newest = targets.version_for_cuda(cuda)
    if newest is None:
        return
    ceiling = f"CUDA {cuda} goes up to `.version {format_version(newest)}`"

    def too_new(span: Span, subject: str, least: Version) -> Problem:
        release = targets.cuda_for_version(least)
        needed = f"`.version {format_version(least)}` (CUDA {release})"
        return Problem(span, f"{subject} needs {needed}; {ceiling}")

    first = {it.name.text: it.arguments[0].span for it in module.directives[::-1] if it.arguments}
    header = first.get("target", Span(0, 0))
    for arch in filter(None, map(targets.get, module.build.arches)):
        if arch.version > newest and arch != target:
            yield too_new(header, f"`--arch {arch.name}`", arch.version)
        elif arch.retired_in and parse_release(cuda) >= parse_release(arch.retired_in):
            advice = f"it was dropped in CUDA {arch.retired_in}; change `--arch` or `--cuda`"
            yield Problem(header, f"CUDA {cuda} does not build for `{arch.name}`", advice)
    if targets.needs_ascii("comments", cuda):
        message = f"CUDA {cuda} takes only ASCII text, even in a comment"
        for span in non_ascii(module.source, comments):
            yield Problem(span, message)
    if version and version <= newest:
        return
    problems = [
        too_new(span, use.need.subject, least)
        for use in module.once(uses)
        if (least := use.need.least_version(target)) > newest
        for span in use.spans()
    ]
    if target and target.version > newest:
        problems.append(too_new(first["target"], f"`.target {target.name}`", target.version))
    yield from problems
    if version and not problems:
        lower = format_version(newest)
        yield Problem(
            first["version"],
            f"{ceiling}; this file has {format_version(version)}",
            f"nothing in the file needs more; `.version {lower}` is enough",
            set_version(first["version"], lower),
        )
