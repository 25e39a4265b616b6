"""What stands between a module and an older CUDA toolkit."""

from collections.abc import Iterator

from ptxlint.isa.targets import Version, format_version
from ptxlint.model.module import Module
from ptxlint.portability import uses
from ptxlint.problems import Problem, Span
from ptxlint.wording import more_uses, set_version


def toolkit_problems(module: Module, cuda: str) -> Iterator[Problem]:
    targets, (version, target, *_) = module.isa.targets, module.platform
    newest = targets.version_for_cuda(cuda)
    if newest is None:
        return
    ceiling = f"CUDA {cuda} goes up to `.version {format_version(newest)}`"

    def too_new(span: Span, subject: str, least: Version, times: int = 1) -> Problem:
        release = targets.cuda_for_version(least)
        needed = f"`.version {format_version(least)}` (CUDA {release})"
        return Problem(span, f"{subject} needs {needed}; {ceiling}{more_uses(times)}")

    first = {it.name.text: it.arguments[0].span for it in module.directives[::-1] if it.arguments}
    for arch in filter(None, map(targets.get, module.build.arches)):
        if arch.version > newest and arch != target:
            yield too_new(first.get("target", Span(0, 0)), f"`--arch {arch.name}`", arch.version)
    if version and version <= newest:
        return
    problems = [
        too_new(use.span, use.need.subject, least, use.times)
        for use in module.once(uses)
        if (least := use.need.least_version(target)) > newest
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
