"""Which rules some settings turn on."""

from itertools import chain, filterfalse

from ptxlint.checks.registry import ALL, Registry, reaches
from ptxlint.checks.rule import Rule
from ptxlint.problems import Severity
from ptxlint.project.patterns import PerFile
from ptxlint.project.settings import Settings, SettingsError

# Rules pass over code that does not parse, so without this a broken file could look clean.
_ALWAYS_SELECTED = "syntax-error"


class Selection:
    """A rule's own name counts before its group's, and that before `all`; `ignore` wins a tie."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._registry, self._settings = registry, settings
        self._ignores = PerFile(settings.root, settings.per_file_ignores)
        self.chosen = {*(settings.select or ()), *settings.extend_select}
        lists = {
            "select": settings.select or (),
            "extend-select": settings.extend_select,
            "ignore": settings.ignore,
            "per-file-ignores": tuple(chain(*settings.per_file_ignores.values())),
        }
        for key, names in lists.items():
            for name in filterfalse(registry.knows, names):
                raise SettingsError(settings.blame(key, registry.unknown(name)))

    def ignored_in(self, path: str) -> frozenset[str]:
        """The rules and groups that `per-file-ignores` turns off for a file."""
        return frozenset().union(*self._ignores.values_for(path))

    def rules(self, is_host: bool, ignored: frozenset[str]) -> dict[str, Rule]:
        return {
            rule.name: rule
            for group in self._registry.groups
            if self._may_run(group) and (is_host or not self._registry.is_for_hosts(group))
            for rule in self._registry.in_group(group)
            if self._is_on(rule.name, rule.severity, group)
            if ignored.isdisjoint((rule.name, group, ALL))
        }

    def _may_run(self, group: str) -> bool:
        """Decided without importing the group's rules: for the gravest that it may have."""
        registry = self._registry
        named = (self.chosen - {ALL, *registry.groups}) | {_ALWAYS_SELECTED}
        names = [group, *(it for it in named if registry.group_of(it) == group)]
        return any(self._is_on(it, registry.gravest(group), group) for it in names)

    def _is_on(self, rule: str, severity: Severity, group: str) -> bool:
        settings = self._settings
        if not reaches(severity, settings.severity or "note"):
            return False
        for name in rule, group, ALL:
            if name in settings.ignore or name in self.chosen:
                return name not in settings.ignore
        if settings.select is not None:
            return rule == _ALWAYS_SELECTED
        return reaches(severity, settings.severity or "warning")
