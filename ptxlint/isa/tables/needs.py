"""What a feature needs of a file's `.version` and `.target`."""

from collections.abc import Mapping
from typing import NamedTuple

from ptxlint.isa.tables.notation import TableError
from ptxlint.isa.targets import Platform, Target, Version, parse_version, split_target

OLDEST: Version = (1, 0)
NARROW_ADDRESS = "32-bit-address"
TARGET_OPTIONS = ("texmode_unified", "texmode_independent", "debug", "map_f64_to_f32")


class TargetChoice:
    """One of the targets in `sm_90a|sm_100f@8.8`."""

    def __init__(self, text: str) -> None:
        self.name, _, version = text.strip().partition("@")
        self.number, self.suffix = split_target(self.name)
        self.version = parse_version(version) if version else OLDEST

    def covers(self, target: Target) -> bool:
        if self.suffix == "a":
            return target.name == self.name
        if self.suffix == "f" and not (target.suffix and self.number in target.family):
            return False
        return target.number >= self.number


class Removal:
    """`until ptx 6.4 on sm_70`: the version and the targets from which a feature is gone."""

    def __init__(self, text: str) -> None:
        text, _, lacking = text.partition(" without ")
        self.lacking = lacking.replace("|", " ").replace(".", "").split()  # Now it needs one.
        words = text.split()
        self.version = parse_version(words[1]) if words[0] == "ptx" else None
        self.target = TargetChoice(words[-1]) if words[-1].startswith("sm_") else None

    def applies(self, platform: Platform) -> bool:
        """Code with no `.version`, such as inline asm, is taken to be of today."""
        if self.version and platform.version and platform.version < self.version:
            return False
        return not self.target or bool(platform.target and self.target.covers(platform.target))


class Terms:
    """A parsed list of needs. All of it must hold."""

    def __init__(self, text: str, named: Mapping[str, str] = {}) -> None:
        self.version = OLDEST
        self.choices: list[list[TargetChoice]] = []  # One of each list.
        self.removals: list[Removal] = []
        self.options: list[str] = []
        self.narrow_address = False
        try:
            self._add(text, named)
        except (ValueError, TypeError, IndexError) as error:
            raise TableError(f"cannot read the needs `{text}`") from error

    def _add(self, text: str, named: Mapping[str, str]) -> None:
        for term in text.split(","):
            first, *rest = term.split()
            if first == "ptx":
                self.version = max(self.version, parse_version(*rest))
            elif first.startswith("sm_"):
                self.choices.append([TargetChoice(choice) for choice in term.split("|")])
            elif first == "until":
                self.removals.append(Removal(" ".join(rest)))
            elif first == NARROW_ADDRESS:
                self.narrow_address = True
            elif first in TARGET_OPTIONS:
                self.options.append(first)
            elif first.startswith("$") and first[1:] in named:
                self._add(named[first[1:]], named)
            else:
                raise TableError(f"unknown need `{term.strip()}`")


class Need(NamedTuple):
    """Terms, and the feature that has them.

    Instructions of one shape share their needs, so a need holds no span: the feature is the
    `modifier`, the operand that is that `word` of the instruction, or else the whole mnemonic.
    """

    terms: Terms
    subject: str
    modifier: str = ""
    word: int = -1
    help: str = ""

    def least_version(self, target: Target | None) -> Version:
        """The least `.version` with this feature on that target, the target's own aside."""
        least = self.terms.version
        for choices in self.terms.choices if target else ():
            versions = [choice.version for choice in choices if target and choice.covers(target)]
            least = max(least, min(versions, default=OLDEST))
        return least

    def allows(self, target: Target) -> bool:
        """Whether the target is among those that the feature came to."""
        return all(any(it.covers(target) for it in choices) for choices in self.terms.choices)

    def met(self, platform: Platform) -> bool:
        version, target, options, address_size = platform
        terms = self.terms
        if version and target:
            version = target.catalog.counts_as.get(version, version)
        if version and version < self.least_version(target):
            return False
        if any(removal.applies(platform) for removal in terms.removals):
            return False
        if target is None:
            return True
        if terms.narrow_address and address_size != 32 and not target.has_narrow_addresses:
            return False
        return self.allows(target) and not (terms.options and self.lacking_options(options))

    def lacking_targets(self, target: Target) -> list[TargetChoice]:
        """The most specific of its lists that leaves the target out; none if it `allows` that."""
        rows = [row for row in self.terms.choices if not any(it.covers(target) for it in row)]
        return max(rows, key=lambda row: (all(it.suffix for it in row), row[0].number), default=[])

    def lacking_options(self, options: frozenset[str]) -> list[str]:
        if "texmode_independent" not in options:
            options |= {"texmode_unified"}
        return [option for option in self.terms.options if option not in options]


def most_demanding(needs: list[Need], target: Target) -> Need:
    """The one that the fewest targets have."""
    return min(needs, key=lambda it: sum(map(it.allows, target.catalog.all)))
