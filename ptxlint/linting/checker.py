"""Checks one text under one file's settings: the step that the API, command and server share."""

import os
from collections.abc import Iterable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from tree_sitter import Tree

from ptxlint.checks.registry import Registry
from ptxlint.checks.rule import Rule
from ptxlint.inputs.hosts import Converted, host_source, host_suffix, may_hold_asm
from ptxlint.inputs.modules import ModuleText
from ptxlint.isa.targets import format_version
from ptxlint.linting.builds import BuildSettings
from ptxlint.linting.engine import Engine, in_order, is_fatal
from ptxlint.linting.selection import Selection
from ptxlint.messages.suggestions import set_version
from ptxlint.model.module import Build, Module
from ptxlint.model.reading.top_level import read_module
from ptxlint.model.shapes import Session
from ptxlint.problems import GAP_RULES, Fix, Problem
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
        self._judges_comments = "suppression" in map(owner.registry.group_of, engine.rules)

    def source(self, data: bytes) -> Source:
        """Raises `InputError`."""
        return host_source(data, self.suffix) if self.suffix else Source(data)

    def check(
        self, source: Source, outline: Iterable[Tree] = (), workers: Workers | None = None
    ) -> Checked:
        """`outline` is that of a PTX text, if it is at hand. Raises `InputError`.

        The functions of a PTX text are shared with those of `workers` that are free.
        """
        if self.suffix is None:
            module = read_module(self.session, source, self.build, outline)
            problems = self.engine.check(module, workers or Workers(1))
            problems = [with_version_fix(it, module) for it in problems]
            return self.conclude(source, problems, module)
        if not may_hold_asm(source.data, self.suffix):
            return Checked(source, None, [], self.engine)
        result = self.hosts.check(source, self.suffix)
        checked = self.conclude(source, result.problems, host=result)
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
        module: Module | None = None,
        host: "HostResult | None" = None,
        has_broken_body: bool = False,
    ) -> Checked:
        """The result for all the problems that the rules found, once comments have had a say.

        `has_broken_body` speaks for any functions that the module does not list.
        """
        checked = Checked(source, module, problems, self.engine)
        if host:
            checked.asm_checked, checked.asm_skipped = host.checked, host.skipped
        if (problems or self._judges_comments) and SUPPRESSION_MARK in source.text:
            self._suppress(checked, host, self.rules_that_ran(checked, has_broken_body))
        if checked.problems and module and _names_sources(module):
            from ptxlint.linting.suppressions import unsuppressed_in_sources

            checked.problems = unsuppressed_in_sources(
                self._registry, module, checked.problems, cache(self._selection.ignored_in)
            )
        return checked

    def _suppress(self, checked: Checked, host: "HostResult | None", ran: set[str]) -> None:
        from ptxlint.linting.suppressions import Suppressions, comments_and_statements

        if checked.module:
            parts = comments_and_statements(checked.module)
        elif host:
            parts = host.comments, host.statements
            ran = {it for it in ran if not self._may_come_from_build(self.engine.rules[it])}
        left = Suppressions(self._registry, checked.source, *parts).apply(checked.problems, ran)
        checked.problems = in_order(it for it in left if it.rule in self.engine.rules)

    def rules_that_ran(self, checked: Checked, is_broken: bool = False) -> set[str]:
        """The rules that surely ran on the whole text. Only their suppressions can be unused."""
        module, rules = checked.module, self.engine.rules
        if checked.asm_skipped or is_fatal(checked.problems):
            return set()
        is_broken |= bool(checked.gaps)
        is_broken |= any(rules[it.rule].severity == "error" for it in checked.problems)
        given = vars(self.settings) | {"arch": self.build.arches, "cuda": self.build.cuda}
        ran = [it for it in rules.values() if all(map(given.get, it.options))]
        ran = [it for it in ran if it.subject != "program"]  # Those run after all modules.
        if module:
            bodies = (function.has_problems for function in module.functions)
            is_broken = is_broken or bool(module.outline.problems) or any(bodies)
            applicable = partial(self.engine.applicable, module=module)
            ran = [it for it in ran if not it.check or it in applicable(it.subject)]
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
            selection = Selection(self.registry, settings)
            self._read[settings] = selection, BuildSettings(settings, self.session.isa.targets)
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


def with_version_fix(problem: Problem, module: Module) -> Problem:
    """The fix for `version-too-old` depends on the whole module, which no single check sees."""
    if problem.rule == "version-too-old" and not problem.fix:
        return problem._replace(fix=module.once(_higher_version))
    return problem


def _higher_version(module: Module) -> Fix | None:
    """Raises `.version` enough for all the code. That is unsafe: it takes a newer toolkit."""
    from ptxlint.model.feature_uses import retargeted

    version, target = module.platform.version, module.platform.target
    needed = retargeted(module, target).version if target else None
    if not (version and needed and needed > version):
        return None
    directive = next(it for it in module.directives if it.name.text == "version")
    return set_version(directive.arguments[0].span, format_version(needed))
