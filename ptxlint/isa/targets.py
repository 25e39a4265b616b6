"""The targets and ISA versions of `rules/targets.toml`."""

import re
from typing import NamedTuple

from ptxlint.resources import load_table

Version = tuple[int, int]


def parse_version(text: str) -> Version:
    """Raises ValueError unless the text is like `8.7`."""
    major, minor = text.split(".")
    return int(major), int(minor)


def parse_release(text: str) -> Version:
    """The same for a CUDA release, which may be like `12.4.1`."""
    return parse_version(".".join(text.split(".")[:2]))


def format_version(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


def split_target(name: str) -> tuple[int, str]:
    """`sm_90a` is 90 and `a`."""
    digits = name.removeprefix("sm_").rstrip("af")
    return int(digits), name.removeprefix(f"sm_{digits}")


class Target:
    def __init__(self, name: str, version: Version, catalog: "Targets") -> None:
        table = catalog.table
        self.name = name
        self.number, self.suffix = split_target(name)
        self.version = version  # The least `.version` that may name it.
        self.catalog = catalog
        self.family = next((it for it in table["families"] if self.number in it), [self.number])
        self.has_narrow_addresses: bool = self.number < table["wide_addresses"]

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def shared_limit(self) -> int:
        """The bytes of static shared memory that ptxas allows a kernel."""
        return int(self._listed_under("shared") or self.catalog.table["shared_limit"])

    @property
    def retired_in(self) -> str | None:
        """The first CUDA release that no longer builds for it."""
        return self._listed_under("retired")

    def _listed_under(self, table: str) -> str | None:
        rows = self.catalog.table[table].items()
        return next((key for key, names in rows if self.name in names.split()), None)

    def runs_on(self, arch: "Target") -> bool:
        """Whether ptxas takes a file with this `.target` for `-arch=arch`."""
        if self.suffix == "a":
            renamed = self.catalog.table["renamed"].get(str(self.number))
            return arch.suffix == "a" and arch.number in (self.number, renamed)
        if self.suffix == "f" and arch.number not in self.family:
            return False
        return arch.number >= self.number


class Platform(NamedTuple):
    """A file's `.version`, `.target` and `.address_size`. An unknown one is None and allows all."""

    version: Version | None = None
    target: Target | None = None
    options: frozenset[str] = frozenset()
    address_size: int = 64


class Targets:
    def __init__(self) -> None:
        self.table = table = load_table("targets.toml")
        self._cuda: dict[Version, str] = {}
        self._by_name: dict[str, Target] = {}
        for text, entry in table["versions"].items():
            version = parse_version(text)
            self._cuda[version], *names = entry.split()
            self._by_name.update({name: Target(name, version, self) for name in names})
        aliases = table["counts_as"].items()
        self.counts_as = {parse_version(first): parse_version(second) for first, second in aliases}
        self.versions = tuple(self._cuda)
        self.newest_version = self.versions[-1]
        self.all = tuple(sorted(self._by_name.values(), key=lambda it: (it.number, it.suffix)))

    def get(self, name: str) -> Target | None:
        return self._by_name.get(name.replace("compute_", "sm_", 1))

    def as_ptxas_reads(self, name: str) -> Target | None:
        """In a `.target` line ptxas looks only at the first number, and at a last `a` or `f`."""
        found = re.fullmatch(r"(?:sm|compute)_0*(\d+).*?([af]?)", name)
        return self._by_name.get(f"sm_{found[1]}{found[2]}") if found else None

    def named_last(self, words: list[str]) -> Target | None:
        """The target that a `.target` line with these words sets. The last one wins."""
        return next(filter(None, map(self.as_ptxas_reads, reversed(words))), None)

    def needs_ascii(self, place: str, release: str) -> bool:
        """Whether this CUDA release takes only ASCII in `strings` or in `comments`."""
        first, *ends = map(parse_release, self.table["ascii_only"][place])
        return first <= parse_release(release) and all(parse_release(release) < it for it in ends)

    def cuda_for_version(self, version: Version) -> str | None:
        """The first CUDA release that takes this `.version`."""
        return self._cuda.get(version)

    def version_for_cuda(self, release: str) -> Version | None:
        """The newest `.version` of a CUDA release such as `12.4` or `12.4.1`, if it is known."""
        try:
            wanted = parse_release(release)
        except ValueError:
            return None
        releases = {version: parse_version(cuda) for version, cuda in self._cuda.items()}
        if not any(wanted[0] == cuda[0] and wanted <= cuda for cuda in releases.values()):
            return None
        return max((version for version, cuda in releases.items() if cuda <= wanted), default=None)
