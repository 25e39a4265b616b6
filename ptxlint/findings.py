"""A problem as users get it. Lines and columns count from 1, in characters; ends are exclusive."""

from typing import NamedTuple

from ptxlint.problems import Severity


class Snippet(NamedTuple):
    """The line on which a place starts, cut if it is very long. `text[start:end]` is the place."""

    text: str
    start: int
    end: int


class Replacement(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Repair(NamedTuple):
    title: str
    safe: bool  # It is the single right answer, not a guess at intent.
    edits: tuple[Replacement, ...]


class Place(NamedTuple):
    """Another place that explains a finding."""

    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    snippet: Snippet | None
    path: str


class Origin(NamedTuple):
    """What `.loc` says that the code was compiled from. A column of 0 is unknown."""

    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" + (f":{self.column}" if self.column else "")


class Finding(NamedTuple):
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Severity
    message: str
    help: str | None = None
    fix: Repair | None = None
    related: tuple[Place, ...] = ()
    origin: Origin | None = None
    snippet: Snippet | None = None
    code: str = ""  # What baselines and fingerprints know it by: its statement, without layout.

    def __str__(self) -> str:
        text = f"{self.path}:{self.line}:{self.column}: {self.severity}[{self.rule}]: "
        return text + self.message + (f" (from {self.origin})" if self.origin else "")

    def as_place(self, message: str) -> Place:
        region = self.line, self.column, self.end_line, self.end_column
        return Place(*region, message, self.snippet, self.path)

    @property
    def details(self) -> list[str]:
        """All that follows the message, for a format that has no field for it."""
        lines = [
            f"{'line ' if it.path == self.path else it.path + ':'}{it.line}: {it.message}"
            for it in self.related
        ]
        if self.origin:
            lines.append(f"compiled from {self.origin}")
        if self.help:
            lines.append(f"help: {self.help}")
        return lines
