"""What a module needs of a toolkit and a GPU, whatever its own header says."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ptxlint.isa.tables.needs import OLDEST, Need
from ptxlint.isa.targets import Platform, Target, Version, format_version
from ptxlint.model.module import Function, Module
from ptxlint.model.shapes import Shape
from ptxlint.problems import Span


class Use:
    """A feature that has needs, and the places that use it."""

    def __init__(self, need: Need) -> None:
        self.need = need
        # A function stands for its instructions, whose spans are slow to find.
        self.places: dict[Span | Function, None] = {}

    def spans(self) -> Iterator[Span]:
        for place in self.places:
            if isinstance(place, Span):
                yield place
            else:
                users = place.listing.where(self._is_in)
                yield from (place.listing.syntax(it).mnemonic_span for it in users)

    def _is_in(self, shape: Shape) -> bool:
        return _feature(self.need) in map(_feature, shape.match.needs)


def _feature(need: Need) -> tuple[str, object]:
    return need.subject, need.terms


class Requirements(NamedTuple):
    """`targets` has each `.target` that the code could have, with the least `.version` for it."""

    targets: dict[Target, Version]
    version: Version | None  # None if no target has all that the code uses.
    version_cause: Use | None
    target_cause: Use | None


def uses(module: Module) -> list[Use]:
    found: dict[tuple[str, object], Use] = {}

    def add(place: Span | Function, need: Need) -> None:
        found.setdefault(_feature(need), Use(need)).places[place] = None

    placed = [(statement, 0) for statement in module.statements] + [*module.section_statements]
    for function in module.functions:
        placed += function.body.statements
    for statement, shift in placed:
        for need, span in module.session.directives.needs(statement, module.pieces):
            add(span.shifted(shift), need)
    for function in module.functions:
        for shape in function.listing.distinct_shapes:
            for need in shape.match.needs:
                add(function, need)
    return list(found.values())


def obstacles(module: Module, platform: Platform) -> list[Use]:
    """The features of the module that this platform lacks."""
    return [use for use in module.once(uses) if not use.need.met(platform)]


def retargeted(module: Module, target: Target) -> Platform:
    """The module's platform with another target, and the least `.version` for its code there."""
    versions = (use.need.least_version(target) for use in module.once(uses))
    return module.platform._replace(target=target, version=max([target.version, *versions]))


def requirements(module: Module) -> Requirements:
    everything = module.isa.targets.all
    platforms = [retargeted(module, target) for target in everything]
    targets = {
        target: platform.version or OLDEST
        for target, platform in zip(everything, platforms, strict=True)
        if not obstacles(module, platform)
    }
    found = module.once(uses)
    narrowest = min(found, key=lambda it: sum(map(it.need.allows, everything)), default=None)
    if narrowest and all(map(narrowest.need.allows, everything)):
        narrowest = None
    if not targets:
        return Requirements(targets, None, None, narrowest)
    oldest = min(targets, key=targets.__getitem__)
    version = targets[oldest]
    cause = next((it for it in found if it.need.least_version(oldest) == version != OLDEST), None)
    return Requirements(targets, version, cause, narrowest)


def describe_requirements(module: Module) -> str:
    """The report of `--requirements`, without the file's name."""
    needed = requirements(module)
    lines = []
    if needed.version:
        oldest = min(needed.targets, key=needed.targets.__getitem__)
        cause = _because(module, needed.version_cause) or f", for `.target {oldest.name}`"
        lines.append(f".version {format_version(needed.version)} or later{cause}")
        lines.append(f"CUDA {module.isa.targets.cuda_for_version(needed.version)} or later")
    targets = _describe_targets(needed.targets, module.isa.targets.all)
    lines.append(targets + _because(module, needed.target_cause))
    return "\n".join(lines)


def _because(module: Module, use: Use | None) -> str:
    if use is None:
        return ""
    return f", for {use.need.subject} on line {module.line_of(next(use.spans()).start)}"


def _describe_targets(targets: Iterable[Target], everything: tuple[Target, ...]) -> str:
    names = tuple(targets)
    if not names:
        return "no .target has all that the file uses"
    if names == everything:
        return "any .target"
    start = everything.index(names[0])
    if len(names) > 1 and names == everything[start:]:
        return f".target {names[0].name} or later"
    plain = [target for target in names if not target.suffix]
    if len(plain) > 2 and names == everything[start : start + len(names)]:
        return f".target {names[0].name} to {names[-1].name}"
    return f".target {', '.join(target.name for target in names)}"
