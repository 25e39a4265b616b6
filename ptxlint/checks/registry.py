"""Finds the rules. A group's files are imported only when one of its rules may run."""

import os
from importlib import import_module

from ptxlint.checks.rule import Rule
from ptxlint.messages.suggestions import suggestion
from ptxlint.problems import SEVERITIES, Severity

ALL = "all"


class Registry:
    def __init__(self) -> None:
        self._folder = os.path.dirname(__file__)
        self._rules: dict[str, list[Rule]] = {}
        self._group_by_rule: dict[str, str] = {}
        self.groups = sorted(
            name
            for name in os.listdir(self._folder)
            if os.path.isfile(os.path.join(self._folder, name, "__init__.py"))
        )

    def summary(self, group: str) -> str:
        return (import_module(f"{__package__}.{group}").__doc__ or "").strip()

    def gravest(self, group: str) -> Severity:
        """The `SEVERITY` of a group's package: none of its rules is graver."""
        severity: Severity = import_module(f"{__package__}.{group}").SEVERITY
        return severity

    def is_for_hosts(self, group: str) -> bool:
        """Whether a group's rules concern only asm statements in other languages."""
        return hasattr(import_module(f"{__package__}.{group}"), "FOR_HOSTS")

    def in_group(self, group: str) -> list[Rule]:
        if group not in self._rules:
            files = sorted(os.listdir(os.path.join(self._folder, group)))
            names = [file[:-3] for file in files if file.endswith(".py") and file[0] not in "._"]
            modules = [import_module(f"{__package__}.{group}.{name}") for name in names]
            found = [
                it for module in modules for it in vars(module).values() if isinstance(it, Rule)
            ]
            self._rules[group] = list({rule.name: rule for rule in found}.values())
            self._group_by_rule.update({rule.name: group for rule in found})
        return self._rules[group]

    def group_of(self, name: str) -> str | None:
        """The group of a rule, if there is such a rule. Likely groups are tried first."""

        def cost(group: str) -> tuple[bool, int]:
            return self.is_for_hosts(group), SEVERITIES.index(self.gravest(group))

        if name not in self._group_by_rule:
            for group in sorted(self.groups, key=cost):
                if any(rule.name == name for rule in self.in_group(group)):
                    break
        return self._group_by_rule.get(name)

    def find(self, name: str) -> Rule:
        """Raises `KeyError` if there is no such rule."""
        group = self.group_of(name)
        return {rule.name: rule for rule in (self.in_group(group) if group else ())}[name]

    def knows(self, name: str) -> bool:
        """Whether a name stands for one or more rules."""
        return name == ALL or name in self.groups or self.group_of(name) is not None

    def names(self) -> list[str]:
        return [*self.all(), *self.groups, ALL]

    def unknown(self, name: str) -> str:
        """What to say of a name that is no rule or group."""
        advice = suggestion(name, self.names(), "`ptxlint --list-rules` names them all")
        return f"unknown rule `{name}`; {advice}"

    def all(self) -> dict[str, Rule]:
        return {rule.name: rule for group in self.groups for rule in self.in_group(group)}


def reaches(severity: Severity, least: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(least)
