"""Messages for a `.version` or `.target` that lacks a feature."""

from ptxlint.isa.explain.phrases import clauses, respell
from ptxlint.isa.tables.needs import Need, Removal, TargetChoice, most_demanding
from ptxlint.isa.targets import Platform, Target, Version, format_version, parse_version
from ptxlint.messages.wording import dotted, series
from ptxlint.problems import Fix, Problem, Span
from ptxlint.syntax.nodes import InstructionNode

# Nobody would go back to a version before this to save a modifier, so messages leave those out.
_OLDEST_IN_USE = parse_version("6.0")


def explain_needs(failed: list[Need], platform: Platform, place: InstructionNode | Span) -> Problem:
    """Report the most demanding need, since meeting it often meets the others."""
    target, fix = platform.target, None
    newest = max(failed, key=lambda need: need.least_version(target))
    version = newest.least_version(target)
    is_too_old = platform.version is not None and platform.version < version
    if target and (elsewhere := [need for need in failed if not need.allows(target)]):
        need = most_demanding(elsewhere, target)
        message, help = _wrong_target(need, target)
        if is_too_old:
            help = clauses(help, f"it also needs {_version(version, target)}") or ""
        rule = "wrong-target"
    elif is_too_old and platform.version:
        need, help, rule = newest, "", "version-too-old"
        has = format_version(platform.version)
        message = f"{need.subject} needs {_version(version, target)}; this file has {has}"
    elif removals := [it for it in failed[0].terms.removals if it.applies(platform)]:
        need, rule = failed[0], "missing-modifier" if removals[0].lacking else "wrong-target"
        message, help = _removed(need, removals[0], platform), ""
        if removals[0].lacking == ["aligned"] and isinstance(place, InstructionNode):
            fix = _with_aligned(place)
    else:
        need, rule = failed[0], "wrong-target"
        message, help = _other_failure(need, platform)
    return Problem(_span(need, place), message, clauses(need.help or help), fix, rule=rule)


def _with_aligned(instruction: InstructionNode) -> Fix | None:
    """The fix that adds `.aligned`. Other newly required modifiers change the meaning."""
    words = [modifier.text for modifier in instruction.modifiers]
    if "sync" not in words:
        return None
    words.insert(words.index("sync") + 1, "aligned")
    return respell(instruction, tuple(words), safe=True)


def _span(need: Need, place: InstructionNode | Span) -> Span:
    if isinstance(place, Span):
        return place
    spans = [modifier.span for modifier in place.modifiers if modifier.text == need.modifier]
    if need.word >= 0:
        operands = (place.guard, *place.operands) if place.guard else place.operands
        spans += [leaf.span for it in operands for leaf in it.leaves() if leaf.word == need.word]
    return spans[0] if spans else place.mnemonic_span


def _version(version: Version, target: Target | None) -> str:
    cuda = target.catalog.cuda_for_version(version) if target else None
    return f"`.version {format_version(version)}`" + (f" (CUDA {cuda})" if cuda else "")


def _wrong_target(need: Need, target: Target) -> tuple[str, str]:
    choices = need.lacking_targets(target)
    message = f"{need.subject} needs {_targets(choices)}; this file has `{target.name}`"
    siblings = [it for it in target.catalog.all if it.number == target.number and need.allows(it)]
    if siblings:
        names = series(f"`.target {it.name}`" for it in siblings)
        return message, f"the same GPU has it under {names}, which later GPUs may not run"
    if any(choice.suffix == "f" for choice in choices):
        return message, "an `f` target also stands for the later `a` and `f` targets of its family"
    return message, ""


def _targets(choices: list[TargetChoice]) -> str:
    phrases = [f"`{it.name}`" if it.suffix else f"`{it.name}` or later" for it in choices]
    return "`.target " + series(phrases)[1:]


def _other_failure(need: Need, platform: Platform) -> tuple[str, str]:
    if options := need.lacking_options(platform.options):
        return f"{need.subject} needs the `.target` option `{options[0]}`", ""
    message = f"{need.subject} is not allowed on `{platform.target}`, where addresses have 64 bits"
    help = (
        "keep a generic or global address in a 64-bit register; "
        "only a shared, local, constant or parameter address fits in 32 bits"
    )
    return message, help


def _removed(need: Need, removal: Removal, platform: Platform) -> str:
    verdict = f"needs {dotted(removal.lacking)}" if removal.lacking else "is not allowed"
    if removal.lacking and removal.version and removal.version < _OLDEST_IN_USE:
        return f"{need.subject} {verdict}"
    scope, has = [], []
    if removal.version:
        scope.append(f"from `.version {format_version(removal.version)}` on")
    if removal.version and platform.version:
        has.append(format_version(platform.version))
    if removal.target and platform.target:
        scope.append(f"for {_targets([removal.target])}")
        has.append(f"`{platform.target.name}`")
    header = f"; this file has {' and '.join(has)}" if has else ""
    return f"{need.subject} {verdict} {' '.join(scope)}{header}"
