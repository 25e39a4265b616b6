"""What stands between a module and the CUDA release that `--cuda` names."""

from collections.abc import Iterator

from ptxlint.isa.targets import Version, format_version, parse_release
from ptxlint.messages.suggestions import set_version
from ptxlint.model.feature_uses import uses
from ptxlint.model.module import Module
from ptxlint.problems import Problem, Span
from ptxlint.syntax.trivia import comments, non_ascii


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
