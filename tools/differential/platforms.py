"""The versions and targets that cases are written for."""

from collections.abc import Sequence
from random import Random

from ptxlint.isa.tables.needs import Need
from ptxlint.isa.targets import Platform, Target, Version


class Platforms:
    def __init__(self, versions: dict[Target, list[Version]], rng: Random) -> None:
        """`versions` has those that can be judged for each target. Both run from old to new."""
        self._versions = versions
        self._rng = rng

    def meeting(self, needs: Sequence[Need]) -> Platform | None:
        """One that meets the needs, most often barely."""
        options = frozenset(option for need in needs for option in need.terms.options)
        targets = [it for it in self._versions if all(need.allows(it) for need in needs)]
        if self._rng.random() < 0.7:
            self._rng.shuffle(targets)
        for target in targets:
            platforms = [Platform(version, target, options) for version in self._versions[target]]
            met = [it for it in platforms if all(need.met(it) for need in needs)]
            if met:
                return self._rng.choices((met[0], met[-1], self._rng.choice(met)), (6, 3, 1))[0]
        return None

    def other_target(self, platform: Platform) -> Platform:
        """Any target, or the one just before, with a version that does not stand in the way."""
        targets = list(self._versions)
        target = self._rng.choice(targets)
        if platform.target and self._rng.random() < 0.4:
            target = targets[targets.index(platform.target) - 1]
        return Platform(self._versions[target][-1], target, platform.options)

    def older_version(self, platform: Platform) -> Platform | None:
        assert platform.target and platform.version
        older = [it for it in self._versions[platform.target] if it < platform.version]
        return platform._replace(version=older[-1]) if older else None
