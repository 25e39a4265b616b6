"""Checks one text under one file's settings: the step that the API, command and server share."""

import os
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from ptxlint.checks.registry import Registry
from ptxlint.checks.rule import Rule
from ptxlint.inputs.hosts import Converted, host_source, host_suffix, may_hold_asm
from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.builds import BuildSettings
from ptxlint.linting.engine import Engine, in_order, is_fatal
from ptxlint.linting.selection import Selection
from ptxlint.linting.splitting import check_split
from ptxlint.model.module import Build, Module
from ptxlint.model.reading.top_level import Outlined, read_module
from ptxlint.model.shapes import Session
from ptxlint.problems import GAP_RULES, Problem
from ptxlint.project.settings import Settings
from ptxlint.project.workers import Workers
from ptxlint.syntax.source import Source

if TYPE_CHECKING:
    from ptxlint.findings import Finding
    from ptxlint.linting.baseline import Baseline
    from ptxlint.linting.hosts import HostChecker, HostResult
    from ptxlint.model.source_files import SourceFile

SUPPRESSION_MARK = "ptxlint:"
_SOURCES_NOT_FOUND = (
    "Some warnings are shown in the PTX, as their source is not among your files here. "
    "For a build that was made elsewhere, set `source-map`."
)


class Checked:
    """What is wrong in a text, less what its comments suppress. A host file has no `module`."""

    def __init__(
        self, source: Source, module: Module | None, problems: list[Problem], engine: Engine
    ) -> None:
        self.source = source
        self.module = module
        if problems:
            from ptxlint.messages.demangling import with_readable_names

            errors = {name for name, it in engine.rules.items() if it.severity == "error"}
            problems = [with_readable_names(it, it.rule in errors) for it in problems]
        self.problems = [it for it in problems if it.rule in engine.rules]
        self.gaps = [it for it in problems if it.rule in GAP_RULES]
        self.rules = engine.rules
        self.asm_checked = self.asm_skipped = 0

    def findings(self, text: ModuleText) -> list["Finding"]:
        """A finding for each of `problems`, in the same order."""
        if not self.problems:
            return []
        from ptxlint.linting.locating import Locator

        locator = Locator(self.source, text, self.module)
        return [locator.finding(it, self.rules[it.rule].severity) for it in self.problems]

    def source_files(self) -> list[str]:
        """The paths of the user's files that the text was compiled from."""
        from ptxlint.model.origins import Origins

        origins = self.module.once(Origins) if self.module else None
        files = map(origins.source, origins.paths) if origins else ()
        return [it.path for it in files if it]

    def source_hint(self, findings: list["Finding"]) -> str | None:
        """What would bring the warnings among its findings to the user's source."""
        left = [it for it in findings if it.severity != "error" and not it.frames]
        if not (left and self.module and self.module.is_compiled):
            return None
        if not _names_sources(self.module):
            return "Compile with -lineinfo to get warnings on the lines of your source."
        return None if self.source_files() else _SOURCES_NOT_FOUND


class Checker:
    """Checks texts under one set of settings: PTX, or the host language of `suffix`."""

    def __init__(
        self,
        owner: "Checkers",
        settings: Settings,
        selection: Selection,
        engine: Engine,
        build: Build,
        suffix: str | None,
    ) -> None:
        self.session, self._registry = owner.session, owner.registry
        self.engine, self.build, self.suffix = engine, build, suffix
        self.settings, self._selection = settings, selection
        self._given = vars(settings) | {"arch": build.arches, "cuda": build.cuda}
        self._judges_comments = "suppression" in map(owner.registry.group_of, engine.rules)

    def source(self, data: bytes) -> Source:
        """Raises `InputError`."""
        return host_source(data, self.suffix) if self.suffix else Source(data)

    def check(
        self, source: Source, outline: Outlined | None = None, workers: Workers | None = None
    ) -> Checked:
        """`outline` is that of a PTX text, if it is at hand. Raises `InputError`.

        The functions of a PTX text are shared with those of `workers` that are free.
        """
        if self.suffix is None:
            module = read_module(self.session, source, self.build, outline)
            problems = check_split(self.engine, module, workers)
            return self.conclude(source, _with_version_fix(problems, module), module)
        if not may_hold_asm(source.data, self.suffix):
            return Checked(source, None, [], self.engine)
        result = self.hosts.check(source, self.suffix)
        checked = self.conclude(source, result.problems, result)
        if isinstance(source, Converted):
            checked.problems = [it._replace(fix=None) for it in checked.problems]
        return checked

    @cached_property
    def hosts(self) -> "HostChecker":
        from ptxlint.linting.hosts import HostChecker

        return HostChecker(self.session, self.engine, self.build)

    def conclude(
        self,
        source: Source,
        problems: list[Problem],
        model: "Module | HostResult",
        *,
        has_broken_body: bool = False,
    ) -> Checked:
        """The result for all the problems that the rules found, once comments have had a say.

        `has_broken_body` speaks for any functions that the module does not list.
        """
        checked = Checked(
            source, model if isinstance(model, Module) else None, problems, self.engine
        )
        if not isinstance(model, Module):
            checked.asm_checked, checked.asm_skipped = model.checked, model.skipped
        if (problems or self._judges_comments) and SUPPRESSION_MARK in source.text:
            self._suppress(checked, model, self.rules_that_ran(checked, has_broken_body))
        if checked.problems and checked.module and _names_sources(checked.module):
            from ptxlint.linting.suppressions import unsuppressed_in_sources

            checked.problems = unsuppressed_in_sources(
                self._registry, checked.module, checked.problems, cache(self._selection.ignored_in)
            )
        return checked

    def _suppress(self, checked: Checked, model: "Module | HostResult", ran: set[str]) -> None:
        from ptxlint.linting.suppressions import Suppressions

        registry = self._registry
        if isinstance(model, Module):
            suppressions = Suppressions.in_module(registry, model)
        else:
            suppressions = Suppressions(registry, checked.source, model.comments, model.statements)
            ran = {it for it in ran if not self._may_come_from_build(self.engine.rules[it])}

        def has_run(name: str) -> bool:
            if name in registry.groups:
                return all(rule.name in ran for rule in registry.in_group(name))
            return name in ran

        left = suppressions.apply(checked.problems, has_run)
        checked.problems = in_order(it for it in left if it.rule in self.engine.rules)

    def rules_that_ran(self, checked: Checked, is_broken: bool = False) -> set[str]:
        """The rules that surely ran on the whole text. Only their suppressions can be unused."""
        module, rules = checked.module, self.engine.rules
        if checked.asm_skipped or is_fatal(checked.problems):
            return set()
        is_broken |= bool(checked.gaps) or any(
            rules[it.rule].severity == "error" for it in checked.problems
        )
        ran = [it for it in rules.values() if all(map(self._given.get, it.options))]
        ran = [it for it in ran if it.subject != "program"]  # Those run after all modules.
        if module:
            bodies = (function.has_problems for function in module.functions)
            is_broken = is_broken or bool(module.outline.problems) or any(bodies)
            ran = [
                it for it in ran if not it.check or it in self.engine.applicable(it.subject, module)
            ]
        return {rule.name for rule in ran if rule.severity == "error" or not is_broken}

    def _may_come_from_build(self, rule: Rule) -> bool:
        """A comment in a source file may be meant for the PTX that is compiled from it."""
        is_for_asm = self._registry.is_for_hosts(self._registry.group_of(rule.name) or "")
        is_skipped = rule.handwritten_only and rule.name not in self._selection.chosen
        return rule.severity != "error" and not is_for_asm and not is_skipped


class Checkers:
    """The state of a run: tables, rules, and a checker for each kind of file. Not thread-safe."""

    def __init__(self) -> None:
        self.session = Session()
        self.registry = Registry()
        self.baselines: dict[str, Baseline] = {}
        self._read: dict[Settings, tuple[Selection, BuildSettings]] = {}
        self._engines: dict[object, Engine] = {}
        self._checkers: dict[object, Checker] = {}

    def __reduce__(self) -> tuple[type["Checkers"], tuple[()]]:
        """A spawned worker starts afresh."""
        return Checkers, ()

    def baseline(self, settings: Settings) -> "Baseline | None":
        """Each is read once. Raises `SettingsError`."""
        if settings.baseline and settings.baseline not in self.baselines:
            from ptxlint.linting.baseline import Baseline

            self.baselines[settings.baseline] = Baseline(settings.baseline)
        return self.baselines.get(settings.baseline or "")

    def for_module(self, text: ModuleText, settings: Settings) -> Checker:
        return self.for_file(text.path, settings, text)

    def for_file(self, path: str, settings: Settings, text: ModuleText | None = None) -> Checker:
        """Raises `SettingsError` for an unknown rule, target or toolkit."""
        if settings not in self._read:
            targets = self.session.isa.targets
            self._read[settings] = (
                Selection(self.registry, settings),
                BuildSettings(settings, targets),
            )
        selection, builds = self._read[settings]
        suffix, ignored = host_suffix(settings.read_as(path)), selection.ignored_in(path)
        build = builds.for_file(path)
        if text and text.entry:
            build = build._replace(arches=builds.left_to(text.entry, text.fatbin, build.arches))
        folder = "" if suffix else os.path.dirname(os.path.abspath(path))
        kind = settings, suffix, ignored
        if kind not in self._engines:
            rules = selection.rules(suffix is not None, ignored)
            self._engines[kind] = Engine(rules, settings.handwritten, selection.chosen)
        key = kind, build.arches, build.cuda, build.launches, folder
        if key not in self._checkers:
            if folder:
                build = build._replace(find_source=partial(_find_source, settings, folder))
            engine = self._engines[kind]
            self._checkers[key] = Checker(self, settings, selection, engine, build, suffix)
        return self._checkers[key]


def _find_source(settings: Settings, folder: str, name: str) -> "SourceFile | None":
    from ptxlint.linting.sources import find_source

    return find_source(settings, folder, name)


def _names_sources(module: Module) -> bool:
    return any(it.name.text == "file" for it in module.directives)


def _with_version_fix(problems: list[Problem], module: Module) -> list[Problem]:
    def lacks_it(problem: Problem) -> bool:
        return problem.rule == "version-too-old" and not problem.fix

    if not any(map(lacks_it, problems)):
        return problems
    from ptxlint.linting.version_fix import higher_version

    fix = higher_version(module)
    return [it._replace(fix=fix) if lacks_it(it) else it for it in problems]
