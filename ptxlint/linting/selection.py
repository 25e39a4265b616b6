"""Which rules some settings turn on."""

from collections.abc import Iterable

from ptxlint.checks.registry import ALL, Registry, reaches
from ptxlint.checks.rule import Rule
from ptxlint.project.patterns import PerFile
from ptxlint.project.settings import Settings, SettingsError

# Rules pass over code that does not parse, so without this a broken file could look clean.
_ALWAYS_SELECTED = "syntax-error"


class Selection:
    """A rule's own name counts before its group's, and that before `all`; `ignore` wins a tie."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._registry = registry
        self._settings = settings
        self._ignores = PerFile(settings.root, settings.per_file_ignores)
        self.chosen = {*(settings.select or ()), *settings.extend_select}
        self._check(settings.select or (), "select")
        self._check(settings.extend_select, "extend-select")
        self._check(settings.ignore, "ignore")
        for names in settings.per_file_ignores.values():
            self._check(names, "per-file-ignores")

    def _check(self, names: Iterable[str], key: str) -> None:
        for name in names:
            if not self._registry.knows(name):
                raise SettingsError(self._settings.blame(key, self._registry.unknown(name)))

    def ignored_in(self, path: str) -> frozenset[str]:
        """The rules and groups that `per-file-ignores` turns off for a file."""
        return frozenset().union(*self._ignores.values_for(path))

    def rules(self, is_host: bool, ignored: frozenset[str]) -> dict[str, Rule]:
        return {
            rule.name: rule
            for group in self._registry.groups
            if self._may_run(group) and (is_host or not self._registry.is_for_hosts(group))
            for rule in self._registry.in_group(group)
            if self._is_on(rule, group) and ignored.isdisjoint((rule.name, group, ALL))
        }

    def _may_run(self, group: str) -> bool:
        """Decided without importing the group's rules."""
        registry, settings = self._registry, self._settings
        if not reaches(registry.gravest(group), settings.severity or "note"):
            return False
        names = {ALL, *registry.groups}
        if any(registry.group_of(name) == group for name in self.chosen - names):
            return True
        if group in settings.ignore:
            return False
        if not self.chosen.isdisjoint((group, ALL)):
            return True
        if settings.select is not None:
            return group == registry.group_of(_ALWAYS_SELECTED)
        return reaches(registry.gravest(group), settings.severity or "warning")

    def _is_on(self, rule: Rule, group: str) -> bool:
        settings = self._settings
        if not reaches(rule.severity, settings.severity or "note"):
            return False
        for name in rule.name, group, ALL:
            if name in settings.ignore or name in self.chosen:
                return name not in settings.ignore
        if settings.select is not None:
            return rule.name == _ALWAYS_SELECTED
        return reaches(rule.severity, settings.severity or "warning")
